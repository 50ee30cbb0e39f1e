// Keeps cuts from showing in the shading of a stretched mesh.
//
// three.js transforms each vertex's normal, makes it a unit, and mixes those across the triangle. A
// normal at a cut is mixed before it is transformed. The two agree if each is first scaled so that
// the transform leaves all equally long, and the shader then leaves their lengths alone.

import { Matrix3, Vector3, type Matrix4 } from "three";
import type { Attributes } from "../scene.js";
import { pooledName } from "./shapes.js";

const NORMAL = pooledName("normal", 3);
/** A change of stretch that is too small to see in the shading. */
const UNSEEN = 1e-3;

const normalMatrix = new Matrix3();
const measured = new Matrix3();
const [normal, stretched] = [new Vector3(), new Vector3()];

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
    for (let at = 0; at < array.length; at += 3) {
      stretched.copy(normal.fromArray(array, at)).applyMatrix3(this.#metric);
      normal.divideScalar(Math.sqrt(normal.dot(stretched)) || 1).toArray(array, at);
    }
    return { ...attributes, [NORMAL]: { array, itemSize: 3 } };
  }
}
