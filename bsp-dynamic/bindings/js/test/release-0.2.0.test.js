// The examples of release 0.2.0's manual, which must keep working as they were written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init as initCore, Scene, Tree } from "bsp3d";
import { init, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { drawless } from "./drawless.js";
import { triangles, wrongRays } from "./rays.js";

const geometry = new THREE.TorusKnotGeometry(1, 0.4, 24, 5);
const [positions, normals, uvs] = ["position", "normal", "uv"].map((name) => geometry.attributes[name].array);
const indices = geometry.index.array;
const [x, y, z] = [1, 2, 6];

test("three.js", async () => {
  const glass = () => new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.5 }));
  const scene = new THREE.Scene().add(glass(), glass().translateX(1));
  const [renderer, camera] = [drawless(), new THREE.PerspectiveCamera().translateZ(z)];

  await init();
  const sorting = sortScene(scene);
  renderer.render(scene, camera);
  sorting.restore();

  assert.deepEqual([renderer.info.render.calls, sorting.skipped.size], [1, 0]);
  renderer.render(scene, camera);
  assert.equal(renderer.info.render.calls, 2);
});

test("one mesh, for any renderer", async (t) => {
  const [uploadOnce, upload] = [t.mock.fn(), t.mock.fn()];

  await initCore();
  const tree = new Tree(positions, indices);
  uploadOnce(tree.vertices, tree.interpolate(uvs, 2));
  const order = tree.order();
  if (order.update([x, y, z])) upload(order.indices, order.changedRanges);

  const [[vertices, allUvs], [sorted, changed]] = [uploadOnce, upload].map(({ mock }) => mock.calls[0].arguments);
  assert.equal(allUvs.length / 2, vertices.length / 3);
  assert.ok(changed.length > 0);
  assert.equal(wrongRays(triangles(vertices, sorted), [x, y, z]), 0);
});

test("moving objects", async () => {
  await initCore();
  const [water, hull] = [new Tree([-3, 0, -3, 3, 0, -3, 0, 0, 3]), new Tree(positions, indices)];
  const [matrix, nextMatrix] = [0.1, 0.3].map((height) => new THREE.Matrix4().setPosition(0, height, 0).elements);

  const scene = new Scene();
  scene.setStaticTree(water);
  const boat = scene.add(hull, matrix, { normal: { array: normals, itemSize: 3 } });

  scene.setTransform(boat, nextMatrix);
  const frame = scene.frame([x, y, z]);

  const place = (point, vertex) => point.setY(point.y + (frame.owners[vertex] === boat.owner ? 0.3 : 0));
  assert.equal(wrongRays(triangles(frame.positions, frame.indices, place), [x, y, z]), 0);
  assert.equal(frame.attributes.normal.length, frame.positions.length);
});

test("deforming objects", async () => {
  await initCore();
  const { position, normal } = geometry.clone().scale(1, 0.5, 1.5).rotateY(1).attributes;
  const [scene, nextPositions, nextNormals] = [new Scene(), position.array, normal.array];

  const lake = scene.add(new Tree(positions, indices));
  scene.deform(lake, nextPositions, { normal: { array: nextNormals, itemSize: 3 } });
  const frame = scene.frame([x, y, z]);

  assert.equal(wrongRays(triangles(frame.positions, frame.indices), [x, y, z]), 0);
  assert.deepEqual(frame.positions.subarray(0, 3), nextPositions.subarray(0, 3));
  assert.deepEqual(frame.attributes.normal.subarray(0, 3), nextNormals.subarray(0, 3));
});
