// A `transparent` material that writes depth at an opacity of 1 hides what is drawn after it, and rightly so.
// Sorted draws write no depth, so that is drawn apart.

import type { Member, Part } from "./parts.js";
import { boundsOf } from "./pool.js";
import type { Item } from "./render-list.js";
import { depthStandIn } from "./stand-ins.js";

/** A member with such a material. */
export interface Solid {
  readonly parts: readonly Part[];
  /** They write its depth alone, and must come after all its parts. */
  readonly depthDraws: readonly Item[];
}

export function solidsAmong(listed: readonly Part[]): Map<Member, Solid> {
  const solids = new Map<Member, Solid & { parts: Part[] }>();
  for (const part of listed) {
    const { member } = part;
    const { depthWrite, opacity } = member.item.material;
    if (!depthWrite || opacity < 1 || solids.get(member)?.parts.push(part)) continue;
    const [parts, object] = [[part], depthStandIn(member.item)];
    const depthDraws = member.groups.map((group) => ({ ...member.item, object, group, bounds: () => boundsOf(parts) }));
    solids.set(member, { parts, depthDraws });
  }
  return solids;
}
