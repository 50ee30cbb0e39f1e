import instantiate from "../wasm/bsp3d.js";

/** Where to fetch `bsp3d/bsp3d.wasm` from, or its bytes, or the compiled module. */
export type ModuleSource = string | URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<void> | undefined;
let memory: WebAssembly.Memory | undefined;

/**
 * Loads the WebAssembly module, which by default lies beside this code. Await it once in each page
 * or worker, before anything else. Later calls do nothing, unless the first one failed.
 */
export function init(source?: ModuleSource): Promise<void> {
  loading ??= load(source ?? new URL("../wasm/bsp3d_bg.wasm", import.meta.url)).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`bsp3d could not load its WebAssembly module: ${messageOf(cause)}`, { cause });
  });
  return loading;
}

async function load(source: ModuleSource): Promise<void> {
  // Node cannot fetch a file. An import of its file system would trouble bundlers.
  if (source instanceof URL && source.protocol === "file:" && typeof process === "object") {
    source = await process.getBuiltinModule("node:fs/promises").readFile(source);
  }
  ({ memory } = await instantiate({ module_or_path: source }));
}

/** The size of the module's memory. What is freed is used again, but never given back. */
export function memoryBytes(): number {
  return memory?.buffer.byteLength ?? 0;
}

/** @internal */
export function requireInit(): void {
  if (!memory) throw new Error("bsp3d is not loaded: call `await init()` first");
}

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Something in the module's memory, until it is freed. @internal */
export class Owned<T extends { free(): void }> {
  #value: T | undefined;
  readonly #name: string;

  constructor(name: string, value: T) {
    this.#name = name;
    this.#value = value;
  }

  get value(): T {
    if (!this.#value) throw new Error(`this ${this.#name} has been freed`);
    return this.#value;
  }

  free(): void {
    this.#value?.free();
    this.#value = undefined;
  }
}
