// Morph targets and skinning, as three.js's vertex shader does them. Order needs the posed vertices.

import { Matrix4, type BufferGeometry, type Mesh, type SkinnedMesh } from "three";
import { cornersOf, stampAttribute, stampFaces, valuesOf } from "./geometry.js";
import { hasMoved, inverseOf, isSimilarity } from "./matrices.js";
import type { Drawable } from "./render-list.js";
import { Stamp } from "./stamp.js";

/** The attributes that only say how to pose the others. */
export const SKIN_ATTRIBUTES = ["skinIndex", "skinWeight"];

type MorphTargets = Partial<Record<string, BufferGeometry["attributes"][string][]>>;

/** How far a vertex's weights may be from a sum of one, by rounding. */
const WEIGHT_ROUNDING = 1e-4;
/** Bind matrices come in single precision, so bones that move as one differ by up to this. */
const POSE_ROUNDING = 1e-7;

/** Whether a mesh is skinned or has morph targets. */
export function isPosed(mesh: Drawable): boolean {
  const { position, normal, color } = mesh.geometry.morphAttributes;
  return "isSkinnedMesh" in mesh || (position ?? normal ?? color) !== undefined;
}

/**
 * The pose of one mesh. Whatever moves all of a piece alike is a transform, and leaves its vertices as they are.
 *
 * A skin is one piece, numbered 0, unless no triangle bends, as on a robot. Then each bone's triangles are one.
 */
export class Pose {
  /** For each piece, from its posed vertices to the mesh's space. */
  readonly transforms = new Map([[0, new Matrix4()]]);
  /** Each vertex's piece, if those are bones. */
  pieceOf: Uint32Array | undefined;
  readonly #mesh: Mesh;
  readonly #stamp = new Stamp();
  readonly #skinStamp = new Stamp();
  /** By index, the bones that have any weight: from the geometry's space to that of the posed vertices. */
  readonly #bones = new Map<number, Matrix4>();
  /** Whether each vertex's weights add up to one. Otherwise no transform can be taken out. */
  #isNormalized = true;

  constructor(mesh: Mesh) {
    this.#mesh = mesh;
  }

  /** Takes the mesh's present pose, and tells whether it has changed. */
  follow(): boolean {
    const { geometry, morphTargetInfluences = [] } = this.#mesh;
    const haveBonesMoved = "isSkinnedMesh" in this.#mesh && this.#followBones(this.#mesh as SkinnedMesh);
    const stamp = this.#stamp;
    stamp.add(geometry.morphTargetsRelative);
    for (const influence of morphTargetInfluences) stamp.add(influence);
    for (const targets of Object.values(geometry.morphAttributes as MorphTargets)) {
      for (const target of targets ?? []) stampAttribute(stamp, target);
    }
    return stamp.hasChanged() || haveBonesMoved;
  }

  /** An attribute's values in this pose, from those at rest. They are the same array if it has no effect. */
  apply(name: string, rest: Float32Array, itemSize: number): Float32Array {
    const morphed = this.#morphed(name, rest, itemSize);
    const isSkinned = "isSkinnedMesh" in this.#mesh && ["position", "normal", "tangent"].includes(name);
    const posed = isSkinned ? this.#skinned(morphed, itemSize, name === "position" ? 1 : 0) : morphed;
    // The shader makes normals units before it mixes them, so cuts must mix units too.
    if (name === "normal" && posed !== rest) normalize(posed);
    return posed;
  }

