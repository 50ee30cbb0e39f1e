// Drawing many objects in one call: the shader looks up each vertex's transform and material in a table.
//
// An owner has three texels for the rows of its transform. Its fourth holds its instance's colour, and
// where its material's uniforms begin, negated if it receives no shadow. The materials follow the owners.

import * as THREE from "three";
import type { Part } from "./parts.js";
import { inheriting } from "./render-list.js";
import { FORWARD } from "./stand-ins.js";
import { POINT_SIZE, readUniforms, uniformsOf, type Uniform } from "./uniforms.js";

/** The attribute that holds each vertex's owner index. */
export const OWNER_ATTRIBUTE = "bspOwner";

const OWNER_TEXELS = 4;
const WIDTH = 256;

const COMMON = /* glsl */ `
uniform highp sampler2D bspTable;
flat varying highp vec4 bspInstance;
highp vec4 bspTexel(highp int at) {
  return texelFetch(bspTable, ivec2(at % ${WIDTH}, at / ${WIDTH}), 0);
}
`;

const TRANSFORMS = /* glsl */ `
attribute float ${OWNER_ATTRIBUTE};
mat4 bspModel;
mat4 bspModelView;
mat3 bspNormal;

void bspLookUpOwner() {
  highp int at = ${OWNER_TEXELS} * int(${OWNER_ATTRIBUTE});
  mat4 own = transpose(mat4(bspTexel(at), bspTexel(at + 1), bspTexel(at + 2), vec4(0.0, 0.0, 0.0, 1.0)));
  bspInstance = bspTexel(at + 3);
  bspModel = modelMatrix * own;
  bspModelView = modelViewMatrix * own;
  bspNormal = normalMatrix * transpose(inverse(mat3(own)));
}

#define modelMatrix bspModel
#define modelViewMatrix bspModelView
#define normalMatrix bspNormal
`;

/** A logarithmic depth is written by the shader, which the GPU's polygon offset does not reach. */
const DEPTH_OFFSET = /* glsl */ `
#if defined(USE_LOGDEPTHBUF) || defined(USE_LOGARITHMIC_DEPTH_BUFFER)
gl_FragDepth += float(${FORWARD.polygonOffsetFactor}) * fwidth(gl_FragDepth) + float(${FORWARD.polygonOffsetUnits}) * exp2(-24.0);
#endif
`;

/** A stock material's shader, with its includes written out and the uniforms turned into variables. */
function withLookUp(shader: string, uniforms: readonly Uniform[], first = ""): string {
  const chunks: Partial<Record<string, string>> = THREE.ShaderChunk;
  const names = [...uniforms.map(({ name }) => name), "receiveShadow"];
  const declared = new RegExp(`uniform \\w+ (${names.join("|")})\\s*;`, "g");
  const expand = (text: string): string =>
    text.replace(/^[ \t]*#include +<(\w+)>/gm, (line, name: string) => (chunks[name] ? expand(chunks[name]) : line));
  let [declarations, assignments, at] = ["bool receiveShadow;\n", "", 0];
  for (const { name, size } of uniforms) {
    const type = size === 1 ? "float" : `vec${size}`;
    const numbers = Array.from({ length: size }, () => `bspTexel(bspAt + ${at >> 2})[${at++ & 3}]`);
    declarations += `${type} ${name};\n`;
    assignments += `${name} = ${type}(${numbers.join()});\n`;
  }
  const lookUp = /* glsl */ `
    void bspLookUpMaterial() {
      highp int bspAt = int(abs(bspInstance.w));
      ${assignments}
      diffuse *= bspInstance.rgb;
      receiveShadow = bspInstance.w > 0.0;
    }\n`;
  const rest = expand(shader).replace(declared, "").replace("void main() {", `$& ${first} bspLookUpMaterial();`);
  return declarations + lookUp + rest;
}

/** Each owner's transform and material. */
export class Table {
  readonly #uniform = { value: textureOf(WIDTH) };

  /** A material that follows a stock one in everything, but takes transforms and uniforms from this table. */
  materialFor(source: THREE.Material): THREE.Material {
    const onBeforeCompile: THREE.Material["onBeforeCompile"] = (shader, renderer) => {
      source.onBeforeCompile(shader, renderer);
      const uniforms = uniformsOf(source);
      const vertexShader = shader.vertexShader
        .replace("gl_PointSize = size", `$& * ${POINT_SIZE}`)
        // A sprite's transform has turned it to the camera already.
        .replace(/(modelViewMatrix)\[ 3 \];[^]*\+= rotatedPosition;/, "$1 * vec4(position, 1.0);")
        // `normals.ts` says why normals keep their lengths.
        .replace("#include <normal_vertex>", "$&\n#ifndef FLAT_SHADED\nvNormal = transformedNormal;\n#endif\n");
      const fragmentShader = shader.fragmentShader.replace("#include <logdepthbuf_fragment>", `$&${DEPTH_OFFSET}`);
      shader.uniforms.bspTable = this.#uniform;
      shader.vertexShader = COMMON + TRANSFORMS + withLookUp(vertexShader, uniforms, "bspLookUpOwner();");
      shader.fragmentShader = COMMON + withLookUp(fragmentShader, uniforms);
    };
    return inheriting(source, {
      // The renderer tells materials apart by id, and listens to each for its disposal.
      id: Reflect.get(new THREE.Material(), "id"),
      _listeners: undefined,
      size: 1,
      onBeforeCompile,
      customProgramCacheKey: () => `bsp3d ${String(uniformsOf(source).map(({ name }) => name))}`,
    });
  }

  /**
   * Fills it in. Any other owner has all its vertices at one point, and so draws no triangle.
   *
   * @param owners More than any owner's index.
   * @param origin What transforms are relative to, so that single precision serves far from the world's.
   */
  write(parts: readonly Part[], owners: number, origin: THREE.Vector3): void {
    const materials: number[] = [];
    const places = new Map<THREE.Material, number>();
    for (const { member } of parts) {
      const { material } = member.item;
      if (member.look.key === undefined || places.has(material)) continue;
      places.set(material, OWNER_TEXELS * owners + materials.length / 4);
      readUniforms(material, member.look.uniforms, materials);
      while (materials.length % 4 !== 0) materials.push(0);
    }
    const values = this.#roomFor(OWNER_TEXELS * owners + materials.length / 4);
    values.fill(0, 0, 4 * OWNER_TEXELS * owners).set(materials, 4 * OWNER_TEXELS * owners);
    for (const { owner, world, color, member } of parts) {
      const { elements } = world;
      const at = 4 * OWNER_TEXELS * owner;
      for (let row = 0; row < 3; row++) {
        for (let column = 0; column < 3; column++) values[at + 4 * row + column] = elements[4 * column + row];
        values[at + 4 * row + 3] = elements[12 + row] - origin.getComponent(row);
      }
      color.toArray(values, at + 12);
      values[at + 15] = (places.get(member.item.material) ?? 0) * (member.item.object.receiveShadow ? 1 : -1);
    }
    this.#uniform.value.needsUpdate = true;
  }

  dispose(): void {
    this.#uniform.value.dispose();
  }

  #roomFor(texels: number): Float32Array {
    if (texels > WIDTH * this.#uniform.value.image.height) {
      this.dispose();
      this.#uniform.value = textureOf(1.5 * texels);
    }
    return this.#uniform.value.image.data as Float32Array;
  }
}

function textureOf(texels: number): THREE.DataTexture {
  const height = Math.ceil(texels / WIDTH);
  return new THREE.DataTexture(new Float32Array(4 * WIDTH * height), WIDTH, height, THREE.RGBAFormat, THREE.FloatType);
}
