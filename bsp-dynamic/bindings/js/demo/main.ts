import { init, sortScene, type Sorting } from "bsp3d/three";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { chosen, dropped, type Files } from "./files.js";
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
const back = element("#back", HTMLButtonElement);
const [stock, exact, paused, files, folder, isGlass, budgeted] = [
  "stock",
  "exact",
  "paused",
  "files",
  "folder",
  "glaze",
  "budgeted",
].map((id) => element(`#${id}`, HTMLInputElement));

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const camera = new THREE.PerspectiveCamera(40, 1, 0.1, 200);
camera.position.set(5, 4.5, 9);
const controls = new OrbitControls(camera, canvas);

const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(3, 6, 2);
const [surface, opening] = [water(), swimmers()];
let moving = opening;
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
  sorting = exact.checked ? sortScene(scene, budgeted.checked ? { budget: 8 } : {}) : undefined;
}
stock.onchange = exact.onchange = budgeted.onchange = chooseOrder;
chooseOrder();

let model: Model | undefined;
let status = "";
/** How long what is shown has been moving. */
let seconds = 0;
/** Counts the visitor's choices, so that a slow load gives way to a later one. */
let choices = 0;

function say(text = status): void {
  status = text;
  const reasons = [...new Set(sorting?.skipped.values())].map((reason) => `Something is not sorted: ${reason}.`);
  const all = [status, ...reasons].filter(Boolean).join("\n");
  // A screen reader reads it out whenever it is set.
  if (message.textContent !== all) message.textContent = all;
}

/** Shows a model in the pond, or with none the opening scene. */
function show(next?: Model): void {
  dispose(moving.removeFromParent());
  [model, seconds] = [next, 0];
  moving = model ? new THREE.Group().add(model.object) : opening;
  scene.add(moving);
  if (model) glaze(model.object, isGlass.checked);
  back.hidden = !model;
  controls.reset();
  resize();
  const lacks = model?.lacks.length ? `\nMissing or damaged: ${model.lacks.join(", ")}.` : "";
  say(model ? `Showing ${model.name}.${lacks}` : "");
}

async function open(given: Files | Promise<Files>): Promise<void> {
  const choice = ++choices;
  say("Loading…");
  try {
    const loaded = await loadModel(await given);
    if (choice === choices) show(loaded);
  } catch (error) {
    if (choice === choices) say(`That could not be opened: ${error instanceof Error ? error.message : String(error)}.`);
  }
}

for (const input of [files, folder]) {
  input.onchange = () => {
    void open(chosen(input.files));
    // Otherwise choosing the same file again would be no change.
    input.value = "";
  };
}
back.onclick = () => {
  choices++;
  show();
};
isGlass.onchange = () => {
  if (model) glaze(model.object, isGlass.checked);
};
window.ondragover = () => false;
window.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer) void open(dropped(event.dataTransfer));
};

function resize(): void {
  const { clientWidth, clientHeight } = canvas;
  renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
  camera.aspect = clientWidth / clientHeight;
  // A narrow view keeps the whole pond in sight.
  camera.zoom = Math.min(camera.aspect / 1.3, 1);
  camera.updateProjectionMatrix();
}
window.onresize = resize;
resize();
say();

let sample = { start: performance.now(), frames: 0, busy: 0 };
function report(busy: number): void {
  sample.frames++;
  sample.busy += busy;
  const elapsed = performance.now() - sample.start;
  if (elapsed < 500) return;
  const perFrame = (total: number): string => (total / sample.frames).toFixed(1);
  const { calls, triangles } = renderer.info.render;
  timing.value = `${perFrame(elapsed)} ms a frame\n${perFrame(sample.busy)} ms to sort and submit\n${calls} draw calls, ${triangles} triangles`;
  if (sorting && budgeted.checked)
    timing.value += sorting.stats.exact ? "\nThe order is exact" : "\nThe order is rough";
  say();
  sample = { start: performance.now(), frames: 0, busy: 0 };
}

let last = performance.now();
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
