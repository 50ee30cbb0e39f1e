// A `transparent` material that writes depth at an opacity of 1 hides what is drawn after it, and rightly so.
// Sorted draws write no depth, so that is drawn apart.

import { NormalBlending, type Material, type MeshBasicMaterial } from "three";
import type { Member, Part } from "./parts.js";
import { boundsOf } from "./pool.js";
import type { Item } from "./render-list.js";
import { depthStandIn } from "./stand-ins.js";

const OPAQUE_TEXELS = { alphaTest: 0.99 };

/** A member with such a material. */
export class Solid {
  readonly parts: Part[] = [];
  readonly #member: Member;

  constructor(member: Member) {
    this.#member = member;
  }

  /** Whether it is known to cover what is behind it, wherever its alpha is 1. */
  get isOpaque(): boolean {
    const { look, item } = this.#member;
    return look.key !== undefined && item.material.blending === NormalBlending;
  }

  /** They write its depth alone, and must come after all its parts. */
  depthDraws(settings: Partial<Material> = {}): Item[] {
    const { item, groups } = this.#member;
    const object = depthStandIn(item, settings);
    return groups.map((group) => ({ ...item, object, group, bounds: () => boundsOf(this.parts) }));
  }

  /** If it {@link isOpaque}, these may come first, and then hide what is behind it in any order. */
  earlyDepthDraws(): Item[] {
    const { map, alphaMap, vertexColors } = this.#member.item.material as Partial<MeshBasicMaterial>;
    return this.depthDraws((map ?? alphaMap ?? vertexColors) ? OPAQUE_TEXELS : {});
  }
}

export function solidsAmong(listed: readonly Part[]): Map<Member, Solid> {
  const solids = new Map<Member, Solid>();
  for (const part of listed) {
    const { depthWrite, opacity } = part.member.item.material;
    if (!depthWrite || opacity < 1) continue;
    const solid = solids.get(part.member) ?? new Solid(part.member);
    solids.set(part.member, solid);
    solid.parts.push(part);
  }
  return solids;
}
