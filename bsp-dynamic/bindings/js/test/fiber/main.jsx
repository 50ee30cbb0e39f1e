// The manual's recipe, in an app whose state the test sets.

import { Canvas, useThree } from "@react-three/fiber";
import { init, sortScene } from "bsp3d/three";
import { StrictMode, useEffect } from "react";
import { createRoot } from "react-dom/client";
import { DoubleSide, LinearSRGBColorSpace } from "three";
import { peel } from "../page/peeling.js";

await init();

function ExactTransparency() {
  const scene = useThree((state) => state.scene);
  useEffect(() => {
    const sorting = sortScene(scene);
    return () => sorting.restore();
  }, [scene]);
  return null;
}

function Balls({ count, onShown }) {
  const get = useThree((state) => state.get);
  useEffect(() => onShown(get()));
  return Array.from({ length: count }, (_, i) => (
    <mesh key={i} position={[0.4 * i - 2.2, Math.sin(i), Math.cos(2 * i)]}>
      <sphereGeometry args={[1, 10, 7]} />
      <meshBasicMaterial color={`hsl(${70 * i}, 100%, 50%)`} transparent opacity={0.4} side={DoubleSide} />
    </mesh>
  ));
}

const root = createRoot(document.querySelector("#app"));
let state;

/** Shows the app, and gives the pixels and the draw calls of a frame. */
window.show = async (count, isSorted) => {
  state = await new Promise((onShown) =>
    root.render(
      <StrictMode>
        <Canvas flat frameloop="never" dpr={1} gl={{ antialias: false }} camera={{ near: 1, far: 20 }}>
          {isSorted && <ExactTransparency />}
          <Balls count={count} onShown={onShown} />
        </Canvas>
      </StrictMode>,
    ),
  );
  const { gl: renderer, advance } = state;
  renderer.outputColorSpace = LinearSRGBColorSpace;
  advance(0);
  const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * 200 * 150)];
  gl.readPixels(0, 0, 200, 150, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return { pixels, calls: renderer.info.render.calls };
};

window.peeled = () => peel(state.gl, state.scene, state.camera);
