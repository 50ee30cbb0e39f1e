/** What a sorting may take. */
export interface Limits {
  /** Milliseconds for each render. It is infinite if every frame is to be exact. */
  readonly budget: number;
  readonly fragmentLimit: number;
}

/** Building trees ends when this share of a budget has gone, so that there is time to merge them. */
const BUILDING_SHARE = 0.6;
/** Building and ordering each get this share however late it is, so that they come to an end. */
const LEAST_SHARE = 0.25;

/** Shares out one pass's budget. */
export class Clock {
  readonly #budget: number;
  readonly #start: number;
  #hasBuilt = false;

  /** @param start When the budget began to be spent. */
  constructor(budget: number, start: number) {
    this.#budget = budget;
    this.#start = start;
  }

  /** The milliseconds that a tree may be built for now, if it may at all. The first to ask always may. */
  forBuilding(): number | undefined {
    const left = BUILDING_SHARE * this.#budget - (performance.now() - this.#start);
    if (left <= 0 && this.#hasBuilt) return undefined;
    this.#hasBuilt = true;
    return Math.max(left, LEAST_SHARE * this.#budget);
  }

  /** The milliseconds that an order may take now. */
  forOrdering(): number {
    return Math.max(this.#budget - (performance.now() - this.#start), LEAST_SHARE * this.#budget);
  }
}
