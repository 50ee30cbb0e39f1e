import { ranges, records, type Mirror, type Range } from "./mirror.js";
import { KINDS, type Kind, type Run } from "./tree.js";

declare const brand: unique symbol;

/** An object's place in a table of transforms. The static part's is 0. Places are reused after removal. */
export type OwnerIndex = number & { readonly [brand]: "OwnerIndex" };

/** Consecutive indices with one owner, kind and material. */
export interface SceneRun extends Run {
  /** A run of particles names only the first. A frame's `owners` has each one's. */
  readonly owner: OwnerIndex;
  readonly kind: Kind;
}

/** @internal */
export interface Mirrors {
  readonly indices: Mirror<Uint32Array>;
  readonly positions: Mirror<Float32Array>;
  readonly owners: Mirror<Uint32Array>;
  readonly attributes: Map<string, Mirror<Float32Array>>;
}

/**
 * A scene in order for one view: one index buffer over one pool of vertices.
 *
 * The arrays hold this frame until the same viewer's next, which writes over them. Their lengths
 * vary, but each keeps its `buffer` until it outgrows it. So make a GPU buffer as large as that, and
 * upload all of it when it is a new one, and otherwise only the changed ranges.
 */
export class Frame {
  /** Far to near. It is one list of triangles, unless there are lines, points or particles: see {@link runs}. */
  readonly indices: Uint32Array;
  /** x, y and z of each vertex, in its owner's own space. */
  readonly positions: Float32Array;
  /** The {@link OwnerIndex} of each vertex. */
  readonly owners: Uint32Array;
  /** Each attribute that an object has been given, at each vertex. */
  readonly attributes: Readonly<Record<string, Float32Array>>;
  /** False if the budget left some of the order rough. Ask for another frame then, even if nothing moves. */
  readonly finished: boolean;
  readonly #changedIndices: Uint32Array;
  readonly #changedVertices: Uint32Array;
  readonly #runs: Uint32Array;

  /** @internal */
  constructor({ indices, positions, owners, attributes }: Mirrors, runs: Uint32Array, finished: boolean) {
    this.finished = finished;
    this.indices = indices.values;
    this.positions = positions.values;
    this.owners = owners.values;
    this.attributes = Object.fromEntries([...attributes].map(([name, mirror]) => [name, mirror.values]));
    this.#changedIndices = indices.changed;
    this.#changedVertices = positions.changed;
    this.#runs = runs;
  }

  /** The indices that may differ from the viewer's last frame. */
  get changedIndices(): Range[] {
    return ranges(this.#changedIndices);
  }

  /** The vertices whose position, owner or attributes may differ from the viewer's last frame. */
  get changedVertices(): Range[] {
    return ranges(this.#changedVertices);
  }

  /** {@link indices} as draw calls, where kinds mix or the renderer cannot look up transforms by {@link owners}. */
  get runs(): SceneRun[] {
    const runs = this.#runs;
    return records(runs, 5, (at) => ({
      owner: runs[at] as OwnerIndex,
      material: runs[at + 1],
      kind: KINDS[runs[at + 2] - 1],
      start: runs[at + 3],
      count: runs[at + 4] - runs[at + 3],
    }));
  }
}
