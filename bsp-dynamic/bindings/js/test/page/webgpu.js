import { init, sortScene } from "bsp3d/three";
import * as THREE from "three";

/** Whether sorting leaves the picture of `WebGPURenderer` as it was, and our warnings. */
export async function underWebGpu() {
  await init();
  const warnings = [];
  console.warn = (text) => String(text).startsWith("bsp3d") && warnings.push(text);
  const renderer = new THREE.WebGPURenderer({ forceWebGL: true });
  await renderer.init();
  const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.5 });
  const scene = new THREE.Scene().add(...[0, 1].map(() => new THREE.Mesh(new THREE.BoxGeometry(), material)));
  const camera = new THREE.PerspectiveCamera().translateZ(3);
  const picture = () => (renderer.render(scene, camera), renderer.domElement.toDataURL());
  const [blank, plain] = [renderer.domElement.toDataURL(), picture()];
  const sorting = sortScene(scene);
  const areAlike = [picture(), picture()].every((each) => each === plain);
  sorting.restore();
  return { isDrawn: plain !== blank, areAlike, warnings };
}
