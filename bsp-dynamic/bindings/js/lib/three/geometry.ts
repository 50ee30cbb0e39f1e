// Reading three.js's geometry.

import type {
  BufferAttribute,
  BufferGeometry,
  InterleavedBufferAttribute,
  Material,
  Mesh,
  SkinnedMesh,
  Sphere,
} from "three";
import type { Stamp } from "./stamp.js";

type AnyAttribute = BufferAttribute | InterleavedBufferAttribute;

const decoded = new WeakMap<AnyAttribute, { version: number; values: Float32Array }>();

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
  const spans = drawn.map(({ start, count }) => {
    const first = Math.max(start, drawRange.start, 0);
    const length = Math.max(Math.min(start + count, drawRange.start + drawRange.count, whole.count) - first, 0);
    return { first, length: length - (length % 3) };
  });
  const corners = new Uint32Array(spans.reduce((sum, { length }) => sum + length, 0));
  let to = 0;
  for (const { first, length } of spans) {
    for (let at = first; at < first + length; at++) corners[to++] = index ? index.getX(at) : at;
  }
  return corners;
}

/** An attribute at the first `count` vertices, as a shader would get it. It may be the attribute's own array. */
export function valuesOf(attribute: AnyAttribute, count: number): Float32Array {
  const { array, itemSize } = attribute;
  if (array instanceof Float32Array && !("data" in attribute) && array.length === count * itemSize) return array;
  const version = versionOf(attribute);
  const known = decoded.get(attribute);
  if (known?.version === version && known.values.length === count * itemSize) return known.values;
  const values = new Float32Array(count * itemSize);
  // Unlike `getComponent`, these decode half floats.
  const getters = (["getX", "getY", "getZ", "getW"] as const).slice(0, itemSize);
  getters.forEach((getter, component) => {
    for (let i = 0; i < count; i++) values[i * itemSize + component] = attribute[getter](i);
  });
  decoded.set(attribute, { version, values });
  return values;
}

/** The sphere by which three.js culls and sorts a mesh. Some kinds have their own, apart from their geometry's. */
export function boundsOf(mesh: Mesh): Sphere | null {
  const holder = "computeBoundingSphere" in mesh ? (mesh as SkinnedMesh) : mesh.geometry;
  if (!holder.boundingSphere) holder.computeBoundingSphere();
  return holder.boundingSphere;
}

/** Adds all that decides which triangles a geometry has. */
export function stampFaces(stamp: Stamp, { attributes, index, drawRange, groups }: BufferGeometry): void {
  stamp.add(attributes.position.count);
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

/** Adds one attribute. */
export function stampAttribute(stamp: Stamp, attribute: AnyAttribute): void {
  stamp.add(attribute);
  stamp.add(versionOf(attribute));
}

function versionOf(attribute: AnyAttribute): number {
  return ("data" in attribute ? attribute.data : attribute).version;
}
