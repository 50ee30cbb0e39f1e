// What the add-on does to a scene graph, apart from drawing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";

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
