import type { Mesh, Object3D } from "three";
import { requireInit } from "../module.js";
import { limitsOf, type Limits } from "./limits.js";
import type { Drawable } from "./render-list.js";
import { Sorter, type Scope } from "./sorter.js";
import type { Sorting } from "./sorting.js";

/** How to {@link sortMesh}. */
export type SortMeshOptions = Partial<Limits>;

/** How to {@link sortScene}. */
export interface SortSceneOptions extends SortMeshOptions {
  /** Which of the transparent objects to cut and sort. By default, all. Each of the others is drawn whole. */
  filter?(object: Drawable): boolean;
}

const roots = new WeakSet<Object3D>();
const loneMeshes = new WeakSet<Object3D>();

function start(taken: WeakSet<Object3D>, scope: Omit<Scope, "release">, options: SortMeshOptions): Sorting {
  requireInit();
  if (taken.has(scope.root)) throw new Error("the object is sorted already: restore it first");
  const sorter = new Sorter({ ...scope, release: () => taken.delete(scope.root) }, limitsOf(options));
  taken.add(scope.root);
  return sorter;
}

/**
 * Draws all the transparent meshes, lines, points and sprites under an object in one exact order, for
 * whichever camera renders its scene. They are moved, hidden, changed, added and removed as ever.
 *
 * @throws If it is not an object, or is sorted already.
 */
export function sortScene(root: Object3D, options: SortSceneOptions = {}): Sorting {
  if (!(root as Partial<Object3D> | null | undefined)?.isObject3D) {
    throw new TypeError("sortScene needs an Object3D, such as a scene, a group or a glTF's `scene`");
  }
  const filter = (object: Drawable): boolean => !options.filter || options.filter(object);
  const includes = (object: Drawable): boolean => {
    let nearest: Object3D | null = object;
    while (nearest && !roots.has(nearest)) nearest = nearest.parent;
    // Labels are often kept beside a model, and one that stood as a point could punch a hole in it.
    if (!nearest) return "isSprite" in object && filter(object);
    return nearest === root && !loneMeshes.has(object) && filter(object);
  };
  return start(roots, { root, isAlone: false, includes }, options);
}

/**
 * Makes a mesh draw its own transparent triangles from far to near, for whichever camera renders its scene.
 * Its geometry and materials stay as they are, and changes to them and to its pose are followed.
 *
 * three.js still sorts it as a whole among other meshes. Where they can cross, use `sortScene`.
 *
 * @throws If it is not a mesh, or is sorted already.
 */
export function sortMesh(mesh: Mesh, options: SortMeshOptions = {}): Sorting {
  if (!(mesh as Partial<Mesh> | null | undefined)?.isMesh) {
    throw new TypeError("sortMesh needs a Mesh; for a group or a loaded scene, use sortScene");
  }
  return start(loneMeshes, { root: mesh, isAlone: true, includes: (object) => object === mesh }, options);
}
