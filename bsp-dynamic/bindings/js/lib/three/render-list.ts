// All that depends on how `WebGLRenderer` lists what it will draw.
//
// The renderer walks the scene as ever, and so settles visibility, layers, levels of detail and culling.
// Its lists of transparent items are then rewritten. Shadows, picking and exporters never meet the result.

import {
  type BufferGeometry,
  LOD,
  Mesh,
  MeshBasicMaterial,
  Sphere,
  type ArrayCamera,
  type Box3,
  type Camera,
  type GeometryGroup,
  type Layers,
  type Line,
  type Material,
  type Object3D,
  type Points,
  type Scene,
  type Sprite,
  type WebGLRenderer,
} from "three";

/** What three.js can draw. */
export type Drawable = Mesh | Line | Points | Sprite;

/** One draw call. */
export interface Item {
  readonly object: Drawable;
  readonly geometry: BufferGeometry;
  readonly material: Material;
  readonly group: GeometryGroup | null;
  readonly groupOrder: number;
  readonly renderOrder: number;
  /** Where it is in the world. Only an item that a rewriting has made has this. */
  readonly bounds?: () => Box3;
}

/** What one camera is about to draw, in order. */
export interface Pass {
  readonly camera: Camera;
  /** Whether it is within another render, as a mirror's is. */
  readonly isNested: boolean;
  /** Differs between renderers, and between a render and any that is within it. */
  readonly list: number;
  /** The same for a render and all that are within it. */
  readonly frame: number;
  /** Whether three.js goes by `renderOrder` and depth. */
  readonly sortsObjects: boolean;
  /** The geometries that new items use, which three.js has yet to upload. */
  readonly geometries: BufferGeometry[];
  transmissive: Item[];
  transparent: Item[];
}

/** Gives a pass other lists, or leaves it alone. It must not throw. */
export type Rewrite = (pass: Pass) => void;

interface RenderList {
  readonly transmissive: Item[];
  readonly transparent: Item[];
  finish: () => void;
  sort: (...comparisons: unknown[]) => void;
}

const QUEUES = ["transmissive", "transparent"] as const;
const UNSEEN = new MeshBasicMaterial({ visible: false });

/** For the render that each renderer is beginning. */
const pending = new WeakMap<WebGLRenderer, Rewrite[]>();
/** What each renderer last sorted with, which only its call of `sort` reveals. */
const comparisons = new WeakMap<WebGLRenderer, unknown[]>();
const listNumbers = new WeakMap<RenderList, number>();
let [frame, lists] = [0, 0];

/** An object that follows another in all but the given fields. The other is left as it is. */
export function inheriting<T extends object, F extends object>(source: T, fields: F): T & F {
  return Object.create(source, Object.getOwnPropertyDescriptors(fields)) as T & F;
}

/** Has the next call of a method go to `replacement`. The method is itself again by then. */
function once<T, K extends keyof T>(owner: T, name: K, replacement: T[K] & ((...values: never[]) => unknown)): void {
  const method = owner[name];
  owner[name] = ((...values: never[]) => {
    owner[name] = method;
    return replacement(...values);
  }) as T[K];
}

/** Has the render that is beginning go through `rewrite`. */
export function rewriteRender(renderer: WebGLRenderer, scene: Scene, camera: Camera, rewrite: Rewrite): void {
  if (pending.get(renderer)?.push(rewrite)) return;
  const rewrites = [rewrite];
  pending.set(renderer, rewrites);
  once(renderer.renderLists, "get", (listed: Scene, nesting: number) => {
    pending.delete(renderer);
    const found = renderer.renderLists.get(listed, nesting);
    const list = found as unknown as RenderList;
    if (nesting === 0) frame++;
    const number = listNumbers.get(list) ?? lists++;
    listNumbers.set(list, number);
    const pass = { camera, isNested: nesting > 0, list: number, frame, sortsObjects: renderer.sortObjects };
    afterWalk(scene, list, () => {
      if (pass.sortsObjects) sortEarly(renderer, list);
      const { transmissive, transparent } = list;
      const whole: Pass = { ...pass, transmissive, transparent, geometries: [] };
      rewriteEachCamera(whole, rewrites);
      for (const queue of QUEUES) if (whole[queue] !== list[queue]) refill(list[queue], whole[queue]);
      return whole.geometries;
    });
    return found;
  });
}

/**
 * Calls `work` when the renderer has walked all of a scene, and has it upload the geometries that
 * `work` gives. It uploads only what it walks, so the scene has one more child for the length of the walk.
 */
function afterWalk(scene: Scene, list: RenderList, work: () => BufferGeometry[]): void {
  const last = new LOD();
  const leave = (): void => {
    if (scene.children.includes(last)) scene.children.splice(scene.children.indexOf(last), 1);
  };
  last.layers.enableAll();
  last.update = () => {
    leave();
    last.children = work().map(carrierOf);
  };
  scene.children.push(last);
  // The walk does not enter a scene that is hidden.
  once(list, "finish", () => {
    leave();
    list.finish();
  });
}

const carriers = new WeakMap<BufferGeometry, Object3D>();

function carrierOf(geometry: BufferGeometry): Object3D {
  let carrier = carriers.get(geometry);
  if (!carrier) {
    carrier = Object.assign(new Mesh(geometry, UNSEEN), { frustumCulled: false, boundingSphere: new Sphere() });
    carrier.layers.enableAll();
    carriers.set(geometry, carrier);
  }
  return carrier;
}

/** Sorts a list as the renderer is about to, and keeps that later sort from undoing a rewriting. */
function sortEarly(renderer: WebGLRenderer, list: RenderList): void {
  list.sort(...(comparisons.get(renderer) ?? []));
  once(list, "sort", (...given: unknown[]) => {
    comparisons.set(renderer, given);
    const kept = QUEUES.map((queue) => list[queue].splice(0));
    list.sort(...given);
    QUEUES.forEach((queue, i) => {
      refill(list[queue], kept[i]);
    });
  });
}

function refill(list: Item[], items: readonly Item[]): void {
  list.length = 0;
  for (const item of items) list.push(item);
}

/** The cameras of an array share one list, so each gets a stretch of it that the others' layers fail. */
function rewriteEachCamera(whole: Pass, rewrites: readonly Rewrite[]): void {
  if (!("isArrayCamera" in whole.camera)) {
    for (const rewrite of rewrites) rewrite(whole);
    return;
  }
  const passes = (whole.camera as ArrayCamera).cameras.map((camera) => {
    const pass: Pass = { ...whole, camera };
    for (const queue of QUEUES) pass[queue] = whole[queue].filter(({ object }) => object.layers.test(camera.layers));
    for (const rewrite of rewrites) rewrite(pass);
    return pass;
  });
  for (const queue of QUEUES) {
    if (!passes.some((pass) => pass[queue].some((item) => item.bounds))) continue;
    whole[queue] = passes.flatMap((pass) => onlyFor(pass.camera, pass[queue]));
  }
}

function onlyFor(camera: Camera, items: readonly Item[]): Item[] {
  const layers = { test: (other: Layers) => other === camera.layers };
  const objects = new Map<Drawable, Drawable>();
  return items.map((item) => {
    const object = objects.get(item.object) ?? inheriting(item.object, { layers });
    objects.set(item.object, object);
    return { ...item, object };
  });
}
