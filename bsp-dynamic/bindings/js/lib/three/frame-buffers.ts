// A scene's frames for one camera, as three.js's geometry.

import { BufferAttribute, BufferGeometry, DynamicDrawUsage } from "three";
import type { Frame } from "../frame.js";
import type { View } from "../input.js";
import type { Range } from "../mirror.js";
import type { Scene, Viewer } from "../scene.js";
import { itemSizeOf, pooledName, shaderName } from "./layouts.js";
import { freeIfAble } from "./refusal.js";
import { OWNER_ATTRIBUTE } from "./table.js";

/** Each upload has a fixed cost, so past this many, one that spans them all is quicker. */
const MAX_UPLOADS = 16;
const POSITION = pooledName("position", 3);
const OWNER = pooledName(OWNER_ATTRIBUTE, 1);

/** A geometry with some pooled attributes, under the names that a shader knows. */
export function geometryOf(layout: string, attribute: (pooled: string) => BufferAttribute): BufferGeometry {
  const geometry = new BufferGeometry();
  for (const pooled of [POSITION, OWNER, ...(layout ? layout.split(",") : [])]) {
    geometry.setAttribute(shaderName(pooled), attribute(pooled));
  }
  return geometry;
}

/** Keeps geometries equal to the latest frame, and has three.js upload only what has changed. */
export class FrameBuffers {
  readonly #viewer: Viewer;
  /** By layout. They share their index and attributes, and are replaced whenever a frame outgrows those. */
  readonly #geometries = new Map<string, BufferGeometry>();
  #index = dynamic(new Uint32Array(), 1);
  #attributes: Record<string, BufferAttribute> = {};
  /** The memory under those. */
  #buffers: ArrayBufferLike[] = [];

  constructor(scene: Scene) {
    this.#viewer = scene.viewer();
  }

  update(view: View, budget: number): Frame {
    const frame = this.#viewer.order(view, budget, false);
    const arrays = [frame.indices, frame.positions, frame.owners, ...Object.values(frame.attributes)];
    let { changedVertices } = frame;
    if (arrays.some((array, i) => array.buffer !== this.#buffers[i])) {
      this.#buffers = arrays.map((array) => array.buffer);
      this.#replaceAttributes(frame);
      changedVertices = [{ start: 0, count: frame.owners.length }];
    } else {
      upload(this.#index, frame.changedIndices);
      for (const attribute of Object.values(this.#attributes)) upload(attribute, changedVertices);
    }
    const { array } = this.#attributes[OWNER];
    for (const { start, count } of changedVertices) array.set(frame.owners.subarray(start, start + count), start);
    return frame;
  }

  geometryFor(layout: string): BufferGeometry {
    const geometry = this.#geometries.get(layout) ?? geometryOf(layout, (pooled) => this.#attributes[pooled]);
    this.#geometries.set(layout, geometry);
    return geometry.setIndex(this.#index);
  }

  dispose(): void {
    this.#disposeOfGeometries();
    freeIfAble(this.#viewer);
  }

  #disposeOfGeometries(): void {
    for (const geometry of this.#geometries.values()) geometry.dispose();
    this.#geometries.clear();
  }

  /** Makes attributes over the whole of a frame's buffers, room to grow included. */
  #replaceAttributes({ indices, positions, owners, attributes }: Frame): void {
    // An attribute cannot be resized, and only disposing of its geometry frees it.
    this.#disposeOfGeometries();
    this.#index = dynamic(new Uint32Array(indices.buffer), 1);
    this.#attributes = { [OWNER]: dynamic(new Float32Array(owners.buffer.byteLength / 4), 1) };
    for (const [pooled, { buffer }] of Object.entries({ [POSITION]: positions, ...attributes })) {
      this.#attributes[pooled] = dynamic(new Float32Array(buffer), itemSizeOf(pooled));
    }
  }
}

function dynamic(array: Uint32Array | Float32Array, itemSize: number): BufferAttribute {
  return new BufferAttribute(array, itemSize).setUsage(DynamicDrawUsage);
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
