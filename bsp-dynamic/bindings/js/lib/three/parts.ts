// Keeps a `Scene` equal to what three.js has listed.

import { Color, Matrix4, type GeometryGroup, type InstancedMesh } from "three";
import { Scene, type SceneObject } from "../scene.js";
import type { Selection } from "./geometry.js";
import type { Look } from "./looks.js";
import { isAffine, isFlat } from "./matrices.js";
import { Stretch } from "./normals.js";
import type { Drawable, Item } from "./render-list.js";
import type { Content, Piece } from "./shapes.js";
import { Space } from "./space.js";

/** What one object draws with one material. */
export interface Member {
  /** The first of three.js's draw calls for it. Each group that has the material is one. */
  readonly item: Item;
  /** Where that is in three.js's order. */
  readonly place: number;
  readonly groups: (GeometryGroup | null)[];
  readonly selection: Selection;
  readonly look: Look;
}

/** One object of the scene: one instance of a member, or one piece of its skin. */
export class Part {
  member: Member;
  content: Content;
  readonly world = new Matrix4();
  /** Into the scene's space, once it is in the scene. */
  local: Matrix4 | undefined;
  /** Of its instance. */
  readonly color = new Color();
  /** The last frame in which it was listed. */
  listedIn = 0;
  #object: SceneObject | undefined;
  #given: Content | undefined;
  /** What its normals are scaled for, if it is drawn from the table. */
  #stretch: Stretch | undefined;
  #hasMovedInWorld = true;

  constructor(member: Member, content: Content) {
    this.member = member;
    this.content = content;
  }

  /** Until it is in the scene, that of the static part, which has nothing. */
  get owner(): number {
    return this.#object?.owner ?? 0;
  }

  moveTo(world: Matrix4): void {
    this.#hasMovedInWorld ||= !this.world.equals(world);
    this.world.copy(world);
  }

