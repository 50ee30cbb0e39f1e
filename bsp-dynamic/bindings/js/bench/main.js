// node bench/main.js NATIVE [MODELS]: run by `cargo xtask js bench`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { init, Scene, Tree } from "bsp3d";
import { sortScene } from "bsp3d/three";
import * as THREE from "three";
import { CentroidSort } from "./centroid-sort.js";
import { workloads } from "./workloads.js";

const BUILDS = 5;
const [native, models] = process.argv.slice(2);

/** Times each call in the second of two rounds, as `native.rs` does. */
function median(calls, call) {
  for (let number = 0; number < calls; number++) call(number);
  const times = Float64Array.from({ length: calls }, (_, number) => {
    const start = performance.now();
    call(number);
    return performance.now() - start;
  });
  return times.sort()[calls >> 1];
}

function nativeTimes({ level, eyes, mover, poses }) {
  const lines = [
    level.positions,
    level.indices,
    eyes.flat(),
    mover?.positions ?? [],
    mover?.indices ?? [],
    ...poses.map((frame) => frame.flat()),
  ];
  const input = lines.map((numbers) => `${numbers.join(" ")}\n`).join("");
  const [build, reorder, frame] = execFileSync(native, { input, encoding: "utf8" }).split("\n").map(Number);
  return { build, reorder, frame };
}

const treeOf = ({ positions, indices }) => new Tree(positions, indices);

function still(workload) {
  const { level, eyes } = workload;
  const build = median(BUILDS, () => treeOf(level).free());
  const [order, sort] = [treeOf(level).order(), new CentroidSort(level)];
  const reorder = median(eyes.length, (step) => order.update(eyes[step]));
  const sorting = median(eyes.length, (step) => sort.update(eyes[step]));
  assert.ok(sort.isSorted(eyes.at(-1)));
  const times = nativeTimes(workload);
  return {
    "build, ms": build,
    "over native": build / times.build,
    "re-order, ms": reorder,
    "re-order over native": reorder / times.reorder,
    "radix sort, ms": sorting,
    "times as fast": sorting / reorder,
  };
}

function moving(workload) {
  const { level, eyes, mover, poses } = workload;
  const [scene, tree] = [new Scene(), treeOf(mover)];
  scene.setStaticTree(treeOf(level));
  const objects = poses[0].map(() => scene.add(tree));
  const frame = median(poses.length, (step) => {
    objects.forEach((object, i) => scene.setTransform(object, poses[step][i]));
    scene.frame(eyes[step]);
  });
  scene.free();
  return {
    "frame, ms": frame,
    "over native": frame / nativeTimes(workload).frame,
    "through three.js, ms": throughThree(workload),
  };
}

/** All that `sortScene` does in a frame, for lit meshes with a material each. Nothing is drawn. */
function throughThree({ level, eyes, mover, poses }) {
  const [levelGeometry, moverGeometry] = [level, mover].map(({ positions, indices }) => {
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions, 3));
    geometry.setIndex(new THREE.BufferAttribute(indices, 1)).computeVertexNormals();
    return geometry;
  });
  const glass = (geometry, color) =>
    new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color, transparent: true }));
  const meshes = poses[0].map((_, i) => Object.assign(glass(moverGeometry, i), { matrixAutoUpdate: false }));
  const camera = new THREE.PerspectiveCamera();
  const scene = new THREE.Scene().add(camera, glass(levelGeometry, 0), ...meshes);
  const sorting = sortScene(scene);
  const hook = scene.getObjectByName("bsp3d");
  const time = median(poses.length, (step) => {
    meshes.forEach((mesh, i) => mesh.matrix.fromArray(poses[step][i]));
    camera.position.fromArray(eyes[step]);
    scene.updateMatrixWorld(true);
    // As the renderer would.
    hook.update(camera);
    hook.children.at(-1).update();
  });
  assert.equal(sorting.skipped.size, 0);
  sorting.restore();
  return time;
}

function print(chosen, measure) {
  const rounded = (row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Number(value.toPrecision(3))]));
  console.table(Object.fromEntries(chosen.map((workload) => [workload.name, rounded(measure(workload))])));
}

await init();
const all = workloads(models);
print(
  all.filter(({ mover }) => !mover),
  still,
);
print(
  all.filter(({ mover }) => mover),
  moving,
);
