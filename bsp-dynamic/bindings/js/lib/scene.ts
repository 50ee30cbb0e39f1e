import * as wasm from "../wasm/bsp3d.js";
import { Frame, type Mirrors, type OwnerIndex } from "./frame.js";
import * as input from "./input.js";
import { Mirror } from "./mirror.js";
import { Owned, requireInit } from "./module.js";
import { Pace } from "./pace.js";
import { Tree } from "./tree.js";

/** Values at the vertices that a tree was built from, by name. A name has one item size in a scene. */
export type Attributes = Readonly<Record<string, input.Attribute>>;

/** How to order a {@link Scene}. */
export interface SceneOptions {
  /** Refuses a frame that needs more fragments. The default is far more than real scenes need. */
  readonly fragmentLimit?: number;
  /** Refuses a frame for which the scene would hold more bytes, apart from its trees. By default there is no limit. */
  readonly memoryLimit?: number;
}

/** How to make a {@link Frame}. */
export interface FrameOptions {
  /**
   * About how many milliseconds it may take. What does not fit is placed as a point or keeps an earlier
   * order, and later frames make it exact. Without a budget, every frame is exact.
   */
  readonly budget?: number;
}

/** Names a moving object in the scene that gave it, until it is removed. */
export interface SceneObject {
  /** What a frame's `owners` and `runs` call it. */
  readonly owner: OwnerIndex;
}

/** Names a particle in the scene that gave it, until it is removed. */
export type Particle = SceneObject;

/** Whether an object is cut where it meets others, or drawn whole where one point of it is. */
export type Placement = "exact" | "point";

const PLACEMENTS: readonly Placement[] = ["exact", "point"];
const STATIC_OWNER = 0;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/**
 * A static tree and moving objects, in exact order from any view. A call that throws changes nothing.
 *
 * ```js
 * const scene = new Scene();
 * scene.setStaticTree(water);
 * const boat = scene.add(hull);
 * scene.setTransform(boat, matrix);
 * const { indices, positions, owners } = scene.frame([x, y, z]);
 * ```
 */
export class Scene {
  /** @internal */
  readonly raw: Owned<wasm.Scene>;
  /** By attribute. The module knows each by its place here. @internal */
  readonly itemSizes = new Map<string, number>();
  /** With the number of vertices that each was given. */
  readonly #objects = new Map<SceneObject, number>();
  readonly #particles = new Set<Particle>();
  readonly #viewer: Viewer;

  constructor({ fragmentLimit, memoryLimit }: SceneOptions = {}) {
    requireInit();
    const limit = fragmentLimit === undefined ? undefined : input.integer("fragmentLimit", fragmentLimit);
    this.raw = new Owned("Scene", new wasm.Scene(limit));
    if (memoryLimit !== undefined) this.raw.value.set_memory_limit(input.integer("memoryLimit", memoryLimit));
    this.#viewer = this.viewer();
  }

  /**
   * Gives a frame's positions relative to a point of the world, so that data far from zero keeps its detail in them.
   * Each object is then drawn with its {@link vertexTransform}. Views and transforms stay in the world.
   * After a change, the next frame costs what the first did.
   */
  setOrigin(origin: input.Vector): void {
    this.raw.value.set_origin(...input.vector("the origin", origin));
  }

