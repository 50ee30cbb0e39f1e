// node bench/apps.js [MODEL.glb]: what `sortScene` costs in typical apps. Build the package first.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { init, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { drawless } from "../test/drawless.js";

const FRAMES = 31;
const [BUDGET, BUDGETED_FRAMES] = [8, 600];
const [model, only] = [process.argv[2], process.env.BSP3D_APP];

const BLENDED = { transparent: true, opacity: 0.4, depthWrite: false };
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const glass = (geometry) => new THREE.Mesh(geometry, new THREE.MeshStandardMaterial(BLENDED));
const sprite = () => new THREE.Sprite(new THREE.SpriteMaterial(BLENDED));
const anywhere = () => new THREE.Vector3(...times(3, () => 8 * THREE.MathUtils.seededRandom() - 4));
const at = (object, position) => (object.position.copy(position), object);

/** The model as glass, 10 wide, with whatever `extra` gives for its meshes. */
async function assembly(extra = () => []) {
  const { scene } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(model)).buffer, "");
  const { center, radius } = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
  scene.scale.setScalar(5 / radius);
  scene.position.copy(center).multiplyScalar(-5 / radius);
  scene.updateMatrixWorld();
  const meshes = scene.getObjectsByProperty("isMesh", true);
  for (const mesh of meshes) Object.assign(mesh.material, BLENDED);
  return [scene, ...extra(meshes)];
}

const labels = (place) => (meshes) =>
  times(8, (i) => {
    const center = new THREE.Box3().setFromObject(meshes[Math.floor((i * meshes.length) / 8)]).getCenter(anywhere());
    const label = at(sprite(), place(center));
    label.scale.set(1, 0.35, 1);
    return label;
  });

function edges(meshes) {
  const material = new THREE.LineBasicMaterial(BLENDED);
  for (const mesh of meshes) mesh.add(new THREE.LineSegments(new THREE.EdgesGeometry(mesh.geometry, 30), material));
  return [];
}

function snow() {
  const geometry = new THREE.BufferGeometry().setFromPoints(times(20_000, anywhere));
  const points = new THREE.Points(geometry, new THREE.PointsMaterial(BLENDED));
  return Object.assign(points, { step: () => geometry.translate(0, -0.01, 0) });
}

function leaves() {
  const mesh = new THREE.InstancedMesh(
    new THREE.PlaneGeometry(0.1, 0.1),
    new THREE.MeshStandardMaterial(BLENDED),
    20_000,
  );
  for (let i = 0; i < mesh.count; i++)
    mesh.setMatrixAt(i, new THREE.Matrix4().makeRotationY(i).setPosition(anywhere()));
  return [mesh];
}

const APPS = {
  "12 balls through each other": () => times(12, () => at(glass(new THREE.SphereGeometry(2.5)), anywhere())),
  "1,000 boxes": () => times(1000, () => at(glass(new THREE.BoxGeometry(0.2, 0.2, 0.2)), anywhere())),
  "20,000 instances of a quad": leaves,
  "a ball among 500 sprites": () => [glass(new THREE.SphereGeometry(2)), ...times(500, () => at(sprite(), anywhere()))],
  "a ball among 20,000 moving points": () => [glass(new THREE.SphereGeometry(2)), snow()],
  ...(model && {
    "the model": () => assembly(),
    "with 8 labels above it": () => assembly(labels((center) => center.setY(2.5))),
    "with 8 labels inside it": () => assembly(labels((center) => center)),
    "with transparent edge lines": () => assembly(edges),
  }),
};

/** Its meshes move out from its centre and back, every 240 frames. */
async function exploding() {
  const [scene] = await assembly();
  const ways = scene.getObjectsByProperty("isMesh", true).map((mesh) => {
    const center = new THREE.Box3().setFromObject(mesh).getCenter(new THREE.Vector3());
    const [from, to] = [new THREE.Vector3(), center].map((point) => mesh.parent.worldToLocal(point));
    return { mesh, home: mesh.position.clone(), way: to.sub(from) };
  });
  scene.step = (frame) => {
    const share = 0.5 * Math.sin((Math.PI * frame) / 240) ** 2;
    for (const { mesh, home, way } of ways) mesh.position.copy(home).addScaledVector(way, share);
  };
  return [scene];
}