  /** Puts it in the scene, or moves it there. */
  place(scene: Scene, fromWorld: Matrix4): void {
    const { elements } = (this.local ??= new Matrix4()).multiplyMatrices(fromWorld, this.world);
    elements[15] = 1;
    if (this.#object) scene.setTransform(this.#object, elements);
    else this.#object = scene.add(this.content.tree, elements);
  }

  /** Gives the scene its content, if that is new. */
  fill(scene: Scene): void {
    const stretch = this.member.look.key === undefined ? undefined : (this.#stretch ?? new Stretch());
    const isNew = stretch !== this.#stretch;
    const isStretched = (isNew || this.#hasMovedInWorld) && stretch?.follow(this.world) === true;
    this.#hasMovedInWorld = false;
    if (!this.#object || !(isNew || isStretched || this.content !== this.#given)) return;
    const { tree, positions } = this.content;
    const attributes = stretch?.apply(this.content.attributes) ?? this.content.attributes;
    if (!positions || tree !== this.#given?.tree) scene.replace(this.#object, tree, attributes);
    if (positions) scene.deform(this.#object, positions, attributes);
    [this.#given, this.#stretch] = [this.content, stretch];
  }

  leave(scene: Scene): void {
    if (this.#object) scene.remove(this.#object);
  }
}

/** A part is idle once this many frames have not listed it: enough for a camera, a mirror and the six of a cube. */
const IDLE_FRAMES = 8;
/** Taking parts out merges their neighbours again, so idle ones stay until they are this share of the listed ones. */
const IDLE_SHARE = 0.5;

const instanceMatrix = new Matrix4();
const partMatrix = new Matrix4();

/**
 * The parts of some members. For each pass call `begin`, `list` each member, and call `end`.
 *
 * A part that is not listed stays in the order for a time, undrawn. So it costs no merging to hide it
 * for one pass, or to cull it for one camera.
 */
export class Parts {
  readonly scene: Scene;
  /** In this pass. */
  readonly listed: Part[] = [];
  /** Of each object, by material and then by instance or piece. */
  readonly #parts = new Map<Drawable, (Part | undefined)[][]>();
  #space: Space | undefined;
  #frame = 0;

  constructor(fragmentLimit: number) {
    this.scene = new Scene({ fragmentLimit });
  }

  get isEmpty(): boolean {
    return this.#parts.size === 0;
  }

  /** @param frame Counts up by one for each frame. */
  begin(frame: number): void {
    this.#frame = frame;
    this.listed.length = 0;
  }

  /**
   * Lists each part of a member, unless a transform flattens it, and tells whether it did.
   *
   * @param matrix From the object's space to the world.
   * @throws If a transform is invalid.
   */
  list(member: Member, pieces: readonly Piece[], matrix: Matrix4): boolean {
    const { object } = member.item;
    const byMaterial = this.#parts.get(object) ?? [];
    this.#parts.set(object, byMaterial);
    const parts = (byMaterial[member.selection.materialIndex ?? 0] ??= []);
    const instanced = "isInstancedMesh" in object ? (object as InstancedMesh) : undefined;
    const before = this.listed.length;
    for (let slot = 0, slots = instancesOf(object) * pieces.length; slot < slots; slot++) {
      const [instance, { content, transform }] = [Math.floor(slot / pieces.length), pieces[slot % pieces.length]];
      const world = partMatrix.copy(matrix);
      if (instanced) world.multiply(instanceMatrix.fromArray(instanced.instanceMatrix.array, 16 * instance));
      if (transform) world.multiply(transform);
      // A scale of zero is a common way to hide something.
      if (content.kind !== "points" && world.getMaxScaleOnAxis() === 0) continue;
      if (!isAffine(world) || isFlat(world)) {
        this.listed.length = before;
        if (isAffine(world)) return false;
        throw new Error("the transform is not affine, or not finite");
      }
      const part = (parts[slot] ??= new Part(member, content));
      part.member = member;
      part.content = content;
      part.moveTo(world);
      if (instanced?.instanceColor) part.color.fromBufferAttribute(instanced.instanceColor, instance);
      else part.color.setScalar(1);
      this.listed.push(part);
    }
    return true;
  }

  /** Brings the scene up to date, and gives the way from the world to its space. There must be a listed part. */
  end(): Matrix4 {
    const { scene, listed } = this;
    const space = (this.#space ??= new Space([...this.#parts.keys()]));
    for (const part of space.follow(listed)) part.place(scene, space.fromWorld);
    for (const part of listed) {
      part.fill(scene);
      part.listedIn = this.#frame;
    }
    this.#removeIdle();
    return space.fromWorld;
  }

  /** Every part in the scene, listed or not. */
  all(): Part[] {
    const all = [];
    for (const byMaterial of this.#parts.values()) {
      for (const parts of Object.values(byMaterial)) for (const part of parts) if (part?.local) all.push(part);
    }
    return all;
  }

  remove(object: Drawable): void {
    for (const part of this.#parts.get(object)?.flat() ?? []) part?.leave(this.scene);
    this.#parts.delete(object);
  }

  #removeIdle(): void {
    const sizeOf = (parts: readonly Part[]): number => parts.reduce((sum, part) => sum + part.content.size, 0);
    const idle = this.all().filter((part) => part.listedIn + IDLE_FRAMES <= this.#frame);
    const areMany = sizeOf(idle) > IDLE_SHARE * sizeOf(this.listed);
    // One that has deformed would be ordered again for every view.
    const leaving = new Set(idle.filter((part) => areMany || part.content.positions));
    for (const part of leaving) part.leave(this.scene);
    for (const object of new Set([...leaving].map((part) => part.member.item.object))) {
      const byMaterial = this.#parts.get(object) ?? [];
      this.#parts.set(
        object,
        byMaterial.map((parts) => parts.map((part) => (part && leaving.has(part) ? undefined : part))),
      );
    }
  }
}

/** How many times three.js draws an object. */
export function instancesOf(object: Drawable): number {
  if (!("isInstancedMesh" in object)) return 1;
  const { count, instanceMatrix } = object as InstancedMesh;
  return Math.min(count, instanceMatrix.count);
}
