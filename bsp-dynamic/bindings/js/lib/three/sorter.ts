// Rewrites each render's transparent items: those that can be cut give way to sorted draws.

import type { Camera, Material, Object3D, Scene, WebGLRenderer } from "three";
import { memoryBytes, messageOf } from "../module.js";
import { Projection } from "./cameras.js";
import { Shaders } from "./shaders.js";
import { sizeOf, topologyOf } from "./geometry.js";
import { Layer } from "./layer.js";
import { Clock, type Limits } from "./limits.js";
import { billboardOf } from "./matrices.js";
import { Inspection, isBlended } from "./obstacles.js";
import { instancesOf, type Member } from "./parts.js";
import { Refusal } from "./refusal.js";
import { rewriteRender, type Drawable, type Item, type Pass } from "./render-list.js";
import { lineageOf, listenToRenders } from "./scene-hook.js";
import { holderOfShapes, Shapes } from "./shapes.js";
import { Tally, Warnings, type Sorting, type SortingStats } from "./sorting.js";

/** Which objects a sorter takes. */
export interface Scope {
  readonly root: Object3D;
  /** Whether it is the root alone, which three.js then places as a whole among other objects. */
  readonly isAlone: boolean;
  includes(object: Drawable): boolean;
  /** Is called when the sorter is restored. */
  release(): void;
}

type Queue = "transmissive" | "transparent";

/** What is kept of an object for as long as it is in the scene, even while it is hidden or opaque. */
interface Known {
  /** The key of its shapes. */
  holder?: object;
  /** The keys of the layers that it is in. */
  readonly layers: Partial<Record<Queue, string>>;
  listedIn: number;
}

/** What one pass needs throughout. */
interface Context {
  readonly pass: Pass;
  readonly clock: Clock;
  readonly projection: Projection;
  readonly inspection: Inspection;
  /** The shapes that have been checked for changes. */
  readonly followed: Set<Shapes>;
}

export class Sorter implements Sorting {
  readonly skipped = new Map<Drawable, string>();
  readonly #scope: Scope;
  readonly #limits: Limits;
  readonly #warnings = new Warnings();
  readonly #shaders = new Shaders();
  readonly #known = new Map<Drawable, Known>();
  readonly #shapes = new Map<object, Shapes>();
  readonly #layers = new Map<string, Layer>();
  readonly #refusals = new Map<string, Refusal>();
  #stopListening: (() => void) | undefined;
  #tally = new Tally();
  /** Counts the frames that it has seen, and the renderer's number for the last. */
  #frame = 0;
  #lastFrame = NaN;

