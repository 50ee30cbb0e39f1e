// Draws that use the user's own object and material, in another way. Both are as they were afterwards.

import { DoubleSide, type BufferGeometry, type Material, type Matrix4, type Object3D } from "three";
import { inheriting, type Drawable, type Item } from "./render-list.js";

/**
 * A cut vertex is rounded anew, so a face that lies on an opaque one would fight it for depth, where
 * three.js draws the two alike. This brings it forward by a fraction of a pixel.
 */
export const FORWARD = { polygonOffset: true, polygonOffsetFactor: -1 / 8, polygonOffsetUnits: -4 };
const DEPTH_ONLY = { forceSinglePass: true, colorWrite: false, stencilWriteMask: 0 };

/** The version that each material had when it was last drawn in one pass. */
const versions = new WeakMap<Material, number>();

/**
 * What a material needs for a draw of sorted primitives. Left alone, three.js would draw all back
 * faces and then all front faces, and coplanar layers would fight for depth.
 */
export function orderedSettings(material: Material): Partial<Material> {
  const { polygonOffset, polygonOffsetFactor, polygonOffsetUnits } = material.polygonOffset ? material : FORWARD;
  return { forceSinglePass: true, depthWrite: false, polygonOffset, polygonOffsetFactor, polygonOffsetUnits };
}

/** Gives a material other settings, which include a single pass, and returns how to put it back. */
export function override(material: Material, settings: Partial<Material>): () => void {
  // Two passes leave it with a shader for one side.
  if (material.side === DoubleSide && !material.forceSinglePass && versions.get(material) !== material.version) {
    material.needsUpdate = true;
    versions.set(material, material.version);
  }
  const before = Object.fromEntries(Object.keys(settings).map((name) => [name, Reflect.get(material, name)]));
  Object.assign(material, settings);
  return () => Object.assign(material, before);
}

/** Draws sorted primitives in an object's place, with its own material and callbacks. */
export function standIn({ object, material, group }: Item, geometry: BufferGeometry, matrixWorld: Matrix4): Drawable {
  let putBack: () => void;
  const onBeforeRender: Object3D["onBeforeRender"] = (renderer, scene, camera) => {
    object.onBeforeRender(renderer, scene, camera, object.geometry, material, group as never);
    putBack = override(material, orderedSettings(material));
  };
  const onAfterRender: Object3D["onAfterRender"] = (renderer, scene, camera) => {
    putBack();
    object.onAfterRender(renderer, scene, camera, object.geometry, material, group as never);
  };
  // Its vertices are posed already.
  return inheriting(object, { geometry, matrixWorld, isSkinnedMesh: false, onBeforeRender, onAfterRender });
}

/** Draws an object's depth alone, which the sorted draws leave out. */
export function depthStandIn({ object, material }: Item, settings: Partial<Material>): Drawable {
  let putBack: () => void;
  return inheriting(object, {
    onBeforeRender(): void {
      putBack = override(material, { ...DEPTH_ONLY, ...settings });
    },
    onAfterRender(): void {
      putBack();
    },
  });
}
