// Checks of what callers give. WebAssembly would quietly turn a wrong value into some number.

/** x, y and z. */
export type Vector = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };

/** The eye of a perspective camera, or the way that an orthographic one looks. */
export type View = Vector | { readonly direction: Vector };

/** An affine transform: 16 numbers in column-major order, as WebGL and three.js keep them. */
export type Matrix = ArrayLike<number>;

/** `itemSize` numbers, from 1 to 4, for each vertex of a mesh. */
export interface Attribute {
  readonly array: ArrayLike<number>;
  readonly itemSize: number;
}

const MAX_INTEGER = 2 ** 32 - 1;

function describe(value: unknown): string {
  if (typeof value === "object" && value !== null) return Object.prototype.toString.call(value);
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function isTypedArray(value: unknown): value is ArrayLike<number | bigint> {
  return ArrayBuffer.isView(value) && "length" in value;
}

/** @internal */
export function numbers(name: string, value: unknown): ArrayLike<number> {
  if (!isTypedArray(value) && !Array.isArray(value)) {
    throw new TypeError(`${name} must be an array or a typed array, not ${describe(value)}`);
  }
  const array: ArrayLike<unknown> = value;
  const toCheck = Array.isArray(value) ? array.length : Math.min(array.length, 1);
  for (let i = 0; i < toCheck; i++) {
    if (typeof array[i] !== "number") {
      throw new TypeError(`${name}[${i}] must be a number, not ${describe(array[i])}`);
    }
  }
  return array as ArrayLike<number>;
}

/** @internal */
export function integer(name: string, value: unknown, least = 0, most = MAX_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${describe(value)}`);
}

/** @internal */
export function duration(name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0) return value;
  throw new RangeError(`${name} must be a number of milliseconds, 0 or more, not ${describe(value)}`);
}

/** @internal */
export function integers(name: string, value: unknown): Uint32Array {
  if (value instanceof Uint32Array) return value;
  const given = numbers(name, value);
  const converted = new Uint32Array(given);
  const wrong = converted.findIndex((number, i) => number !== given[i]);
  if (wrong >= 0) integer(`${name}[${wrong}]`, given[wrong]);
  return converted;
}

/** The numbers, and whether they had been rounded to single precision. @internal */
export function coordinates(name: string, value: unknown): [Float64Array, boolean] {
  // The glue copies from any array of numbers, so there is no need to convert it first.
  return [numbers(name, value) as Float64Array, value instanceof Float32Array];
}

/** @internal */
export function matrix(value: unknown): [Float64Array, boolean] {
  const checked = coordinates("the transform", value);
  const { length } = checked[0];
  if (length !== 16) throw new RangeError(`the transform must have 16 numbers, but has ${length}`);
  return checked;
}

/** @internal */
export function requireLength(name: string, { length }: ArrayLike<number>, itemSize: number, vertices: number): void {
  if (length !== vertices * itemSize) {
    throw new RangeError(`${name} must have ${itemSize} numbers for each of ${vertices} vertices, but has ${length}`);
  }
}

/** @internal */
export function attribute(name: string, given: Attribute | undefined, vertices: number): Float32Array {
  const values = numbers(name, given?.array);
  const itemSize = integer(`the item size of ${name}`, given?.itemSize, 1, 4);
  requireLength(name, values, itemSize, vertices);
  return values instanceof Float32Array ? values : new Float32Array(values);
}

/** @internal */
export function vector(name: string, value: unknown): [number, number, number] {
  const hasFields = typeof value === "object" && value !== null && "x" in value && "y" in value && "z" in value;
  const xyz = numbers(name, hasFields ? [value.x, value.y, value.z] : value);
  if (xyz.length !== 3) throw new RangeError(`${name} must have 3 numbers, but has ${xyz.length}`);
  return [xyz[0], xyz[1], xyz[2]];
}

/** The place of a value among those that it may be. @internal */
export function choice(name: string, value: unknown, choices: readonly string[]): number {
  const place = choices.findIndex((each) => each === value);
  if (place < 0) throw new RangeError(`${name} must be ${choices.map(describe).join(" or ")}, not ${describe(value)}`);
  return place;
}

/** x, y, z, and whether they are a direction. @internal */
export function view(value: unknown): [number, number, number, boolean] {
  const isDirection = typeof value === "object" && value !== null && "direction" in value;
  return isDirection ? [...vector("the direction", value.direction), true] : [...vector("the eye", value), false];
}
