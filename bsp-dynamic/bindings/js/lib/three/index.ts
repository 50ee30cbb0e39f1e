/**
 * Exact transparency for three.js's `WebGLRenderer`.
 *
 * ```js
 * import { init, sortScene } from "bsp3d/three";
 * await init();
 * const sorting = sortScene(gltf.scene); // then render as usual
 * sorting.restore();
 * ```
 *
 * @module
 */

export { init } from "../module.js";
export type { Drawable } from "./render-list.js";
export { sortMesh, sortScene, type SortMeshOptions, type SortSceneOptions } from "./sort.js";
export type { Sorting, SortingStats } from "./sorting.js";
