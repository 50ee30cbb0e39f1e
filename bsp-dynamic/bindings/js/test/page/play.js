// Plays the apps, sorted and plain.

import { Scene, Tree } from "bsp3d";
import { WebGLRenderer } from "three";
import { GLTFExporter } from "three/addons/exporters/GLTFExporter.js";
import * as apps from "./apps.js";
import { draw, renderer, warnings } from "./canvas.js";
import { likeness } from "./likeness.js";
import { peel } from "./peeling.js";

renderer.setSize(200, 150);

/** How often the add-on has given the scene geometry, a transform, and a new tree. */
let [edits, moves, builds] = [0, 0, 0];
const trees = new WeakSet();
for (const name of ["add", "replace", "deform", "setTransform"]) {
  const method = Scene.prototype[name];
  Scene.prototype[name] = function (...values) {
    if (name === "setTransform") moves++;
    else edits++;
    for (const value of values) if (value instanceof Tree && !trees.has(value) && trees.add(value)) builds++;
    return method.apply(this, values);
  };
}

let links = 0;
const gl = renderer.getContext();
gl.linkProgram = (program) => (links++, WebGL2RenderingContext.prototype.linkProgram.call(gl, program));

const counts = () => ({ calls: renderer.info.render.calls, triangles: renderer.info.render.triangles });

/** Each frame's likeness to plain three.js's picture, or to the peeled one, and what the frame took. */
export function play(name, isPeeled) {
  const [sorted, plain, reference] = [0, 1, 2].map(() => apps[name]());
  renderer.shadowMap.enabled = Boolean(sorted.hasShadows);
  renderer.localClippingEnabled = true;
  renderer.setTransparentSort(sorted.comparison ?? null);
  if (sorted.isDrawnFirst) draw(sorted);
  const sortings = [sorted.sort()].flat();
  if (sorted.warmUp) draw(sorted);
  const frames = Array.from({ length: sorted.frames }, (_, frame) => {
    for (const copy of [sorted, plain, reference]) copy.step(frame);
    edits = moves = builds = links = 0;
    const ours = { pixels: draw(sorted), ...counts(), links, renders: 1 };
    for (; !sortings[0].stats.finished && ours.renders < 2000; ours.renders++) ours.pixels = draw(sorted);
    const theirs = { pixels: draw(plain), ...counts() };
    const right = isPeeled ? peel(renderer, reference.scene, reference.camera) : theirs.pixels;
    renderer.setViewport(0, 0, 200, 150);
    const blank = likeness(right, new Uint8Array(right.length));
    const judged = ({ pixels, ...rest }) => ({ likeness: likeness(pixels, right), ...rest });
    return { ...judged(ours), plain: judged(theirs), blank, edits, moves, builds, exact: sortings[0].stats.exact };
  });
  for (const sorting of sortings) sorting.restore();
  return { frames, warnings: warnings.splice(0) };
}

/** An app's likeness to plain three.js's picture in the first frame that draws all from the order, and its stats. */
export function playUntilBuilt(name) {
  const [sorted, plain] = [apps[name](), apps[name]()];
  const sorting = sorted.sort();
  let pixels;
  let frame = 0;
  do {
    for (const copy of [sorted, plain]) copy.step(frame);
    pixels = draw(sorted);
  } while (sorting.stats.drawCalls < counts().calls && ++frame < 500);
  const result = { alike: likeness(pixels, draw(plain)), frame, ...sorting.stats };
  sorting.restore();
  return result;
}

/** An app's likeness to plain three.js's picture, on a renderer with other options. */
export function playWith(options, name) {
  const [other, sorted] = [new WebGLRenderer(options), apps[name]()];
  const sorting = sorted.sort();
  const alike = likeness(draw(sorted, other), draw(apps[name](), other));
  const { fragments } = sorting.stats;
  sorting.restore();
  other.dispose();
  return { alike, fragments };
}

/** Each own property of every object and material, with the means to tell whether it is still the same. */
function propertiesOf(scene) {
  const all = [];
  scene.traverse((object) => {
    for (const holder of [object, object.material ?? {}]) {
      // The renderer adds its listeners, and counts versions. Two passes leave it no other trace.
      const names = Reflect.ownKeys(holder).filter((name) => !["_listeners", "version"].includes(name));
      for (const name of names) all.push([name, holder[name]]);
    }
  });
  return all;
}

/** What sorting changes of a scene graph, and of what is saved from it. */
export async function traces() {
  const app = apps.toExport();
  const saved = async () => JSON.stringify([app.scene.toJSON(), await new GLTFExporter().parseAsync(app.scene)]);
  app.scene.remove(...app.scene.children.filter((child) => child.isLight));
  draw(app);
  const savedBefore = await saved();
  draw(app);
  const before = propertiesOf(app.scene);
  const changes = () =>
    propertiesOf(app.scene).flatMap(([name, value]) =>
      before.some((it) => it[0] === name && it[1] === value) ? [] : name,
    );
  const sorting = app.sort();
  draw(app);
  const during = { changed: changes(), isSavedAlike: (await saved()) === savedBefore, calls: counts().calls };
  sorting.restore();
  draw(app);
  return { ...during, left: changes(), lost: before.length - propertiesOf(app.scene).length };
}

/** How many shaders compiling ahead makes, and how many the first frame then adds. */
export async function compiled() {
  const app = apps.toCompile();
  const sorting = app.sort();
  const known = new Set(renderer.info.programs);
  const added = () => renderer.info.programs.filter((program) => !known.has(program) && known.add(program)).length;
  await sorting.compileAsync(renderer, app.camera);
  const ahead = added();
  draw(app);
  const result = { ahead, late: added(), exact: sorting.stats.exact };
  sorting.restore();
  return result;
}

/** Tangles hair for some frames of a clock that each attempt moves on by a second, and then combs it. */
export function tangled(frames) {
  const app = apps.hairCards();
  const sorting = app.sort();
  const [{ now }, { deform }] = [performance, Scene.prototype];
  let [clock, attempts] = [0, 0];
  performance.now = () => clock;
  Scene.prototype.deform = function (...values) {
    clock += 1000;
    return deform.apply(this, values);
  };
  const step = (isTangled, milliseconds) => {
    app.tangle(isTangled);
    const before = (clock += milliseconds);
    renderer.render(app.scene, app.camera);
    attempts += clock > before;
    return sorting.stats.exact;
  };
  const atFirst = step(false, 0);
  const whileTangled = Array.from({ length: frames }, () => step(true, 250));
  const result = { atFirst, whileTangled, attempts, atLast: step(false, 200_000), skipped: sorting.skipped.size };
  [performance.now, Scene.prototype.deform] = [now, deform];
  sorting.restore();
  return { ...result, warnings: warnings.splice(0) };
}
