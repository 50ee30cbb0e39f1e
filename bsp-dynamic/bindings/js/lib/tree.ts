import * as wasm from "../wasm/bsp3d.js";
import * as input from "./input.js";
import { Mirror, ranges, records, type Range } from "./mirror.js";
import { Owned, requireInit } from "./module.js";

/** What indices describe: a point each, a line segment for each two, or a triangle for each three. */
export type Kind = "points" | "lines" | "triangles";

/** By the number of corners, from one. @internal */
export const KINDS: readonly Kind[] = ["points", "lines", "triangles"];

/** @internal */
export function cornersIn(kind: Kind): number {
  return 1 + KINDS.indexOf(kind);
}

/** How to build a {@link Tree}. */
export interface TreeOptions {
  /** By default, triangles. */
  readonly kind?: Kind;
  /** A whole number for each primitive, which the runs of an order report. */
  readonly materials?: ArrayLike<number>;
  /** Both are exact. `best` takes several times as long to build, and saves about a tenth of the fragments. */
  readonly preset?: "default" | "best";
  /** Refuses a mesh that needs more fragments. The default is the larger of five million and 8 a triangle. */
  readonly fragmentLimit?: number;
}

/** Consecutive indices with one material: a draw call. */
export interface Run extends Range {
  readonly material: number;
}

const PRESETS = new Map([
  ["default", wasm.Preset.Default],
  ["best", wasm.Preset.Best],
]);

/** How much work a {@link TreeBuild} does between looks at the clock: a few tenths of a millisecond. */
const BUILD_STEP = 2048;

function checked(
  positions: ArrayLike<number>,
  indices?: ArrayLike<number> | null,
  options: TreeOptions = {},
): wasm.TreeInput {
  requireInit();
  const [coordinates, isSingle] = input.coordinates("positions", positions);
  if (coordinates.length % 3 !== 0) {
    throw new RangeError(`positions must have 3 numbers for each vertex, but has ${coordinates.length}`);
  }
  const corners = input.integers("indices", indices ?? new Uint32Array(coordinates.length / 3).map((_, i) => i));
  const materials = input.integers("materials", options.materials ?? []);
  const size = 1 + input.choice("kind", options.kind ?? "triangles", KINDS);
  if (corners.length % size !== 0) {
    throw new RangeError(`indices must come in groups of ${size}, but there are ${corners.length}`);
  }
  if (options.materials && materials.length * size !== corners.length) {
    throw new RangeError(
      `materials must have a number for every ${size} of ${corners.length} indices, but has ${materials.length}`,
    );
  }
  const preset = PRESETS.get(options.preset ?? "default");
  if (preset === undefined) {
    throw new RangeError(`preset must be "default" or "best", not ${JSON.stringify(options.preset)}`);
  }
  const limit = options.fragmentLimit === undefined ? undefined : input.integer("fragmentLimit", options.fragmentLimit);
  return new wasm.TreeInput(coordinates, isSingle, corners, size, materials, preset, limit);
}

/** A mesh, cut up and arranged so that its exact order from any view is quick to find. */
export class Tree {
  /** @internal */
  readonly raw: Owned<wasm.Tree>;
  /** How many vertices the input had. @internal */
  readonly inputVertices: number;
  #vertices: Float32Array | undefined;

  /**
   * @param positions x, y and z of each vertex. Give a `Float32Array` if they were ever stored as
   *   one: its type tells how far rounding can have moved them.
   * @param indices The corners of each primitive. Without them, the vertices are taken in turn.
   */
  constructor(positions: ArrayLike<number>, indices?: ArrayLike<number> | null, options?: TreeOptions);
  /** @internal */
  constructor(built: wasm.Tree);
  constructor(positions: ArrayLike<number> | wasm.Tree, indices?: ArrayLike<number> | null, options?: TreeOptions) {
    const raw = positions instanceof wasm.Tree ? positions : new wasm.Tree(checked(positions, indices, options));
    this.raw = new Owned("Tree", raw);
    this.inputVertices = raw.input_vertices();
  }

  /** What indices refer to, in every view: the input's positions, and then those that cuts added. */
  get vertices(): Float32Array {
    return (this.#vertices ??= this.raw.value.vertices(0, 0, 0));
  }

  /** {@link vertices} less a point. They are rounded afterwards, so data far from zero keeps its detail near there. */
  verticesRelativeTo(origin: input.Vector): Float32Array {
    return this.raw.value.vertices(...input.vector("the origin", origin));
  }

  /** The primitives that were left out, because they have no extent or are not finite. */
  get skipped(): Uint32Array {
    return this.raw.value.skipped();
  }

  /** Extends an attribute, of 1 to 4 numbers for each input vertex, to all of {@link vertices}. */
  interpolate(values: ArrayLike<number>, itemSize: number): Float32Array {
    const checked = input.attribute("the attribute", { array: values, itemSize }, this.inputVertices);
    return this.raw.value.interpolate(checked, itemSize);
  }

  /** A new order, which is not sorted until its first update. Keep one for each camera. */
  order(): Order {
    return new Order(this);
  }

  /** Frees it without waiting for the garbage collector. Its arrays, orders and objects live on. */
  free(): void {
    this.raw.free();
  }
}

/** Builds a {@link Tree} a little at a time, so that no frame waits for all of it. */
export class TreeBuild {
  readonly #raw: Owned<wasm.TreeBuild>;

  /** It takes what a {@link Tree} does, and copies it. */
  constructor(positions: ArrayLike<number>, indices?: ArrayLike<number> | null, options?: TreeOptions) {
    this.#raw = new Owned("TreeBuild", new wasm.TreeBuild(checked(positions, indices, options)));
  }

  /** Works for about this long, and always a little. Once it has given the tree, it is freed. */
  advance(milliseconds: number): Tree | undefined {
    const deadline = performance.now() + input.duration("the time", milliseconds);
    let built;
    do built = this.#raw.value.advance(BUILD_STEP);
    while (!built && performance.now() < deadline);
    if (built) this.free();
    return built && new Tree(built);
  }

  /** Frees it without waiting for the garbage collector. */
  free(): void {
    this.#raw.free();
  }
}

/** A tree's primitives from far to near. */
export class Order {
  /** The corners of each primitive, among the tree's `vertices`. Updates rewrite this same array. */
  readonly indices: Uint32Array;
  readonly #mirror = new Mirror<Uint32Array>(Uint32Array);
  readonly #raw: Owned<wasm.Order>;

  /** @internal */
  constructor(tree: Tree) {
    this.#raw = new Owned("Order", tree.raw.value.order(this.#mirror));
    this.indices = this.#mirror.values;
  }

  /** Sorts for a view, in the mesh's own space, and tells whether {@link indices} has changed. */
  update(view: input.View): boolean {
    return this.#raw.value.update(...input.view(view));
  }

  /** The parts of {@link indices} that the last update may have changed, for a partial upload. */
  get changedRanges(): Range[] {
    return ranges(this.#mirror.changed);
  }

  /** {@link indices} as draw calls, far to near: one, unless the tree has several materials. */
  get runs(): Run[] {
    const runs = this.#raw.value.runs();
    return records(runs, 3, (at) => ({ material: runs[at], start: runs[at + 1], count: runs[at + 2] - runs[at + 1] }));
  }

  /** Frees it without waiting for the garbage collector. */
  free(): void {
    this.#raw.free();
  }
}
