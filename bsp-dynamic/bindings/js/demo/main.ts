import { init, sortScene, type Sorting } from "bsp3d/three";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { dispose, glaze, loadModel, type Model } from "./model.js";
import { ripple, stonework, swim, swimmers, water } from "./pond.js";

function element<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

const canvas = element("canvas", HTMLCanvasElement);
const timing = element("#timing", HTMLOutputElement);
const message = element("#message", HTMLElement);
const [stock, exact, paused, files, isGlass] = ["#stock", "#exact", "#paused", "#files", "#glaze"].map((id) =>
  element(id, HTMLInputElement),
);

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const camera = new THREE.PerspectiveCamera(40, 1, 0.1, 200);
camera.position.set(5, 4.5, 9);
new OrbitControls(camera, canvas);

const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(3, 6, 2);
const [surface, moving] = [water(), swimmers()];
const scene = new THREE.Scene().add(
  new THREE.HemisphereLight(0xffffff, 0x60707f, 1.8),
  sun,
  stonework(),
  surface,
  moving,
);
scene.background = new THREE.Color(0xe4ebf1);

// This is all that exact order takes.
await init();
let sorting: Sorting | undefined;
function chooseOrder(): void {
  sorting?.restore();
  sorting = exact.checked ? sortScene(scene) : undefined;
}
stock.onchange = exact.onchange = chooseOrder;
chooseOrder();

let model: Model | undefined;
let status = "";
async function open(list: FileList | null | undefined): Promise<void> {
  try {
    const loaded = await loadModel([...(list ?? [])]);
    dispose(moving);
    model = loaded;
    glaze(model.object, isGlass.checked);
    moving.clear().add(model.object);
    status = `Showing ${model.name}.`;
  } catch (error) {
    status = `That could not be opened: ${error instanceof Error ? error.message : String(error)}`;
  }
}
files.onchange = () => open(files.files);
isGlass.onchange = () => {
  if (model) glaze(model.object, isGlass.checked);
};
window.ondragover = () => false;
window.ondrop = (event) => {
  event.preventDefault();
  return open(event.dataTransfer?.files);
};

function resize(): void {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
window.onresize = resize;
resize();

let sample = { start: performance.now(), frames: 0, busy: 0 };
function report(busy: number): void {
  sample.frames++;
  sample.busy += busy;
  const elapsed = performance.now() - sample.start;
  if (elapsed < 500) return;
  const perFrame = (total: number): string => (total / sample.frames).toFixed(1);
  const { calls, triangles } = renderer.info.render;
  timing.value = `${perFrame(elapsed)} ms a frame\n${perFrame(sample.busy)} ms to sort and submit\n${calls} draw calls, ${triangles} triangles`;
  const reasons = new Set(sorting?.skipped.values());
  message.textContent = [status, ...[...reasons].map((reason) => `A mesh is not sorted: ${reason}.`)].join("\n");
  sample = { start: performance.now(), frames: 0, busy: 0 };
}

let [seconds, last] = [0, performance.now()];
renderer.setAnimationLoop(() => {
  const now = performance.now();
  if (!paused.checked) seconds += (now - last) / 1000;
  last = now;
  if (!paused.checked) ripple(surface, seconds);
  swim(moving, seconds);
  model?.mixer.setTime(seconds);
  renderer.render(scene, camera);
  report(performance.now() - now);
});
