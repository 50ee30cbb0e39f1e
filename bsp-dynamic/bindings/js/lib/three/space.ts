// The space in which parts are ordered. It moves with most of them, so a turntable costs what an orbit does.

import { Matrix4, type Object3D } from "three";
import { hasMoved, inverseOf, isAffine, isFlat } from "./matrices.js";
import type { Part } from "./parts.js";
import { lineageOf } from "./scene-hook.js";

const expected = new Matrix4();

/** Whether a part is still where it was in a space, were that at `toWorld`. */
function restsIn(toWorld: Matrix4, { local, world }: Part): boolean {
  return local !== undefined && !hasMoved(world, expected.multiplyMatrices(toWorld, local));
}

export class Space {
  #toWorld: Matrix4;
  #fromWorld: Matrix4;

  /** It starts as that of the objects' nearest common ancestor, whose axes are likely to suit them. */
  constructor(objects: readonly Object3D[]) {
    const lineages = objects.map(lineageOf);
    const shared = lineages[0].find(
      (each) => isAffine(each.matrixWorld) && !isFlat(each.matrixWorld) && lineages.every((all) => all.includes(each)),
    );
    this.#toWorld = shared?.matrixWorld.clone() ?? new Matrix4();
    this.#fromWorld = inverseOf(this.#toWorld);
  }

  get fromWorld(): Matrix4 {
    return this.#fromWorld;
  }

  /** Goes with the parts that have moved as one, if they have most of the primitives. Gives the other parts. */
  follow(parts: readonly Part[]): Part[] {
    const moved = parts.filter((part) => !restsIn(this.#toWorld, part));
    const half = weightOf(parts) / 2;
    const candidate = weightOf(moved) > half && voteOf(moved);
    if (!candidate) return moved;
    const others = parts.filter((part) => !restsIn(candidate, part));
    if (weightOf(others) > half) return moved;
    this.#toWorld = candidate;
    this.#fromWorld = inverseOf(candidate);
    return others;
  }
}

/** The primitives of those that were in the space already. */
function weightOf(parts: readonly Part[]): number {
  return parts.reduce((sum, part) => sum + (part.local ? part.content.size : 0), 0);
}

/** Boyer and Moore's majority vote: if most of the weight would rest in one space, that is it. */
function voteOf(parts: readonly Part[]): Matrix4 | undefined {
  let candidate: Matrix4 | undefined;
  let lead = 0;
  for (const part of parts) {
    if (!part.local) continue;
    lead += candidate && restsIn(candidate, part) ? part.content.size : -part.content.size;
    if (lead < 0) [candidate, lead] = [inverseOf(part.local).premultiply(part.world), -lead];
  }
  return candidate;
}
