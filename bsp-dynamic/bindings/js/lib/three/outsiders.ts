// Places what cannot be cut among what is. Each such item is drawn whole, by three.js, between two runs.
//
// It goes after the parts that are wholly behind its centre and before those wholly in front, as in
// three.js's own sort. Among the triangles of parts that reach both ways, it stands as a particle.
// If it reaches into the depth of a solid that three.js would draw first, that is drawn first, depth and all.

import { Box3, Matrix4, Vector3, type Camera, type SkinnedMesh } from "three";
import type { Particle, Scene } from "../scene.js";
import { overlap, type Extent, type Projection } from "./cameras.js";
import { billboardOf } from "./matrices.js";
import { isBlended } from "./obstacles.js";
import type { Member, Part } from "./parts.js";
import type { Item } from "./render-list.js";
import type { Run } from "./runs.js";
import type { Solid } from "./solids.js";

/** An item that is to be drawn whole. */
export interface Unsorted {
  readonly item: Item;
  /** Where it is in three.js's order. */
  readonly place: number;
}

interface Outsider {
  readonly item: Item;
  readonly extent: Extent;
  readonly depth: number;
  /** The owners of the parts that it overlaps on screen. */
  readonly behind: number[];
  readonly inFront: number[];
  /** Those whose depth it is to be tested against. */
  readonly occluders: ReadonlySet<Solid>;
  /** Its particle's, if it needs one. */
  readonly owner: number | undefined;
}

const IDENTITY = new Matrix4();
const QUAD = new Box3(new Vector3(-0.5, -0.5, 0), new Vector3(0.5, 0.5, 0));
const WHOLE_SCREEN = { left: -Infinity, right: Infinity, bottom: -Infinity, top: Infinity };

/** A box around an item, and the way from its space to the world. */
function boundsOf({ object, geometry, bounds }: Item, camera: Camera): [Box3, Matrix4] {
  if (bounds) return [bounds(), IDENTITY];
  if ("isSprite" in object) return [QUAD, billboardOf(object, camera)];
  // Whichever of these three.js has culled or sorted it by.
  const sphere = (object as Partial<SkinnedMesh>).boundingSphere ?? geometry.boundingSphere;
  return [sphere && !sphere.isEmpty() ? sphere.getBoundingBox(new Box3()) : QUAD, object.matrixWorld];
}

function reachesAcross({ near, far }: Extent, depth: number): boolean {
  return near < depth && depth < far;
}

/** For each pass call `locate`, order the scene, and call `interleave`. */
export class Outsiders {
  readonly #scene: Scene;
  readonly #particles: Particle[] = [];
  #outsiders: Outsider[] = [];
  /** By owner, how many gaps are behind it. A gap is the depth of an outsider that no part reaches across. */
  #bands: number[] | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Whether any overlaps a part on screen. If none does, they may all be drawn first. */
  get areAmongParts(): boolean {
    return this.#outsiders.some(({ behind, inFront, owner }) => behind.length + inFront.length > 0 || owner);
  }

