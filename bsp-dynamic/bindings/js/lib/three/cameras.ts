import { Matrix3, Matrix4, Vector3, type Camera } from "three";
import type { View } from "../input.js";

const toLocal = new Matrix4();
const linear = new Matrix3();

/** A camera's view in the space of an object with this world matrix, unless either is degenerate. */
export function viewOf(camera: Camera, matrixWorld: Matrix4): View | undefined {
  toLocal.copy(matrixWorld).invert().multiply(camera.matrixWorld);
  if (!(Math.abs(toLocal.determinant()) > 0) || !toLocal.elements.every(Number.isFinite)) return undefined;
  return "isOrthographicCamera" in camera
    ? { direction: new Vector3(0, 0, -1).applyMatrix3(linear.setFromMatrix4(toLocal)) }
    : new Vector3().setFromMatrixPosition(toLocal);
}

/** Enough for a main camera, a mirror's and the six of a cube. */
const MAX_CAMERAS = 8;

/**
 * Buffers for each of the latest cameras. One set will not do: a mirror renders the scene again
 * after the main camera's draws have been listed, and before they are made.
 */
export class PerCamera<T extends { dispose(): void }> {
  /** The least recently used comes first. */
  readonly #values = new Map<number, T>();
  readonly #make: () => T;

  constructor(make: () => T) {
    this.#make = make;
  }

  get(camera: Camera): T {
    const isFull = this.#values.size === MAX_CAMERAS;
    const [heldBy] = isFull && !this.#values.has(camera.id) ? this.#values.keys() : [camera.id];
    const value = this.#values.get(heldBy) ?? this.#make();
    this.#values.delete(heldBy);
    this.#values.set(camera.id, value);
    return value;
  }

  dispose(): void {
    for (const value of this.#values.values()) value.dispose();
    this.#values.clear();
  }
}
