// Turns a scene's frames for one camera into three.js's draw calls.

import { Box3, Vector3, type BufferGeometry, type Material } from "three";
import type { View } from "../input.js";
import type { Scene } from "../scene.js";
import { drawableOf, type Batch } from "./batches.js";
import { FrameBuffers } from "./frame-buffers.js";
import type { Part } from "./parts.js";
import { Recent } from "./recent.js";
import type { Drawable, Item, Pass } from "./render-list.js";
import { runsOf, type Run } from "./runs.js";
import { shaderKey, type Shaders } from "./shaders.js";
import { orderedSettings, standIn } from "./stand-ins.js";
import { Table } from "./table.js";

/** What all the draw calls of a batch have in common. */
interface Call {
  readonly object: Drawable;
  readonly geometry: BufferGeometry;
  readonly material: Material;
  readonly first: Part;
}

/** What draws a batch from the table. */
interface TableDraw {
  readonly object: Drawable;
  readonly material: Material;
  dispose(): void;
}

/** A box in the world around some parts. */
export function boundsOf(parts: Iterable<Part>): Box3 {
  const [all, each] = [new Box3(), new Box3()];
  for (const { content, world } of parts) all.union(each.copy(content.bounds()).applyMatrix4(world));
  return all;
}

export class Pool {
  /** Whether the budget was enough for the last order. */
  finished = true;
  readonly #buffers: FrameBuffers;
  readonly #table = new Table();
  readonly #shaders: Shaders;
  readonly #tableDraws = new Recent<TableDraw>(0);
  /** Of the last order: how many indices it had, and its runs if they were needed. */
  #count = 0;
  #runs: Run[] | undefined;

  constructor(scene: Scene, shaders: Shaders) {
    this.#shaders = shaders;
    this.#buffers = new FrameBuffers(scene);
  }

  /**
   * Orders the scene for a view in its space, and gives its runs.
   *
   * @param cornersOf By owner, how many indices a primitive has.
   * @param only If all will be one draw call, the owner to name in one run. That spares finding the others.
   */
  order(view: View, budget: number, cornersOf: Uint8Array, only?: number): readonly Run[] {
    const frame = this.#buffers.update(view, budget);
    this.finished = frame.finished;
    const count = frame.indices.length;
    if (frame.changedIndices.length + frame.changedVertices.length > 0 || count !== this.#count) this.#runs = undefined;
    this.#count = count;
    if (only !== undefined) return [{ owner: only, corners: cornersOf[only], start: 0, count }];
    return (this.#runs ??= runsOf(frame, cornersOf));
  }

  /**
   * The draw calls for runs of the last order, with neighbours of one batch joined.
   *
   * @param sequence Those runs, and items to leave as they are between them.
   * @param owners More than the index of any part's owner, listed or not.
   * @param frame Counts up by one for each frame.
   */
  draw(
    sequence: readonly (Run | Item)[],
    batches: readonly Batch[],
    owners: number,
    pass: Pass,
    frame: number,
  ): Item[] {
    const origin = new Vector3().setFromMatrixPosition(pass.camera.matrixWorld);
    const [calls, parts]: [(Call | undefined)[], Part[]] = [new Array<undefined>(owners), new Array<Part>(owners)];
    for (const batch of batches) {
      const call = this.#callFor(batch, origin, frame);
      pass.geometries.push(call.geometry);
      for (const part of batch.parts) [calls[part.owner], parts[part.owner]] = [call, part];
    }
    this.#tableDraws.prune(frame);
    this.#table.write(
      batches.flatMap((batch) => batch.parts),
      owners,
      origin,
    );

    const { groupOrder, renderOrder } = batches[0].first.member.item;
    const items: Item[] = [];
    for (let next = 0; next < sequence.length;) {
      const [from, run] = [next, sequence[next++]];
      if ("object" in run) items.push(run);
      const call = "owner" in run && calls[run.owner];
      if (!call) continue;
      const group = { start: run.start, count: run.count };
      // The table draws nothing of a part that is not listed, so its triangles need not divide a call.
      const skips = call.first.member.look.key !== undefined && run.corners === 3;
      for (; next < sequence.length; next++) {
        const other = sequence[next];
        if ("object" in other || other.start !== group.start + group.count || other.corners !== run.corners) break;
        if (calls[other.owner] !== call && (calls[other.owner] || !skips)) break;
        group.count += other.count;
      }
      const to = next;
      const bounds = (): Box3 => {
        const runs = sequence.slice(from, to) as Run[];
        // One run for everything names only its first owner.
        return boundsOf(
          sequence.length === 1 ? batches[0].parts : new Set(runs.flatMap(({ owner }) => parts.at(owner) ?? [])),
        );
      };
      items.push({
        object: call.object,
        geometry: call.geometry,
        material: call.material,
        group,
        groupOrder,
        renderOrder,
        bounds,
      });
    }
    return items;
  }

  dispose(): void {
    this.#tableDraws.dispose();
    this.#table.dispose();
    this.#buffers.dispose();
  }

  #callFor({ first }: Batch, origin: Vector3, frame: number): Call {
    const { item, look } = first.member;
    const { kind, layout } = first.content;
    const geometry = this.#buffers.geometryFor(layout);
    if (look.key === undefined) {
      return { object: standIn(item, geometry, first.world), geometry, material: item.material, first };
    }
    // A new look has other rows in the table, so it needs a new shader even if `needsUpdate` was not set.
    const key = shaderKey(kind, layout, look);
    const id = String(Reflect.get(item.material, "id"));
    const { object, material } = this.#tableDraws.get(`${id} ${key}`, frame, () => {
      const made = this.#table.materialFor(item.material);
      const dispose = (): void => {
        this.#shaders.keep(key, made);
      };
      return { object: drawableOf(kind, geometry, made), material: made, dispose };
    });
    Object.assign(material, orderedSettings(item.material));
    object.geometry = geometry;
    object.matrixWorld.makeTranslation(origin);
    return { object, geometry, material, first };
  }
}
