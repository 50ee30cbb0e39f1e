// The renderer compiles ahead only what is in the scene graph, and releases a shader with its last material.

import { BufferAttribute, Group, type Camera, type Material, type Scene, type WebGLRenderer } from "three";
import type { Kind } from "../tree.js";
import { drawableOf } from "./batches.js";
import { geometryOf } from "./frame-buffers.js";
import { kindOf, topologyOf } from "./geometry.js";
import { itemSizeOf, layoutOf } from "./layouts.js";
import type { Look } from "./looks.js";
import { inheriting, type Drawable } from "./render-list.js";
import { orderedSettings, override } from "./stand-ins.js";
import { Table } from "./table.js";

const SPARE_MATERIALS = 64;

/** Equal for draws from a table that have the same shader. */
export function shaderKey(kind: Kind, layout: string, { key = "" }: Look): string {
  return `${kind} ${layout} ${key}`;
}

/** Holds the shaders of sorted draws before their first use and between uses, so that no frame waits for one. */
export class Shaders {
  readonly #table = new Table();
  /** Those that were compiled ahead, by {@link shaderKey}. */
  readonly #materials = new Map<string, Material>();
  /** Those that have been used, likewise. The oldest comes first. */
  readonly #spare = new Map<string, Material>();

  compile(
    sorted: readonly { object: Drawable; material: Material; look: Look }[],
    renderer: WebGLRenderer,
    scene: Scene,
    camera: Camera,
  ): Promise<unknown> {
    const [group, drawn] = [new Group(), new Set<string>()];
    const putBack = [];
    const plain = renderer.compileAsync(scene, camera);
    for (const { object, material, look } of sorted) {
      const [kind, layout] = [kindOf(topologyOf(object)), layoutOf(object.geometry, look).join()];
      const geometry = geometryOf(layout, (pooled) => new BufferAttribute(new Float32Array(), itemSizeOf(pooled)));
      if (look.key === undefined) {
        putBack.unshift(override(material, orderedSettings(material)));
        group.children.push(inheriting(object, { geometry, material, isSkinnedMesh: false, children: [] }));
        continue;
      }
      const key = shaderKey(kind, layout, look);
      if (drawn.has(key)) continue;
      drawn.add(key);
      const derived = this.#materials.get(key) ?? this.#table.materialFor(material);
      this.#materials.set(key, derived);
      group.add(drawableOf(kind, geometry, Object.assign(derived, orderedSettings(material))));
    }
    try {
      return Promise.all([plain, renderer.compileAsync(group, camera, scene)]);
    } finally {
      for (const each of putBack) each();
    }
  }

  /** Takes over a material that is no longer drawn with, since its shader may be needed again. */
  keep(key: string, material: Material): void {
    this.#release(key);
    this.#spare.set(key, material);
    if (this.#spare.size > SPARE_MATERIALS) this.#release([...this.#spare.keys()][0]);
  }

  dispose(): void {
    for (const materials of [this.#materials, this.#spare]) {
      for (const material of materials.values()) material.dispose();
      materials.clear();
    }
  }

  #release(key: string): void {
    this.#spare.get(key)?.dispose();
    this.#spare.delete(key);
  }
}
