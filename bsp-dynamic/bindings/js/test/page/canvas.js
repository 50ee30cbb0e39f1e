import { init } from "bsp3d/three";
import * as THREE from "three";

await init();
export const renderer = new THREE.WebGLRenderer();
renderer.outputColorSpace = THREE.LinearSRGBColorSpace;

export function draw({ scene, camera }, by = renderer) {
  by.render(scene, camera);
  const [gl, { width, height }] = [by.getContext(), by.domElement];
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}

/** Our warnings since the page was opened, or since they were last taken out. */
export const warnings = [];
console.warn = (text) => String(text).startsWith("bsp3d") && warnings.push(text);
