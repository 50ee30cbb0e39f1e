// The time and the memory that a sorting may take.

import { bytes_in_use as bytesInUse } from "../../wasm/bsp3d.js";
import { duration, integer } from "../input.js";
import { messageOf } from "../module.js";
import type { Scene } from "../scene.js";

/** What a sorting may take. */
export interface Limits {
  /**
   * The milliseconds that a render may spend on ordering. What does not fit is drawn in a rougher order,
   * and later renders make it exact. Without a budget, every frame is exact.
   */
  readonly budget: number;
  /**
   * The bytes that the WebAssembly module may have in use, for all sortings together. While more are
   * needed, three.js draws in its own order. By default, 750 MB.
   */
  readonly memoryLimit: number;
  /** The same for the fragments of a tree or an order. By default, as many as the memory limit would hold. */
  readonly fragmentLimit: number;
}

const MEMORY_LIMIT = 750e6;
/** About what a fragment takes at rest, with its share of the trees. */
const BYTES_PER_FRAGMENT = 500;

/** Checks options, and fills in their defaults. */
export function limitsOf({ budget = Infinity, memoryLimit = MEMORY_LIMIT, fragmentLimit }: Partial<Limits>): Limits {
  return {
    budget: duration("budget", budget),
    memoryLimit: integer("memoryLimit", memoryLimit),
    fragmentLimit: integer("fragmentLimit", fragmentLimit ?? Math.floor(memoryLimit / BYTES_PER_FRAGMENT)),
  };
}

function lackOfMemory({ memoryLimit }: Limits): Error {
  return new Error(`ordering needs more than the memory limit of ${memoryLimit} bytes`);
}

/** @throws If the module is past the memory limit. */
export function requireMemory(limits: Limits): void {
  if (bytesInUse() > limits.memoryLimit) throw lackOfMemory(limits);
}

/** Orders a scene within the memory that trees and other scenes leave to it. */
export function withinMemory<T>(scene: Scene, limits: Limits, order: () => T): T {
  const raw = scene.raw.value;
  const others = bytesInUse() - raw.memory();
  raw.set_memory_limit(Math.max(limits.memoryLimit - others, 0));
  try {
    return order();
  } catch (error) {
    // The scene names only its share.
    throw messageOf(error).includes("memory limit") ? lackOfMemory(limits) : error;
  }
}

/** Building trees ends when this share of a budget has gone, so that there is time to merge them. */
const BUILDING_SHARE = 0.6;
/** Building and ordering each get this share however late it is, so that they come to an end. */
const LEAST_SHARE = 0.25;

/** Shares out one pass's budget. */
export class Clock {
  readonly #budget: number;
  readonly #start: number;
  /** When building ends, once it has begun. */
  #deadline: number | undefined;

  /** @param start When the budget began to be spent. */
  constructor(budget: number, start: number) {
    this.#budget = budget;
    this.#start = start;
  }

  /** The milliseconds that a tree may be built for now, if it may at all. The first to ask always may. */
  forBuilding(): number | undefined {
    const now = performance.now();
    if (this.#deadline !== undefined) return now < this.#deadline ? this.#deadline - now : undefined;
    this.#deadline = Math.max(this.#start + BUILDING_SHARE * this.#budget, now + LEAST_SHARE * this.#budget);
    return this.#deadline - now;
  }

  /** The milliseconds that an order may take now. */
  forOrdering(): number {
    return Math.max(this.#budget - (performance.now() - this.#start), LEAST_SHARE * this.#budget);
  }
}
