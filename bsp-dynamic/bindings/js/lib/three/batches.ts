// The parts that can share a draw call, and what keeps the others apart.

import { LineSegments, Mesh, Points, type BufferGeometry, type Material } from "three";
import type { Kind } from "../tree.js";
import type { Part } from "./parts.js";
import type { Drawable } from "./render-list.js";

export interface Batch {
  readonly first: Part;
  readonly parts: Part[];
}

const DRAWABLES: Record<Kind, new (geometry: BufferGeometry, material: Material) => Drawable> = {
  points: Points,
  lines: LineSegments,
  triangles: Mesh,
};

/** An object that draws one kind of primitive for any camera. */
export function drawableOf(kind: Kind, geometry: BufferGeometry, material: Material): Drawable {
  const object = new DRAWABLES[kind](geometry, material);
  object.layers.enableAll();
  return object;
}

/** A part that is not drawn from the table is a batch of its own. */
export function batchesOf(parts: readonly Part[]): Batch[] {
  const byLook = new Map<string | Part, Batch[]>();
  for (const part of parts) {
    const { kind, layout } = part.content;
    const key = part.member.look.key ?? part;
    let alike = byLook.get(key);
    if (!alike) byLook.set(key, (alike = []));
    const batch = alike.find(({ first }) => first.content.kind === kind && first.content.layout === layout);
    if (batch) batch.parts.push(part);
    else alike.push({ first: part, parts: [part] });
  }
  return [...byLook.values()].flat();
}

function kindOf({ member, content }: Part): Kind | "sprites" {
  return "isSprite" in member.item.object ? "sprites" : content.kind;
}

/** Names what sets each batch apart from the first that is most like it. */
export function differencesAmong(batches: readonly Batch[]): string[] {
  const firstOfType = new Map<string, Part>();
  const [{ first: leader }] = batches;
  return batches.flatMap(({ first }) => {
    const { look, item } = first.member;
    if (look.key === undefined) return batches.length === 1 ? [] : "own shaders";
    const type = `${first.content.kind} ${item.material.type}`;
    const other = firstOfType.get(type);
    if (!other) {
      firstOfType.set(type, first);
      if (kindOf(first) !== kindOf(leader)) return [first, leader].map(kindOf);
      return firstOfType.size > 1 ? "type" : [];
    }
    const names = [...look.fields.keys()].filter(
      (name) => look.fields.get(name) !== other.member.look.fields.get(name),
    );
    return names.length > 0 ? names : "attributes";
  });
}
