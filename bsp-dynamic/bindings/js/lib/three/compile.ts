// The renderer compiles the shaders of what is in the scene graph, and sorted draws are not.

import { BufferAttribute, Group, type Camera, type Material, type Scene, type WebGLRenderer } from "three";
import { drawableOf } from "./batches.js";
import { geometryOf } from "./frame-buffers.js";
import { kindOf, topologyOf } from "./geometry.js";
import { itemSizeOf, layoutOf } from "./layouts.js";
import type { Look } from "./looks.js";
import { inheriting, type Drawable } from "./render-list.js";
import { orderedSettings, override } from "./stand-ins.js";
import { Table } from "./table.js";

/** Compiles the shaders for sorted draws ahead of them, and keeps those from being released. */
export class Shaders {
  readonly #table = new Table();
  /** By look and layout. */
  readonly #materials = new Map<string, Material>();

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
      const key = `${kind} ${layout} ${look.key}`;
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

  dispose(): void {
    for (const material of this.#materials.values()) material.dispose();
    this.#materials.clear();
  }
}
