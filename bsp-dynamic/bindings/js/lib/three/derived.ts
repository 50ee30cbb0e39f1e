// Materials that follow one of the user's in everything but a patch to its shader.

import { Material } from "three";
import { lookOf } from "./looks.js";

/** A material that inherits from `source`, and is disposed of with it. */
export function derive<T extends Pick<Material, "onBeforeCompile">>(source: Material, fields: T): Material & T {
  // The renderer tells materials apart by id, and listens to each for its disposal.
  const own = { id: (new Material() as Material & { id: number }).id, _listeners: undefined, ...fields };
  const material = Object.create(source, Object.getOwnPropertyDescriptors(own)) as Material & T;
  source.addEventListener("dispose", () => {
    material.dispose();
  });
  return material;
}

/** A vertex shader that gives each normal another length, after three.js has made it a unit. */
export function withNormal(vertexShader: string, expression: string): string {
  return vertexShader.replace(
    "#include <normal_vertex>",
    `$&\n#ifndef FLAT_SHADED\nvNormal = ${expression};\n#endif\n`,
  );
}

const seamlessBySource = new WeakMap<Material, Material>();
const sources = new WeakMap<Material, Material>();

/**
 * A material in which cuts do not show, if its shader allows that. A normal at a cut is a mix of
 * units and so is shorter, and must stay so for the shading to be that of the whole triangle.
 */
export function seamless(source: Material): Material {
  // The transmission pass writes to its materials, which would then no longer follow their sources.
  if (lookOf(source).key === undefined || Reflect.get(source, "transmission")) return source;
  let material = seamlessBySource.get(source);
  if (!material) {
    material = derive(source, {
      onBeforeCompile(shader) {
        shader.vertexShader = withNormal(shader.vertexShader, "vNormal * length(objectNormal)");
      },
    });
    seamlessBySource.set(source, material);
    sources.set(material, source);
  }
  return material;
}

/** Undoes {@link seamless}. */
export function sourceOf(material: Material): Material {
  return sources.get(material) ?? material;
}
