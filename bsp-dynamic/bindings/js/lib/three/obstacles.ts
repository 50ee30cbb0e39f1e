// What is cut and sorted, and what keeps an object from that.

import {
  IntType,
  LessDepth,
  LessEqualDepth,
  Object3D,
  type BufferGeometry,
  type Material,
  type MeshPhysicalMaterial,
} from "three";
import { isCustomized, lookOf, type Look } from "./looks.js";
import { isPosed, SKIN_ATTRIBUTES } from "./pose.js";
import type { Drawable } from "./render-list.js";

const PLACED_BY_SHADER = "its shader places its vertices";

/** Whether a material is blended in the order of depth. One that ignores depth or colour is an overlay or a mask. */
export function isBlended({ transparent, depthTest, depthFunc, colorWrite }: Material): boolean {
  return transparent && depthTest && colorWrite && (depthFunc === LessEqualDepth || depthFunc === LessDepth);
}

function hasCallback(object: Drawable): boolean {
  const { prototype } = Object3D;
  return object.onBeforeRender !== prototype.onBeforeRender || object.onAfterRender !== prototype.onAfterRender;
}

/** Why an object cannot be posed ahead of its shader, if there is a reason. */
function obstacleToPosing(object: Drawable, material: Material): string | undefined {
  // Such a shader may read the positions at rest, or pose them in another way.
  if (isCustomized(material)) return "it is skinned or morphs in a shader of its own";
  if (Reflect.get(object, "morphTexture")) return "its instances morph separately";
  if (!("isSkinnedMesh" in object)) return undefined;
  const { geometry } = object;
  const isWeighted = SKIN_ATTRIBUTES.every(
    (name) => geometry.hasAttribute(name) && geometry.attributes[name].itemSize === 4,
  );
  return isWeighted && Reflect.get(object, "skeleton") ? undefined : "it is skinned, but lacks a skeleton or weights";
}

function obstacleInGeometry(geometry: BufferGeometry, look: Look): string | undefined {
  if ("isInstancedBufferGeometry" in geometry) return PLACED_BY_SHADER;
  for (const name in geometry.attributes) {
    if (name !== "position" && !look.reads(name)) continue;
    const attribute = geometry.attributes[name];
    const { array, itemSize } = attribute;
    if (!ArrayBuffer.isView(array)) return `its attribute "${name}" is only on the GPU`;
    const isInteger =
      array instanceof Int32Array || array instanceof Uint32Array || Reflect.get(attribute, "gpuType") === IntType;
    const isFit = name === "position" ? itemSize === 3 : itemSize <= 4;
    if (isInteger || !isFit || "isInstancedBufferAttribute" in attribute) {
      return `its attribute "${name}" cannot be interpolated`;
    }
  }
  return undefined;
}

/** Finds how objects can be sorted. It looks at each material once, so it serves one frame. */
export class Inspection {
  readonly #isAlone: boolean;
  readonly #looks = new Map<Material, Look>();

  /** @param isAlone Whether each is sorted by itself, and not among others. */
  constructor(isAlone: boolean) {
    this.#isAlone = isAlone;
  }

  /** How an object is drawn with a material, or why it cannot be sorted. */
  of(object: Drawable, material: Material): Look | string {
    const { transmission, displacementMap, wireframe } = material as Partial<MeshPhysicalMaterial>;
    if (transmission && !this.#isAlone) return "three.js draws transmission in a pass of its own";
    // It would be called for each stretch of the object's triangles.
    if (hasCallback(object) && !this.#isAlone) return "it has a render callback, which needs sortMesh";
    if (displacementMap) return "it has a displacement map";
    if (wireframe) return "it is a wireframe";
    if ("isBatchedMesh" in object) return PLACED_BY_SHADER;

    const look = hasCallback(object) ? lookOf(material, true) : this.#lookOf(material);
    if (look.key === undefined && "isInstancedMesh" in object) return "it is instanced, and has a shader of its own";
    const isStock = look.key !== undefined && "isSprite" in object === "isSpriteMaterial" in material;
    // Such shaders for lines, points and sprites nearly always move vertices, as does one whose mesh is not to be culled.
    const isInPlace = "isMesh" in object && (this.#isAlone || object.frustumCulled || !isCustomized(material));
    if (!isStock && !isInPlace) return PLACED_BY_SHADER;

    const obstacle = obstacleInGeometry(object.geometry, look);
    return obstacle ?? (isPosed(object) ? obstacleToPosing(object, material) : undefined) ?? look;
  }

  #lookOf(material: Material): Look {
    let look = this.#looks.get(material);
    if (!look) this.#looks.set(material, (look = lookOf(material)));
    return look;
  }
}