  /** From an object's positions in a frame to the world, less the origin: 16 numbers in column-major order. */
  vertexTransform(object: SceneObject): Float64Array {
    return this.raw.value.vertex_transform(this.#ownerOf(object));
  }

  /** Sets the part that never moves. */
  setStaticTree(tree: Tree, attributes: Attributes = {}): void {
    this.#give(tree, attributes, (raw) => {
      this.raw.value.set_static_tree(raw);
      return STATIC_OWNER;
    });
  }

  /** Adds an instance of a tree. Any number of objects can share one. */
  add(tree: Tree, transform: input.Matrix = IDENTITY, attributes: Attributes = {}): SceneObject {
    const owner = this.#give(tree, attributes, (raw) => this.raw.value.add(raw, ...input.matrix(transform)));
    const object = Object.freeze({ owner: owner as OwnerIndex });
    this.#objects.set(object, tree.inputVertices);
    return object;
  }

  /** Gives an object another tree and other attributes. */
  replace(object: SceneObject, tree: Tree, attributes: Attributes = {}): void {
    this.#give(tree, attributes, (raw) => {
      this.raw.value.replace(this.#ownerOf(object), raw);
      return object.owner;
    });
    this.#objects.set(object, tree.inputVertices);
  }

  /**
   * Gives an object's triangles new positions. Each frame then orders it for that frame's view alone,
   * which is exact, and for a smooth surface quicker than building a tree. Other objects of its tree keep their shape.
   *
   * Triangles are left out for as long as they have no area or are not finite.
   *
   * @param positions x, y and z of each vertex that its tree was built from, in its own space.
   * @param attributes Those that change with the shape, such as normals. It keeps its others.
   */
  deform(object: SceneObject, positions: ArrayLike<number>, attributes: Attributes = {}): void {
    const [owner, vertices] = [this.#ownerOf(object), this.#objects.get(object) ?? 0];
    const [coordinates, isSingle] = input.coordinates("positions", positions);
    input.requireLength("positions", coordinates, 3, vertices);
    this.#withAttributes(attributes, vertices, () => {
      this.raw.value.deform(owner, coordinates, isSingle);
      return owner;
    });
  }

  /** Removes an object. */
  remove(object: SceneObject): void {
    this.raw.value.remove(this.#ownerOf(object));
    this.#objects.delete(object);
  }

  /** Moves an object. The transform may mirror, stretch and shear. One that flattens it hides it. */
  setTransform(object: SceneObject, transform: input.Matrix): void {
    this.raw.value.set_transform(this.#ownerOf(object), ...input.matrix(transform));
  }

  /** Shows or hides an object. */
  setVisible(object: SceneObject, visible: boolean): void {
    this.raw.value.set_visible(this.#ownerOf(object), visible);
  }

  /** Chooses how an object is ordered. As a point it is never cut, and may be wrong where it meets something. */
  setPlacement(object: SceneObject, placement: Placement): void {
    input.choice("the placement", placement, PLACEMENTS);
    this.raw.value.set_placement(this.#ownerOf(object), placement === "point");
  }

  /** Moves the point that stands for an object from the centre of its bounding sphere, in its own space. */
  setOffset(object: SceneObject, offset: input.Vector): void {
    this.raw.value.set_offset(this.#ownerOf(object), ...input.vector("the offset", offset));
  }

  /** Adds a point in the world that causes no cut. It is one index of a frame, in a run of points with its material. */
  addParticle(position: input.Vector, material = 0): Particle {
    const xyz = input.vector("the position", position);
    const owner = this.raw.value.add_particle(...xyz, input.integer("the material", material));
    const particle = Object.freeze({ owner: owner as OwnerIndex });
    this.#particles.add(particle);
    return particle;
  }

  /** Moves a particle. */
  moveParticle(particle: Particle, position: input.Vector): void {
    this.raw.value.move_particle(this.#ownerOfParticle(particle), ...input.vector("the position", position));
  }

  /** Removes a particle. */
  removeParticle(particle: Particle): void {
    this.raw.value.remove_particle(this.#ownerOfParticle(particle));
    this.#particles.delete(particle);
  }

  /** Puts everything in order for a view. The work follows what has changed since the last frame. */
  frame(view: input.View, options?: FrameOptions): Frame {
    return this.#viewer.frame(view, options);
  }

  /** Buffers of their own for another camera. */
  viewer(): Viewer {
    return new Viewer(this);
  }

  /** Frees it without waiting for the garbage collector. */
  free(): void {
    this.raw.free();
    this.#viewer.free();
  }

  #ownerOf(object: SceneObject): OwnerIndex {
    if (!this.#objects.has(object))
      throw new Error("the object is not in this scene: it was removed, or is in another");
    return object.owner;
  }

  #ownerOfParticle(particle: Particle): OwnerIndex {
    if (!this.#particles.has(particle))
      throw new Error("the particle is not in this scene: it was removed, or is in another");
    return particle.owner;
  }

  /** Lets `place` find a tree an owner, and gives that the attributes. */
  #give(tree: Tree, attributes: Attributes, place: (tree: wasm.Tree) => number): number {
    if (!(tree instanceof Tree)) throw new TypeError("the geometry must be a Tree");
    return this.#withAttributes(attributes, tree.inputVertices, () => place(tree.raw.value));
  }

  /** Checks attributes, and gives them to the owner that `reshape` has given new vertices. */
  #withAttributes(attributes: Attributes, vertices: number, reshape: () => number): number {
    const checked = Object.entries(attributes).map(([name, attribute]) => {
      const values = input.attribute(`the attribute "${name}"`, attribute, vertices);
      const itemSize = this.itemSizes.get(name) ?? attribute.itemSize;
      if (itemSize !== attribute.itemSize) {
        throw new RangeError(
          `the attribute "${name}" has item size ${itemSize} in this scene, not ${attribute.itemSize}`,
        );
      }
      return { name, values, itemSize };
    });
    const owner = reshape();
    for (const { name, values, itemSize } of checked) {
      this.itemSizes.set(name, itemSize);
      this.raw.value.set_attribute(owner, [...this.itemSizes.keys()].indexOf(name), values);
    }
    return owner;
  }
}

/** One camera's frames of a scene. Each camera's buffers then change little from frame to frame. */
export class Viewer {
  readonly #scene: Scene;
  readonly #raw: Owned<wasm.Viewer>;
  readonly #pace = new Pace();
  readonly #mirrors: Mirrors = {
    indices: new Mirror<Uint32Array>(Uint32Array),
    positions: new Mirror<Float32Array>(Float32Array),
    owners: new Mirror<Uint32Array>(Uint32Array),
    attributes: new Map(),
  };

  /** @internal */
  constructor(scene: Scene) {
    const { indices, positions, owners } = this.#mirrors;
    this.#scene = scene;
    this.#raw = new Owned("Viewer", new wasm.Viewer(indices, positions, owners));
  }

  /** As {@link Scene.frame}. */
  frame(view: input.View, { budget = Infinity }: FrameOptions = {}): Frame {
    return this.order(view, input.duration("budget", budget), true);
  }

  /** A frame, perhaps without its runs, which take time in proportion to the objects. @internal */
  order(view: input.View, budget: number, hasRuns: boolean): Frame {
    const [scene, viewer] = [this.#scene.raw.value, this.#raw.value];
    for (const [name, itemSize] of this.#scene.itemSizes) {
      if (this.#mirrors.attributes.has(name)) continue;
      const mirror = new Mirror<Float32Array>(Float32Array);
      this.#mirrors.attributes.set(name, mirror);
      viewer.add_attribute(itemSize, mirror);
    }
    const start = performance.now();
    scene.set_work_budget(this.#pace.workIn(budget));
    const runs = viewer.frame(scene, ...input.view(view), hasRuns);
    this.#pace.learn(viewer.work, performance.now() - start, budget);
    return new Frame(this.#mirrors, runs, viewer.is_finished);
  }

  /** Frees it without waiting for the garbage collector. */
  free(): void {
    this.#raw.free();
  }
}
