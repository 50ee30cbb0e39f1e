import type { Camera, WebGLRenderer } from "three";
import type { Drawable } from "./render-list.js";

/** What the last render took. */
export interface SortingStats {
  /** The triangles, line segments and points in the order, after cutting. */
  readonly fragments: number;
  /** The size of the WebAssembly module's memory, which all sortings share. */
  readonly bytes: number;
  /** The time spent on ordering, which leaves out uploads and draws. */
  readonly milliseconds: number;
  /** False if something in view was skipped or left unfinished, or something that is not sorted overlapped what is. */
  readonly exact: boolean;
  /** False if the budget left work for later renders. An app that renders on demand should then render again. */
  readonly finished: boolean;
  /** For what is sorted. */
  readonly drawCalls: number;
  /**
   * Why there is more than one: a field in which materials differ, such as `map`, `side` or `type`, or else
   * `attributes`, `lines`, `points`, `sprites`, `own shaders`, `unsorted objects`, `renderOrder` or `depthWrite`.
   */
  readonly dividedBy: readonly string[];
}

/** What `sortMesh` or `sortScene` has set going. */
export interface Sorting {
  /** The transparent objects in the last render that could not be sorted, and why. three.js draws each whole. */
  readonly skipped: ReadonlyMap<Drawable, string>;
  readonly stats: SortingStats;
  /** As the renderer's `compileAsync` for the whole scene, and with the shaders that sorting needs. */
  compileAsync(renderer: WebGLRenderer, camera: Camera): Promise<void>;
  /** Leaves all drawing to three.js again, and frees what sorting took. */
  restore(): void;
}

/** Gathers the stats of one render. @internal */
export class Tally {
  fragments = 0;
  milliseconds = 0;
  exact = true;
  finished = true;
  drawCalls = 0;
  readonly dividedBy = new Set<string>();
}

/** Warns once of each topic, however many objects and frames it holds for. @internal */
export class Warnings {
  readonly #told = new Set<string>();
  readonly #lines: string[] = [];

  add(subject: Drawable | string, reason: string, topic = reason): void {
    if (this.#told.has(topic)) return;
    this.#told.add(topic);
    const name = typeof subject === "string" ? subject : subject.name ? JSON.stringify(subject.name) : subject.type;
    this.#lines.push(`${name}: ${reason}`);
  }

  /** Tells all that have been added, as one warning. */
  flush(): void {
    if (this.#lines.length > 0)
      console.warn(["bsp3d leaves to three.js's order:", ...this.#lines.splice(0)].join("\n  "));
  }
}
