// A scene's frames for one camera, as three.js's geometry.

import { BufferAttribute, BufferGeometry, DynamicDrawUsage, type Material } from "three";
import type { Frame, SceneRun } from "../frame.js";
import type { View } from "../input.js";
import type { Range } from "../mirror.js";
import type { Scene, Viewer } from "../scene.js";
import { keepOrder } from "./interception.js";
import { shaderName } from "./shapes.js";

/** A draw call, as three.js takes it. */
export interface Group {
  start: number;
  count: number;
  materialIndex: number;
}

/** Each upload has a fixed cost, so past this many, one that spans them all is quicker. */
const MAX_UPLOADS = 16;

/** Keeps a geometry equal to the latest frame, and has three.js upload only what has changed. */
export class FrameBuffers {
  /** Replaced whenever a frame outgrows it. */
  geometry = new BufferGeometry();
  readonly #scene: Scene;
  readonly #viewer: Viewer;
  readonly #ownerAttribute: string | undefined;
  /** For each layout, the attributes under the names that a shader knows. */
  readonly #layouts = new Map<string, BufferGeometry["attributes"]>();
  /** The memory under the geometry's attributes. */
  #buffers: ArrayBufferLike[] = [];

  /** @param ownerAttribute What to call each vertex's owner index, if a shader needs that. */
  constructor(scene: Scene, ownerAttribute?: string) {
    this.#scene = scene;
    this.#viewer = scene.viewer();
    this.#ownerAttribute = ownerAttribute;
  }

  /** @param materialOf Gives each run's material index, unless all are drawn with the first material. */
  update(view: View, materialOf?: (run: SceneRun) => number): void {
    const frame = this.#viewer.order(view, materialOf !== undefined);
    const arrays = [frame.indices, frame.positions, frame.owners, ...Object.values(frame.attributes)];
    let { changedVertices } = frame;
    if (arrays.some((array, i) => array.buffer !== this.#buffers[i])) {
      // An attribute cannot be resized, and only disposing of its geometry frees it.
      this.#buffers = arrays.map((array) => array.buffer);
      this.geometry.dispose();
      this.geometry = this.#geometryOver(frame);
      this.#layouts.clear();
      changedVertices = [{ start: 0, count: frame.owners.length }];
    } else {
      const { index, attributes } = this.geometry;
      if (index) upload(index, frame.changedIndices);
      for (const name in attributes) upload(attributes[name] as BufferAttribute, changedVertices);
    }
    if (this.#ownerAttribute) {
      const { array } = this.geometry.attributes[this.#ownerAttribute];
      for (const { start, count } of changedVertices) array.set(frame.owners.subarray(start, start + count), start);
    }
    const count = frame.indices.length;
    this.geometry.setDrawRange(0, count);
    this.geometry.groups = materialOf ? groupsOf(frame, materialOf) : [{ start: 0, count, materialIndex: 0 }];
  }

  /** Readies the geometry and a material for one draw, and returns how to put them back. */
  prepare(layout: string, material: Material): () => void {
    const { geometry } = this;
    const { attributes } = geometry;
    geometry.attributes = this.#attributesFor(layout);
    const putBack = keepOrder(material);
    return () => {
      putBack();
      geometry.attributes = attributes;
    };
  }

  dispose(): void {
    this.#viewer.free();
    this.geometry.dispose();
  }

  #attributesFor(layout: string): BufferGeometry["attributes"] {
    let named = this.#layouts.get(layout);
    if (!named) {
      const all = this.geometry.attributes;
      named = { position: all.position };
      if (this.#ownerAttribute) named[this.#ownerAttribute] = all[this.#ownerAttribute];
      for (const pooled of layout ? layout.split(",") : []) named[shaderName(pooled)] = all[pooled];
      this.#layouts.set(layout, named);
    }
    return named;
  }

  /** A geometry over the whole of a frame's buffers, room to grow included. */
  #geometryOver({ indices, positions, owners, attributes }: Frame): BufferGeometry {
    const dynamic = (array: Uint32Array | Float32Array, itemSize: number): BufferAttribute =>
      new BufferAttribute(array, itemSize).setUsage(DynamicDrawUsage);
    const geometry = new BufferGeometry().setIndex(dynamic(new Uint32Array(indices.buffer), 1));
    geometry.setAttribute("position", dynamic(new Float32Array(positions.buffer), 3));
    if (this.#ownerAttribute) {
      geometry.setAttribute(this.#ownerAttribute, dynamic(new Float32Array(owners.buffer.byteLength / 4), 1));
    }
    for (const [name, itemSize] of this.#scene.itemSizes) {
      geometry.setAttribute(name, dynamic(new Float32Array(attributes[name].buffer), itemSize));
    }
    return geometry;
  }
}

/** A frame's runs as draw calls, with neighbours of one material joined. */
function groupsOf(frame: Frame, materialOf: (run: SceneRun) => number): Group[] {
  const groups: Group[] = [];
  for (const run of frame.runs) {
    const last = groups.at(-1);
    const materialIndex = materialOf(run);
    if (last?.materialIndex === materialIndex) last.count = run.start + run.count - last.start;
    else groups.push({ start: run.start, count: run.count, materialIndex });
  }
  return groups;
}

/** Has three.js upload some items of an attribute, as well as any that it has yet to. */
function upload(attribute: BufferAttribute, changed: readonly Range[]): void {
  if (changed.length === 0) return;
  const { itemSize, updateRanges } = attribute;
  for (const { start, count } of changed) attribute.addUpdateRange(start * itemSize, count * itemSize);
  if (updateRanges.length > MAX_UPLOADS) {
    const start = updateRanges.reduce((least, range) => Math.min(least, range.start), Infinity);
    const end = updateRanges.reduce((most, range) => Math.max(most, range.start + range.count), 0);
    attribute.clearUpdateRanges();
    attribute.addUpdateRange(start, end - start);
  }
  attribute.needsUpdate = true;
}
