// Draws a scene's frames for one camera.

import { Matrix4, Mesh, Sphere, Vector3, type BufferGeometry, type Material } from "three";
import type { View } from "../input.js";
import type { Scene } from "../scene.js";
import { FrameBuffers, groupsOf, type Group } from "./frame-buffers.js";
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
    const frame = this.#buffers.update(view);

    const origin = parts.reduce((sum, part) => sum.add(part.center), new Vector3()).divideScalar(parts.length);
    for (const { object, matrix, color, material } of parts)
      this.#table.set(object.owner, matrix, origin, color, material.opacity);
    this.#matrixWorld.makeTranslation(origin).premultiply(rootMatrixWorld);

    const mesh = this.#mesh;
    const batchOf = this.#batch(parts);
    mesh.geometry = this.#buffers.geometry;
    mesh.geometry.boundingSphere = EVERYWHERE;
    mesh.matrixWorld = this.#matrixWorld;
    mesh.renderOrder = parts.reduce((most, part) => Math.max(most, part.mesh.renderOrder), -Infinity);
    mesh.material = this.#batches.map((batch) => batch.material);
    mesh.geometry.groups =
      this.#batches.length === 1
        ? [{ start: 0, count: frame.indices.length, materialIndex: 0 }]
        : groupsOf(frame, ({ owner }) => batchOf[owner].index);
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
    for (const part of parts) {
      const { look, content, mesh } = part;
      const alike = byLook.get(look.key ?? part) ?? [];
      let batch = alike.find(
        ({ first }) => first.content.layout === content.layout && first.mesh.receiveShadow === mesh.receiveShadow,
      );
      if (!batch) {
        const material = look.key === undefined ? part.material : tinted(part.material, content.layout);
        batch = { index: this.#batches.length, first: part, material };
        this.#batches.push(batch);
        byLook.set(look.key ?? part, [...alike, batch]);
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
