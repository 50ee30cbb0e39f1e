import assert from "node:assert/strict";
import { test } from "node:test";
import { init, memoryBytes, Scene, Tree } from "bsp3d";
import * as THREE from "three";
import { area, patch, triangles, wrongRays } from "./rays.js";

await init();

function shape(geometry) {
  const [positions, indices] = [geometry.attributes.position.array, geometry.index.array];
  // An attribute that equals the position must still do so at cuts.
  return {
    positions,
    indices,
    tree: new Tree(positions, indices),
    attributes: { place: { array: positions, itemSize: 3 } },
  };
}

const water = shape(new THREE.PlaneGeometry(6, 6, 3, 3).rotateX(-1.5));
const ring = shape(new THREE.TorusGeometry(1, 0.4, 5, 8));
const cube = shape(new THREE.BoxGeometry(1.5, 1.5, 1.5));

const pose = (i, time) =>
  new THREE.Matrix4()
    .makeRotationFromEuler(new THREE.Euler(time + i, 2 * i + 0.3, 0.1))
    .scale(new THREE.Vector3(i % 2 ? -1 : 1, 1.2, 1))
    .setPosition(Math.sin(time + 2 * i), 0.3 * Math.cos(time), 0.4 * i);

/** A scene, and what each owner should be showing. */
function pond(options) {
  const scene = new Scene(options);
  scene.setStaticTree(water.tree, water.attributes);
  const shown = new Map([[0, { shape: water, matrix: new THREE.Matrix4() }]]);
  const add = (shape) => {
    const object = scene.add(shape.tree, undefined, shape.attributes);
    shown.set(object.owner, { shape, matrix: new THREE.Matrix4() });
    return object;
  };
  const move = (object, time) => {
    shown.get(object.owner).matrix = pose(object.owner, time);
    scene.setTransform(object, pose(object.owner, time).elements);
  };
  return { scene, shown, add, move };
}

function check(frame, view, shown) {
  const sorted = triangles(frame.positions, frame.indices, (point, vertex) =>
    point.applyMatrix4(shown.get(frame.owners[vertex]).matrix),
  );
  const input = [...shown.values()].flatMap(({ shape, matrix }) =>
    triangles(shape.positions, shape.indices, (point) => point.applyMatrix4(matrix)),
  );
  assert.equal(wrongRays(sorted, view), 0);
  assert.ok(wrongRays(sorted.toReversed(), view) > 0, "the judge passes a reversed order");
  assert.ok(Math.abs(area(sorted) / area(input) - 1) < 1e-5);
  for (const vertex of frame.indices) {
    for (let i = 3 * vertex; i < 3 * vertex + 3; i++)
      assert.ok(Math.abs(frame.attributes.place[i] - frame.positions[i]) < 1e-5);
  }
  const owners = frame.runs.flatMap(({ owner, count }) => Array(count).fill(owner));
  assert.deepEqual(
    owners,
    Array.from(frame.indices, (vertex) => frame.owners[vertex]),
  );
}

test("two cameras' frames stay exact through edits, and changed ranges keep copies equal", () => {
  const { scene, shown, add, move } = pond();
  const objects = [add(ring), add(cube), add(ring)];
  const cameras = [scene, scene.viewer()].map((viewer) => ({ viewer, indices: [], positions: [], owners: [] }));
  let hidden;
  const edits = {
    2: () => objects.push(add(cube), add(ring)),
    4: () => (scene.remove(objects[0]), shown.delete(objects.shift().owner)),
    5: () => (scene.replace(objects[0], ring.tree, ring.attributes), (shown.get(objects[0].owner).shape = ring)),
    6: () => (
      scene.setVisible(objects[1], false),
      (hidden = shown.get(objects[1].owner)),
      shown.delete(objects[1].owner)
    ),
    8: () => (scene.setVisible(objects[1], true), shown.set(objects[1].owner, hidden)),
    9: () => objects.push(add(cube)),
  };
  for (let step = 0; step < 12; step++) {
    edits[step]?.();
    for (const object of objects) if (shown.has(object.owner) && (step + object.owner) % 3) move(object, step / 3);
    cameras.forEach((camera, i) => {
      if (i === 1 && step % 3 === 1) return;
      const view = i === 0 ? [6 * Math.sin(step), 3, 6 * Math.cos(step)] : { direction: [0.2, 1, step / 10] };
      const frame = camera.viewer.frame(view);
      check(frame, view, shown);
      assert.deepEqual(patch(camera.indices, frame.indices, frame.changedIndices), [...frame.indices]);
      patch(camera.positions, frame.positions, frame.changedVertices, 3);
      patch(camera.owners, frame.owners, frame.changedVertices);
      assert.deepEqual(triangles(camera.positions, frame.indices), triangles(frame.positions, frame.indices));
      assert.ok(frame.indices.every((vertex) => camera.owners[vertex] === frame.owners[vertex]));
    });
  }
});

test("a frame in which nothing moved has nothing to upload", () => {
  const { scene, add, move } = pond();
  move(add(ring), 1);
  scene.frame([1, 2, 3]);
  const { changedIndices, changedVertices } = scene.frame([1, 2, 3]);
  assert.deepEqual([changedIndices, changedVertices], [[], []]);
});

test("a frame outlives growth of the module's memory, and its scene", () => {
  const { scene, shown, add, move } = pond();
  move(add(ring), 1);
  const frame = scene.frame([1, 2, 3]);
  const before = memoryBytes();
  new Tree(new Float64Array((3 * before) / 8), []).free();
  assert.ok(memoryBytes() > before);
  scene.free();
  check(frame, [1, 2, 3], shown);
  assert.throws(() => scene.frame([1, 2, 3]), /Scene has been freed/);
});

test("bad input is named, and changes nothing", () => {
  const { scene, shown, add, move } = pond();
  const removed = scene.add(cube.tree);
  scene.remove(removed);
  const object = add(ring);
  move(object, 1);
  const identity = new THREE.Matrix4().elements;
  const refusals = [
    [() => scene.add(cube.positions), /must be a Tree/],
    [() => scene.add(cube.tree, [1, 0, 0]), /16 numbers, but has 3/],
    [() => scene.add(cube.tree, new THREE.Matrix4()), /transform must be an array/],
    [() => scene.add(cube.tree, identity, ring.attributes), /"place" must have 3 numbers for each of 24 vertices/],
    [
      () => scene.replace(object, cube.tree, { place: { array: new Float32Array(24), itemSize: 1 } }),
      /item size 3 in this scene/,
    ],
    [() => scene.setTransform(object, identity.with(12, NaN)), /not finite/],
    [() => scene.setTransform(object, identity.with(3, 1)), /not affine/],
    [() => scene.setVisible(removed, false), /not in this scene/],
    [() => scene.remove(new Scene().add(cube.tree)), /not in this scene/],
    [() => scene.frame([Infinity, 0, 0]), /not finite/],
  ];
  for (const [call, message] of refusals) {
    assert.throws(call, message);
    check(scene.frame([1, 2, 3]), [1, 2, 3], shown);
  }
});

test("a frame past the fragment limit is refused, and the next one is right", () => {
  const { scene, shown, add, move } = pond({ fragmentLimit: 1500 });
  move(add(ring), 1);
  scene.frame([1, 2, 3]);
  const crowd = Array.from({ length: 6 }, (_, i) => scene.add(ring.tree, pose(i / 50, i).elements));
  assert.throws(() => scene.frame([1, 2, 3]), /fragment limit of 1500/);
  for (const object of crowd) scene.remove(object);
  check(scene.frame([3, 2, 1]), [3, 2, 1], shown);
});
