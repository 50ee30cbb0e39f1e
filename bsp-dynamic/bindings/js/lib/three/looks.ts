// Which materials can share a draw call. Only three.js's own fields are read: frameworks add others.

import { Material, ObjectSpaceNormalMap, type Euler } from "three";
import { Stamp } from "./stamp.js";
import { uniformsOf, type Uniform } from "./uniforms.js";

/** All of a material that a table cannot hold. */
export interface Look {
  /** Equal for materials that can share a draw call. Absent if the shader is not one that a table can drive. */
  readonly key: string | undefined;
  /** What the key is made of, by field. */
  readonly fields: ReadonlyMap<string, string>;
  /** What a table holds of it. */
  readonly uniforms: readonly Uniform[];
  /** Whether its shader may read an attribute. */
  reads(attribute: string): boolean;
}

const STOCK = /^(Mesh(Basic|Lambert|Phong|Standard|Physical|Toon|Matcap)|Line(Basic|Dashed)|Points|Sprite)Material$/;

const words = (text: string): string[] => text.trim().split(/\s+/);

const TEXTURES = words(`
  map alphaMap anisotropyMap aoMap bumpMap clearcoatMap clearcoatNormalMap clearcoatRoughnessMap diffuseRoughnessMap
  emissiveMap envMap gradientMap iridescenceMap iridescenceThicknessMap lightMap matcap metalnessMap normalMap
  roughnessMap sheenColorMap sheenRoughnessMap specularColorMap specularIntensityMap specularMap`);

/** They choose a shader, or the state of the GPU. */
const SETTINGS = words(`
  type side vertexColors flatShading fog toneMapped dithering precision combine sizeAttenuation linewidth
  alphaHash alphaToCoverage premultipliedAlpha clipIntersection depthFunc
  blending blendSrc blendDst blendEquation blendSrcAlpha blendDstAlpha blendEquationAlpha blendAlpha
  polygonOffset polygonOffsetFactor polygonOffsetUnits
  stencilWrite stencilWriteMask stencilFunc stencilRef stencilFuncMask stencilFail stencilZFail stencilZPass`);

/** A shader has code for each of these only if it is above zero. */
const FEATURES = words("alphaTest anisotropy clearcoat diffuseRoughness iridescence retroreflectivity sheen");

type Fields = Record<string, unknown>;
type Reader = readonly [name: string, read: (value: never) => unknown];

const READERS: readonly Reader[] = [
  ...[...TEXTURES, ...SETTINGS].map((name): Reader => [name, (value) => value]),
  ...FEATURES.map((name): Reader => [name, (value: number) => value > 0]),
  ["blendColor", (color: Material["blendColor"]) => color.r + 2 ** 10 * color.g + 2 ** 20 * color.b],
  ["envMapRotation", ({ x, y, z, order }: Euler) => (x || y || z ? [x, y, z, order].join() : "")],
  ["clippingPlanes", (planes: object[] | null) => planes?.map(textOf).join() ?? ""],
  ["defines", (defines: object | undefined) => JSON.stringify(defines)],
];

/** The look of a shader that nothing is known of. */
const OWN_LOOK: Look = { key: undefined, fields: new Map(), uniforms: [], reads: () => true };

const known = new WeakMap<Material, { readers: Reader[]; stamp: Stamp; look?: Look }>();
const identities = new WeakMap<object, number>();
let nextIdentity = 0;

/** Whether the user's code has a hand in a material's shader or uniforms. */
export function isCustomized(material: Material): boolean {
  const { prototype } = Material;
  return (
    "isShaderMaterial" in material ||
    "isNodeMaterial" in material ||
    material.onBeforeCompile !== prototype.onBeforeCompile ||
    material.onBeforeRender !== prototype.onBeforeRender
  );
}

/**
 * A material's present look: the same object for as long as it does not change.
 *
 * @param hasCallback Whether the object has a render callback, which may change the material just before its draw.
 */
export function lookOf(material: Material, hasCallback = false): Look {
  const fields = material as unknown as Fields;
  // Such a normal map is turned by the object's matrix in the fragment shader, and so is transmitted light.
  const readsMatrix = fields.normalMapType === ObjectSpaceNormalMap || Boolean(fields.transmission);
  if (hasCallback || readsMatrix || !STOCK.test(material.type) || isCustomized(material)) return OWN_LOOK;
  let entry = known.get(material);
  if (!entry) {
    entry = { readers: READERS.filter(([name]) => name in material || name === "defines"), stamp: new Stamp() };
    known.set(material, entry);
  }
  const { readers, stamp } = entry;
  for (const [name, read] of readers) stamp.add(read(fields[name] as never));
  if (stamp.hasChanged() || !entry.look) {
    entry.look = stockLook(material, new Map(readers.map(([name], i) => [name, textOf(stamp.values[i])])));
  }
  return entry.look;
}

function textOf(value: unknown): string {
  if (!(value instanceof Object)) return String(value);
  if (!identities.has(value)) identities.set(value, nextIdentity++);
  return `#${String(identities.get(value))}`;
}

function stockLook(source: Material, fields: Look["fields"]): Look {
  const material = source as unknown as Fields;
  const hasSurfaceFrame = TEXTURES.some((name) => material[name]) || Boolean(material.anisotropy);
  const read = new Set([
    ("emissive" in material || "matcap" in material || material.envMap) && "normal",
    material.vertexColors && "color",
    "dashSize" in material && "lineDistance",
    ...(hasSurfaceFrame ? ["uv", "uv1", "uv2", "uv3", "tangent"] : []),
  ]);
  return { key: [...fields.values()].join(), fields, uniforms: uniformsOf(source), reads: (name) => read.has(name) };
}
