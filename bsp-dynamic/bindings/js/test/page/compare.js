import { draw, renderer, warnings } from "./canvas.js";
import { likeness } from "./likeness.js";
import { peel } from "./peeling.js";
import * as scenes from "./scenes.js";

renderer.setSize(400, 300);

/** Plays three copies of a scene: sorted, as three.js draws it, and peeled. */
export function compare(name, frames) {
  const [sorted, stock, reference] = [0, 1, 2].map(() => scenes[name]());
  const sorting = sorted.sort();
  const result = { ours: [], stock: [], calls: [] };
  for (let frame = 0; frame < frames; frame++) {
    for (const copy of [sorted, stock, reference]) copy.step(frame);
    const exact = peel(renderer, reference.scene, reference.camera);
    result.ours.push(likeness(draw(sorted), exact));
    result.calls.push(renderer.info.render.calls);
    result.stock.push(likeness(draw(stock), exact));
  }
  result.skipped = [...sorting.skipped.values()];
  sorting.restore();
  result.restored = likeness(draw(sorted), draw(stock), 0);
  return result;
}

/** The likeness to three.js's own picture, where order makes no difference or nothing is sorted. */
export function compareWithStock(name) {
  const [sorted, stock] = [0, 1].map(() => scenes[name]());
  renderer.shadowMap.enabled = true;
  const sorting = sorted.sort();
  const alike = [0, 1, 2].map((frame) => {
    for (const copy of [sorted, stock]) copy.step(frame);
    return likeness(draw(sorted), draw(stock));
  });
  renderer.shadowMap.enabled = false;
  const skipped = [...sorting.skipped].map(([mesh, reason]) => `${mesh.name}: ${reason}`).sort();
  sorting.restore();
  return { alike, warnings: warnings.splice(0), skipped };
}

/** What the GPU holds before sorting, and after sorting many frames and restoring. */
export function leftovers(name) {
  const world = scenes[name]();
  draw(world);
  const before = { ...renderer.info.memory };
  const sorting = world.sort();
  for (let frame = 0; frame < 10; frame++) {
    world.step(frame);
    draw({ scene: world.scene, camera: world.camera.clone() });
  }
  sorting.restore();
  return [before, { ...renderer.info.memory }];
}
