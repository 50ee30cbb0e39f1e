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

/** A shape with each vertex moved. */
function bent({ positions, indices }, bend, Type = Float32Array) {
  const moved = new Type(positions.length);
  const point = new THREE.Vector3();
  for (let at = 0; at < moved.length; at += 3) bend(point.fromArray(positions, at)).toArray(moved, at);
  return { positions: moved, indices, attributes: { place: { array: moved, itemSize: 3 } } };
}

const wave = (time) => (point) => point.setY(0.6 * Math.sin(1.5 * point.x + time) * Math.cos(point.z));
/** Turns a ring so far that it passes through itself. */
const wring = (time) => (point) =>
  point.applyAxisAngle(new THREE.Vector3(1, 0, 0), time * point.x).setX(Math.abs(point.x) + 0.2 * point.x - 0.5);

for (const Type of [Float32Array, Float64Array]) {
  test(`objects deformed by a ${Type.name} stay exact in contact, from inside, and once they rest`, () => {
    const { scene, shown, add, move } = pond();
    const calm = shape(new THREE.PlaneGeometry(5, 5, 10, 10).rotateX(-Math.PI / 2));
    const [sheet, wrung, twin] = [add(calm), add(ring), add(ring)];
    const other = scene.viewer();
    const copy = [];
    for (let step = 0; step < 9; step++) {
      for (const [object, shape] of [
        [sheet, bent(calm, wave(step), Type)],
        [wrung, bent(ring, wring(0.4 * step), Type)],
      ].slice(0, step < 5 ? 2 : 0)) {
        scene.deform(object, shape.positions, shape.attributes);
        shown.get(object.owner).shape = shape;
      }
      move(wrung, step / 3);
      move(twin, step / 5);
      const view = [[1, 9, 2], [7, 0.7, 1], [0.1, 0.2, 0.6], { direction: [0.5, 1, 0.2] }][step % 4];
      const frame = scene.frame(view);
      check(frame, view, shown);
      patch(copy, frame.positions, frame.changedVertices, 3);
      assert.deepEqual(triangles(copy, frame.indices), triangles(frame.positions, frame.indices));
      if (step % 2) check(other.frame([-4, -2, 3]), [-4, -2, 3], shown);
    }
  });
}

test("the judge fails a deformed object that is drawn in the order of its old shape", () => {
  const order = ring.tree.order();
  order.update([1, 2, 3]);
  const { positions } = bent({ positions: ring.tree.vertices }, wring(1.5));
  assert.ok(wrongRays(triangles(positions, order.indices), [1, 2, 3]) > 0);
});

test("deforming keeps other attributes, and brings back triangles that had no area", () => {
  const scene = new Scene();
  const shade = { array: Array(54).fill(0.25), itemSize: 1 };
  const object = scene.add(new Tree(new Float32Array(3 * 54), ring.indices), undefined, { shade });
  assert.equal(scene.frame([1, 2, 3]).indices.length, 0);
  scene.deform(object, ring.positions, ring.attributes);
  const frame = scene.frame([1, 2, 3]);
  check(frame, [1, 2, 3], new Map([[object.owner, { shape: ring, matrix: new THREE.Matrix4() }]]));
  assert.ok(frame.indices.every((vertex) => frame.attributes.shade[vertex] === 0.25));

  scene.replace(object, cube.tree);
  assert.throws(() => scene.deform(object, ring.positions), /each of 24 vertices, but has 162/);
  scene.deform(object, cube.positions.with(0, NaN));
  const { positions, indices } = scene.frame([1, 2, 3]);
  assert.equal(area(triangles(positions, indices)), (11 * 1.5 ** 2) / 2);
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
    [() => scene.deform(object, cube.positions), /positions must have 3 numbers for each of 54 vertices, but has 72/],
    [() => scene.deform(object, ring.tree), /positions must be an array/],
    [() => scene.deform(object, [...ring.positions].with(4, "1")), /positions\[4\] must be a number/],
    [() => scene.deform(object, ring.positions.with(0, 1e35)), /beyond the limit/],
    [() => scene.deform(object, ring.positions.toReversed(), cube.attributes), /"place" must have 3 numbers/],
    [() => scene.deform(removed, cube.positions), /not in this scene/],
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

test("a frame past the memory limit is refused, and the next one is right", () => {
  const { scene, shown, add, move } = pond({ memoryLimit: 2e6 });
  move(add(ring), 1);
  const crowd = Array.from({ length: 60 }, (_, i) => scene.add(ring.tree, pose(i / 50, i).elements));
  assert.throws(() => scene.frame([1, 2, 3]), /memory limit of 2000000/);
  for (const object of crowd) scene.remove(object);
  check(scene.frame([3, 2, 1]), [3, 2, 1], shown);
});

test("frames with a budget draw everything, and come to the exact order", () => {
  const { scene, shown, add, move } = pond();
  for (const shape of [ring, ring, cube]) move(add(shape), 1);
  const next = () => scene.frame([1, 2, 3], { budget: 0.1 });
  let frame = next();
  assert.equal(frame.finished, false);
  for (let frames = 0; !frame.finished; frames++) {
    assert.ok(frames < 10_000);
    assert.equal(new Set(frame.runs.map((run) => run.owner)).size, 4);
    frame = next();
  }
  check(frame, [1, 2, 3], shown);
  assert.throws(() => scene.frame([1, 2, 3], { budget: -1 }), /budget must be/);
});

test("lines, points and particles are ordered among faces, and an object can stand as a point", () => {
  const scene = new Scene();
  scene.setStaticTree(new Tree([-9, -9, 0, 9, -9, 0, 0, 9, 0]));
  const line = scene.add(new Tree([0, 0, -1, 1, 0, 3], null, { kind: "lines" }));
  scene.add(new Tree([1, 1, 5], null, { kind: "points" }));
  const spark = scene.addParticle([2, 2, -5], 7);
  const eye = [0.1, 0.2, 20];
  /** What is drawn before the face, and after it. */
  const sides = () => {
    const names = scene.frame(eye).runs.map(({ kind, material, count }) => `${kind} ${material} ${count}`);
    const face = names.indexOf("triangles 0 3");
    return [names.slice(0, face).sort(), names.slice(face + 1).sort()];
  };
  assert.deepEqual(sides(), [
    ["lines 0 2", "points 7 1"],
    ["lines 0 2", "points 0 1"],
  ]);
  scene.moveParticle(spark, { x: 2, y: 2, z: 5 });
  scene.setPlacement(line, "point");
  assert.deepEqual(sides(), [[], ["lines 0 2", "points 0 1", "points 7 1"]]);
  scene.removeParticle(spark);
  scene.setOffset(line, [0, 0, -2]);
  assert.deepEqual(sides(), [["lines 0 2"], ["points 0 1"]]);

  assert.throws(() => scene.moveParticle(spark, [0, 0, 0]), /particle is not in this scene/);
  assert.throws(() => scene.removeParticle(line), /particle is not in this scene/);
  assert.throws(() => scene.addParticle([0, NaN, 0]), /not finite/);
  assert.throws(() => scene.setPlacement(line, "near"), /must be "exact" or "point"/);
});
