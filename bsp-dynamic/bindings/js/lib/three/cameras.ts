// A camera is read from its matrices alone. On a map, the projection holds the whole view.

import { Matrix4, Vector3, Vector4, type Box3, type Camera } from "three";
import type { View } from "../input.js";

/** What something covers of the screen, and its range of depth. */
export interface Extent {
  left: number;
  right: number;
  bottom: number;
  top: number;
  near: number;
  far: number;
}

const toClip = new Matrix4();
const corner = new Vector4();

export function overlap(a: Extent, b: Extent): boolean {
  return a.left <= b.right && b.left <= a.right && a.bottom <= b.top && b.bottom <= a.top;
}

/** How a camera sees the world. */
export class Projection {
  readonly #toClip: Matrix4;
  /** The point that all rays pass through. With no `w`, it is the way that they all go. */
  readonly #eye: Vector4;
  /** The sign with which a clip `z` grows with distance. */
  readonly #sign: number;

  constructor(camera: Camera) {
    this.#toClip = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    this.#sign = camera.reversedDepth ? -1 : 1;
    this.#eye = new Vector4(0, 0, this.#sign, 0).applyMatrix4(camera.projectionMatrix.clone().invert());
    this.#eye.applyMatrix4(camera.matrixWorldInverse.clone().invert());
  }

  /** Whether it has an eye at all. A camera for a canvas of no size has not. */
  get isValid(): boolean {
    const length = this.#eye.length();
    return length > 0 && Number.isFinite(length);
  }

  /** The view in the space that a matrix takes the world to. */
  viewIn(fromWorld: Matrix4): View {
    const { x, y, z, w } = this.#eye.clone().applyMatrix4(fromWorld);
    return w === 0 ? { direction: [x, y, z] } : new Vector3(x, y, z).divideScalar(w);
  }

  /** Of a box in the space that a matrix takes to the world. */
  extentOf({ min, max }: Box3, toWorld: Matrix4): Extent {
    toClip.multiplyMatrices(this.#toClip, toWorld);
    let [left, bottom, near, right, top, far] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
    for (let i = 0; i < 8; i++) {
      corner.set(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z, 1);
      const { x, y, z, w } = corner.applyMatrix4(toClip);
      const depth = this.#eye.w === 0 ? this.#sign * z : w;
      // What reaches behind the eye may cover anything.
      left = Math.min(left, w > 0 ? x / w : -Infinity);
      right = Math.max(right, w > 0 ? x / w : Infinity);
      bottom = Math.min(bottom, w > 0 ? y / w : -Infinity);
      top = Math.max(top, w > 0 ? y / w : Infinity);
      near = Math.min(near, depth);
      far = Math.max(far, depth);
    }
    return { left, right, bottom, top, near, far };
  }
}
