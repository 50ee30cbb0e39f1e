import type { Mesh } from "three";

/** What `sortMesh` or `sortScene` has set going. */
export interface Sorting {
  /** The transparent meshes that could not be sorted, and why. three.js draws them in its own way. */
  readonly skipped: ReadonlyMap<Mesh, string>;
  /** Hands every mesh back to three.js, and frees what sorting them took. */
  restore(): void;
}

/** Warns once of each reason for skipping meshes, however many meshes and frames it holds for. @internal */
export class Warnings {
  readonly #told = new Set<string>();

  tell(skipped: ReadonlyMap<Mesh, string>): void {
    const lines = [];
    for (const [mesh, reason] of skipped) {
      if (!this.#told.has(reason)) lines.push(`${mesh.name ? JSON.stringify(mesh.name) : mesh.type}: ${reason}`);
      this.#told.add(reason);
    }
    if (lines.length > 0) console.warn(["bsp3d leaves some meshes unsorted, such as:", ...lines].join("\n  "));
  }
}
