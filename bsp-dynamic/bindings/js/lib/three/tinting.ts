// Drawing many objects in one call: the shader looks up each vertex's transform and colour in a table.

import {
  DataTexture,
  FloatType,
  RGBAFormat,
  type Color,
  type Material,
  type Matrix4,
  type Texture,
  type Vector3,
} from "three";
import { derive, withNormal } from "./derived.js";

/** The attribute that holds each vertex's owner index. */
export const OWNER_ATTRIBUTE = "bspOwner";

/** An owner has three texels for the rows of its transform, and one for its colour and opacity. */
const TEXELS = 4;
const OWNERS_IN_A_ROW = 64;

const DECLARATIONS = /* glsl */ `
uniform highp sampler2D bspTable;
attribute float ${OWNER_ATTRIBUTE};
flat varying vec4 bspTint;
mat4 bspModel;
mat4 bspModelView;
mat3 bspNormal;

void bspLookUp() {
  int owner = int(${OWNER_ATTRIBUTE});
  ivec2 at = ivec2(owner % ${OWNERS_IN_A_ROW} * ${TEXELS}, owner / ${OWNERS_IN_A_ROW});
  mat4 own = transpose(mat4(
    texelFetch(bspTable, at, 0),
    texelFetch(bspTable, at + ivec2(1, 0), 0),
    texelFetch(bspTable, at + ivec2(2, 0), 0),
    vec4(0.0, 0.0, 0.0, 1.0)));
  bspTint = texelFetch(bspTable, at + ivec2(3, 0), 0);
  bspModel = modelMatrix * own;
  bspModelView = modelViewMatrix * own;
  bspNormal = normalMatrix * transpose(inverse(mat3(own)));
}

#define modelMatrix bspModel
#define modelViewMatrix bspModelView
#define normalMatrix bspNormal
`;

/** Each owner's transform, colour and opacity. */
export class OwnerTable {
  #values = new Float32Array(4 * TEXELS * OWNERS_IN_A_ROW);
  #texture = this.#newTexture();

  get texture(): Texture {
    return this.#texture;
  }

  /** The transform is stored relative to `origin`, so that single precision serves far from the world's. */
  set(owner: number, { elements }: Matrix4, origin: Vector3, color: Color, opacity: number): void {
    const at = 4 * TEXELS * owner;
    while (at >= this.#values.length) this.#grow();
    const values = this.#values;
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 3; column++) values[at + 4 * row + column] = elements[4 * column + row];
    }
    values[at + 3] = elements[12] - origin.x;
    values[at + 7] = elements[13] - origin.y;
    values[at + 11] = elements[14] - origin.z;
    values[at + 12] = color.r;
    values[at + 13] = color.g;
    values[at + 14] = color.b;
    values[at + 15] = opacity;
  }

  dispose(): void {
    this.#texture.dispose();
  }

  #grow(): void {
    const values = new Float32Array(2 * this.#values.length);
    values.set(this.#values);
    this.#values = values;
    this.#texture.dispose();
    this.#texture = this.#newTexture();
  }

  #newTexture(): DataTexture {
    const width = TEXELS * OWNERS_IN_A_ROW;
    return new DataTexture(this.#values, width, this.#values.length / 4 / width, RGBAFormat, FloatType);
  }
}

/** A material that follows another in everything, but takes transforms and colours from a table. */
export type Tinted = Material & { readonly table: { value: Texture | null } };

const tintedBySource = new WeakMap<Material, Map<string, Tinted>>();

/** The tinted form of a material, for geometry with one layout. It is disposed of with its source. */
export function tinted(source: Material, layout: string): Tinted {
  const byLayout = tintedBySource.get(source) ?? new Map<string, Tinted>();
  tintedBySource.set(source, byLayout);
  const material = byLayout.get(layout) ?? newTinted(source);
  byLayout.set(layout, material);
  return material;
}

function newTinted(source: Material): Tinted {
  const table = { value: null };
  const onBeforeCompile: Material["onBeforeCompile"] = (shader) => {
    shader.uniforms.bspTable = table;
    // `normals.ts` says why normals keep their lengths.
    const vertexShader = withNormal(shader.vertexShader, "transformedNormal");
    shader.vertexShader = DECLARATIONS + vertexShader.replace("void main() {", "$& bspLookUp();");
    shader.fragmentShader = `flat varying vec4 bspTint;\n${shader.fragmentShader.replace("vec4( diffuse, opacity )", "bspTint")}`;
  };
  return derive(source, { table, onBeforeCompile });
}
