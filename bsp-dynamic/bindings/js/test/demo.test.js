// The demo page, used as a visitor would. It also shows that the package works through a bundler.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launch, open } from "./browser.js";

const address = { host: "127.0.0.1", port: 0 };
const config = { root: "demo", logLevel: "error", server: address, preview: address };
const folder = mkdtempSync(join(tmpdir(), "bsp3d-"));
let browser, server, page, problems;

before(async () => {
  [browser] = await Promise.all([launch(), build(config)]);
  server = await preview(config);
  ({ page, problems } = await open(browser, server.resolvedUrls.local[0], { width: 480, height: 240 }));
});

after(async () => {
  await browser?.close();
  await server?.close();
  rmSync(folder, { recursive: true });
});

const file = (name, contents) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
const choose = (...files) => page.locator("#files").setInputFiles(files);
const says = (text) => page.locator("#message").filter({ hasText: text }).waitFor();

/** An upright square as a glTF file and its buffer. Its texture, if it has one, cuts it out. */
function square(name, image) {
  const corners = new Float32Array([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0]);
  const accessor = { bufferView: 0, componentType: 5126, count: 6 };
  const material = { extensions: { KHR_materials_unlit: {} }, alphaMode: "MASK", alphaCutoff: 0.7 };
  const gltf = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, ...(image && { material: 0 }) }] }],
    materials: [{ ...material, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: image }],
    accessors: [
      { ...accessor, type: "VEC3", min: [-1, -1, 0], max: [1, 1, 0] },
      { ...accessor, type: "VEC2" },
    ],
    bufferViews: [{ buffer: 0, byteLength: corners.byteLength }],
    buffers: [{ uri: "a%20square.bin", byteLength: corners.byteLength }],
  };
  return [file(name, JSON.stringify(gltf)), file("a square.bin", corners.buffer)];
}

async function magentaImage() {
  const url = await page.evaluate(() => {
    const context = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
    Object.assign(context, { fillStyle: "#f0f" }).fillRect(0, 0, 1, 1);
    return context.canvas.toDataURL();
  });
  return Buffer.from(url.split(",")[1], "base64");
}

/** The share of the scene's pixels that are magenta in the next frame. */
function magenta() {
  return page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const context = new OffscreenCanvas(40, 40).getContext("2d");
    context.drawImage(document.querySelector("canvas"), 0, 0, 40, 40);
    const { data } = context.getImageData(0, 0, 40, 40);
    const isMagenta = (_, at) => at % 4 === 0 && Math.min(data[at], data[at + 2]) > data[at + 1] + 90;
    return data.filter(isMagenta).length / 1600;
  });
}

test("it switches order, shows the frame time and says what to look for", async () => {
  await page.getByText(/ms a frame.*\b3 draw calls/s).waitFor();
  await page.getByText("watch where things meet the water").waitFor();
  await page.getByLabel("three.js's order").check();
  await page.getByText(/\b14 draw calls/).waitFor();
  await page.getByLabel("bsp3d's order").check();
  await page.getByText(/\b3 draw calls/).waitFor();
  await page.getByLabel("Pause").check();
  await page.getByLabel("Keep the frame rate").check();
  await page.getByText("The order is exact").waitFor();
  await page.getByLabel("Keep the frame rate").uncheck();
  assert.deepEqual(problems, []);
});

test("it names a missing buffer and a damaged file, and opens the same files twice", async () => {
  const files = square("<b>square.gltf");
  await choose(files[0]);
  await says("needs a square.bin");
  await choose(files[0], file("a square.bin", "cut short"));
  await says("<b>square.gltf is damaged or cut short");
  await choose(file("notes.glb", "glTF"));
  await says("notes.glb is damaged");
  await choose(...files);
  await says("Showing <b>square.gltf.");
  // A browser reports no change for the files that the input still holds.
  assert.equal(await page.locator("#files").inputValue(), "");
  assert.deepEqual(problems, []);
});

