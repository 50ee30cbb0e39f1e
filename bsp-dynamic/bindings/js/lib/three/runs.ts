// The stretches of a frame's indices that have one owner. Reading them off the indices is several
// times as quick as `Frame.runs`, which walks the scene.

import type { Frame } from "../frame.js";
import type { Range } from "../mirror.js";

export interface Run extends Range {
  readonly owner: number;
  /** How many indices each of its primitives has. */
  readonly corners: number;
}

/** @param cornersOf By owner, each of which has one kind of primitive. Any other owner is a particle. */
export function runsOf({ indices, owners }: Frame, cornersOf: Uint8Array): Run[] {
  const runs = [];
  for (let start = 0, end = 0; start < indices.length; start = end) {
    const owner = owners[indices[start]];
    const corners = cornersOf[owner] || 1;
    while (end < indices.length && owners[indices[end]] === owner) end += corners;
    runs.push({ owner, corners, start, count: end - start });
  }
  return runs;
}