  #followBones({ skeleton, bindMatrix, bindMatrixInverse, geometry }: SkinnedMesh): boolean {
    for (const name of SKIN_ATTRIBUTES) stampAttribute(this.#skinStamp, geometry.attributes[name]);
    stampFaces(this.#skinStamp, geometry);
    let hasChanged = this.#skinStamp.hasChanged();
    if (hasChanged) this.#findBones();
    let undo: Matrix4 | undefined;
    for (const [index, known] of this.#bones) {
      const { bones, boneInverses } = skeleton;
      if (index >= bones.length) throw new RangeError(`it uses bone ${index}, but has only ${bones.length}`);
      const bone = bindMatrixInverse.clone();
      // A loader leaves a gap for a bone that it cannot find.
      const world = bones.at(index)?.matrixWorld;
      if (world) bone.multiply(world);
      bone.multiply(boneInverses[index]).multiply(bindMatrix).elements[15] = 1;
      if (this.pieceOf || !undo) {
        // Skinning treats normals as a transform does only if it does not stretch them.
        const transform = this.#isNormalized && isSimilarity(bone) ? bone.clone() : new Matrix4();
        this.transforms.set(this.pieceOf ? index : 0, transform);
        undo = inverseOf(transform);
      }
      if (!hasMoved(known, bone.premultiply(undo), POSE_ROUNDING)) continue;
      known.copy(bone);
      hasChanged = true;
    }
    return hasChanged;
  }

  #findBones(): void {
    const [indices, weights] = this.#skin();
    this.#bones.clear();
    this.#isNormalized = true;
    const boneOf = new Uint32Array(weights.length / 4);
    let isBlended = false;
    for (let at = 0; at < weights.length; at += 4) {
      let sum = 0;
      for (let joint = at; joint < at + 4; joint++) {
        if (weights[joint] === 0) continue;
        isBlended ||= sum > 0 && boneOf[at / 4] !== indices[joint];
        boneOf[at / 4] = indices[joint];
        sum += weights[joint];
        if (!this.#bones.has(indices[joint])) this.#bones.set(indices[joint], new Matrix4());
      }
      this.#isNormalized &&= Math.abs(sum - 1) < WEIGHT_ROUNDING;
    }
    const corners = cornersOf(this.#mesh.geometry, {
      topology: "triangles",
      materialIndex: undefined,
      isReversed: false,
    });
    isBlended ||= corners.some((vertex, at) => boneOf[vertex] !== boneOf[corners[at - (at % 3)]]);
    this.pieceOf = this.#isNormalized && !isBlended ? boneOf : undefined;
    this.transforms.clear();
    if (!this.pieceOf) this.transforms.set(0, new Matrix4());
  }

  #skin(): Float32Array[] {
    const { attributes } = this.#mesh.geometry;
    return SKIN_ATTRIBUTES.map((name) => valuesOf(attributes[name], attributes.position.count));
  }

  #morphed(name: string, rest: Float32Array, itemSize: number): Float32Array {
    const { geometry, morphTargetInfluences: influences = [] } = this.#mesh;
    const targets = (geometry.morphAttributes as MorphTargets)[name];
    if (!targets || !influences.some(Boolean)) return rest;
    const restShare = geometry.morphTargetsRelative ? 1 : influences.reduce((left, share) => left - share, 1);
    const sum = new Float32Array(rest.length);
    for (let i = 0; i < sum.length; i++) sum[i] = restShare * rest[i];
    targets.forEach((target, number) => {
      const [share, size] = [influences[number], target.itemSize];
      if (!share) return;
      const values = valuesOf(target, rest.length / itemSize);
      for (let component = 0; component < itemSize; component++) {
        for (let to = component, from = component; to < sum.length; to += itemSize, from += size) {
          // A colour with no alpha is opaque.
          sum[to] += share * (component < size ? values[from] : 1);
        }
      }
    });
    return sum;
  }

  /** @param w 1 for points and 0 for directions. */
  #skinned(values: Float32Array, itemSize: number, w: number): Float32Array {
    const count = values.length / itemSize;
    const [indices, weights] = this.#skin();
    const bones: number[][] = [];
    for (const [index, { elements }] of this.#bones) bones[index] = elements;
    const skinned = values.slice();
    for (let vertex = 0, at = 0; vertex < count; vertex++, at += itemSize) {
      const x = values[at];
      const y = values[at + 1];
      const z = values[at + 2];
      let sumX = 0;
      let sumY = 0;
      let sumZ = 0;
      for (let joint = 4 * vertex; joint < 4 * vertex + 4; joint++) {
        const [weight, bone] = [weights[joint], indices[joint]];
        if (weight === 0) continue;
        const m = bones[bone];
        sumX += weight * (m[0] * x + m[4] * y + m[8] * z + m[12] * w);
        sumY += weight * (m[1] * x + m[5] * y + m[9] * z + m[13] * w);
        sumZ += weight * (m[2] * x + m[6] * y + m[10] * z + m[14] * w);
      }
      skinned[at] = sumX;
      skinned[at + 1] = sumY;
      skinned[at + 2] = sumZ;
    }
    return skinned;
  }
}

function normalize(vectors: Float32Array): void {
  for (let at = 0; at < vectors.length; at += 3) {
    const length = Math.sqrt(vectors[at] ** 2 + vectors[at + 1] ** 2 + vectors[at + 2] ** 2) || 1;
    for (let i = at; i < at + 3; i++) vectors[i] /= length;
  }
}
