// The numbers and colours of stock materials, as three.js gives them to its shaders.

import {
  BackSide,
  type Color,
  type LineDashedMaterial,
  type Material,
  type MeshPhongMaterial,
  type MeshPhysicalMaterial,
  type PointsMaterial,
  type Vector2,
} from "three";

type Stock = Omit<MeshPhysicalMaterial, "type"> &
  Pick<MeshPhongMaterial, "specular" | "shininess" | "refractionRatio"> &
  Pick<LineDashedMaterial, "scale" | "dashSize" | "gapSize"> &
  Pick<PointsMaterial, "size"> & { diffuseRoughness: number; retroreflectivity: number };

/** A uniform that a table can stand in for. */
export interface Uniform {
  readonly name: string;
  /** How many numbers it has. */
  readonly size: number;
  /** The field of a material without which it has no use. */
  readonly field: keyof Stock;
  readonly read: (material: Stock) => readonly number[];
}

const rgb = ({ r, g, b }: Color, scale = 1): number[] => [scale * r, scale * g, scale * b];
const facing = ({ side }: Stock): number => (side === BackSide ? -1 : 1);
const xy = ({ x, y }: Vector2, scale: number): number[] => [scale * x, scale * y];

const uniform = (name: string, size: number, field: keyof Stock, read: Uniform["read"]): Uniform => ({
  name,
  size,
  field,
  read,
});
const plain = (name: keyof Stock, field = name): Uniform => uniform(name, 1, field, (m) => [m[name] as number]);

/** three.js scales the uniform `size` by the pixel ratio, so that one stays, and this multiplies it. */
export const POINT_SIZE = "bspSize";

const UNIFORMS: readonly Uniform[] = [
  uniform("diffuse", 3, "color", (m) => rgb(m.color)),
  plain("opacity"),
  uniform("emissive", 3, "emissive", (m) => rgb(m.emissive, m.emissiveIntensity)),
  plain("alphaTest"),
  uniform("specular", 3, "specular", (m) => rgb(m.specular)),
  uniform("shininess", 1, "shininess", (m) => [Math.max(m.shininess, 1e-4)]),
  plain("roughness"),
  plain("metalness"),
  plain("ior"),
  plain("specularIntensity"),
  uniform("specularColor", 3, "specularColor", (m) => rgb(m.specularColor)),
  plain("clearcoat"),
  plain("clearcoatRoughness"),
  plain("diffuseRoughness"),
  plain("retroreflectivity"),
  plain("iridescence"),
  plain("iridescenceIOR"),
  uniform("iridescenceThicknessMinimum", 1, "iridescence", (m) => [thicknessesOf(m)[0]]),
  uniform("iridescenceThicknessMaximum", 1, "iridescence", (m) => [thicknessesOf(m)[1]]),
  uniform("sheenColor", 3, "sheenColor", (m) => rgb(m.sheenColor, m.sheen)),
  plain("sheenRoughness"),
  uniform("anisotropyVector", 2, "anisotropy", ({ anisotropy, anisotropyRotation: angle }) => [
    anisotropy * Math.cos(angle),
    anisotropy * Math.sin(angle),
  ]),
  plain("aoMapIntensity", "aoMap"),
  plain("lightMapIntensity", "lightMap"),
  uniform("bumpScale", 1, "bumpMap", (m) => [facing(m) * m.bumpScale]),
  uniform("normalScale", 2, "normalMap", (m) => xy(m.normalScale, facing(m))),
  uniform("clearcoatNormalScale", 2, "clearcoatNormalMap", (m) => xy(m.clearcoatNormalScale, facing(m))),
  // With no map of its own, a material gets the intensity of the scene's environment.
  uniform("envMapIntensity", 1, "envMap", (m) => [(m as Partial<Stock>).envMapIntensity ?? 1]),
  plain("reflectivity"),
  plain("refractionRatio"),
  plain("scale", "dashSize"),
  plain("dashSize"),
  uniform("totalSize", 1, "dashSize", (m) => [m.dashSize + m.gapSize]),
  uniform(POINT_SIZE, 1, "size", (m) => [m.size]),
];

/** Older releases have only the range, and newer ones warn of its use. */
function thicknessesOf(material: object): number[] {
  return "iridescenceThicknessMinimum" in material && "iridescenceThicknessMaximum" in material
    ? ([material.iridescenceThicknessMinimum, material.iridescenceThicknessMaximum] as number[])
    : (Reflect.get(material, "iridescenceThicknessRange") as number[]);
}

/** Those that a material has. They are the same for all materials of one look. */
export function uniformsOf(material: Material): Uniform[] {
  return UNIFORMS.filter(({ field }) => (Reflect.get(material, field) ?? null) !== null);
}

/** Adds a material's values to a list. */
export function readUniforms(material: Material, uniforms: readonly Uniform[], values: number[]): void {
  for (const { read } of uniforms) values.push(...read(material as unknown as Stock));
}
