/** Units of work in a millisecond: the guess for a first frame, and the least that is believed. */
const FIRST_RATE = 4000;
const LEAST_RATE = 500;
/** More work than any frame does, and less than the module can count. */
const MOST_WORK = 2 ** 30;

/**
 * Turns milliseconds into the module's units of work. Frames are timed whole, so what the units leave
 * out, such as writing indices, is allowed for.
 *
 * @internal
 */
export class Pace {
  #rate = FIRST_RATE;

  /** There is no limit to the work of an infinite time. */
  workIn(milliseconds: number): number | undefined {
    return milliseconds === Infinity ? undefined : Math.min(Math.ceil(this.#rate * milliseconds), MOST_WORK);
  }

  /** Learns from a frame, unless it was within its budget and did too little to tell the rate by. */
  learn(work: number, milliseconds: number, budget: number): void {
    if (milliseconds <= budget && work < (this.#rate * budget) / 2) return;
    // A coarse clock may say that it took no time.
    const measured = Math.min(work / milliseconds || 0, 3 * this.#rate);
    this.#rate = Math.max((this.#rate + measured) / 2, LEAST_RATE);
  }
}
