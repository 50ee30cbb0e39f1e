/** Consecutive items of a buffer. */
export interface Range {
  readonly start: number;
  readonly count: number;
}

/** One more copy costs about as much as copying this many more numbers. */
const BRIDGED_GAP = 1024;

/**
 * A copy of one of the module's buffers in an ordinary array, which outlives any growth of the
 * module's memory. The module calls `receive`, and only what has changed is copied.
 *
 * @internal
 */
export class Mirror<T extends Uint32Array | Float32Array> {
  /** A view of the start of a buffer that is replaced only when it is outgrown. */
  values: T;
  /** The start and end of each range of items that last changed. */
  changed = new Uint32Array();
  #store: T;
  readonly #Type: new (length: number) => T;

  constructor(Type: new (length: number) => T) {
    this.#Type = Type;
    this.values = this.#store = new Type(0);
  }

  /** `source` and `changed` are views of the module's memory, valid only during the call. */
  receive(source: T, changed: Uint32Array, itemSize: number): void {
    this.changed = changed.slice();
    const isOutgrown = source.length > this.#store.length;
    if (isOutgrown) {
      const items = source.length / itemSize;
      const spare = this.#store.length > 0 ? items >> 1 : 0;
      this.#store = new this.#Type((items + spare) * itemSize);
      this.#store.set(source);
    } else {
      for (let i = 0; i < changed.length; i += 2) {
        const start = changed[i] * itemSize;
        while (i + 2 < changed.length && (changed[i + 2] - changed[i + 1]) * itemSize < BRIDGED_GAP) i += 2;
        this.#store.set(source.subarray(start, changed[i + 1] * itemSize), start);
      }
    }
    if (isOutgrown || source.length !== this.values.length) {
      this.values = this.#store.subarray(0, source.length) as T;
    }
  }
}

/** Reads a flat list as records of `size` numbers each. @internal */
export function records<R>(numbers: Uint32Array, size: number, read: (at: number) => R): R[] {
  const all = [];
  for (let at = 0; at < numbers.length; at += size) all.push(read(at));
  return all;
}

/** @internal */
export function ranges(bounds: Uint32Array): Range[] {
  return records(bounds, 2, (at) => ({ start: bounds[at], count: bounds[at + 1] - bounds[at] }));
}
