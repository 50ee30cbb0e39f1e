// Reading three.js's geometry, and writing to its buffers.

import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute, Material, Mesh } from "three";
import type { Range } from "../mirror.js";
import type { Stamp } from "./stamp.js";

type AnyAttribute = BufferAttribute | InterleavedBufferAttribute;

/** Each upload has a fixed cost, so past this many, one that spans them all is quicker. */
const MAX_UPLOADS = 16;

/** A mesh's materials, by the index that its groups use. An array of them may have gaps. */
export function materialsOf(mesh: Mesh): readonly (Material | undefined)[] {
  return Array.isArray(mesh.material) ? mesh.material : [mesh.material];
}

/**
 * The corners of the triangles that three.js draws with one material of an array, or with a mesh's
 * only material if there is no index.
 */
export function cornersOf(geometry: BufferGeometry, materialIndex: number | undefined): Uint32Array {
  const { index, drawRange, attributes, groups } = geometry;
  const whole = { start: 0, count: (index ?? attributes.position).count };
  const drawn = materialIndex === undefined ? [whole] : groups.filter((group) => group.materialIndex === materialIndex);
  const corners = [];
  for (const { start, count } of drawn) {
    const end = Math.min(start + count, drawRange.start + drawRange.count, whole.count);
    for (let first = Math.max(start, drawRange.start, 0); first + 3 <= end; first += 3) {
      for (let at = first; at < first + 3; at++) corners.push(index ? index.getX(at) : at);
    }
  }
  return new Uint32Array(corners);
}

/** An attribute's values at some vertices or at all, as a shader would get them, however they are stored. */
export function valuesOf(attribute: AnyAttribute, count: number, vertices?: readonly number[]): Float32Array {
  const { itemSize } = attribute;
  const values = new Float32Array(count * itemSize);
  // Unlike `getComponent`, these decode half floats.
  const getters = (["getX", "getY", "getZ", "getW"] as const).slice(0, itemSize);
  getters.forEach((getter, component) => {
    for (let i = 0; i < count; i++) values[i * itemSize + component] = attribute[getter](vertices?.[i] ?? i);
  });
  return values;
}

/** Adds all that decides which triangles a geometry has, and where. */
export function stampShape(stamp: Stamp, { attributes, index, drawRange, groups }: BufferGeometry): void {
  stampAttribute(stamp, attributes.position);
  if (index) stampAttribute(stamp, index);
  stamp.add(drawRange.start);
  stamp.add(drawRange.count);
  for (const { start, count, materialIndex } of groups) {
    stamp.add(start);
    stamp.add(count);
    stamp.add(materialIndex);
  }
}

/** Adds every attribute. */
export function stampAttributes(stamp: Stamp, { attributes }: BufferGeometry): void {
  for (const name in attributes) {
    stamp.add(name);
    stampAttribute(stamp, attributes[name]);
  }
}

function stampAttribute(stamp: Stamp, attribute: AnyAttribute): void {
  stamp.add(attribute);
  stamp.add(("data" in attribute ? attribute.data : attribute).version);
}

/** Has three.js upload some items of an attribute, as well as any that it has yet to. */
export function upload(attribute: BufferAttribute, changed: readonly Range[]): void {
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
