// All that depends on how the renderer walks a scene.
//
// The renderer never draws an object that says `isLOD`. It calls its `update(camera)` instead, once
// world matrices are final, and then lists its children for drawing. So that flag takes over the
// drawing of a mesh, and leaves its geometry, material, visibility, shadows and picking alone.

import { Object3D, type Camera, type Material, type Mesh } from "three";
import { boundsOf } from "./geometry.js";

/** Gives what to draw for a camera. */
type Draw = (camera: Camera) => Object3D[];

/** An empty object that the renderer consults whenever it reaches its parent. */
export class Hook extends Object3D {
  constructor() {
    super();
    // A loop that hides every object, or moves it to a layer, must not silence this one.
    Object.defineProperty(this, "visible", { get: () => true, set: () => undefined });
    this.layers.test = () => true;
  }

  /** A copy of the parent is not sorted, so it gets a plain object in this one's place. */
  override clone(): this {
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment
    return new Object3D() as this;
  }
}

/** Ends the stay of stand-ins among an object's children. */
class Closer extends Hook {
  readonly isLOD = true;
  readonly autoUpdate = true;
  update = (): void => undefined;
}

interface Interception {
  readonly draw: Draw | undefined;
  readonly closer: Closer | undefined;
  readonly isWanted: (object: Object3D) => boolean;
}

const interceptions = new WeakMap<Object3D, Interception>();

/** The same for every object. With functions of its own, V8 would make every use of that object slow. */
const AS_LOD: PropertyDescriptorMap = {
  isLOD: {
    configurable: true,
    get(this: Object3D) {
      return interceptions.get(this)?.isWanted(this);
    },
  },
  autoUpdate: { configurable: true, value: true },
  update: {
    configurable: true,
    value(this: Object3D, camera: Camera) {
      const { draw, closer } = interceptions.get(this) ?? {};
      if (!draw || !closer) return;
      const { children } = this;
      closer.update = () => {
        this.children = children;
      };
      this.children = [...draw(camera), closer, ...children];
    },
  },
};

/**
 * Has the renderer draw what `draw` gives, and not the object, for as long as `isWanted`.
 *
 * What it gives is among the object's children only while the renderer lists them, so no traversal,
 * bounding box, ray or exporter meets it.
 */
export function intercept(object: Object3D, draw?: Draw, isWanted: Interception["isWanted"] = () => true): void {
  interceptions.set(object, { draw, isWanted, closer: draw && new Closer() });
  Object.defineProperties(object, AS_LOD);
}

/** Undoes {@link intercept}. */
export function release(object: Object3D): void {
  interceptions.delete(object);
  for (const key of Object.keys(AS_LOD).reverse()) Reflect.deleteProperty(object, key);
}

/** Whether intercepting a mesh would replace something: another interception, or a member of its class. */
export function isTaken(mesh: Mesh): boolean {
  return "isLOD" in mesh || "autoUpdate" in mesh;
}

/** A mesh that the renderer does draw, and that follows `mesh` in all but the given fields. */
export function standIn(mesh: Mesh, fields: Partial<Mesh> & { isSkinnedMesh?: false } = {}): Mesh {
  // Otherwise the renderer would find a skinned mesh's bounds anew for each stand-in.
  if ("isSkinnedMesh" in mesh) boundsOf(mesh);
  const own = Object.getOwnPropertyDescriptors({ isLOD: false, children: [], ...fields });
  return Object.create(mesh, own) as Mesh;
}

/** Stand-ins for those groups of a mesh that are not sorted. */
export function remainder(mesh: Mesh, isSorted: (material: Material) => boolean): Mesh[] {
  if (!Array.isArray(mesh.material)) return isSorted(mesh.material) ? [] : [standIn(mesh)];
  const material: Material[] = [];
  mesh.material.forEach((each: Material | undefined, index) => {
    if (each && !isSorted(each)) material[index] = each;
  });
  return material.length > 0 ? [standIn(mesh, { material })] : [];
}

/**
 * Readies a material for one draw of sorted triangles, and returns how to put it back. Left alone,
 * three.js would draw all back faces and then all front faces, and coplanar layers would fight for depth.
 */
export function keepOrder(material: Material): () => void {
  const { forceSinglePass, depthWrite } = material;
  material.forceSinglePass = true;
  material.depthWrite = false;
  return () => {
    material.forceSinglePass = forceSinglePass;
    material.depthWrite = depthWrite;
  };
}