  constructor(scope: Scope, limits: Limits) {
    this.#scope = scope;
    this.#limits = limits;
    this.#stopListening = listenToRenders(scope.root, (renderer, scene, camera) => {
      if (!("isWebGLRenderer" in renderer)) {
        this.#tally.exact = false;
        this.#warnings.add("everything", "only WebGLRenderer is supported");
        this.#warnings.flush();
      } else if (!scene.overrideMaterial) {
        const tally = new Tally();
        rewriteRender(renderer, scene, camera, (pass) => {
          this.#rewrite(pass, scene, tally);
        });
      }
    });
  }

  get stats(): SortingStats {
    const { fragments, milliseconds, exact, finished, drawCalls } = this.#tally;
    const dividedBy = [...this.#tally.dividedBy].sort();
    return { fragments, bytes: memoryBytes(), milliseconds, exact: exact && finished, finished, drawCalls, dividedBy };
  }

  async compileAsync(renderer: WebGLRenderer, camera: Camera): Promise<void> {
    const scene = lineageOf(this.#scope.root).findLast((each): each is Scene => "isScene" in each);
    if (!scene) throw new Error("what is sorted must be in a scene to be compiled, since shaders depend on its lights");
    const inspection = new Inspection(this.#scope.isAlone);
    const objects: Drawable[] = [];
    scene.traverse((object) => {
      if ("material" in object && "geometry" in object) objects.push(object as Drawable);
    });
    const isSorting = this.#stopListening && "isWebGLRenderer" in renderer;
    const sorted = objects.flatMap((object) =>
      [object.material].flat().flatMap((material) => {
        const look = isSorting && this.#takes(object, material) && inspection.of(object, material);
        return typeof look === "object" ? { object, material, look } : [];
      }),
    );
    await this.#shaders.compile(sorted, renderer, scene, camera);
  }

  restore(): void {
    if (!this.#stopListening) return;
    this.#stopListening();
    this.#stopListening = undefined;
    this.#scope.release();
    this.#known.clear();
    this.#freeUnused();
    for (const key of this.#layers.keys()) this.#freeLayer(key);
    this.#shaders.dispose();
  }

  /** No error may unwind through the renderer, which would be left in the middle of a frame. */
  #rewrite(pass: Pass, scene: Scene, tally: Tally): void {
    const start = performance.now();
    if (pass.frame !== this.#lastFrame) [this.#frame, this.#lastFrame] = [this.#frame + 1, pass.frame];
    // A render within another, as a mirror's, is not the one that the user asks about.
    const outer = this.#tally;
    this.#tally = tally;
    try {
      const projection = new Projection(pass.camera);
      const context = {
        pass,
        clock: new Clock(this.#limits.budget, start - tally.milliseconds),
        projection,
        inspection: new Inspection(this.#scope.isAlone),
        followed: new Set<Shapes>(),
      };
      if (projection.isValid) {
        pass.transmissive = this.#rewriteQueue("transmissive", context);
        pass.transparent = this.#rewriteQueue("transparent", context);
      }
      this.#forgetDeparted(scene);
    } catch (error) {
      tally.exact = false;
      this.#warnings.add("everything", messageOf(error));
    }
    this.#warnings.flush();
    tally.milliseconds += performance.now() - start;
    if (pass.isNested) this.#tally = outer;
  }

  #rewriteQueue(queue: Queue, context: Context): Item[] {
    const { root, isAlone } = this.#scope;
    const layers = new Map<string, Item[]>();
    // Each layer goes where its first item was.
    const places: (Item | string)[] = [];
    for (const item of context.pass[queue]) {
      if (isAlone && item.object !== root) {
        places.push(item);
        continue;
      }
      const key = context.pass.sortsObjects && !isAlone ? `${queue} ${item.groupOrder} ${item.renderOrder}` : queue;
      if (layers.get(key)?.push(item)) continue;
      layers.set(key, [item]);
      places.push(key);
    }
    const items: Item[] = [];
    let sortedLayers = 0;
    for (const place of places) {
      const own = typeof place === "string" ? (layers.get(place) ?? []) : [place];
      const sorted = typeof place === "string" ? this.#rewriteLayer(queue, place, own, context) : undefined;
      if (sorted && ++sortedLayers > 1) this.#tally.dividedBy.add("renderOrder");
      for (const item of sorted ?? own) items.push(item);
    }
    return items;
  }

  /** Gives nothing if the items are to stay as they are. */
  #rewriteLayer(queue: Queue, key: string, items: readonly Item[], context: Context): Item[] | undefined {
    const memberOf = this.#membersAmong(items, context);
    // Where surfaces coincide, the one that joined the scene later is on top, as three.js's later object is.
    const members = [...new Set(memberOf.values())].sort((a, b) => a.item.object.id - b.item.object.id);
    // With no faces to be among, lines, points and sprites are as well off with three.js.
    if (!members.some(({ item }) => "isMesh" in item.object)) return undefined;

    const start = performance.now();
    const size = members.reduce(
      (sum, { item, selection }) => sum + instancesOf(item.object) * sizeOf(item.geometry, selection),
      0,
    );
    let refusal = this.#refusals.get(key);
    if (!refusal?.holdsFor(size)) {
      try {
        if (size > this.#limits.fragmentLimit) {
          throw new Error(
            `${size} primitives in view are more than the fragment limit of ${this.#limits.fragmentLimit}`,
          );
        }
        const layer = this.#layers.get(key) ?? new Layer(this.#limits, this.#shaders);
        this.#layers.set(key, layer);
        layer.parts.begin(this.#frame);
        const listed = new Set<Member | undefined>(
          members.filter((member) => this.#list(member, queue, key, layer, context)),
        );
        const others = items.flatMap((item, place) => (listed.has(memberOf.get(item)) ? [] : { item, place }));
        return layer.draw(others, context.pass, context.projection, context.clock, this.#frame, this.#tally);
      } catch (error) {
        refusal = new Refusal(error, start - (this.#layers.get(key)?.backlog ?? 0), size, refusal);
        this.#refusals.set(key, refusal);
        this.#freeLayer(key);
        // The trees of what is out of view may be what fills the memory.
        for (const known of this.#known.values()) if (known.listedIn < this.#frame - 1) known.holder = undefined;
      }
    }
    for (const { item } of members) this.#skip(item.object, refusal.reason, "refusal");
    return undefined;
  }

  /** A mesh that awaits its vertices has nothing to sort. */
  #takes(object: Drawable, material: Material): boolean {
    return isBlended(material) && object.geometry.hasAttribute("position") && this.#scope.includes(object);
  }

  /** The member that each item is a draw call of, for those that can be sorted. */
  #membersAmong(items: readonly Item[], { inspection }: Context): Map<Item, Member> {
    const memberOf = new Map<Item, Member>();
    const byObject = new Map<Drawable, Member[]>();
    for (const [place, item] of items.entries()) {
      const { object, material, group } = item;
      if (item.bounds || !this.#takes(object, material)) continue;
      const known = this.#known.get(object) ?? { layers: {}, listedIn: 0 };
      this.#known.set(object, known);
      if (known.listedIn !== this.#frame) this.skipped.delete(object);
      known.listedIn = this.#frame;
      const look = inspection.of(object, material);
      if (typeof look === "string") {
        this.#skip(object, look);
        continue;
      }
      const topology = topologyOf(object);
      // A draw call has one rule for which side is the front, so a mirrored mesh in it is wound the other way.
      const isReversed = look.key !== undefined && "isMesh" in object && object.matrixWorld.determinant() < 0;
      const members = byObject.get(object) ?? [];
      byObject.set(object, members);
      const selection = { topology, materialIndex: group?.materialIndex, isReversed };
      // three.js uses its items again in the next render, and a member may outlast this one.
      const member = (members[group?.materialIndex ?? 0] ??= { item: { ...item }, place, groups: [], selection, look });
      member.groups.push(group);
      memberOf.set(item, member);
    }
    return memberOf;
  }

  /** Lists a member's parts in a layer, and tells whether it could. */
  #list(member: Member, queue: Queue, key: string, layer: Layer, { pass, clock, followed }: Context): boolean {
    const { object } = member.item;
    const known = this.#known.get(object) as Known;
    if (known.layers[queue] !== key) this.#layers.get(known.layers[queue] ?? "")?.parts.remove(object);
    known.layers[queue] = key;
    known.holder = holderOfShapes(object);
    try {
      let shapes = this.#shapes.get(known.holder);
      if (!shapes?.serve(object)) {
        shapes?.free();
        this.#shapes.set(known.holder, (shapes = new Shapes(object, this.#limits)));
      }
      if (!followed.has(shapes)) shapes.follow();
      followed.add(shapes);
      const pieces = shapes.pieces(member.selection, member.look, instancesOf(object), clock);
      if (!pieces) {
        this.#tally.finished = false;
        return false;
      }
      const matrix = "isSprite" in object ? billboardOf(object, pass.camera) : object.matrixWorld;
      return layer.parts.list(member, pieces, matrix);
    } catch (error) {
      this.#skip(object, messageOf(error));
      return false;
    }
  }

  #skip(object: Drawable, reason: string, topic?: string): void {
    this.skipped.set(object, reason);
    this.#warnings.add(object, reason, topic);
    this.#tally.exact = false;
  }

  #forgetDeparted(scene: Scene): void {
    for (const [object, { listedIn, layers }] of this.#known) {
      if (listedIn === this.#frame) continue;
      this.skipped.delete(object);
      if (lineageOf(object).includes(scene)) continue;
      for (const key of Object.values(layers)) this.#layers.get(key)?.parts.remove(object);
      this.#known.delete(object);
    }
    this.#freeUnused();
  }

  #freeUnused(): void {
    const holders = new Set<object | undefined>();
    for (const { holder } of this.#known.values()) holders.add(holder);
    for (const [holder, shapes] of this.#shapes) {
      if (holders.has(holder)) continue;
      shapes.free();
      this.#shapes.delete(holder);
    }
    for (const [key, layer] of this.#layers) if (layer.parts.isEmpty) this.#freeLayer(key);
  }

  #freeLayer(key: string): void {
    this.#layers.get(key)?.free();
    this.#layers.delete(key);
  }
}
