// What the add-on does to a scene graph, apart from drawing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryBytes, Scene, Tree } from "bsp3d";
import { init, sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { drawless } from "./drawless.js";

await init();

const glass = (more) =>
  new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshPhysicalMaterial({ transparent: true, ...more }));

const camera = new THREE.PerspectiveCamera().translateZ(30);
const renderer = drawless();
const SORTS = { sortMesh, sortScene: (mesh, options) => sortScene(mesh.parent, options) };

test("a root is sorted in whichever scene it is put, and leaves the others as they were", () => {
  const [first, second, holder] = [new THREE.Scene(), new THREE.Scene(), new THREE.Group()];
  const root = new THREE.Group().add(glass({ opacity: 0.5 }));
  const sorting = sortScene(root);
  const isHooked = (scene) => Object.hasOwn(scene, "onBeforeRender");
  first.add(holder.add(root));
  renderer.render(first, camera);
  assert.equal(sorting.stats.fragments, 12);
  second.add(holder);
  assert.deepEqual([first, second].map(isHooked), [false, true]);
  root.add(glass({ opacity: 0.5 }).translateX(2));
  renderer.render(second, camera);
  assert.equal(sorting.stats.fragments, 24);
  root.clear();
  renderer.render(second, camera);
  assert.equal(sorting.stats.fragments, 0);
  sorting.restore();
  sorting.restore();
  assert.ok(!isHooked(second));
});

test("the scene's own callback is called once, whenever it was set, and is there after restoring", (t) => {
  const [scene, early, late] = [new THREE.Scene().add(glass()), t.mock.fn(), t.mock.fn()];
  scene.onBeforeRender = early;
  const sorting = sortScene(scene);
  const previous = scene.onBeforeRender;
  const chained = (...values) => (previous(...values), late());
  scene.onBeforeRender = chained;
  renderer.render(scene, camera);
  assert.deepEqual([early.mock.callCount(), late.mock.callCount(), sorting.stats.fragments], [1, 1, 12]);
  sorting.restore();
  assert.equal(scene.onBeforeRender, chained);
});

test("a hidden scene, a camera with no view and a filter that throws leave the scene whole", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const scene = new THREE.Scene().add(glass());
  const sorting = sortScene(scene, { filter: () => assert.fail("no filter today") });
  renderer.render(Object.assign(scene, { visible: false }), camera);
  renderer.render(Object.assign(scene, { visible: true }), new THREE.PerspectiveCamera(50, NaN));
  assert.equal(warn.mock.callCount(), 0);
  renderer.render(scene, camera);
  assert.deepEqual([scene.children.length, renderer.info.render.calls, sorting.stats.exact], [1, 1, false]);
  assert.match(warn.mock.calls[0].arguments[0], /no filter today/);
});

test("what cannot be sorted is listed, and overlays, filtered meshes and those of other calls are not", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const hooked = Object.assign(glass(), { onBeforeRender() {} });
  const [alone, filtered, overlay, broken] = [glass(), glass(), glass({ depthTest: false }), glass()];
  broken.geometry.index.setX(0, 99);
  const scene = new THREE.Scene().add(glass({ transmission: 1 }), glass({ wireframe: true }), hooked, broken);
  scene.add(alone, filtered, overlay);
  const [{ skipped }, single] = [sortScene(scene, { filter: (mesh) => mesh !== filtered }), sortMesh(alone)];
  for (let frame = 0; frame < 2; frame++) renderer.render(scene, camera);
  assert.match(
    [...skipped.values()].join("|"),
    /^[^|]*transmission[^|]*\|[^|]*callback[^|]*\|[^|]*wireframe\|[^|]*vertex 99[^|]*$/,
  );
  assert.equal(single.stats.fragments, 12);
  assert.equal(warn.mock.callCount(), 1);
  scene.remove(hooked, broken);
  renderer.render(scene, camera);
  assert.equal(skipped.size, 2);
});

test("stats name what divides the draw calls", () => {
  const more = { opacity: 0.5 };
  const sprite = new THREE.Sprite(new THREE.SpriteMaterial(more));
  const lines = new THREE.Line(new THREE.BoxGeometry(), new THREE.LineBasicMaterial({ transparent: true, ...more }));
  const cases = [
    [glass({ ...more, roughness: 0.1 }), []],
    [glass({ ...more, map: new THREE.Texture(), side: THREE.DoubleSide }), ["map", "side"]],
    [Object.assign(glass(), { material: new THREE.MeshBasicMaterial({ transparent: true, ...more }) }), ["type"]],
    [Object.assign(glass(more), { renderOrder: 1 }), ["renderOrder"]],
    [glass(), ["depthWrite"]],
    [lines, ["lines"]],
    [sprite, ["sprites"]],
    [glass({ ...more, depthTest: false }), ["unsorted objects"]],
  ];
  for (const [other, dividedBy] of cases) {
    const scene = new THREE.Scene().add(glass(more), other.translateX(0.3).translateZ(2));
    const sorting = sortScene(scene);
    renderer.render(scene, camera);
    const { stats } = sorting;
    assert.deepEqual(stats.dividedBy, dividedBy);
    assert.equal(stats.exact, other.material.depthTest);
    assert.equal(stats.drawCalls, renderer.info.render.calls - Number(!stats.exact));
    assert.ok(stats.bytes === memoryBytes() && stats.milliseconds > 0);
  }
});

