// The trees of three.js's geometries, and what a scene's objects are given of them.

import { Box3, type Matrix4, type Mesh } from "three";
import type { Attribute } from "../input.js";
import type { Attributes } from "../scene.js";
import { cornersIn, Tree, TreeBuild, type Kind, type TreeOptions } from "../tree.js";
import { cornersOf, kindOf, sizeOf, stampFaces, type Selection } from "./geometry.js";
import { layoutOf, shaderName } from "./layouts.js";
import { requireMemory, type Clock, type Limits } from "./limits.js";
import type { Look } from "./looks.js";
import { isPosed, Pose } from "./pose.js";
import { freeIfAble, Refusal } from "./refusal.js";
import type { Drawable } from "./render-list.js";
import { Stamp } from "./stamp.js";
import { Vertices, type Change } from "./vertices.js";

/** Primitives with the attributes that some shader reads. It is the same object until either changes. */
export interface Content {
  readonly tree: Tree;
  readonly kind: Kind;
  /** How many primitives it has. */
  readonly size: number;
  /** Where the tree's vertices are now, if they have moved since it was built. */
  readonly positions: Float32Array | undefined;
  readonly bounds: () => Box3;
  /** Under their pooled names. */
  readonly attributes: Attributes;
  readonly layout: string;
}

/** Content that moves as one. */
export interface Piece {
  readonly content: Content;
  /** From the content's space to the object's, if those differ. */
  readonly transform: Matrix4 | undefined;
}

const UNPOSED = new Map([[0, undefined]]);

/** Each object that deforms is ordered by itself. For more than this, one new tree that they share is quicker. */
const MAX_DEFORMING = 2;

/** Some of a geometry's primitives. */
class Shape {
  /** How many objects have shown it since the last {@link follow}. */
  users = 0;
  readonly #vertices: Vertices;
  /** Which of the vertices it uses, unless that is all. */
  readonly #used: Uint32Array | undefined;
  readonly #counts: Pick<Content, "kind" | "size">;
  #tree: Tree | TreeBuild;
  #isDeformed = false;
  #bounds: Box3 | undefined;
  readonly #byLayout = new Map<string, Content>();
  #byLook = new WeakMap<Look, Content>();

  /** @param Builder `Tree` to build it at once. */
  constructor(
    vertices: Vertices,
    corners: Uint32Array,
    options: TreeOptions & { kind: Kind },
    Builder: typeof Tree | typeof TreeBuild,
  ) {
    this.#vertices = vertices;
    this.#used = renumber(corners, vertices.geometry.attributes.position.count);
    this.#tree = new Builder(this.#attribute("position").array, corners, options);
    this.#counts = { kind: options.kind, size: corners.length / cornersIn(options.kind) };
  }

  get isBuilt(): boolean {
    return this.#tree instanceof Tree;
  }

