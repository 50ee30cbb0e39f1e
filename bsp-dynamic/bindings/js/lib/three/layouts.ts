// A layout lists the attributes that a draw uses, by their names in the pool of vertices.

import type { BufferGeometry } from "three";
import type { Look } from "./looks.js";

/** Two geometries can have attributes of one name and two sizes, as with colours with and without alpha. */
export function pooledName(name: string, itemSize: number): string {
  return `${name}:${itemSize}`;
}

/** What a shader calls a pooled attribute. */
export function shaderName(pooled: string): string {
  return pooled.slice(0, pooled.lastIndexOf(":"));
}

export function itemSizeOf(pooled: string): number {
  return Number(pooled.slice(pooled.lastIndexOf(":") + 1));
}

/** The attributes of a geometry that a shader may read, apart from the position. */
export function layoutOf({ attributes }: BufferGeometry, look: Look): string[] {
  const names = Object.keys(attributes).filter((name) => name !== "position" && look.reads(name));
  return names.sort().map((name) => pooledName(name, attributes[name].itemSize));
}
