// The demo page, used as a visitor would. It also shows that the package works through a bundler.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { TorusKnotGeometry } from "three";
import { build, createServer, preview } from "vite";
import { launch, open } from "./browser.js";

const address = { host: "127.0.0.1", port: 0 };
const config = { root: "demo", logLevel: "error", server: address, preview: address };
let browser;

before(async () => (browser = await launch()));
after(() => browser?.close());

/** A knot as a glTF file and its buffer. */
function knotFiles() {
  const { position } = new TorusKnotGeometry(1, 0.3, 32, 6).toNonIndexed().attributes;
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, type: "VEC3", count: position.count, min: [-2, -2, -1], max: [2, 2, 1] },
    ],
    bufferViews: [{ buffer: 0, byteLength: position.array.byteLength }],
    buffers: [{ uri: "a%20knot.bin", byteLength: position.array.byteLength }],
  };
  return [
    { name: "<b>knot.gltf", mimeType: "model/gltf+json", buffer: Buffer.from(JSON.stringify(gltf)) },
    { name: "a knot.bin", mimeType: "application/octet-stream", buffer: Buffer.from(position.array.buffer) },
  ];
}

test("the bundled demo switches order, shows the frame time and opens a glTF file", async (t) => {
  await build(config);
  const server = await preview(config);
  t.after(() => server.close());
  const { page, problems } = await open(browser, server.resolvedUrls.local[0]);
  t.after(() => page.close());

  await page.getByText(/ms a frame.*\b3 draw calls/s).waitFor();
  await page.getByLabel("three.js's order").check();
  await page.getByText(/\b14 draw calls/).waitFor();
  await page.getByLabel("bsp3d's order").check();
  await page.getByText(/\b3 draw calls/).waitFor();

  const files = knotFiles();
  await page.locator("#files").setInputFiles(files[0]);
  await page.getByText("needs a knot.bin").waitFor();
  await page.locator("#files").setInputFiles(files);
  await page.getByText("Showing <b>knot.gltf.").waitFor();
  assert.deepEqual(problems, []);
});

test("the demo runs from a development server", async (t) => {
  const server = await (await createServer(config)).listen();
  t.after(() => server.close());
  const { page, problems } = await open(browser, server.resolvedUrls.local[0]);
  t.after(() => page.close());
  await page.getByText(/\b3 draw calls/).waitFor();
  assert.deepEqual(problems, []);
});
