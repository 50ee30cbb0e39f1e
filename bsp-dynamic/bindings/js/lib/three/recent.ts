/** Keeps all that the present frame uses, and otherwise the few values that were used last. */
export class Recent<T extends { dispose(): void }> {
  /** The least recently used comes first. */
  readonly #entries = new Map<string, { value: T; frame: number }>();
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, frame: number, make: () => T): T {
    const value = this.#entries.get(key)?.value ?? make();
    this.#entries.delete(key);
    this.#entries.set(key, { value, frame });
    return value;
  }

  /** Disposes of what is over the capacity and was not used in this frame or the one before. */
  prune(frame: number): void {
    for (const [key, entry] of this.#entries) {
      if (this.#entries.size <= this.#capacity || entry.frame >= frame - 1) return;
      entry.value.dispose();
      this.#entries.delete(key);
    }
  }

  dispose(): void {
    for (const { value } of this.#entries.values()) value.dispose();
    this.#entries.clear();
  }
}