for (const [name, sort] of Object.entries(SORTS)) {
  test(`${name} draws waves seen from above with no cut, which a new tree would need`, () => {
    const mesh = Object.assign(glass(), { geometry: new THREE.PlaneGeometry(8, 8, 20, 20) });
    const scene = new THREE.Scene().add(mesh);
    const sorting = sort(mesh);
    renderer.render(scene, camera);
    const { position } = mesh.geometry.attributes;
    for (let i = 0; i < position.count; i++) position.setZ(i, 0.3 * Math.sin(position.getX(i) * position.getY(i)));
    position.needsUpdate = true;
    renderer.render(scene, camera);
    assert.equal(sorting.stats.fragments, 800);
    assert.ok(new Tree(position.array, mesh.geometry.index.array).order().indices.length > 3 * 800);
  });

  test(`${name} with a budget leaves a mesh to three.js until its tree is built, with no warning`, (t) => {
    const warn = t.mock.method(console, "warn", () => {});
    const mesh = Object.assign(glass({ opacity: 0.5 }), { geometry: new THREE.TorusKnotGeometry() });
    const scene = new THREE.Scene().add(mesh);
    const sorting = sort(mesh, { budget: 0 });
    let frames = 0;
    do {
      renderer.render(scene, camera);
      assert.ok(renderer.info.render.triangles >= 1024 && ++frames < 1000);
      assert.equal(sorting.stats.exact, sorting.stats.finished);
    } while (!sorting.stats.finished);
    assert.ok(frames > 1 && sorting.stats.fragments > 1024);
    assert.equal(warn.mock.callCount(), 0);
  });

  test(`${name} leaves a mesh to three.js only while its skin is broken`, (t) => {
    t.mock.method(console, "warn", () => {});
    const mesh = new THREE.SkinnedMesh(new THREE.BoxGeometry(), glass().material);
    // three.js cannot find the bounds of a broken skin.
    mesh.boundingSphere = new THREE.Sphere(new THREE.Vector3(), 1);
    mesh.bind(new THREE.Skeleton([new THREE.Bone()]));
    const scene = new THREE.Scene().add(mesh);
    const { skipped } = sort(mesh);
    const reason = () => (renderer.render(scene, camera), skipped.get(mesh));
    assert.match(reason(), /lacks a skeleton or weights/);

    const skinIndex = new THREE.Uint16BufferAttribute(4 * 24, 4);
    mesh.geometry.setAttribute("skinIndex", skinIndex);
    mesh.geometry.setAttribute("skinWeight", new THREE.BufferAttribute(new Float32Array(4 * 24).fill(0.25), 4));
    assert.equal(reason(), undefined);
    skinIndex.setX(5, 7).needsUpdate = true;
    assert.match(reason(), /uses bone 7, but has only 1/);
    skinIndex.setX(5, 0).needsUpdate = true;
    assert.equal(reason(), undefined);
  });
}

test("many small trees are built in each frame, even when looking at the objects has used up the budget", (t) => {
  let clock = 0;
  t.mock.method(performance, "now", () => (clock += 0.01));
  const scene = new THREE.Scene().add(...Array.from({ length: 100 }, (_, i) => glass().translateZ(-2 * i)));
  const sorting = sortScene(scene, { budget: 8, filter: () => (clock += 0.1) > 0 });
  for (let frame = 0; frame < 10; frame++) renderer.render(scene, camera);
  assert.deepEqual([sorting.stats.fragments, sorting.stats.exact], [1200, true]);
});

test("when the module traps, rendering and restoring go on, and it is not tried again", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const trap = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  const scene = new THREE.Scene().add(glass(), glass().translateX(0.5));
  const sorting = sortScene(scene);
  renderer.render(scene, camera);
  const moves = t.mock.method(Scene.prototype, "setTransform", trap);
  t.mock.method(Scene.prototype, "free", trap);
  t.mock.method(Tree.prototype, "free", trap);
  for (let frame = 0; frame < 3; frame++) renderer.render(scene.children[1].translateY(0.1).parent, camera);
  assert.deepEqual([moves.mock.callCount(), warn.mock.callCount(), renderer.info.render.calls], [1, 1, 2]);
  assert.match(sorting.skipped.get(scene.children[0]), /lack of memory/);
  sorting.restore();
});

test("misuse is named", () => {
  const [mesh, root] = [glass(), new THREE.Group()];
  sortMesh(mesh);
  sortScene(root);
  assert.throws(() => sortMesh(root), /use sortScene/);
  assert.throws(() => sortScene({ scene: root }), /a glTF's `scene`/);
  assert.throws(() => sortScene(new THREE.Group(), { fragmentLimit: -1 }), /fragmentLimit must be a whole number/);
  assert.throws(() => sortScene(new THREE.Group(), { budget: "8" }), /budget must be/);
  assert.throws(() => sortScene(new THREE.Group(), { memoryLimit: NaN }), /memoryLimit must be a whole number/);
  assert.throws(() => sortMesh(mesh), /sorted already/);
  assert.throws(() => sortScene(root), /sorted already/);
});
