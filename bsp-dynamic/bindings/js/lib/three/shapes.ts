// The trees of a scene's meshes, shared between those that have the same geometry.

import type { BufferGeometry } from "three";
import type { Attribute } from "../input.js";
import { messageOf } from "../module.js";
import type { Attributes } from "../scene.js";
import { Tree } from "../tree.js";
import { cornersOf, stampAttributes, stampShape, valuesOf } from "./geometry.js";
import type { Look } from "./looks.js";
import { Stamp } from "./stamp.js";

/** A tree with the attributes that some shader reads. It is the same object until either changes. */
export interface Content {
  readonly tree: Tree;
  /** Under {@link pooledName}s. */
  readonly attributes: Attributes;
  /** Those names, joined by commas. */
  readonly layout: string;
}

/** Two geometries can have attributes of one name and two sizes, as with colours with and without alpha. */
export function pooledName(name: string, itemSize: number): string {
  return `${name}:${itemSize}`;
}

/** What a shader calls an attribute of a layout. */
export function shaderName(pooled: string): string {
  return pooled.slice(0, pooled.lastIndexOf(":"));
}

/** The triangles that a geometry has for one material. */
class Shape {
  readonly #geometry: BufferGeometry;
  /** Which of the geometry's vertices it uses. */
  readonly #vertices: number[] = [];
  /** Or why there is none. That is kept, since finding out can take seconds. */
  readonly #tree: Tree | string;
  readonly #byLayout = new Map<string, Content>();
  #byLook = new WeakMap<Look, Content>();

  constructor(geometry: BufferGeometry, materialIndex: number | undefined, isReversed: boolean) {
    this.#geometry = geometry;
    const { position } = geometry.attributes;
    const renumbered = new Int32Array(position.count).fill(-1);
    const corners = cornersOf(geometry, materialIndex);
    try {
      corners.forEach((vertex, at) => {
        if (vertex >= position.count) throw new RangeError(`it uses vertex ${vertex}, but has only ${position.count}`);
        if (renumbered[vertex] < 0) renumbered[vertex] = this.#vertices.push(vertex) - 1;
        corners[at] = renumbered[vertex];
      });
      for (let at = 0; isReversed && at < corners.length; at += 3) {
        [corners[at + 1], corners[at + 2]] = [corners[at + 2], corners[at + 1]];
      }
      this.#tree = new Tree(valuesOf(position, this.#vertices.length, this.#vertices), corners);
    } catch (error) {
      this.#tree = messageOf(error);
    }
  }

  contentFor(look: Look): Content {
    const known = this.#byLook.get(look);
    if (known) return known;
    if (typeof this.#tree === "string") throw new Error(this.#tree);
    const read = Object.entries(this.#geometry.attributes).filter(([name]) => name !== "position" && look.reads(name));
    const layout = read
      .map(([name, { itemSize }]) => pooledName(name, itemSize))
      .sort()
      .join();
    let content = this.#byLayout.get(layout);
    if (!content) {
      const attributes = read.map(([name, attribute]): [string, Attribute] => {
        const { itemSize } = attribute;
        return [
          pooledName(name, itemSize),
          { array: valuesOf(attribute, this.#vertices.length, this.#vertices), itemSize },
        ];
      });
      content = { tree: this.#tree, attributes: Object.fromEntries(attributes), layout };
      this.#byLayout.set(layout, content);
    }
    this.#byLook.set(look, content);
    return content;
  }

  forgetAttributes(): void {
    this.#byLayout.clear();
    this.#byLook = new WeakMap();
  }

  free(): void {
    if (typeof this.#tree !== "string") this.#tree.free();
  }
}

/** The shapes of one geometry. */
export class Shapes {
  readonly #geometry: BufferGeometry;
  readonly #shapeStamp = new Stamp();
  readonly #attributeStamp = new Stamp();
  readonly #shapes = new Map<number, Shape>();

  constructor(geometry: BufferGeometry) {
    this.#geometry = geometry;
  }

  /** Drops whatever the geometry has outdated. */
  follow(): void {
    stampShape(this.#shapeStamp, this.#geometry);
    if (this.#shapeStamp.hasChanged()) this.free();
    stampAttributes(this.#attributeStamp, this.#geometry);
    if (this.#attributeStamp.hasChanged()) {
      for (const shape of this.#shapes.values()) shape.forgetAttributes();
    }
  }

  /**
   * @param materialIndex As for `cornersOf`.
   * @param isReversed Whether to wind the triangles the other way.
   * @throws If the geometry is invalid, or needs too many cuts.
   */
  content(materialIndex: number | undefined, isReversed: boolean, look: Look): Content {
    const key = 2 * (materialIndex ?? -1) + Number(isReversed);
    const shape = this.#shapes.get(key) ?? new Shape(this.#geometry, materialIndex, isReversed);
    this.#shapes.set(key, shape);
    return shape.contentFor(look);
  }

  free(): void {
    for (const shape of this.#shapes.values()) shape.free();
    this.#shapes.clear();
  }
}
