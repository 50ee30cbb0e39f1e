import assert from "node:assert/strict";
import { test } from "node:test";
import { init, memoryBytes, Tree, TreeBuild } from "bsp3d";
import { TorusKnotGeometry } from "three";
import { area, patch, triangles, wrongRays } from "./rays.js";

await init();

// Its tube is thick enough to pass through itself.
const knot = new TorusKnotGeometry(1, 0.6, 48, 8);
const [positions, indices] = [knot.attributes.position.array, knot.index.array];
const square = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];

test("every preset orders a mesh that crosses itself, from outside, inside and infinity", () => {
  const input = triangles(positions, indices);
  for (const preset of ["default", "best"]) {
    const tree = new Tree(positions, indices, { preset });
    const order = tree.order();
    assert.deepEqual(tree.vertices.subarray(0, positions.length), positions);
    for (const view of [[3, 4, 5], [0.1, 0.2, 0], { direction: [1, -0.3, 0.2] }]) {
      assert.equal(order.update(view), true);
      const sorted = triangles(tree.vertices, order.indices);
      assert.equal(wrongRays(sorted, view), 0);
      assert.ok(Math.abs(area(sorted) / area(input) - 1) < 1e-5);
      assert.ok(wrongRays(input, view) > 0, "the judge passes an unsorted mesh");
    }
  }
});

test("a build in steps gives an exact tree, and is then freed", () => {
  const build = new TreeBuild(positions, indices);
  assert.throws(() => build.advance(NaN), /the time must be/);
  let [tree, steps] = [undefined, 0];
  for (; !tree; steps++) tree = build.advance(0);
  assert.ok(steps > 1);
  const order = tree.order();
  order.update([3, 4, 5]);
  const sorted = triangles(tree.vertices, order.indices);
  assert.equal(wrongRays(sorted, [3, 4, 5]), 0);
  assert.ok(Math.abs(area(sorted) / area(triangles(positions, indices)) - 1) < 1e-5);
  assert.throws(() => build.advance(0), /freed/);
  assert.throws(() => new TreeBuild(positions, indices, { fragmentLimit: 800 }).advance(Infinity), /limit of 800/);
});

test("changed ranges keep a copy equal, and an unchanged order says so", () => {
  const tree = new Tree(positions, indices);
  const [order, copy] = [tree.order(), []];
  for (let step = 0; step < 40; step++) {
    const eye = { x: 5 * Math.sin(step / 100), y: 1, z: 5 * Math.cos(step / 100) };
    order.update(eye);
    const afresh = tree.order();
    afresh.update(eye);
    assert.deepEqual(order.indices, afresh.indices);
    assert.deepEqual(patch(copy, order.indices, order.changedRanges), [...afresh.indices]);
    assert.equal(order.update(eye), false);
    assert.deepEqual(order.changedRanges, []);
  }
});

test("attributes of each size are interpolated at cuts", () => {
  const tree = new Tree(positions, indices);
  assert.ok(tree.vertices.length > positions.length);
  for (const size of [1, 2, 3, 4]) {
    const from = (xyz) =>
      Array.from({ length: (xyz.length / 3) * size }, (_, i) => xyz[3 * Math.floor(i / size) + ((i % size) % 3)]);
    const [values, expected] = [tree.interpolate(from(positions), size), from(tree.vertices)];
    assert.ok(expected.every((value, i) => Math.abs(value - values[i]) < 1e-5));
  }
});

test("runs give each triangle's material", () => {
  const cards = [0, 1, 2].flatMap((z) => [0, 0, z, 1, 0, z, 0, 1, z]);
  const order = new Tree(cards, null, { materials: [7, 7, 2] }).order();
  order.update([0, 0, -5]);
  assert.deepEqual(order.runs, [
    { material: 2, start: 0, count: 3 },
    { material: 7, start: 3, count: 6 },
  ]);
});

test("triangles with no area or no finite corners are left out and listed", () => {
  const tree = new Tree([...square, NaN, 0, 0], [0, 1, 1, 0, 1, 2, 0, 1, 4]);
  assert.deepEqual([...tree.skipped], [0, 2]);
  assert.equal(tree.order().indices.length, 3);
  assert.equal(new Tree([]).order().indices.length, 0);
});

test("arrays outlive growth of the module's memory, and their tree", () => {
  const tree = new Tree(positions, indices);
  const [order, twin] = [tree.order(), tree.order()];
  const held = { vertices: tree.vertices, indices: order.indices };
  const vertices = held.vertices.slice();
  const before = memoryBytes();
  new Tree(new Float64Array((3 * before) / 8), []).free();
  assert.ok(memoryBytes() > before);
  tree.free();
  for (const each of [order, twin]) each.update([1, 2, 3]);
  assert.deepEqual(held, { vertices, indices: twin.indices });
});

test("bad input is named, and leaves the module usable", () => {
  const tree = new Tree(square, [0, 1, 2]);
  const order = tree.order();
  const freed = new Tree(square, [0, 1, 2]);
  freed.free();
  freed.free();
  const refusals = [
    [() => new Tree(), /positions must be an array or a typed array, not undefined/],
    [() => new Tree(knot.attributes.position), /positions must be an array/],
    [() => new Tree([[0, 0, 0]]), /positions\[0\] must be a number/],
    [() => new Tree(new BigInt64Array(9)), /positions\[0\] must be a number/],
    [() => new Tree([0, 0, 0, 1]), /3 numbers for each vertex, but has 4/],
    [() => new Tree(square), /groups of 3, but there are 4/],
    [() => new Tree(square, [0, 1, 2], { kind: "lines" }), /groups of 2, but there are 3/],
    [() => new Tree(square, null, { kind: "quads" }), /kind must be "points" or "lines" or "triangles", not "quads"/],
    [() => new Tree(square, [0, 1, 4]), /vertex 4, but there are only 4/],
    [() => new Tree(square, [0, 1, -1]), /indices\[2\] must be a whole number .* not -1/],
    [() => new Tree(square, [0, 1.5, 2]), /indices\[1\] must be a whole number/],
    [() => new Tree([1e300, 0, 0, 0, 1, 0, 0, 0, 1]), /coordinate beyond the limit/],
    [() => new Tree(square, [0, 1, 2], { materials: [1, 2] }), /materials must have/],
    [() => new Tree(square, [0, 1, 2], { preset: "good" }), /preset must be .* not "good"/],
    [() => new Tree(positions, indices, { fragmentLimit: 800 }), /fragment limit of 800/],
    [() => tree.interpolate([1, 2, 3], 1), /each of 4 vertices, but has 3/],
    [() => tree.interpolate([], 5), /item size .* from 1 to 4/],
    [() => order.update([0, 0]), /eye must have 3 numbers/],
    [() => order.update(1, 2, 3), /eye must be an array/],
    [() => order.update([0, NaN, 0]), /eye .* not finite/],
    [() => order.update({ direction: [0, 0, 0] }), /direction is zero/],
    [() => freed.order(), /Tree has been freed/],
  ];
  for (const [call, message] of refusals) {
    assert.throws(call, message);
    order.update([0, 0, 1]);
    assert.deepEqual([...order.indices], [0, 1, 2]);
  }
});
