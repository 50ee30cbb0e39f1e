// What three.js draws in Chromium, from a plain page.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { call as callIn, launch, open, servePages } from "./browser.js";

const MATCH = 0.995;
let server, browser, tab;

before(async () => {
  [server, browser] = await Promise.all([servePages(), launch()]);
  tab = await open(browser, server.address);
});

after(async () => {
  await browser?.close();
  await server?.close();
});

const call = (name, ...values) => callIn(tab, "./compare.js", name, ...values);
const percent = (share) => `${(100 * share).toFixed(2)}%`;

const SCENES = [
  { name: "pond", frames: 10, calls: 2 },
  { name: "orthographic", frames: 3, calls: 2 },
  { name: "mirroredAndSheared", frames: 4 },
  { name: "farFromTheOrigin", frames: 2, calls: 2 },
  { name: "manyMaterials", frames: 3 },
  { name: "instanced", frames: 3, calls: 1 },
  { name: "edited", frames: 15 },
  { name: "waves", frames: 9, calls: 2 },
  { name: "posed", frames: 5 },
  { name: "nestedRender", frames: 2 },
  { name: "oneMesh", frames: 4, calls: 1 },
  { name: "oneMeshWithGroups", frames: 4 },
  { name: "oneMeshEdited", frames: 4, calls: 1 },
  { name: "oneMeshPosed", frames: 5 },
];

for (const { name, frames, calls } of SCENES) {
  test(`${name}: every frame matches depth peeling, and three.js's own order does not`, async (t) => {
    const result = await call("compare", name, frames);
    const [worst, stockBest] = [Math.min(...result.ours), Math.max(...result.stock)];
    t.diagnostic(
      `ours: at least ${percent(worst)}; stock: ${percent(Math.min(...result.stock))} to ${percent(stockBest)}`,
    );
    assert.deepEqual(result.skipped, []);
    assert.ok(worst >= MATCH, result.ours.map(percent).join(" "));
    assert.ok(stockBest < MATCH, result.stock.map(percent).join(" "));
    if (calls) assert.deepEqual(result.calls, Array(frames).fill(calls));
    assert.equal(result.restored, 1, "restoring gives three.js's own picture");
  });
}

test("meshes that are posed in their own shaders are drawn as they were, with one warning", async () => {
  const { alike, warnings, skipped } = await call("compareWithStock", "unposable");
  assert.deepEqual(alike, [1, 1, 1]);
  assert.deepEqual(
    skipped,
    ["morphing", "skinned"].map((name) => `${name}: it is skinned or morphs in a shader of its own`),
  );
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /"(morphing|skinned)"/);
});

test("a mesh that turns invalid is still drawn, with one warning", async () => {
  const { alike, warnings, skipped } = await call("compareWithStock", "invalid");
  assert.ok(Math.min(...alike) >= MATCH, String(alike));
  assert.match(skipped.join(), /^broken: the transform is not affine/);
  assert.equal(warnings.length, 1);
});

for (const name of ["shadowed", "overridden", "decals"]) {
  test(`${name}: what three.js gets right looks as it did`, async () => {
    const { alike, warnings } = await call("compareWithStock", name);
    assert.ok(Math.min(...alike) >= MATCH, String(alike));
    assert.deepEqual(warnings, []);
  });
}

for (const name of ["pond", "oneMesh"]) {
  test(`${name}: restoring leaves nothing on the GPU, however many cameras there were`, async () => {
    const [before, after] = await call("leftovers", name);
    assert.deepEqual(after, before);
  });
}

test("it runs in a worker, whose arrays can be transferred", async () => {
  const indices = await tab.page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker("./worker.js", { type: "module" });
        worker.onmessage = ({ data }) => resolve([...data]);
        worker.onerror = ({ message }) => reject(new Error(message));
      }),
  );
  assert.deepEqual(indices, [3, 4, 5, 0, 1, 2]);
});
