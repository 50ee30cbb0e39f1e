import type { Camera, Material, Mesh } from "three";
import type { View } from "../input.js";
import { messageOf, requireInit } from "../module.js";
import { Scene, type SceneObject } from "../scene.js";
import { PerCamera, viewOf } from "./cameras.js";
import { seamless, sourceOf } from "./derived.js";
import { FrameBuffers } from "./frame-buffers.js";
import { boundsOf, materialsOf } from "./geometry.js";
import { intercept, isTaken, release, remainder, standIn } from "./interception.js";
import { ANY_LOOK } from "./looks.js";
import { hasSortedTriangles, isSorted, Obstacles } from "./obstacles.js";
import { give, Shapes, type Content } from "./shapes.js";
import { Warnings, type Sorting } from "./sorting.js";

/**
 * Makes a mesh draw its own transparent triangles from far to near, for whichever camera renders it.
 * Its geometry and materials stay as they are, and changes to them and to its pose are followed.
 *
 * three.js still sorts it as a whole among other meshes. Where they can cross, use `sortScene`.
 *
 * @throws If it is not a mesh, is sorted already, or has invalid geometry.
 */
export function sortMesh(mesh: Mesh): Sorting {
  requireInit();
  if (!(mesh as Partial<Mesh> | null | undefined)?.isMesh) {
    throw new TypeError("sortMesh needs a Mesh; for a group or a loaded scene, use sortScene");
  }
  if (isTaken(mesh)) throw new Error("the mesh is sorted already: restore it first");
  return new MeshSorting(mesh);
}

class MeshSorting implements Sorting {
  readonly skipped = new Map<Mesh, string>();
  readonly #mesh: Mesh;
  readonly #warnings = new Warnings();
  /** It has the one object, in the mesh's own space. */
  readonly #scene = new Scene();
  #shapes: Shapes | undefined;
  #shown: { object: SceneObject; content: Content } | undefined;
  /** Why a frame could not be ordered. That can take seconds, so it is tried again only with other content. */
  #refusal: { reason: string; content: Content } | undefined;
  readonly #copies = new PerCamera(() => new SortedCopy(this.#mesh, this.#scene));
  #isRestored = false;

  constructor(mesh: Mesh) {
    this.#mesh = mesh;
    this.#follow();
    this.#warnings.tell(this.skipped);
    intercept(mesh, (camera) => this.#draw(camera));
  }

  restore(): void {
    if (this.#isRestored) return;
    this.#isRestored = true;
    release(this.#mesh);
    this.#copies.dispose();
    this.#shapes?.free();
    this.#scene.free();
  }

  #draw(camera: Camera): Mesh[] {
    const mesh = this.#mesh;
    // An error must not unwind through the renderer, which would be left in the middle of a frame.
    try {
      const content = this.#follow();
      const view = viewOf(camera, mesh.matrixWorld);
      if (content && view) return [this.#order(camera, view, content), ...remainder(mesh, isSorted)];
    } catch (error) {
      this.skipped.set(mesh, messageOf(error));
    }
    this.#warnings.tell(this.skipped);
    return [standIn(mesh)];
  }

  /** Keeps the object equal to the mesh, and gives what it holds if it is to be sorted. */
  #follow(): Content | undefined {
    const mesh = this.#mesh;
    this.skipped.clear();
    if (!hasSortedTriangles(mesh)) return undefined;
    const obstacle = new Obstacles().alone(mesh);
    if (obstacle) {
      this.skipped.set(mesh, obstacle);
      return undefined;
    }
    if (!this.#shapes?.serve(mesh)) {
      this.#shapes?.free();
      this.#shapes = new Shapes(mesh);
    }
    this.#shapes.follow();
    const { material } = mesh;
    const selection = Array.isArray(material) ? material.flatMap((each, i) => (isSorted(each) ? [i] : [])) : undefined;
    const content = this.#shapes.content(selection, false, ANY_LOOK, 1);
    if (content !== this.#shown?.content) {
      const object = this.#shown?.object ?? this.#scene.add(content.tree);
      give(this.#scene, object, this.#shown?.content.tree ?? content.tree, content);
      this.#shown = { object, content };
    }
    return content;
  }

  #order(camera: Camera, view: View, content: Content): Mesh {
    if (this.#refusal?.content === content) throw new Error(this.#refusal.reason);
    try {
      return this.#copies.get(camera).update(view, content.layout);
    } catch (error) {
      this.#refusal = { reason: messageOf(error), content };
      throw error;
    }
  }
}

/** What is drawn in the mesh's place for one camera. */
class SortedCopy {
  readonly #mesh: Mesh;
  readonly #buffers: FrameBuffers;
  readonly #standIn: Mesh;
  #layout = "";

  constructor(mesh: Mesh, scene: Scene) {
    this.#mesh = mesh;
    this.#buffers = new FrameBuffers(scene);
    let putBack: () => void;
    this.#standIn = standIn(mesh, {
      // Its vertices are posed already.
      isSkinnedMesh: false,
      material: [],
      onBeforeRender: (renderer, world, camera, geometry, material, group) => {
        mesh.onBeforeRender(renderer, world, camera, geometry, sourceOf(material), group);
        putBack = this.#buffers.prepare(this.#layout, material);
      },
      onAfterRender: (renderer, world, camera, geometry, material, group) => {
        putBack();
        mesh.onAfterRender(renderer, world, camera, geometry, sourceOf(material), group);
      },
    });
  }

  update(view: View, layout: string): Mesh {
    const { material } = this.#mesh;
    this.#buffers.update(view, Array.isArray(material) ? (run) => run.material : undefined);
    const { geometry } = this.#buffers;
    geometry.boundingSphere = boundsOf(this.#mesh);
    this.#layout = layout;
    this.#standIn.geometry = geometry;
    this.#standIn.material = Array.isArray(material)
      ? (materialsOf(this.#mesh).map((each) => each && seamless(each)) as Material[])
      : seamless(material);
    return this.#standIn;
  }

  dispose(): void {
    this.#buffers.dispose();
  }
}
