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
export { sortMesh } from "./sort-mesh.js";
export { sortScene, type SortSceneOptions } from "./sort-scene.js";
export type { Sorting } from "./sorting.js";
