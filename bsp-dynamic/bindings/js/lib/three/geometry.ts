// Reading three.js's geometry.

import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute } from "three";
import type { Kind } from "../tree.js";
import type { Drawable } from "./render-list.js";
import type { Stamp } from "./stamp.js";

type AnyAttribute = BufferAttribute | InterleavedBufferAttribute;

const decoded = new WeakMap<AnyAttribute, { version: number; values: Float32Array }>();

/** How a list of vertices makes primitives: as a {@link Kind} does, or as one line that may be closed. */
export type Topology = Kind | "strip" | "loop";

export function topologyOf(object: Drawable): Topology {
  if ("isPoints" in object) return "points";
  if (!("isLine" in object)) return "triangles";
  return "isLineSegments" in object ? "lines" : "isLineLoop" in object ? "loop" : "strip";
}

export function kindOf(topology: Topology): Kind {
  return topology === "strip" || topology === "loop" ? "lines" : topology;
}

/** Some of a geometry's primitives. */
export interface Selection {
  readonly topology: Topology;
  /** Of the groups that have them. With none, groups do not count. */
  readonly materialIndex: number | undefined;
  /** Whether to wind triangles the other way. */
  readonly isReversed: boolean;
}

/** For each topology, a primitive's corners, the step to the next one's, and how many some vertices make. */
const TOPOLOGIES: Record<Topology, { corners: number; count(vertices: number): number; step: number }> = {
  points: { corners: 1, step: 1, count: (vertices) => vertices },
  lines: { corners: 2, step: 2, count: (vertices) => Math.floor(vertices / 2) },
  strip: { corners: 2, step: 1, count: (vertices) => Math.max(vertices - 1, 0) },
  loop: { corners: 2, step: 1, count: (vertices) => vertices },
  triangles: { corners: 3, step: 3, count: (vertices) => Math.floor(vertices / 3) },
};

/** The stretches of the index, or of the vertices, that three.js draws. */
function spansOf(geometry: BufferGeometry, materialIndex: number | undefined): { first: number; length: number }[] {
  const { index, drawRange, attributes, groups } = geometry;
  const whole = { start: 0, count: (index ?? attributes.position).count };
  const drawn = materialIndex === undefined ? [whole] : groups.filter((group) => group.materialIndex === materialIndex);
  return drawn.map(({ start, count }) => {
    const first = Math.max(start, drawRange.start, 0);
    const end = Math.min(start + count, drawRange.start + drawRange.count, whole.count);
    return { first, length: Math.max(end - first, 0) };
  });
}

/** How many primitives there are in a selection. */
export function sizeOf(geometry: BufferGeometry, { topology, materialIndex }: Selection): number {
  return spansOf(geometry, materialIndex).reduce((sum, { length }) => sum + TOPOLOGIES[topology].count(length), 0);
}

/** The corners of each primitive of a selection. */
export function cornersOf(geometry: BufferGeometry, selection: Selection): Uint32Array {
  const { index } = geometry;
  const topology = TOPOLOGIES[selection.topology];
  const order = selection.isReversed ? [0, 2, 1] : [0, 1, 2].slice(0, topology.corners);
  const corners = new Uint32Array(order.length * sizeOf(geometry, selection));
  let to = 0;
  for (const { first, length } of spansOf(geometry, selection.materialIndex)) {
    for (let primitive = 0, count = topology.count(length); primitive < count; primitive++) {
      for (const corner of order) {
        const at = first + ((primitive * topology.step + corner) % length);
        corners[to++] = index ? index.getX(at) : at;
      }
    }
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

/** Adds all that decides which primitives a geometry has. */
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
