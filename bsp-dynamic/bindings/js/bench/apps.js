// node bench/apps.js [MODEL.glb]: what `sortScene` costs in typical apps. Build the package first.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { init, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { drawless } from "../test/drawless.js";

const FRAMES = 31;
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

const APPS = {
  "12 balls through each other": () => times(12, () => at(glass(new THREE.SphereGeometry(2.5)), anywhere())),
  "1,000 boxes": () => times(1000, () => at(glass(new THREE.BoxGeometry(0.2, 0.2, 0.2)), anywhere())),
  "a ball among 500 sprites": () => [glass(new THREE.SphereGeometry(2)), ...times(500, () => at(sprite(), anywhere()))],
  "a ball among 20,000 moving points": () => [glass(new THREE.SphereGeometry(2)), snow()],
  ...(model && {
    "the model": () => assembly(),
    "with 8 labels above it": () => assembly(labels((center) => center.setY(2.5))),
    "with 8 labels inside it": () => assembly(labels((center) => center)),
    "with transparent edge lines": () => assembly(edges),
  }),
};

async function measure(objects) {
  await init();
  const [renderer, table] = [drawless(), new THREE.Group().add(...objects)];
  renderer.renderBufferDirect = () => {};
  const [scene, camera] = [new THREE.Scene().add(table), new THREE.PerspectiveCamera(50, 1.6, 1, 100)];
  const orbit = new THREE.Group().add(camera.rotateX(-0.3).translateZ(16));
  const sorting = sortScene(scene.add(orbit));
  const frame = (turning) => {
    turning.rotateY(THREE.MathUtils.degToRad(0.5));
    for (const object of objects) object.step?.();
    renderer.render(scene, camera);
    return sorting.stats.milliseconds;
  };
  const median = (turning) => Float64Array.from({ length: FRAMES }, () => frame(turning)).sort()[FRAMES >> 1];
  const first = frame(orbit);
  const { fragments, drawCalls, bytes } = sorting.stats;
  return { fragments, drawCalls, MB: bytes / 1e6, first, orbit: median(orbit), turntable: median(table) };
}

if (only) {
  console.log(JSON.stringify(await measure(await APPS[only]())));
} else {
  // Each has a process of its own, since the module's memory never shrinks.
  const words = [fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  const rounded = (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
  const rowOf = (name) => JSON.parse(execFileSync(process.execPath, words, { env: { BSP3D_APP: name } }), rounded);
  console.table(Object.fromEntries(Object.keys(APPS).map((name) => [name, rowOf(name)])));
}
