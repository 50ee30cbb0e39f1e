// Morph targets and skinning, as three.js's vertex shader does them. Order needs the posed vertices.

import { Matrix4, type BufferGeometry, type Mesh, type SkinnedMesh } from "three";
import { stampAttribute, valuesOf } from "./geometry.js";
import { hasMoved } from "./matrices.js";
import { Stamp } from "./stamp.js";

/** The attributes that only say how to pose the others. */
export const SKIN_ATTRIBUTES = ["skinIndex", "skinWeight"];

type MorphTargets = Partial<Record<string, BufferGeometry["attributes"][string][]>>;

const boneMatrix = new Matrix4();

/** Whether a mesh is skinned or has morph targets. */
export function isPosed(mesh: Mesh): boolean {
  const { position, normal, color } = mesh.geometry.morphAttributes;
  return "isSkinnedMesh" in mesh || (position ?? normal ?? color) !== undefined;
}

/** The pose of one mesh. */
export class Pose {
  readonly #mesh: Mesh;
  readonly #stamp = new Stamp();
  /** For each bone, from the geometry's space to the posed mesh's. */
  readonly #bones: Matrix4[] = [];

  constructor(mesh: Mesh) {
    this.#mesh = mesh;
  }

  /** Takes the mesh's present pose, and tells whether it has changed. */
  follow(): boolean {
    const { geometry, morphTargetInfluences = [] } = this.#mesh;
    const stamp = this.#stamp;
    stamp.add(geometry.morphTargetsRelative);
    for (const influence of morphTargetInfluences) stamp.add(influence);
    for (const targets of Object.values(geometry.morphAttributes as MorphTargets)) {
      for (const target of targets ?? []) stampAttribute(stamp, target);
    }
    const haveBonesMoved = "isSkinnedMesh" in this.#mesh && this.#followBones(this.#mesh as SkinnedMesh);
    return stamp.hasChanged() || haveBonesMoved;
  }

  /** An attribute's values in this pose, from those at rest. They are the same array if it has no effect. */
  apply(name: string, rest: Float32Array, itemSize: number): Float32Array {
    const morphed = this.#morphed(name, rest, itemSize);
    const isSkinned = this.#bones.length > 0 && ["position", "normal", "tangent"].includes(name);
    const posed = isSkinned ? this.#skinned(morphed, itemSize, name === "position" ? 1 : 0) : morphed;
    // The shader makes normals units before it mixes them, so cuts must mix units too.
    if (name === "normal" && posed !== rest) normalize(posed);
    return posed;
  }

  #followBones({ skeleton, bindMatrix, bindMatrixInverse }: SkinnedMesh): boolean {
    let hasChanged = this.#bones.length !== skeleton.bones.length;
    this.#bones.length = skeleton.bones.length;
    for (let i = 0; i < skeleton.bones.length; i++) {
      // A loader leaves a gap for a bone that it cannot find.
      const world = skeleton.bones.at(i)?.matrixWorld;
      boneMatrix.copy(bindMatrixInverse);
      if (world) boneMatrix.multiply(world);
      boneMatrix.multiply(skeleton.boneInverses[i]).multiply(bindMatrix);
      const known = (this.#bones[i] ??= boneMatrix.clone());
      if (!hasMoved(known, boneMatrix)) continue;
      known.copy(boneMatrix);
      hasChanged = true;
    }
    return hasChanged;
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
    const [indices, weights] = SKIN_ATTRIBUTES.map((name) => valuesOf(this.#mesh.geometry.attributes[name], count));
    const bones = this.#bones.map(({ elements }) => elements);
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
        if (bone >= bones.length) throw new RangeError(`it uses bone ${bone}, but has only ${bones.length}`);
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
