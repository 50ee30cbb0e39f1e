// Still meshes, levels with movers, and deforming meshes, laid out as in the Rust benchmarks.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as THREE from "three";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";

const FRAMES = 30;

function meshOf(name, geometry) {
  const box = new THREE.Box3().setFromBufferAttribute(geometry.attributes.position);
  const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
  const indices = Uint32Array.from(geometry.index.array);
  return { name, positions: geometry.attributes.position.array, indices, box, center, diagonal: 2 * radius };
}

function load(folder, name) {
  const { children } = new OBJLoader().parse(readFileSync(join(folder, `${name}.obj`), "utf8"));
  const bare = children.map(({ geometry }) =>
    new THREE.BufferGeometry().setAttribute("position", geometry.attributes.position),
  );
  return meshOf(name, mergeVertices(mergeGeometries(bare), 1e-7));
}

/** A full turn, half a degree at a step, one diagonal away and by default from a little above. */
function orbit({ center, diagonal }, rise = 0.4) {
  return Array.from({ length: 720 }, (_, step) => {
    const angle = THREE.MathUtils.degToRad(20.1 + step / 2);
    return new THREE.Vector3(Math.sin(angle), rise, Math.cos(angle)).setLength(diagonal).add(center).toArray();
  });
}

/** `count` copies that tumble anywhere in the level's box, each `size` of its diagonal across. */
function scattered(name, level, mover, count, size) {
  THREE.MathUtils.seededRandom(4);
  const random = () => new THREE.Vector3(...[0, 1, 2].map(() => THREE.MathUtils.seededRandom()));
  const scale = new THREE.Vector3().setScalar((size * level.diagonal) / mover.diagonal);
  const centered = new THREE.Matrix4().makeTranslation(mover.center.clone().negate());
  const copies = Array.from({ length: count }, () => ({
    home: random().multiply(level.box.getSize(new THREE.Vector3())).add(level.box.min),
    axis: random().subScalar(0.5).normalize(),
  }));
  const poses = Array.from({ length: FRAMES }, (_, frame) =>
    copies.map(({ home, axis }, i) => {
      const turn = new THREE.Quaternion().setFromAxisAngle(axis, i + (2 * Math.PI * frame) / FRAMES);
      return new THREE.Matrix4().compose(home, turn, scale).multiply(centered).elements;
    }),
  );
  return { name, level, eyes: orbit(level), mover, poses };
}

/** A mesh whose vertices `bend` moves, through one cycle. */
function deforming(name, level, rise, bend) {
  const point = new THREE.Vector3();
  const shapes = Array.from({ length: FRAMES }, (_, frame) => {
    const shape = level.positions.slice();
    for (let at = 0; at < shape.length; at += 3) {
      bend(point.fromArray(shape, at), (2 * Math.PI * frame) / FRAMES).toArray(shape, at);
    }
    return shape;
  });
  return { name, level, eyes: orbit(level, rise), shapes };
}

const wave = (point, phase) => point.setY(0.2 * Math.sin(2 * point.x + phase) * Math.cos(1.5 * point.z));
const twist = (point, phase) => point.applyAxisAngle(THREE.Object3D.DEFAULT_UP, Math.sin(phase) * point.y);

/** From the models in a folder, or from generated stand-ins. */
export function workloads(folder) {
  const model = (name, standIn) => (folder ? load(folder, name) : meshOf(`for ${name}`, standIn));
  const bunny = model("stanford-bunny", new THREE.TorusKnotGeometry(1, 0.3, 700, 50));
  const dungeon = model("dungeon", new THREE.BoxGeometry(4, 1, 4, 30, 30, 30));
  const cornell = model("CornellBox-Water", new THREE.SphereGeometry(1, 60, 60));
  const spot = model("spot", new THREE.TorusGeometry(1, 0.5, 40, 72));
  const ball = meshOf("ball", new THREE.SphereGeometry(1, 16, 8));
  const sheet = meshOf("sheet", new THREE.PlaneGeometry(10, 10, 100, 100).rotateX(-Math.PI / 2));
  return {
    still: [bunny, dungeon, spot].map((level) => ({ name: level.name, level, eyes: orbit(level) })),
    moving: [
      scattered("herd", dungeon, spot, 100, 0.04),
      scattered("swarm", dungeon, ball, 1000, 0.015),
      scattered("crowd", cornell, spot, 10, 0.2),
    ],
    deforming: [
      deforming("waves from above", sheet, 2, wave),
      deforming("waves at a grazing angle", sheet, 0.1, wave),
      deforming(`twisting ${spot.name}`, spot, 0.4, twist),
    ],
  };
}
