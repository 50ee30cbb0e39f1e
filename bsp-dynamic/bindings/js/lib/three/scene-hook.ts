// Hears of each render of the scene that an object is in. Nothing is added to the scene graph.

import type { Camera, Object3D, Scene, WebGLRenderer } from "three";

/** Is told of a render once the scene's matrices are final, and before anything is listed for drawing. */
export type Listener = (renderer: WebGLRenderer, scene: Scene, camera: Camera) => void;

type Callback = Scene["onBeforeRender"];

const CALLBACK = "onBeforeRender";
const hooks = new WeakMap<Object3D, SceneHook>();
const wrappedBy = new WeakMap<Callback, Callback>();

/** Makes a scene's `onBeforeRender` tell some listeners too. The user's own is still called, and can be set as ever. */
class SceneHook {
  readonly listeners = new Set<Listener>();
  readonly #scene: Scene;
  #isOwn: boolean;
  #wrapper: Callback | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#isOwn = Object.hasOwn(scene, CALLBACK);
    this.#wrap(Reflect.get(scene, CALLBACK));
    Object.defineProperty(scene, CALLBACK, {
      configurable: true,
      get: () => this.#wrapper,
      set: (callback: Callback) => {
        this.#isOwn = true;
        this.#wrap(wrappedBy.get(callback) ?? callback);
      },
    });
  }

  remove(): void {
    const callback = this.#wrapper && wrappedBy.get(this.#wrapper);
    this.#wrapper = undefined;
    Reflect.deleteProperty(this.#scene, CALLBACK);
    if (this.#isOwn) Reflect.set(this.#scene, CALLBACK, callback);
  }

  #wrap(callback: Callback): void {
    const wrapper: Callback = (...values) => {
      callback.apply(this.#scene, values);
      // A new callback often calls the one that it replaced.
      if (wrapper !== this.#wrapper) return;
      for (const listener of this.listeners) listener(values[0], this.#scene, values[2]);
    };
    wrappedBy.set(wrapper, callback);
    this.#wrapper = wrapper;
  }
}

/** An object, its parent, and so on. */
export function lineageOf(object: Object3D): Object3D[] {
  const lineage = [];
  for (let each: Object3D | null = object; each; each = each.parent) lineage.push(each);
  return lineage;
}

/** Has a listener told of every render of whichever scene an object is in, and returns how to stop that. */
export function listenToRenders(object: Object3D, listener: Listener): () => void {
  let lineage: Object3D[] = [];
  const stop = (): void => {
    for (const each of lineage.splice(0)) {
      each.removeEventListener("added", start);
      each.removeEventListener("removed", start);
      const hook = hooks.get(each);
      if (!hook?.listeners.delete(listener) || hook.listeners.size > 0) continue;
      hook.remove();
      hooks.delete(each);
    }
  };
  const start = (): void => {
    stop();
    lineage = lineageOf(object);
    for (const each of lineage) {
      each.addEventListener("added", start);
      each.addEventListener("removed", start);
      if (!("isScene" in each)) continue;
      const hook = hooks.get(each) ?? new SceneHook(each as Scene);
      hooks.set(each, hook);
      hook.listeners.add(listener);
    }
  };
  start();
  return stop;
}
