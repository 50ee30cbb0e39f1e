import type { Matrix4 } from "three";

/**
 * Moving a parent moves nothing within it, but disturbs the last bits of the matrices. A relative
 * change below this is taken for that, which spares ordering everything again.
 */
const ROUNDING = 1e-13;

/** Whether two transforms differ by more than rounding. */
export function hasMoved(from: Matrix4, to: Matrix4): boolean {
  let size = 0;
  let change = 0;
  for (let i = 0; i < 15; i++) {
    size += Math.abs(from.elements[i]);
    change += Math.abs(to.elements[i] - from.elements[i]);
  }
  return !(change <= ROUNDING * size);
}
