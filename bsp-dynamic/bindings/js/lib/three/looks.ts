// Which materials can share a draw call.

import { Color, Euler, Material, ObjectSpaceNormalMap, Vector2 } from "three";
import { Stamp } from "./stamp.js";

/** All of a material but its colour and opacity. */
export interface Look {
  /** Equal for materials that can share a draw call. Absent if the shader is not one that a table can drive. */
  readonly key: string | undefined;
  /** Whether its shader may read an attribute. */
  reads(attribute: string): boolean;
}

const TINTABLE = /^Mesh(Basic|Lambert|Phong|Standard|Physical|Toon|Matcap)Material$/;

/** What makes no difference to a sorted draw, or comes from the table. */
const IGNORED = new Set([
  "uuid",
  "name",
  "userData",
  "version",
  "visible",
  "_listeners",
  "color",
  "opacity",
  "depthWrite",
  "forceSinglePass",
]);

/** The look of a shader that nothing is known of. */
export const ANY_LOOK: Look = { key: undefined, reads: () => true };

const known = new WeakMap<Material, { stamp: Stamp; look?: Look }>();
const identities = new WeakMap<object, number>();
let nextIdentity = 0;

/** A material's present look: the same object for as long as it does not change. */
export function lookOf(material: Material): Look {
  let entry = known.get(material);
  if (!entry) known.set(material, (entry = { stamp: new Stamp() }));
  const fields = material as unknown as Record<string, unknown>;
  const isTintable = hasStockShader(material);
  entry.stamp.add(isTintable);
  if (isTintable) {
    for (const name in fields) if (!IGNORED.has(name)) stampValue(entry.stamp, fields[name]);
  }
  if (entry.stamp.hasChanged() || !entry.look) {
    entry.look = isTintable ? stockLook(fields, entry.stamp) : ANY_LOOK;
  }
  return entry.look;
}

function hasStockShader(material: Material): boolean {
  const { prototype } = Material;
  return (
    TINTABLE.test(material.type) &&
    material.onBeforeCompile === prototype.onBeforeCompile &&
    material.onBeforeRender === prototype.onBeforeRender &&
    // Such a map is turned by the object's matrix in the fragment shader.
    Reflect.get(material, "normalMapType") !== ObjectSpaceNormalMap
  );
}

function stampValue(stamp: Stamp, value: unknown): void {
  if (typeof value !== "object" || value === null) {
    stamp.add(value);
  } else if (value instanceof Color) {
    // Colours, vectors, angles and arrays are equal by their contents. Their iterators are slow.
    stamp.add(value.r).add(value.g).add(value.b);
  } else if (value instanceof Vector2) {
    stamp.add(value.x).add(value.y);
  } else if (value instanceof Euler) {
    stamp.add(value.x).add(value.y).add(value.z).add(value.order);
  } else if (Symbol.iterator in value) {
    for (const item of value as Iterable<unknown>) stampValue(stamp, item);
  } else if (Object.getPrototypeOf(value) === Object.prototype) {
    // `defines` is the one plain object that a material has.
    for (const name in value) stamp.add(name).add(Reflect.get(value, name));
  } else {
    stamp.add(value);
  }
}

function identityOf(object: object): string {
  if (!identities.has(object)) identities.set(object, nextIdentity++);
  return `#${String(identities.get(object))}`;
}

function stockLook(fields: Record<string, unknown>, { values }: Stamp): Look {
  const isMapped = values.some((value) => typeof value === "object" && value !== null && "isTexture" in value);
  const hasSurfaceFrame = isMapped || Boolean(fields.anisotropy);
  const isLit = fields.type !== "MeshBasicMaterial" || Boolean(fields.envMap);
  const hasColors = Boolean(fields.vertexColors);
  return {
    key: values.map((value) => (value instanceof Object ? identityOf(value) : String(value))).join(),
    reads: (name) =>
      name === "normal" ? isLit : name === "color" ? hasColors : /^(uv\d?|tangent)$/.test(name) && hasSurfaceFrame,
  };
}
