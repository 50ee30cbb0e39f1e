/** Notices when any of a list of values is not what it was. three.js has no events for most changes. */
export class Stamp {
  /** As last added. */
  readonly values: unknown[] = [];
  #count = 0;
  #differs = true;

  add(value: unknown): this {
    const at = this.#count++;
    if (at === this.values.length || (this.values[at] !== value && !Object.is(this.values[at], value))) {
      this.values[at] = value;
      this.#differs = true;
    }
    return this;
  }

  /** Ends the list, and tells whether it differs from the last one. The first always does. */
  hasChanged(): boolean {
    const differs = this.#differs || this.#count !== this.values.length;
    if (differs) this.values.length = this.#count;
    this.#count = 0;
    this.#differs = false;
    return differs;
  }
}
