// The usual, inexact way, tuned as an engine would: nothing is allocated after construction.

const BITS = 11;
const BUCKETS = 1 << BITS;
const MASK = BUCKETS - 1;
const THIRD = 1 / 3;

/** Sorts triangles by the distance of their centroids, with a radix sort in three passes. */
export class CentroidSort {
  constructor({ positions, indices }) {
    const count = indices.length / 3;
    [this.xs, this.ys, this.zs] = [0, 1, 2].map(() => new Float32Array(count));
    this.source = Uint32Array.from(indices);
    this.deform(positions);
    this.rest = [this.xs, this.ys, this.zs].map((column) => column.slice());
    this.indices = new Uint32Array(indices.length);
    this.distances = new Float32Array(count);
    this.keys = new Int32Array(this.distances.buffer);
    [this.spareKeys, this.order, this.spareOrder] = [0, 1, 2].map(() => new Int32Array(count));
    this.offsets = new Int32Array(3 * BUCKETS);
  }

  /** Finds the centroids at new positions. */
  deform(positions) {
    const { xs, ys, zs, source } = this;
    for (let t = 0; t < xs.length; t++) {
      const a = 3 * source[3 * t];
      const b = 3 * source[3 * t + 1];
      const c = 3 * source[3 * t + 2];
      xs[t] = (positions[a] + positions[b] + positions[c]) * THIRD;
      ys[t] = (positions[a + 1] + positions[b + 1] + positions[c + 1]) * THIRD;
      zs[t] = (positions[a + 2] + positions[b + 2] + positions[c + 2]) * THIRD;
    }
  }

  /** Gives some triangles a transform, from where they first were. */
  move(start, count, m) {
    const { xs, ys, zs } = this;
    const [restXs, restYs, restZs] = this.rest;
    for (let t = start; t < start + count; t++) {
      const x = restXs[t];
      const y = restYs[t];
      const z = restZs[t];
      xs[t] = m[0] * x + m[4] * y + m[8] * z + m[12];
      ys[t] = m[1] * x + m[5] * y + m[9] * z + m[13];
      zs[t] = m[2] * x + m[6] * y + m[10] * z + m[14];
    }
  }

  update([eyeX, eyeY, eyeZ]) {
    const { xs, ys, zs, distances, keys, spareKeys, order, spareOrder, offsets, source, indices } = this;
    const count = keys.length;
    offsets.fill(0);
    for (let t = 0; t < count; t++) {
      const x = xs[t] - eyeX;
      const y = ys[t] - eyeY;
      const z = zs[t] - eyeZ;
      distances[t] = x * x + y * y + z * z;
      const key = keys[t];
      offsets[key & MASK]++;
      offsets[BUCKETS + ((key >> BITS) & MASK)]++;
      offsets[2 * BUCKETS + (key >> (2 * BITS))]++;
    }
    for (let bucket = 0, total = 0; bucket < offsets.length; bucket++) {
      if (bucket % BUCKETS === 0) total = 0;
      const size = offsets[bucket];
      offsets[bucket] = total;
      total += size;
    }
    for (let t = 0; t < count; t++) {
      const to = offsets[keys[t] & MASK]++;
      spareKeys[to] = keys[t];
      order[to] = t;
    }
    for (let i = 0; i < count; i++) {
      const to = offsets[BUCKETS + ((spareKeys[i] >> BITS) & MASK)]++;
      keys[to] = spareKeys[i];
      spareOrder[to] = order[i];
    }
    for (let i = 0; i < count; i++) order[offsets[2 * BUCKETS + (keys[i] >> (2 * BITS))]++] = spareOrder[i];
    for (let i = count - 1, to = 0; i >= 0; i--, to += 3) {
      const from = 3 * order[i];
      indices[to] = source[from];
      indices[to + 1] = source[from + 1];
      indices[to + 2] = source[from + 2];
    }
  }

  /** Whether the last update left the triangles from far to near. */
  isSorted([x, y, z]) {
    const distances = Array.from(this.order, (t) => Math.hypot(this.xs[t] - x, this.ys[t] - y, this.zs[t] - z));
    return (
      new Set(this.order).size === distances.length && distances.every((d, i) => !(d < distances[i - 1] * (1 - 1e-6)))
    );
  }
}