/** A knot of 60,000 triangles, whose vertices each follow two of 16 bones. */
function ghost() {
  const geometry = new THREE.TorusKnotGeometry(3, 0.9, 600, 50);
  const { position } = geometry.attributes;
  const places = times(position.count, (i) => 7.5 + 1.3 * position.getY(i));
  const skin = (values) => new THREE.Float32BufferAttribute(places.flatMap(values), 4);
  geometry.setAttribute(
    "skinIndex",
    skin((place) => [Math.floor(place), Math.floor(place) + 1, 0, 0]),
  );
  geometry.setAttribute(
    "skinWeight",
    skin((place) => [1 - (place % 1), place % 1, 0, 0]),
  );
  const bones = times(16, () => new THREE.Bone());
  const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial(BLENDED)).add(...bones);
  mesh.bind(new THREE.Skeleton(bones));
  mesh.step = (frame) => bones.forEach((bone, i) => (bone.rotation.y = 0.3 * Math.sin(frame / 20 + i / 3)));
  return [mesh];
}

const BUDGETED = { "a skinned knot of 60,000 triangles": ghost, ...(model && { "the model, exploding": exploding }) };

/** `frame` turns the camera's orbit or the objects' table by half a degree, and gives the milliseconds. */
async function stage(objects, options) {
  await init();
  const [renderer, table] = [drawless(), new THREE.Group().add(...objects)];
  renderer.renderBufferDirect = () => {};
  const [scene, camera] = [new THREE.Scene().add(table), new THREE.PerspectiveCamera(50, 1.6, 1, 100)];
  const orbit = new THREE.Group().add(camera.rotateX(-0.3).translateZ(16));
  const sorting = sortScene(scene.add(orbit), options);
  let frames = 0;
  const frame = (turning, isMoving = true) => {
    turning.rotateY(THREE.MathUtils.degToRad(0.5));
    if (isMoving) for (const object of objects) object.step?.(frames);
    frames++;
    renderer.render(scene, camera);
    return sorting.stats.milliseconds;
  };
  return { sorting, frame, orbit, table };
}

async function measure(objects) {
  const { sorting, frame, orbit, table } = await stage(objects);
  const median = (turning) => Float64Array.from({ length: FRAMES }, () => frame(turning)).sort()[FRAMES >> 1];
  const first = frame(orbit);
  const { fragments, drawCalls, bytes } = sorting.stats;
  return { fragments, drawCalls, MB: bytes / 1e6, first, orbit: median(orbit), turntable: median(table) };
}

/** From the first frame on, and then until it is exact again after it has stopped. */
async function measureBudgeted(objects) {
  const { sorting, frame, orbit } = await stage(objects, { budget: BUDGET });
  const all = times(BUDGETED_FRAMES, () => frame(orbit));
  const under16 = (frames) => (100 * frames.filter((time) => time < 16).length) / frames.length;
  const sorted = Float64Array.from(all).sort();
  let settling = 0;
  for (; !sorting.stats.finished && settling < 10_000; settling++) frame(orbit, false);
  assert.ok(sorting.stats.exact);
  return {
    "% under 16 ms": under16(all),
    "of the first 100": under16(all.slice(0, 100)),
    median: sorted[BUDGETED_FRAMES >> 1],
    longest: sorted.at(-1),
    "frames to settle": settling,
    MB: sorting.stats.bytes / 1e6,
  };
}

if (only) {
  const row = only in APPS ? measure(await APPS[only]()) : measureBudgeted(await BUDGETED[only]());
  console.log(JSON.stringify(await row));
} else {
  // Each has a process of its own, since the module's memory never shrinks.
  const words = [fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  const rounded = (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
  const rowOf = (name) => JSON.parse(execFileSync(process.execPath, words, { env: { BSP3D_APP: name } }), rounded);
  for (const apps of [APPS, BUDGETED])
    console.table(Object.fromEntries(Object.keys(apps).map((name) => [name, rowOf(name)])));
}
