// Draws a scene's frames for one camera.

import { Matrix4, Mesh, Sphere, Vector3, type BufferGeometry, type Material } from "three";
import type { SceneRun } from "../frame.js";
import type { View } from "../input.js";
import type { Scene } from "../scene.js";
import { FrameBuffers, type Group } from "./frame-buffers.js";
import type { Part } from "./parts.js";
import { OWNER_ATTRIBUTE, OwnerTable, tinted, type Tinted } from "./tinting.js";

/** Parts that can share a draw call. */
interface Batch {
  /** Its place among the batches. */
  readonly index: number;
  readonly first: Part;
  readonly material: Material | Tinted;
}

const EVERYWHERE = new Sphere(new Vector3(), Infinity);

function canShare(a: Part, b: Part): boolean {
  const isAlike = a.look.key !== undefined && a.look.key === b.look.key;
  return isAlike && a.content.layout === b.content.layout && a.mesh.receiveShadow === b.mesh.receiveShadow;
}

/** One mesh that holds every part's vertices, and has a group for each stretch of one batch. */
export class Pool {
  readonly #buffers: FrameBuffers;
  readonly #table = new OwnerTable();
  readonly #mesh = new Mesh<BufferGeometry, Material[]>();
  /** Of the mesh's space, in the world. Its origin is amid the parts, where three.js sorts it among other objects. */
  readonly #matrixWorld = new Matrix4();
  #batches: Batch[] = [];

  constructor(scene: Scene) {
    this.#buffers = new FrameBuffers(scene, OWNER_ATTRIBUTE);
    const mesh = this.#mesh;
    mesh.frustumCulled = false;
    mesh.layers.enableAll();
    let putBack: () => void;
    mesh.onBeforeRender = (renderer, _scene, _camera, _geometry, _material, group) => {
      if (!("isWebGLRenderer" in renderer)) throw new Error("sortScene needs a WebGLRenderer");
      putBack = this.#prepare(this.#batches[(group as unknown as Group).materialIndex]);
    };
    mesh.onAfterRender = () => {
      putBack();
    };
  }

  /** Orders the parts for a view in the root's space, and gives the mesh that draws them. */
  update(parts: readonly Part[], rootMatrixWorld: Matrix4, view: View): Mesh {
    const batchOf = this.#batch(parts);
    const materialOf = this.#batches.length > 1 ? ({ owner }: SceneRun) => batchOf[owner].index : undefined;
    this.#buffers.update(view, materialOf);

    const origin = parts.reduce((sum, part) => sum.add(part.center), new Vector3()).divideScalar(parts.length);
    for (const { object, matrix, color, material } of parts)
      this.#table.set(object.owner, matrix, origin, color, material.opacity);
    this.#table.texture.needsUpdate = true;
    this.#matrixWorld.makeTranslation(origin).premultiply(rootMatrixWorld);

    const mesh = this.#mesh;
    mesh.geometry = this.#buffers.geometry;
    mesh.geometry.boundingSphere = EVERYWHERE;
    mesh.matrixWorld = this.#matrixWorld;
    mesh.renderOrder = parts.reduce((most, part) => Math.max(most, part.mesh.renderOrder), -Infinity);
    mesh.material = this.#batches.map((batch) => batch.material);
    return mesh;
  }

  dispose(): void {
    this.#buffers.dispose();
    this.#table.dispose();
  }

  /** Puts the parts in batches, and gives each owner's. */
  #batch(parts: readonly Part[]): Batch[] {
    const batchOf: Batch[] = [];
    const byLook = new Map<string | Part, Batch[]>();
    this.#batches = [];
    let batch: Batch | undefined;
    for (const part of parts) {
      if (!batch || !canShare(batch.first, part)) {
        const { look, content } = part;
        const alike = byLook.get(look.key ?? part) ?? [];
        batch = alike.find(({ first }) => canShare(first, part));
        if (!batch) {
          const material = look.key === undefined ? part.material : tinted(part.material, content.layout);
          batch = { index: this.#batches.length, first: part, material };
          this.#batches.push(batch);
          byLook.set(look.key ?? part, [...alike, batch]);
        }
      }
      batchOf[part.object.owner] = batch;
    }
    return batchOf;
  }

  /** Makes the mesh seem to be that of a batch for one draw, and returns how to put it back. */
  #prepare({ first, material }: Batch): () => void {
    const mesh = this.#mesh;
    const isTinted = first.look.key !== undefined;
    if (isTinted) (material as Tinted).table.value = this.#table.texture;
    mesh.matrixWorld = isTinted ? this.#matrixWorld : first.mesh.matrixWorld;
    mesh.receiveShadow = first.mesh.receiveShadow;
    return this.#buffers.prepare(first.content.layout, material);
  }
}
