// Draws a scene's frames for one camera.

import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  Matrix4,
  Mesh,
  Sphere,
  Vector3,
  type Material,
} from "three";
import type { Frame } from "../frame.js";
import type { View } from "../input.js";
import type { Range } from "../mirror.js";
import type { Scene, Viewer } from "../scene.js";
import { upload } from "./geometry.js";
import { keepOrder } from "./interception.js";
import type { Part } from "./parts.js";
import { shaderName } from "./shapes.js";
import { OWNER_ATTRIBUTE, OwnerTable, tinted, type Tinted } from "./tinting.js";

/** Parts that can share a draw call. */
interface Batch {
  /** Its place among the batches. */
  readonly index: number;
  readonly first: Part;
  readonly material: Material | Tinted;
}

/** A draw call, as three.js takes it. */
interface Group {
  start: number;
  count: number;
  materialIndex: number;
}

/** One mesh that holds every part's vertices, and has a group for each stretch of one batch. */
export class Pool {
  readonly #scene: Scene;
  readonly #viewer: Viewer;
  readonly #table = new OwnerTable();
  readonly #mesh = new Mesh<BufferGeometry, Material[]>();
  /** Of the mesh's space, in the world. Its origin is amid the parts, where three.js sorts it among other objects. */
  readonly #matrixWorld = new Matrix4();
  #batches: Batch[] = [];
  /** For each layout, the attributes under the names that a shader knows. */
  readonly #layouts = new Map<string, BufferGeometry["attributes"]>();
  /** The memory under the geometry's attributes. */
  #buffers: ArrayBufferLike[] = [];

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#viewer = scene.viewer();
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
    const frame = this.#viewer.frame(view);
    this.#upload(frame);

    const origin = parts.reduce((sum, part) => sum.add(part.center), new Vector3()).divideScalar(parts.length);
    for (const { object, matrix, color, material } of parts)
      this.#table.set(object.owner, matrix, origin, color, material.opacity);
    this.#matrixWorld.makeTranslation(origin).premultiply(rootMatrixWorld);

    const mesh = this.#mesh;
    const batchOf = this.#batch(parts);
    mesh.matrixWorld = this.#matrixWorld;
    mesh.renderOrder = parts.reduce((most, part) => Math.max(most, part.mesh.renderOrder), -Infinity);
    mesh.material = this.#batches.map((batch) => batch.material);
    mesh.geometry.groups =
      this.#batches.length === 1
        ? [{ start: 0, count: frame.indices.length, materialIndex: 0 }]
        : groupsOf(frame, batchOf);
    return mesh;
  }

  dispose(): void {
    this.#viewer.free();
    this.#table.dispose();
    this.#mesh.geometry.dispose();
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
    const { attributes } = mesh.geometry;
    const isTinted = first.look.key !== undefined;
    if (isTinted) (material as Tinted).table.value = this.#table.texture;
    mesh.matrixWorld = isTinted ? this.#matrixWorld : first.mesh.matrixWorld;
    mesh.receiveShadow = first.mesh.receiveShadow;
    mesh.geometry.attributes = this.#attributesFor(first.content.layout);
    const putBack = keepOrder(material);
    return () => {
      putBack();
      mesh.geometry.attributes = attributes;
    };
  }

  #attributesFor(layout: string): BufferGeometry["attributes"] {
    let named = this.#layouts.get(layout);
    if (!named) {
      const all = this.#mesh.geometry.attributes;
      named = { position: all.position, [OWNER_ATTRIBUTE]: all[OWNER_ATTRIBUTE] };
      for (const pooled of layout ? layout.split(",") : []) named[shaderName(pooled)] = all[pooled];
      this.#layouts.set(layout, named);
    }
    return named;
  }

  #upload(frame: Frame): void {
    const arrays = [frame.indices, frame.positions, frame.owners, ...Object.values(frame.attributes)];
    const changedVertices = frame.changedVertices;
    let changedOwners = changedVertices;
    if (arrays.some((array, i) => array.buffer !== this.#buffers[i])) {
      // An attribute cannot be resized, and only disposing of its geometry frees it.
      this.#buffers = arrays.map((array) => array.buffer);
      this.#mesh.geometry.dispose();
      this.#mesh.geometry = geometryOver(frame, this.#scene);
      this.#layouts.clear();
      changedOwners = [{ start: 0, count: frame.owners.length }];
    } else {
      const { index, attributes } = this.#mesh.geometry;
      if (index) upload(index, frame.changedIndices);
      for (const name in attributes) upload(attributes[name] as BufferAttribute, changedVertices);
    }
    copyRanges(frame.owners, this.#mesh.geometry.attributes[OWNER_ATTRIBUTE].array as Float32Array, changedOwners);
  }
}

function copyRanges(from: Uint32Array, to: Float32Array, ranges: readonly Range[]): void {
  for (const { start, count } of ranges) to.set(from.subarray(start, start + count), start);
}

/** A geometry over the whole of a frame's buffers, room to grow included. */
function geometryOver({ indices, positions, owners, attributes }: Frame, { itemSizes }: Scene): BufferGeometry {
  const dynamic = (array: Uint32Array | Float32Array, itemSize: number): BufferAttribute =>
    new BufferAttribute(array, itemSize).setUsage(DynamicDrawUsage);
  const geometry = new BufferGeometry().setIndex(dynamic(new Uint32Array(indices.buffer), 1));
  geometry.setAttribute("position", dynamic(new Float32Array(positions.buffer), 3));
  geometry.setAttribute(OWNER_ATTRIBUTE, dynamic(new Float32Array(owners.buffer.byteLength / 4), 1));
  for (const [name, itemSize] of itemSizes) {
    geometry.setAttribute(name, dynamic(new Float32Array(attributes[name].buffer), itemSize));
  }
  geometry.boundingSphere = new Sphere(new Vector3(), Infinity);
  return geometry;
}

function groupsOf(frame: Frame, batchOf: readonly Batch[]): Group[] {
  const groups: Group[] = [];
  for (const { owner, start, count } of frame.runs) {
    const last = groups.at(-1);
    const materialIndex = batchOf[owner].index;
    if (last?.materialIndex === materialIndex) last.count = start + count - last.start;
    else groups.push({ start, count, materialIndex });
  }
  return groups;
}
