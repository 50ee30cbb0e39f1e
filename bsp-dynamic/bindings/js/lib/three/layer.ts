// One order. three.js draws each `renderOrder` after the last, whatever the depth, so each is a layer.

import { cornersIn } from "../tree.js";
import { batchesOf, differencesAmong } from "./batches.js";
import type { Projection } from "./cameras.js";
import { withinMemory, type Clock, type Limits } from "./limits.js";
import { Outsiders, type Unsorted } from "./outsiders.js";
import { Parts } from "./parts.js";
import { Pool } from "./pool.js";
import { Recent } from "./recent.js";
import { freeIfAble } from "./refusal.js";
import type { Item, Pass } from "./render-list.js";
import type { Shaders } from "./shaders.js";
import { solidsAmong } from "./solids.js";
import type { Tally } from "./sorting.js";

/** Enough for a main camera, a mirror's and the six of a cube. */
const KEPT_CAMERAS = 8;
/** What never rests is never finished, and must not wait for ever after a refusal. */
const LONGEST_BACKLOG = 2000;

export class Layer {
  readonly parts: Parts;
  /** The milliseconds that it has spent on orders since the last that was finished. */
  backlog = 0;
  readonly #limits: Limits;
  readonly #shaders: Shaders;
  readonly #outsiders: Outsiders;
  /**
   * One for each camera and render list: a mirror renders the scene again after the main
   * camera's draws have been listed, and before they are made.
   */
  readonly #pools = new Recent<Pool>(KEPT_CAMERAS);

  constructor(limits: Limits, shaders: Shaders) {
    this.#limits = limits;
    this.#shaders = shaders;
    this.parts = new Parts(limits.fragmentLimit);
    this.#outsiders = new Outsiders(this.parts.scene);
  }

  /**
   * The draw calls for the parts that have been listed, with some other items among them.
   *
   * @param frame Counts up by one for each frame.
   * @throws If that needs too many fragments or too much memory.
   */
  draw(
    unsorted: readonly Unsorted[],
    pass: Pass,
    projection: Projection,
    clock: Clock,
    frame: number,
    tally: Tally,
  ): Item[] {
    const { scene, listed } = this.parts;
    const others = unsorted.map(({ item }) => item);
    if (listed.length === 0) return others;
    const toScene = this.parts.end();
    const [outsiders, solids] = [this.#outsiders, solidsAmong(listed)];
    outsiders.locate(unsorted, listed, solids, pass.camera, projection, toScene);

    const [all, batches] = [this.parts.all(), batchesOf(listed)];
    const [{ first }] = batches;
    const hidesTheRest = first.member.look.key !== undefined && all.every((part) => part.content.kind === "triangles");
    const isOneCall =
      batches.length === 1 && !outsiders.areAmongParts && (hidesTheRest || all.length === listed.length);
    const pool = this.#pools.get(`${pass.camera.id} ${pass.list}`, frame, () => new Pool(scene, this.#shaders));
    this.#pools.prune(frame);
    const cornersOf = new Uint8Array(1 + all.reduce((most, part) => Math.max(most, part.owner), 0));
    for (const { owner, content } of all) cornersOf[owner] = cornersIn(content.kind);
    const [view, budget] = [projection.viewIn(toScene), clock.forOrdering()];
    const only = isOneCall ? first.owner : undefined;
    const runs = withinMemory(scene, this.#limits, () => pool.order(view, budget, cornersOf, only));
    this.backlog = pool.finished ? 0 : Math.min(this.backlog + budget, LONGEST_BACKLOG);
    // A rough order would show a solid's insides.
    const early = pool.finished ? [] : [...solids.values()].filter((solid) => solid.isOpaque);
    const unwritten = new Set(solids.values());
    for (const solid of early) unwritten.delete(solid);
    const sequence = isOneCall ? runs : outsiders.interleave(runs, unwritten);
    const sorted = pool.draw(sequence, batches, cornersOf.length, pass, frame);
    const items = [
      ...(isOneCall ? others : []),
      ...early.flatMap((solid) => solid.earlyDepthDraws()),
      ...sorted,
      ...[...unwritten].flatMap((solid) => solid.depthDraws()),
    ];

    for (const run of runs) tally.fragments += run.count / run.corners;
    tally.finished &&= pool.finished;
    tally.drawCalls += items.length - others.length;
    for (const name of differencesAmong(batches)) if (name !== "triangles") tally.dividedBy.add(name);
    if (solids.size > 0) tally.dividedBy.add("depthWrite");
    if (outsiders.areAmongParts) {
      tally.dividedBy.add("unsorted objects");
      tally.exact = false;
    }
    return items;
  }

  free(): void {
    this.#pools.dispose();
    freeIfAble(this.parts.scene);
  }
}
