// The reference: depth peeling, which finds each pixel's surfaces in turn and knows nothing of trees.

import * as THREE from "three";

const previous = { value: null };
const isFirst = { value: true };
const peeled = new WeakSet();

/** Makes a material opaque to depth, and blind to all that has been peeled off. */
function makePeel(material) {
  Object.assign(material, { blending: THREE.NoBlending, depthWrite: true, forceSinglePass: true });
  if (peeled.has(material)) return;
  peeled.add(material);
  material.needsUpdate = true;
  const own = material.onBeforeCompile;
  material.customProgramCacheKey = () => `peel ${own}`;
  material.onBeforeCompile = (shader) => {
    own(shader);
    Object.assign(shader.uniforms, { previous, isFirst });
    const test = "if (!isFirst && gl_FragCoord.z <= texelFetch(previous, ivec2(gl_FragCoord.xy), 0).r + 1e-7) discard;";
    shader.fragmentShader = `uniform highp sampler2D previous; uniform bool isFirst;\n${shader.fragmentShader.replace(/void main\(\) *{/, `$& ${test}`)}`;
  };
}

/** The exact picture of a scene on black, as RGBA from 0 to 255. It changes the scene's materials. */
export function peel(renderer, scene, camera, maxLayers = 40) {
  const { width, height } = renderer.domElement;
  scene.traverse((object) => [object.material ?? []].flat().forEach(makePeel));
  const targets = [0, 1].map(
    () =>
      new THREE.WebGLRenderTarget(width, height, {
        depthTexture: new THREE.DepthTexture(width, height, THREE.FloatType),
      }),
  );
  const picture = new Float32Array(4 * width * height);
  const light = new Float32Array(width * height).fill(1);
  const layer = new Uint8Array(picture.length);
  renderer.setClearAlpha(0);
  for (let depth = 0, isEmpty = false; !isEmpty; depth++) {
    if (depth === maxLayers) throw new Error("the scene has too many layers to peel");
    isFirst.value = depth === 0;
    previous.value = depth === 0 ? null : targets[(depth + 1) % 2].depthTexture;
    renderer.setRenderTarget(targets[depth % 2]);
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(targets[depth % 2], 0, 0, width, height, layer);
    isEmpty = true;
    for (let pixel = 0; pixel < light.length; pixel++) {
      const alpha = layer[4 * pixel + 3] / 255;
      if (alpha * light[pixel] > 0) isEmpty = false;
      for (let channel = 4 * pixel; channel < 4 * pixel + 3; channel++)
        picture[channel] += light[pixel] * alpha * layer[channel];
      light[pixel] *= 1 - alpha;
    }
  }
  renderer.setRenderTarget(null);
  renderer.setClearAlpha(1);
  targets.forEach((target) => target.dispose());
  return picture;
}
