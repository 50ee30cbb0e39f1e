import type { Camera, LOD, Mesh, Object3D, Scene } from "three";
import { messageOf } from "../module.js";
import { PerCamera, viewOf } from "./cameras.js";
import { Hook, intercept, isTaken, release, remainder, standIn } from "./interception.js";
import { hasSortedTriangles, isSorted, Obstacles } from "./obstacles.js";
import { Parts } from "./parts.js";
import { Pool } from "./pool.js";
import { Warnings, type Sorting } from "./sorting.js";

/** How to {@link sortScene}. */
export interface SortSceneOptions {
  /** Which of the transparent meshes to sort. By default, all. */
  readonly filter?: (mesh: Mesh) => boolean;
}

/**
 * Draws all the transparent meshes under an object in one exact order, for whichever camera renders
 * them. They are moved, hidden, changed, added and removed as ever.
 *
 * It adds one empty child to `root`. Removing that, as `root.clear()` does, restores the meshes.
 */
export function sortScene(root: Object3D, { filter = () => true }: SortSceneOptions = {}): Sorting {
  if (!(root as Partial<Object3D> | null | undefined)?.isObject3D) {
    throw new TypeError("sortScene needs an Object3D, such as a scene, a group or a glTF's `scene`");
  }
  if (root.children.some((child) => child instanceof Hook))
    throw new Error("the object is sorted already: restore it first");
  return new SceneSorting(root, filter);
}

function isMesh(object: Object3D): object is Mesh {
  return "isMesh" in object;
}

class SceneSorting implements Sorting {
  readonly skipped = new Map<Mesh, string>();
  readonly #root: Object3D;
  readonly #filter: (mesh: Mesh) => boolean;
  readonly #hook = new Hook();
  readonly #parts = new Parts();
  readonly #pools = new PerCamera(() => new Pool(this.#parts.scene));
  readonly #warnings = new Warnings();
  /** The meshes that the renderer passes over. Each must be drawn here, sorted or not. */
  #claimed = new Set<Mesh>();
  /** Why some of them were last drawn unsorted. */
  readonly #failures = new WeakMap<Mesh, string>();
  /** Why a frame could not be ordered. That can take seconds, so it is tried again only with other parts. */
  #refusal: { reason: string; parts: number } | undefined;
  #isRestored = false;

  constructor(root: Object3D, filter: (mesh: Mesh) => boolean) {
    this.#root = root;
    this.#filter = filter;
    this.#claim();
    const hook = this.#hook;
    hook.name = "bsp3d";
    // The renderer calls this before it reaches any mesh, so a new one is sorted in its first frame.
    hook.updateMatrixWorld = () => {
      this.#claim();
    };
    intercept(hook, (camera) => this.#draw(camera), this.#drawsFor);
    hook.addEventListener("removed", () => {
      this.restore();
    });
    root.add(hook);
  }

  restore(): void {
    if (this.#isRestored) return;
    this.#isRestored = true;
    this.#hook.removeFromParent();
    release(this.#hook);
    this.#hook.updateMatrixWorld = () => undefined;
    this.#claimed.forEach(release);
    this.#claimed.clear();
    this.#pools.dispose();
    this.#parts.free();
  }

  /** Whether an object is still under the root, and is not being drawn with a material for all, as for a depth pass. */
  readonly #drawsFor = (object: Object3D): boolean => {
    let top = object;
    let isUnder = top === this.#root;
    while (top.parent) {
      top = top.parent;
      isUnder ||= top === this.#root;
    }
    return isUnder && !(top as Partial<Scene>).overrideMaterial;
  };

  /** Takes over the meshes that can be sorted, and hands back those that no longer can. */
  #claim(): void {
    const [claimed, obstacles] = [this.#claimed, new Obstacles()];
    const kept: Mesh[] = [];
    this.skipped.clear();
    this.#root.traverse((mesh) => {
      if (!isMesh(mesh) || !hasSortedTriangles(mesh) || !this.#filter(mesh)) return;
      const isNew = !claimed.has(mesh);
      const obstacle = isNew && isTaken(mesh) ? "another call sorts it" : obstacles.inScene(mesh);
      const reason = obstacle ?? this.#failures.get(mesh);
      if (reason) this.skipped.set(mesh, reason);
      if (obstacle) return;
      kept.push(mesh);
      if (!isNew) return;
      intercept(mesh, undefined, this.#drawsFor);
      claimed.add(mesh);
    });
    if (kept.length < claimed.size) {
      this.#claimed = new Set(kept);
      for (const mesh of claimed) if (!this.#claimed.has(mesh)) release(mesh);
    }
    this.#warnings.tell(this.skipped);
  }

  /** No error may unwind through the renderer, which would be left in the middle of a frame. */
  #draw(camera: Camera): Mesh[] {
    const { matrixWorld } = this.#root;
    const meshes = this.#visibleMeshes(this.#root, camera, []);
    // Where surfaces coincide, the one that joined the scene later is on top.
    meshes.sort((a, b) => a.renderOrder - b.renderOrder);
    const view = viewOf(camera, matrixWorld);
    if (!view) return meshes.map((mesh) => standIn(mesh));

    const parts = this.#parts;
    parts.begin(matrixWorld);
    const unsorted: Mesh[] = [];
    for (const mesh of meshes) {
      try {
        parts.show(mesh);
        this.#failures.delete(mesh);
        unsorted.push(...remainder(mesh, isSorted));
      } catch (error) {
        unsorted.push(...this.#fail([mesh], messageOf(error)));
      }
    }
    parts.end(this.#claimed);
    if (parts.shown.length === 0) return unsorted;

    if (this.#refusal?.parts !== parts.shown.length) {
      try {
        this.#refusal = undefined;
        return [...unsorted, this.#pools.get(camera).update(parts.shown, matrixWorld, view)];
      } catch (error) {
        this.#refusal = { reason: messageOf(error), parts: parts.shown.length };
      }
    }
    return this.#fail(meshes, this.#refusal.reason);
  }

  #fail(meshes: Mesh[], reason: string): Mesh[] {
    for (const mesh of meshes) {
      this.#failures.set(mesh, reason);
      this.skipped.set(mesh, reason);
    }
    this.#warnings.tell(this.skipped);
    return meshes.map((mesh) => standIn(mesh));
  }

  #visibleMeshes(object: Object3D, camera: Camera, found: Mesh[]): Mesh[] {
    if (!object.visible) return found;
    if (object.layers.test(camera.layers)) {
      if (isMesh(object) && this.#claimed.has(object)) found.push(object);
      // The renderer may not have reached it yet.
      else if ("levels" in object && (object as LOD).autoUpdate) (object as LOD).update(camera);
    }
    for (const child of object.children) this.#visibleMeshes(child, camera, found);
    return found;
  }
}
