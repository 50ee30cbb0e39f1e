import { messageOf } from "../module.js";

/** The wait after a failure, as a multiple of the time that it took. It doubles with each, up to the longest. */
const FIRST_WAIT = 10;
const LONGEST_WAIT = 160;
/** With this share of the primitives or less, it is worth trying at once. */
const SMALLER = 0.75;

/** A failure to order something. Finding that out can take seconds, so it is tried again seldom. */
export class Refusal {
  readonly reason: string;
  readonly #wait: number;
  readonly #until: number;
  readonly #size: number;

  /**
   * @param start When the attempt began.
   * @param size How many primitives there were.
   * @param previous The refusal before this one.
   */
  constructor(error: unknown, start: number, size: number, previous?: Refusal) {
    // The module traps when it cannot grow, and what the interrupted call held is lost.
    const isFinal = error instanceof WebAssembly.RuntimeError;
    const now = performance.now();
    this.reason = isFinal ? `the module stopped, most likely for lack of memory: ${error.message}` : messageOf(error);
    this.#wait = previous ? Math.min(2 * previous.#wait, LONGEST_WAIT) : FIRST_WAIT;
    this.#until = isFinal ? Infinity : now + this.#wait * (now - start);
    this.#size = isFinal ? 0 : size;
  }

  /** Whether it is too soon to try again with this many primitives. */
  holdsFor(size: number): boolean {
    return size > SMALLER * this.#size && performance.now() < this.#until;
  }
}

/** Frees what may have been in use when the module trapped, in which case it cannot be freed. */
export function freeIfAble(owner: { free(): void }): void {
  try {
    owner.free();
  } catch {
    // Its memory is lost, and the app must go on.
  }
}
