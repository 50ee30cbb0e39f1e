import type { BufferGeometry } from "three";
import { stampAttribute, stampAttributes, valuesOf } from "./geometry.js";
import type { Pose } from "./pose.js";
import { Stamp } from "./stamp.js";

/** What has changed in some vertices. Where their positions have, so may all else. */
export type Change = "nothing" | "attributes" | "positions";

/** The values that a geometry's vertices are drawn with, in a mesh's pose if it has one. */
export class Vertices {
  readonly geometry: BufferGeometry;
  readonly #pose: Pose | undefined;
  readonly #positionStamp = new Stamp();
  readonly #attributeStamp = new Stamp();
  readonly #values = new Map<string, Float32Array>();

  constructor(geometry: BufferGeometry, pose: Pose | undefined) {
    this.geometry = geometry;
    this.#pose = pose;
  }

  /** Drops whatever is out of date, and tells what that was. */
  follow(): Change {
    const isPoseNew = this.#pose?.follow();
    const { attributes } = this.geometry;
    stampAttribute(this.#positionStamp, attributes.position);
    stampAttributes(this.#attributeStamp, this.geometry);
    const haveMoved = this.#positionStamp.hasChanged() || isPoseNew;
    if (!this.#attributeStamp.hasChanged() && !haveMoved) return "nothing";
    this.#values.clear();
    return haveMoved ? "positions" : "attributes";
  }

  /** One attribute at every vertex. It may be the geometry's own array. */
  get(name: string): Float32Array {
    let values = this.#values.get(name);
    if (!values) {
      const { attributes } = this.geometry;
      const rest = valuesOf(attributes[name], attributes.position.count);
      values = this.#pose?.apply(name, rest, attributes[name].itemSize) ?? rest;
      this.#values.set(name, values);
    }
    return values;
  }
}
