import { WebGLRenderer } from "three";

const ANSWERS = {
  getParameter: (name) => (/VERSION/.test(name) ? "WebGL 2.0" : /BOX|VIEWPORT$/.test(name) ? [0, 0, 1, 1] : 16),
  getContextAttributes: () => ({}),
  getShaderPrecisionFormat: () => ({ precision: 23 }),
  getExtension: (name) => (/float/.test(name) ? {} : null),
  getProgramParameter: () => 0,
};

/** three.js's own renderer, for Node, over a context that takes every call and draws nothing. */
export function drawless() {
  const answer = (_, name) => ANSWERS[name] ?? (/^[A-Z]/.test(name) ? name : () => ({}));
  const canvas = { width: 1, height: 1, style: {}, addEventListener() {} };
  const renderer = new WebGLRenderer({ canvas, context: new Proxy({}, { get: answer }) });
  renderer.debug.checkShaderErrors = false;
  return renderer;
}
