// The trees of three.js's geometries, and what a scene's objects are given of them.

import type { Mesh } from "three";
import type { Attribute } from "../input.js";
import { messageOf } from "../module.js";
import type { Attributes, Scene, SceneObject } from "../scene.js";
import { Tree } from "../tree.js";
import { cornersOf, stampFaces } from "./geometry.js";
import type { Look } from "./looks.js";
import { isPosed, Pose } from "./pose.js";
import { Stamp } from "./stamp.js";
import { Vertices, type Change } from "./vertices.js";

/** Triangles with the attributes that some shader reads. It is the same object until either changes. */
export interface Content {
  readonly tree: Tree;
  /** Where the tree's vertices are now, if they have moved since it was built. */
  readonly positions: Float32Array | undefined;
  /** Under {@link pooledName}s. */
  readonly attributes: Attributes;
  /** Those names, joined by commas. */
  readonly layout: string;
}

/** Which triangles of a geometry: those of the groups that have these material indices, or all. */
export type Selection = readonly number[] | undefined;

/** Each object that deforms is ordered by itself. For more than this, one new tree that they share is quicker. */
const MAX_DEFORMING = 2;

/** Gives new content to an object that has the tree `held`. */
export function give(scene: Scene, object: SceneObject, held: Tree, { tree, positions, attributes }: Content): void {
  if (!positions || tree !== held) scene.replace(object, tree, attributes);
  if (positions) scene.deform(object, positions, attributes);
}

/** Two geometries can have attributes of one name and two sizes, as with colours with and without alpha. */
export function pooledName(name: string, itemSize: number): string {
  return `${name}:${itemSize}`;
}

/** What a shader calls an attribute of a layout. */
export function shaderName(pooled: string): string {
  return pooled.slice(0, pooled.lastIndexOf(":"));
}

/** Some of a geometry's triangles. */
class Shape {
  /** How many objects have shown it since the last {@link follow}. */
  users = 0;
  readonly #vertices: Vertices;
  /** Which of the vertices it uses, unless that is all. */
  readonly #used: Uint32Array | undefined;
  /** Or why there is none. That is kept, since finding out can take seconds. */
  readonly #tree: Tree | string;
  #isDeformed = false;
  readonly #byLayout = new Map<string, Content>();
  #byLook = new WeakMap<Look, Content>();

  constructor(vertices: Vertices, selection: Selection, isReversed: boolean) {
    this.#vertices = vertices;
    const lists = (selection ?? [undefined]).map((index) => cornersOf(vertices.geometry, index));
    const corners = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
    const materials = new Uint32Array(corners.length / 3);
    let end = 0;
    lists.forEach((list, i) => {
      corners.set(list, end);
      materials.fill(selection?.[i] ?? 0, end / 3, (end += list.length) / 3);
    });
    for (let at = 0; isReversed && at < corners.length; at += 3) {
      [corners[at + 1], corners[at + 2]] = [corners[at + 2], corners[at + 1]];
    }
    try {
      this.#used = renumber(corners, vertices.geometry.attributes.position.count);
      this.#tree = new Tree(this.#attribute("position").array, corners, { materials });
    } catch (error) {
      this.#tree = messageOf(error);
    }
  }

  contentFor(look: Look): Content {
    const known = this.#byLook.get(look);
    if (known) return known;
    if (typeof this.#tree === "string") throw new Error(this.#tree);
    const names = this.#vertices.names.filter((name) => look.reads(name)).sort();
    const pooled = names.map((name) => pooledName(name, this.#vertices.geometry.attributes[name].itemSize));
    const layout = pooled.join();
    const content = this.#byLayout.get(layout) ?? {
      tree: this.#tree,
      positions: this.#isDeformed ? this.#attribute("position").array : undefined,
      attributes: Object.fromEntries(names.map((name, i) => [pooled[i], this.#attribute(name)])),
      layout,
    };
    this.#byLayout.set(layout, content);
    this.#byLook.set(look, content);
    return content;
  }

  /** Takes in a change of the vertices, and tells whether its tree still serves. */
  follow(change: Change): boolean {
    const { users } = this;
    this.users = 0;
    if (change === "nothing") return true;
    this.#byLayout.clear();
    this.#byLook = new WeakMap();
    if (change === "attributes") return true;
    this.#isDeformed = true;
    return users <= MAX_DEFORMING && typeof this.#tree !== "string";
  }

  free(): void {
    if (typeof this.#tree !== "string") this.#tree.free();
  }

  #attribute(name: string): Attribute & { array: Float32Array } {
    const [all, used] = [this.#vertices.get(name), this.#used];
    const { itemSize } = this.#vertices.geometry.attributes[name];
    if (!used) return { array: all, itemSize };
    const array = new Float32Array(used.length * itemSize);
    for (let i = 0, to = 0; i < used.length; i++) {
      for (let component = 0; component < itemSize; component++) array[to++] = all[used[i] * itemSize + component];
    }
    return { array, itemSize };
  }
}

/** Numbers corners among only the vertices that they use, and gives those, unless that is all of them. */
function renumber(corners: Uint32Array, count: number): Uint32Array | undefined {
  const places = new Uint32Array(count);
  for (const vertex of corners) {
    if (vertex >= count) throw new RangeError(`it uses vertex ${vertex}, but has only ${count}`);
    places[vertex] = 1;
  }
  if (!places.includes(0)) return undefined;
  const used: number[] = [];
  for (let vertex = 0; vertex < count; vertex++) if (places[vertex]) places[vertex] = used.push(vertex) - 1;
  for (let at = 0; at < corners.length; at++) corners[at] = places[corners[at]];
  return new Uint32Array(used);
}

/** The shapes of one geometry: in one mesh's pose, or for all the meshes that have none. */
export class Shapes {
  readonly #vertices: Vertices;
  readonly #isPosed: boolean;
  readonly #faceStamp = new Stamp();
  readonly #shapes = new Map<string, Shape>();

  constructor(mesh: Mesh) {
    this.#isPosed = isPosed(mesh);
    this.#vertices = new Vertices(mesh.geometry, this.#isPosed ? new Pose(mesh) : undefined);
  }

  /** Whether they are still those of the mesh that they were made for. */
  serve(mesh: Mesh): boolean {
    return mesh.geometry === this.#vertices.geometry && isPosed(mesh) === this.#isPosed;
  }

  /** Drops whatever the geometry or the pose has outdated. */
  follow(): void {
    stampFaces(this.#faceStamp, this.#vertices.geometry);
    if (this.#faceStamp.hasChanged()) this.free();
    const change = this.#vertices.follow();
    for (const [key, shape] of this.#shapes) {
      if (shape.follow(change)) continue;
      shape.free();
      this.#shapes.delete(key);
    }
  }

  /**
   * @param isReversed Whether to wind the triangles the other way.
   * @param users How many objects will show it.
   * @throws If the geometry is invalid, or needs too many cuts.
   */
  content(selection: Selection, isReversed: boolean, look: Look, users: number): Content {
    const key = (isReversed ? "-" : "") + (selection?.join() ?? "all");
    let shape = this.#shapes.get(key);
    if (!shape) this.#shapes.set(key, (shape = new Shape(this.#vertices, selection, isReversed)));
    shape.users += users;
    return shape.contentFor(look);
  }

  free(): void {
    for (const shape of this.#shapes.values()) shape.free();
    this.#shapes.clear();
  }
}