  /** @param items In three.js's order. */
  locate(
    items: readonly Unsorted[],
    parts: readonly Part[],
    solids: ReadonlyMap<Member, Solid>,
    camera: Camera,
    projection: Projection,
    toScene: Matrix4,
  ): void {
    const extents = items.length > 0 ? parts.map((part) => projection.extentOf(part.content.bounds(), part.world)) : [];
    const gaps: number[] = [];
    let particles = 0;
    this.#outsiders = items.map(({ item, place }) => {
      const [box, toWorld] = boundsOf(item, camera);
      // Culling is turned off for what its bounds do not hold.
      const isBounded = item.bounds !== undefined || item.object.frustumCulled;
      const extent = projection.extentOf(box, toWorld);
      if (!isBounded) Object.assign(extent, WHOLE_SCREEN);
      const depth = (extent.near + extent.far) / 2;
      const [behind, inFront]: number[][] = [[], []];
      const occluders = new Set<Solid>();
      let isWithin = false;
      for (let i = 0; i < extents.length; i++) {
        const other = extents[i];
        if (!overlap(extent, other)) continue;
        const { member, owner } = parts[i];
        const meets = other.near <= extent.far && extent.near <= other.far;
        const solid = meets && member.place < place && solids.get(member);
        // What an overlay covers or a mask hides depends on three.js's order, and not on depth.
        if (!isBlended(item.material)) (member.place < place ? behind : inFront).push(owner);
        else if (solid) occluders.add(solid);
        else if (meets && reachesAcross(other, depth)) isWithin = true;
        else (other.near + other.far >= 2 * depth ? behind : inFront).push(owner);
      }
      for (const solid of occluders) for (const { owner } of solid.parts) behind.push(owner);
      const isBetween = behind.length > 0 && inFront.length > 0;
      if (isBetween && !extents.some((other) => reachesAcross(other, depth))) gaps.push(depth);
      const center = box.getCenter(new Vector3()).applyMatrix4(toWorld).applyMatrix4(toScene);
      const owner = isWithin ? this.#placeParticle(particles++, center) : undefined;
      return { item, extent, depth, behind, inFront, occluders, owner };
    });
    for (const particle of this.#particles.splice(particles)) this.#scene.removeParticle(particle);

    this.#bands = undefined;
    if (gaps.length === 0) return;
    const bands: number[] = (this.#bands = []);
    const bandAt = (depth: number): number => gaps.filter((gap) => gap > depth).length;
    extents.forEach(({ near, far }, i) => (bands[parts[i].owner] = bandAt((near + far) / 2)));
    for (const { owner, depth } of this.#outsiders) if (owner) bands[owner] = bandAt(depth);
  }

  /**
   * The runs and the outsiders, in the order of drawing. The runs of particles are among them still.
   *
   * @param unwritten The solids whose depth is still to be drawn. It draws and takes out those that it needs.
   */
  interleave(ordered: readonly Run[], unwritten: Set<Solid>): readonly (Run | Item)[] {
    if (this.#outsiders.length === 0) return ordered;
    // The scene may put a near part on the left before a far one on the right, with no place between for
    // an outsider that covers both. A depth that no part reaches across is as good a first plane as any.
    const bands = this.#bands;
    const runs = bands ? ordered.toSorted((a, b) => (bands.at(a.owner) ?? 0) - (bands.at(b.owner) ?? 0)) : ordered;
    const [starts, ends]: (number | undefined)[][] = [[], []];
    runs.forEach(({ owner }, at) => {
      starts[owner] ??= at;
      ends[owner] = at + 1;
    });
    const placed: { outsider: Outsider; at: number }[] = [];
    for (const outsider of this.#outsiders) {
      let at = outsider.owner ? (starts[outsider.owner] ?? 0) : 0;
      for (const owner of outsider.inFront) at = Math.min(at, starts[owner] ?? at);
      for (const owner of outsider.behind) at = Math.max(at, ends[owner] ?? at);
      for (const earlier of placed)
        if (earlier.at > at && overlap(earlier.outsider.extent, outsider.extent)) at = earlier.at;
      placed.push({ outsider, at });
    }
    placed.sort((a, b) => a.at - b.at);
    const all: (Run | Item)[] = [];
    for (let at = 0, next = 0; at <= runs.length; at++) {
      while (placed.at(next)?.at === at) {
        const { item, occluders } = placed[next++].outsider;
        for (const solid of occluders) if (unwritten.delete(solid)) all.push(...solid.depthDraws());
        all.push(item);
      }
      if (at < runs.length) all.push(runs[at]);
    }
    return all;
  }

  #placeParticle(number: number, position: Vector3): number {
    if (number < this.#particles.length) this.#scene.moveParticle(this.#particles[number], position);
    else this.#particles.push(this.#scene.addParticle(position));
    return this.#particles[number].owner;
  }
}
