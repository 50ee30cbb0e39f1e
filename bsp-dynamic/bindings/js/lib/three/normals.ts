// Keeps cuts from showing in the shading of a stretched mesh.
//
// three.js transforms each vertex's normal, makes it a unit, and mixes those across the triangle. A
// normal at a cut is mixed before it is transformed. The two agree if each is first scaled so that
// the transform leaves all equally long, and the shader then leaves their lengths alone.

import { Matrix3, type Matrix4 } from "three";
import type { Attributes } from "../scene.js";
import { pooledName } from "./layouts.js";

const NORMAL = pooledName("normal", 3);
/** A change of stretch that is too small to see in the shading. */
const UNSEEN = 1e-3;

const normalMatrix = new Matrix3();
const measured = new Matrix3();

/** How a transform lengthens normals, apart from its turn and its overall scale. */
export class Stretch {
  /** A normal `n` gets the squared length `n · metric n`. */
  readonly #metric = new Matrix3();

  /** Takes that of a matrix, and tells whether it has changed. One that flattens is passed over. */
  follow(matrix: Matrix4): boolean {
    normalMatrix.getNormalMatrix(matrix);
    const { elements } = measured.copy(normalMatrix).transpose().multiply(normalMatrix);
    measured.multiplyScalar(3 / (elements[0] + elements[4] + elements[8]));
    const hasChanged = elements.some((value, i) => Math.abs(value - this.#metric.elements[i]) > UNSEEN);
    if (hasChanged) this.#metric.copy(measured);
    return hasChanged;
  }

  /** The same attributes, with their normals scaled for this stretch. */
  apply(attributes: Attributes): Attributes {
    if (!(NORMAL in attributes)) return attributes;
    const array = new Float32Array(attributes[NORMAL].array);
    const [xx, xy, xz, , yy, yz, , , zz] = this.#metric.elements;
    for (let at = 0; at < array.length; at += 3) {
      const x = array[at];
      const y = array[at + 1];
      const z = array[at + 2];
      const squared = xx * x * x + yy * y * y + zz * z * z + 2 * (xy * x * y + xz * x * z + yz * y * z);
      const scale = squared > 0 ? 1 / Math.sqrt(squared) : 1;
      array[at] = scale * x;
      array[at + 1] = scale * y;
      array[at + 2] = scale * z;
    }
    return { ...attributes, [NORMAL]: { array, itemSize: 3 } };
  }
}
