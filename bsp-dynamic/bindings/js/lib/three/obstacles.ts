// What keeps a mesh from being sorted.

import { IntType, Material, Object3D, type BufferGeometry, type Mesh, type MeshPhysicalMaterial } from "three";
import { materialsOf } from "./geometry.js";
import { isPosed, SKIN_ATTRIBUTES } from "./pose.js";

const PLACED_BY_SHADER = "its shader places its triangles";

/** Whether a material is blended in the order of depth. One that ignores depth is an overlay. */
export function isSorted(material: Material | undefined): material is Material {
  return material !== undefined && material.transparent && material.depthTest;
}

/** Whether it has anything to sort. A mesh that awaits its vertices has not. */
export function hasSortedTriangles(mesh: Mesh): boolean {
  return mesh.geometry.hasAttribute("position") && materialsOf(mesh).some(isSorted);
}

function hasOwnShader(material: Material): boolean {
  return "isShaderMaterial" in material || material.onBeforeCompile !== Material.prototype.onBeforeCompile;
}

/** Why a mesh cannot be posed ahead of its shader, if there is a reason. */
function obstacleToPosing(mesh: Mesh): string | undefined {
  // Such a shader may read the positions at rest, or pose them in another way.
  if (materialsOf(mesh).some((material) => isSorted(material) && hasOwnShader(material))) {
    return "it is skinned or morphs in a shader of its own";
  }
  if (Reflect.get(mesh, "morphTexture")) return "its instances morph separately";
  if (!("isSkinnedMesh" in mesh)) return undefined;
  const { geometry } = mesh;
  const isWeighted = SKIN_ATTRIBUTES.every(
    (name) => geometry.hasAttribute(name) && geometry.attributes[name].itemSize === 4,
  );
  return isWeighted && Reflect.get(mesh, "skeleton") ? undefined : "it is skinned, but lacks a skeleton or weights";
}

function obstacleInGeometry(geometry: BufferGeometry): string | undefined {
  if ("isInstancedBufferGeometry" in geometry) return PLACED_BY_SHADER;
  for (const name in geometry.attributes) {
    const attribute = geometry.attributes[name];
    const { array, itemSize } = attribute;
    const isInteger =
      array instanceof Int32Array || array instanceof Uint32Array || Reflect.get(attribute, "gpuType") === IntType;
    const isFit = name === "position" ? itemSize === 3 : itemSize <= 4;
    if (isInteger || !isFit || "isGLBufferAttribute" in attribute || "isInstancedBufferAttribute" in attribute) {
      return `its attribute "${name}" cannot be interpolated`;
    }
  }
  return undefined;
}

/** Finds why meshes cannot be sorted, if there is a reason. It looks at each geometry once, so it serves one frame. */
export class Obstacles {
  readonly #byGeometry = new Map<BufferGeometry, string | undefined>();

  /** To sorting a mesh by itself. */
  alone(mesh: Mesh): string | undefined {
    return "isInstancedMesh" in mesh ? "it is instanced, which needs sortScene" : this.#any(mesh, false);
  }

  /** To drawing its triangles among those of others. */
  inScene(mesh: Mesh): string | undefined {
    const { prototype } = Object3D;
    const hasCallback =
      mesh.onBeforeRender !== prototype.onBeforeRender || mesh.onAfterRender !== prototype.onAfterRender;
    return hasCallback ? "it has a render callback, which needs sortMesh" : this.#any(mesh, true);
  }

  #any(mesh: Mesh, isInScene: boolean): string | undefined {
    for (const material of materialsOf(mesh)) {
      if (!isSorted(material)) continue;
      const { transmission, displacementMap, wireframe } = material as Partial<MeshPhysicalMaterial>;
      if (transmission && isInScene) return "three.js draws transmission in a pass of its own";
      if (displacementMap) return "it has a displacement map";
      if (wireframe) return "it is a wireframe";
    }
    if ("isBatchedMesh" in mesh) return PLACED_BY_SHADER;
    const { geometry } = mesh;
    if (!this.#byGeometry.has(geometry)) this.#byGeometry.set(geometry, obstacleInGeometry(geometry));
    return this.#byGeometry.get(geometry) ?? (isPosed(mesh) ? obstacleToPosing(mesh) : undefined);
  }
}
