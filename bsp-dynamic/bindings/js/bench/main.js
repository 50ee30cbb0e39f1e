// node bench/main.js NATIVE [MODELS]: run by `cargo xtask js bench`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { init, Scene, Tree } from "bsp3d";
import { sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { drawless } from "../test/drawless.js";
import { CentroidSort } from "./centroid-sort.js";
import { workloads } from "./workloads.js";

const BUILDS = 5;
const [native, models] = process.argv.slice(2);

const renderer = drawless();

/** The median of the times that calls give in the second of two rounds, as in `native.rs`. */
function medianOf(calls, timeOf) {
  for (let number = 0; number < calls; number++) timeOf(number);
  return Float64Array.from({ length: calls }, (_, number) => timeOf(number)).sort()[calls >> 1];
}

function median(calls, call) {
  return medianOf(calls, (number) => {
    const start = performance.now();
    call(number);
    return performance.now() - start;
  });
}

function nativeTimes({ level, eyes, mover, poses = [], shapes = [] }) {
  const lines = [
    level.positions,
    level.indices,
    eyes.flat(),
    mover?.positions ?? [],
    mover?.indices ?? [],
    ...poses.map((frame) => frame.flat()),
    ...shapes,
  ];
  const input = lines.map((numbers) => `${numbers.join(" ")}\n`).join("");
  return execFileSync(native, { input, encoding: "utf8" }).split("\n").map(Number);
}

const treeOf = ({ positions, indices }) => new Tree(positions, indices);
const glass = (geometry, color = 0) =>
  new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color, transparent: true, opacity: 0.5 }));

function geometryOf({ positions, indices }) {
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions.slice(), 3));
  geometry.setIndex(new THREE.BufferAttribute(indices, 1)).computeVertexNormals();
  return geometry;
}

/** Sorts lit meshes: one by `sortMesh`, and several by `sortScene`. `frame` gives the time that sorting took. */
function throughThree(meshes) {
  const camera = new THREE.PerspectiveCamera();
  const scene = new THREE.Scene().add(camera, ...meshes);
  for (const mesh of meshes) mesh.frustumCulled = false;
  const sorting = meshes.length === 1 ? sortMesh(meshes[0]) : sortScene(scene);
  return {
    frame(eye) {
      camera.position.fromArray(eye);
      renderer.render(scene, camera);
      return sorting.stats.milliseconds;
    },
    end() {
      assert.equal(sorting.skipped.size, 0);
      sorting.restore();
    },
  };
}

/** Times frames through three.js, each after `change`. */
function threeFrames(meshes, eyes, frames, change = () => {}) {
  const sorted = throughThree(meshes);
  const time = medianOf(frames, (step) => {
    change(step);
    return sorted.frame(eyes[step]);
  });
  sorted.end();
  return time;
}

/** Times a centroid sort's frames, each after `change`. */
function sortFrames(mesh, eyes, frames, change = () => {}) {
  const sort = new CentroidSort(mesh);
  const time = median(frames, (step) => {
    change(sort, step);
    sort.update(eyes[step]);
  });
  assert.ok(sort.isSorted(eyes[frames - 1]));
  return time;
}

function still(workload) {
  const { name, level, eyes } = workload;
  const [order, geometry] = [treeOf(level).order(), geometryOf(level)];
  const [nativeBuild, nativeOrder] = nativeTimes(workload);
  report(`build: ${name}`, nativeBuild, {
    ms: median(BUILDS, () => treeOf(level).free()),
    "through three.js": median(BUILDS, () => {
      const sorted = throughThree([glass(geometry)]);
      sorted.frame(eyes[0]);
      sorted.end();
    }),
  });
  report(`orbit: ${name}`, nativeOrder, {
    ms: median(eyes.length, (step) => order.update(eyes[step])),
    "through three.js": threeFrames([glass(geometry)], eyes, eyes.length),
    "centroid sort": sortFrames(level, eyes, eyes.length),
  });
}

function moving(workload) {
  const { name, level, eyes, mover, poses } = workload;
  const [scene, tree] = [new Scene(), treeOf(mover)];
  scene.setStaticTree(treeOf(level));
  const objects = poses[0].map(() => scene.add(tree));
  const [levelGeometry, moverGeometry] = [level, mover].map(geometryOf);
  const meshes = objects.map((_, i) => Object.assign(glass(moverGeometry, i), { matrixAutoUpdate: false }));
  const all = mergeGeometries([...meshes.map(() => moverGeometry), levelGeometry]);
  const size = mover.indices.length / 3;
  report(`moving: ${name}`, nativeTimes(workload)[0], {
    ms: median(poses.length, (step) => {
      objects.forEach((object, i) => scene.setTransform(object, poses[step][i]));
      scene.frame(eyes[step]);
    }),
    "through three.js": threeFrames([glass(levelGeometry), ...meshes], eyes, poses.length, (step) =>
      meshes.forEach((mesh, i) => mesh.matrix.fromArray(poses[step][i])),
    ),
    "centroid sort": sortFrames(
      { positions: all.attributes.position.array, indices: all.index.array },
      eyes,
      poses.length,
      (sort, step) => poses[step].forEach((pose, i) => sort.move(i * size, size, pose)),
    ),
  });
  scene.free();
}

function deforming(workload) {
  const { name, level, eyes, shapes } = workload;
  const [scene, geometry] = [new Scene(), geometryOf(level)];
  const object = scene.add(treeOf(level));
  report(`deforming: ${name}`, nativeTimes(workload)[0], {
    ms: median(shapes.length, (step) => {
      scene.deform(object, shapes[step]);
      scene.frame(eyes[step]);
    }),
    "through three.js": threeFrames([glass(geometry)], eyes, shapes.length, (step) => {
      geometry.attributes.position.set(shapes[step]).needsUpdate = true;
    }),
    "centroid sort": sortFrames(level, eyes, shapes.length, (sort, step) => sort.deform(shapes[step])),
    "a new tree": median(shapes.length, (step) => {
      const tree = new Tree(shapes[step], level.indices);
      scene.replace(object, tree);
      scene.frame(eyes[step]);
      tree.free();
    }),
  });
  scene.free();
}

const table = {};
function report(name, nativeTime, { ms, ...others }) {
  const row = Object.entries({ ms, "over native": ms / nativeTime, ...others });
  table[name] = Object.fromEntries(row.map(([column, value]) => [column, Number(value.toPrecision(3))]));
}

await init();
const all = workloads(models);
all.still.forEach(still);
all.moving.forEach(moving);
all.deforming.forEach(deforming);
console.table(table);
