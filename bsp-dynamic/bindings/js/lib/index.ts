/**
 * Puts triangles in exact back-to-front order, for any view.
 *
 * ```js
 * import { init, Tree } from "bsp3d";
 * await init();
 * const tree = new Tree(positions, indices); // upload tree.vertices once
 * const order = tree.order();
 * if (order.update([x, y, z])) upload(order.indices);
 * ```
 *
 * @module
 */

export type { Frame, OwnerIndex, SceneRun } from "./frame.js";
export type { Attribute, Matrix, Vector, View } from "./input.js";
export type { Range } from "./mirror.js";
export { init, memoryBytes, type ModuleSource } from "./module.js";
export {
  Scene,
  type Attributes,
  type FrameOptions,
  type Particle,
  type Placement,
  type SceneObject,
  type SceneOptions,
  type Viewer,
} from "./scene.js";
export { Tree, TreeBuild, type Kind, type Order, type Run, type TreeOptions } from "./tree.js";
