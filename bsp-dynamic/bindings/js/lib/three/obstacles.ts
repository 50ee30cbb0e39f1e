// What keeps a mesh from being sorted.

import { IntType, Material, Object3D, type Mesh } from "three";
import { materialsOf } from "./geometry.js";
import { isPosed, SKIN_ATTRIBUTES } from "./pose.js";

/** Whether a material is blended in the order of depth. One that ignores depth is an overlay. */
export function isSorted(material: Material | undefined): material is Material {
  return material !== undefined && material.transparent && material.depthTest;
}

/** Whether it has anything to sort. A mesh that awaits its vertices has not. */
export function hasSortedTriangles(mesh: Mesh): boolean {
  return mesh.geometry.hasAttribute("position") && materialsOf(mesh).some(isSorted);
}

function anySorted(mesh: Mesh, field: string): boolean {
  return materialsOf(mesh).some((material) => isSorted(material) && Boolean(Reflect.get(material, field)));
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

/** Why a mesh's triangles cannot be sorted at all, if there is a reason. */
function obstacle(mesh: Mesh): string | undefined {
  const { geometry } = mesh;
  const inPose = isPosed(mesh) ? obstacleToPosing(mesh) : undefined;
  if (inPose) return inPose;
  if ("isBatchedMesh" in mesh || "isInstancedBufferGeometry" in geometry) return "its shader places its triangles";
  if (anySorted(mesh, "displacementMap")) return "it has a displacement map";
  if (anySorted(mesh, "wireframe")) return "it is a wireframe";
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

/** Why a mesh cannot be sorted by itself, if there is a reason. */
export function obstacleAlone(mesh: Mesh): string | undefined {
  return "isInstancedMesh" in mesh ? "it is instanced, which needs sortScene" : obstacle(mesh);
}

/** Why a mesh's triangles cannot be drawn among those of others, if there is a reason. */
export function obstacleInScene(mesh: Mesh): string | undefined {
  const { prototype } = Object3D;
  if (mesh.onBeforeRender !== prototype.onBeforeRender || mesh.onAfterRender !== prototype.onAfterRender) {
    return "it has a render callback, which needs sortMesh";
  }
  if (anySorted(mesh, "transmission")) return "three.js draws transmission in a pass of its own";
  return obstacle(mesh);
}