test("it names a missing texture, and finds one in a dropped folder; a cut-out survives as glass", async () => {
  const files = square("leaf.gltf", "textures/leaf.png");
  await choose(...files);
  await says(/Showing leaf.gltf.\s+Missing or damaged: textures\/leaf.png/);
  problems.length = 0;
  assert.equal(await magenta(), 0);

  const decoy = file("other/leaf.png", "no image");
  for (const { name, buffer } of [...files, decoy, file("textures/leaf.png", await magentaImage())]) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), buffer);
  }
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 350, y: 120, data });
  }
  await says(/^Showing leaf.gltf.$/);
  assert.ok((await magenta()) > 0.02);
  assert.deepEqual(problems, []);
});

test("a model is framed after the visitor has moved the view, and a button leads back", async () => {
  const chooseFolder = async () => {
    await choose(file("none.txt", ""));
    await says("no .glb or .gltf");
    await page.locator("#folder").setInputFiles(folder);
    await says(/^Showing leaf.gltf.$/);
  };
  await chooseFolder();
  const framed = await magenta();
  await page.mouse.move(350, 120);
  await page.mouse.wheel(0, 3000);
  await page.mouse.down({ button: "right" });
  await page.mouse.move(470, 10);
  await page.mouse.up({ button: "right" });
  assert.ok((await magenta()) < framed / 2);
  await chooseFolder();
  assert.equal(await magenta(), framed);

  const back = page.getByRole("button", { name: "Back to the opening scene" });
  await back.click();
  await back.waitFor({ state: "hidden" });
  await page.getByText(/\b3 draw calls, \d{5} triangles/).waitFor();
  assert.equal(await page.locator("#message").textContent(), "");
});

test("it says that it is loading, and a slow load gives way to a later one", async () => {
  await page.evaluate(() => {
    const { arrayBuffer } = Blob.prototype;
    const held = new Promise((resolve) => (window.release = resolve));
    File.prototype.arrayBuffer = async function () {
      if (this.name === "slow.gltf") await held;
      return arrayBuffer.call(this);
    };
    // A load ends by giving up its addresses.
    URL.revokeObjectURL = () => (window.ended = (window.ended ?? 0) + 1);
  });
  await choose(...square("slow.gltf"));
  await says("Loading…");
  await choose(...square("quick.gltf"));
  await says("Showing quick.gltf.");
  await page.evaluate(() => window.release());
  await page.waitForFunction(() => window.ended === 2);
  assert.equal(await page.locator("#message").textContent(), "Showing quick.gltf.");
});

test("on a phone, either way up, the panel is beside the scene and its message is on screen", async () => {
  await page.getByLabel("Turn it to glass").scrollIntoViewIfNeeded();
  for (const size of [
    { width: 390, height: 664 },
    { width: 664, height: 300 },
  ]) {
    await page.setViewportSize(size);
    const [scene, panel, message] = await Promise.all(
      ["canvas", "form", "#message"].map((selector) => page.locator(selector).boundingBox()),
    );
    assert.ok(panel.x + panel.width <= scene.x + 1 || scene.y + scene.height <= panel.y + 1);
    assert.ok(scene.width * scene.height > 0.5 * size.width * size.height);
    assert.ok(message.height > 0 && message.y >= panel.y && message.y + message.height <= size.height);
  }
  await page.close();
});

test("a failed start is explained", async (t) => {
  const failing = await browser.newPage();
  t.after(() => failing.close());
  const starts = async (text) => {
    await failing.goto(server.resolvedUrls.local[0]);
    await failing.getByText(text).waitFor();
  };
  await failing.route("**/*.wasm", (route) => route.abort());
  await starts(/could not start.*could not load its WebAssembly module/s);
  await failing.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await starts(/could not start.*WebGL context/s);
  await failing.route("**/*.js", (route) => route.abort());
  await starts(/could not start.*code did not load/s);
});

test("the demo runs from a development server", async (t) => {
  const server = await (await createServer(config)).listen();
  t.after(() => server.close());
  const { page, problems } = await open(browser, server.resolvedUrls.local[0], { width: 480, height: 240 });
  t.after(() => page.close());
  await page.getByText(/\b3 draw calls/).waitFor();
  assert.deepEqual(problems, []);
});