  build(milliseconds: number): void {
    if (this.#tree instanceof TreeBuild) this.#tree = this.#tree.advance(milliseconds) ?? this.#tree;
  }

  /** There is none until it is built. */
  contentFor(look: Look): Content | undefined {
    const tree = this.#tree;
    if (tree instanceof TreeBuild) return undefined;
    const known = this.#byLook.get(look);
    if (known) return known;
    const pooled = layoutOf(this.#vertices.geometry, look);
    const layout = pooled.join();
    const content = this.#byLayout.get(layout) ?? {
      ...this.#counts,
      tree,
      positions: this.#isDeformed ? this.#attribute("position").array : undefined,
      bounds: () => (this.#bounds ??= new Box3().setFromArray(this.#attribute("position").array)),
      attributes: Object.fromEntries(pooled.map((name) => [name, this.#attribute(shaderName(name))])),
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
    this.#bounds = undefined;
    return users <= MAX_DEFORMING;
  }

  free(): void {
    freeIfAble(this.#tree);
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

/** Objects share the shapes of their geometry, unless they have a pose of their own. */
export function holderOfShapes(object: Drawable): object {
  return isPosed(object) ? object : object.geometry;
}

/** The shapes of one geometry: in one object's pose, or for all the objects that have none. */
export class Shapes {
  readonly #vertices: Vertices;
  readonly #pose: Pose | undefined;
  readonly #limits: Limits;
  readonly #faceStamp = new Stamp();
  readonly #shapes = new Map<string, Shape>();
  /** Why a shape could not be built, and whether the geometry has changed since. */
  readonly #failures = new Map<string, { refusal: Refusal; isOutdated: boolean }>();

  constructor(object: Drawable, limits: Limits) {
    this.#pose = isPosed(object) ? new Pose(object as Mesh) : undefined;
    this.#vertices = new Vertices(object.geometry, this.#pose);
    this.#limits = limits;
  }

  /** Whether they are still those of the object that they were made for. */
  serve(object: Drawable): boolean {
    return object.geometry === this.#vertices.geometry;
  }

  /** Drops whatever the geometry or the pose has outdated. */
  follow(): void {
    const change = this.#vertices.follow();
    stampFaces(this.#faceStamp.add(this.#pose?.pieceOf), this.#vertices.geometry);
    const areFacesNew = this.#faceStamp.hasChanged();
    if (areFacesNew) this.free();
    for (const failure of this.#failures.values()) failure.isOutdated ||= areFacesNew || change === "positions";
    for (const [key, shape] of this.#shapes) {
      if (shape.follow(change)) continue;
      shape.free();
      this.#shapes.delete(key);
    }
  }

  /**
   * Gives nothing while a tree is still to be built.
   *
   * @param users How many objects will show it.
   * @throws If the geometry is invalid, or needs too many cuts or too much memory.
   */
  pieces(selection: Selection, look: Look, users: number, clock: Clock): Piece[] | undefined {
    const pieces = [];
    for (const [piece, transform] of this.#pose?.transforms ?? UNPOSED) {
      const key = `${selection.topology} ${selection.materialIndex ?? ""} ${piece} ${selection.isReversed ? "-" : ""}`;
      if (!this.#shapes.get(key)?.isBuilt) this.#build(key, selection, piece, clock);
      const shape = this.#shapes.get(key);
      if (shape) shape.users += users;
      const content = shape?.contentFor(look);
      if (!content) return undefined;
      pieces.push({ content, transform });
    }
    return pieces;
  }

  free(): void {
    for (const shape of this.#shapes.values()) shape.free();
    this.#shapes.clear();
  }

  /** Begins a shape or goes on with it, for as long as the clock allows. */
  #build(key: string, selection: Selection, piece: number, clock: Clock): void {
    const [failure, size] = [this.#failures.get(key), sizeOf(this.#vertices.geometry, selection)];
    let shape = this.#shapes.get(key);
    if (failure && !shape && (!failure.isOutdated || failure.refusal.holdsFor(size)))
      throw new Error(failure.refusal.reason);
    const [start, time] = [performance.now(), clock.forBuilding()];
    if (time === undefined) return;
    if (!shape) requireMemory(this.#limits);
    try {
      if (!shape) {
        const [all, pieceOf] = [cornersOf(this.#vertices.geometry, selection), this.#pose?.pieceOf];
        const corners = pieceOf ? all.filter((vertex) => pieceOf[vertex] === piece) : all;
        const options = { kind: kindOf(selection.topology), fragmentLimit: this.#limits.fragmentLimit };
        shape = new Shape(this.#vertices, corners, options, time === Infinity ? Tree : TreeBuild);
        this.#shapes.set(key, shape);
      }
      shape.build(Math.max(start + time - performance.now(), 0));
      if (shape.isBuilt) this.#failures.delete(key);
    } catch (cause) {
      shape?.free();
      this.#shapes.delete(key);
      const refusal = new Refusal(cause, start, size, failure?.refusal);
      this.#failures.set(key, { refusal, isOutdated: false });
      throw new Error(refusal.reason, { cause });
    }
  }
}
