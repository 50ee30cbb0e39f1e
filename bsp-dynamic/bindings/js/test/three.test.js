// What the add-on does to a scene graph, apart from drawing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Tree } from "bsp3d";
import { init, sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { area, triangles } from "./rays.js";

await init();

const glass = (more) =>
  new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshPhysicalMaterial({ transparent: true, ...more }));

test("sorted meshes are picked, measured and copied as ever, and restored to the last property", () => {
  for (const sort of [(root) => sortScene(root), (root) => sortMesh(root.children[0])]) {
    const mesh = glass();
    const root = new THREE.Group().add(mesh);
    const { geometry, material } = mesh;
    const names = Object.getOwnPropertyNames(mesh);
    const sorting = sort(root);
    assert.ok(mesh.geometry === geometry && mesh.material === material && mesh.visible);
    const hits = new THREE.Raycaster(new THREE.Vector3(0.1, 0.2, 5), new THREE.Vector3(0, 0, -1)).intersectObject(root);
    assert.deepEqual(
      hits.map((hit) => [hit.object === mesh, hit.distance]),
      [[true, 4.5]],
    );
    assert.equal(new THREE.Box3().setFromObject(root).max.x, 0.5);
    sortScene(root.clone()).restore();
    sorting.restore();
    sorting.restore();
    assert.deepEqual(root.children, [mesh]);
    assert.deepEqual(Object.getOwnPropertyNames(mesh), names);
  }
});

test("a mesh is handed back when it leaves, or when the root is cleared", () => {
  const [leaving, staying] = [glass(), glass()];
  const root = new THREE.Group().add(leaving, staying);
  sortScene(root);
  assert.ok(leaving.isLOD && staying.isLOD);
  new THREE.Scene().add(leaving);
  assert.ok(!leaving.isLOD && staying.isLOD);
  root.clear().add(staying);
  assert.ok(!staying.isLOD);
});

test("what cannot be sorted is listed, and overlays and filtered meshes are passed over", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const hooked = Object.assign(glass(), { onBeforeRender() {} });
  const [alone, filtered, overlay] = [glass(), glass(), glass({ depthTest: false })];
  sortMesh(alone);
  const root = new THREE.Group().add(
    glass({ transmission: 1 }),
    glass({ wireframe: true }),
    hooked,
    alone,
    filtered,
    overlay,
  );
  const { skipped } = sortScene(root, { filter: (mesh) => mesh !== filtered });
  root.updateMatrixWorld();
  assert.match(
    [...skipped.values()].join("|"),
    /^[^|]*transmission[^|]*\|[^|]*wireframe\|[^|]*callback[^|]*\|another call sorts it$/,
  );
  assert.ok(!filtered.isLOD && !overlay.isLOD);
  assert.equal(warn.mock.callCount(), 1);
});

/** Does what the renderer does on reaching an object, and gives what it would draw in its place. */
function drawnFor(object, camera) {
  object.update(camera);
  const drawn = object.children.filter((child) => child.isMesh);
  object.children.find((child) => child.isLOD).update();
  return drawn;
}

const SORTS = {
  sortMesh: (mesh) => [sortMesh(mesh), mesh],
  sortScene: (mesh) => [sortScene(mesh.parent), mesh.parent.children.at(-1)],
};

for (const [name, sort] of Object.entries(SORTS)) {
  test(`${name} draws waves seen from above with no cut, which a new tree would need`, () => {
    const mesh = Object.assign(glass(), { geometry: new THREE.PlaneGeometry(8, 8, 20, 20) });
    const camera = new THREE.PerspectiveCamera().translateZ(30);
    new THREE.Group().add(mesh, camera).updateMatrixWorld();
    const [, hook] = sort(mesh);
    drawnFor(hook, camera);
    const { position } = mesh.geometry.attributes;
    for (let i = 0; i < position.count; i++) position.setZ(i, 0.3 * Math.sin(position.getX(i) * position.getY(i)));
    position.needsUpdate = true;
    const [{ geometry }] = drawnFor(hook, camera);
    const drawn = triangles(
      geometry.attributes.position.array,
      geometry.index.array.subarray(0, geometry.drawRange.count),
    );
    assert.equal(drawn.length, 800);
    assert.ok(Math.abs(area(drawn) - area(triangles(position.array, mesh.geometry.index.array))) < 1e-6);
    assert.ok(new Tree(position.array, mesh.geometry.index.array).order().indices.length > 3 * 800);
  });

  test(`${name} leaves a mesh to three.js only while its skin is broken`, (t) => {
    t.mock.method(console, "warn", () => {});
    const mesh = new THREE.SkinnedMesh(new THREE.BoxGeometry(), glass().material);
    const camera = new THREE.PerspectiveCamera().translateZ(30);
    // three.js cannot find the bounds of a broken skin.
    mesh.boundingSphere = new THREE.Sphere();
    const root = new THREE.Group().add(mesh, camera);
    const [{ skipped }, hook] = sort(mesh);
    const reason = () => (
      root.updateMatrixWorld(),
      drawnFor(hook, camera),
      root.updateMatrixWorld(),
      skipped.get(mesh)
    );
    assert.match(skipped.get(mesh), /lacks a skeleton or weights/);

    const skinIndex = new THREE.Uint16BufferAttribute(4 * 24, 4);
    mesh.geometry.setAttribute("skinIndex", skinIndex);
    mesh.geometry.setAttribute("skinWeight", new THREE.BufferAttribute(new Float32Array(4 * 24).fill(0.25), 4));
    mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
    assert.equal(reason(), undefined);
    skinIndex.setX(5, 7).needsUpdate = true;
    assert.match(reason(), /uses bone 7, but has only 1/);
    skinIndex.setX(5, 0).needsUpdate = true;
    assert.equal(reason(), undefined);
  });
}

test("misuse is named", () => {
  const [mesh, broken, root] = [glass(), glass(), new THREE.Group()];
  broken.geometry.index.setX(0, 99);
  sortMesh(mesh);
  sortScene(root);
  assert.throws(() => sortMesh(root), /use sortScene/);
  assert.throws(() => sortScene({ scene: root }), /a glTF's `scene`/);
  assert.throws(() => sortMesh(mesh), /sorted already/);
  assert.throws(() => sortScene(root), /sorted already/);
  assert.throws(() => sortMesh(broken), /vertex 99/);
  assert.ok(!broken.isLOD);
});
