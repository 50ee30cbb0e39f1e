import { Matrix4, Vector3, type Camera, type Sprite } from "three";

/**
 * Moving a parent moves nothing within it, but disturbs the last bits of the matrices. A relative
 * change below this is taken for that, which spares ordering everything again.
 */
const ROUNDING = 1e-13;
/** Below this share of a cube's volume, too few digits are left to tell one side from the other. */
const FLAT = 1e-12;

const step = new Matrix4();
const place = new Vector3();
const size = new Vector3();

/** Whether two transforms differ by more than rounding. */
export function hasMoved(from: Matrix4, to: Matrix4, rounding = ROUNDING): boolean {
  let sum = 0;
  let change = 0;
  for (let i = 0; i < 16; i++) {
    sum += Math.abs(from.elements[i]);
    change += Math.abs(to.elements[i] - from.elements[i]);
  }
  return !(change <= rounding * sum);
}

/** Whether a transform flattens space, as a scale of zero along one axis does. */
export function isFlat(matrix: Matrix4): boolean {
  return !(Math.abs(matrix.determinant()) > FLAT * matrix.getMaxScaleOnAxis() ** 3);
}

export function isAffine({ elements }: Matrix4): boolean {
  return elements[3] === 0 && elements[7] === 0 && elements[11] === 0 && Math.abs(elements[15] - 1) < ROUNDING;
}

/** Whether a transform only turns, moves and scales evenly, to within single precision. */
export function isSimilarity(matrix: Matrix4): boolean {
  return matrix.determinant() > (1 - 1e-5) * matrix.getMaxScaleOnAxis() ** 3;
}

/** The same as an affine transform's inverse, with its last row exact. */
export function inverseOf(matrix: Matrix4): Matrix4 {
  const inverse = matrix.clone().invert();
  inverse.elements[15] = 1;
  return inverse;
}

/** From a sprite's geometry to the world, as its shader turns it to a camera. */
export function billboardOf({ matrixWorld, material, center }: Sprite, camera: Camera): Matrix4 {
  place.setFromMatrixPosition(matrixWorld).applyMatrix4(camera.matrixWorldInverse);
  size.setFromMatrixScale(matrixWorld);
  if (!material.sizeAttenuation && camera.projectionMatrix.elements[11] === -1) size.multiplyScalar(-place.z);
  size.z = size.x;
  return inverseOf(camera.matrixWorldInverse)
    .multiply(step.makeRotationZ(material.rotation || 0).setPosition(place))
    .scale(size)
    .multiply(step.makeTranslation(0.5 - center.x, 0.5 - center.y, 0));
}
