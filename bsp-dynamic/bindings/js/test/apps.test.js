// Adding our line to an existing app never makes its picture worse, on the oldest and the newest three.js.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { build } from "vite";
import { call, launch, open, servePages } from "./browser.js";
import { likeness } from "./page/likeness.js";

const MATCH = 0.995;
let server, browser;

before(async () => ([server, browser] = await Promise.all([servePages(), launch()])));
after(async () => {
  await browser?.close();
  await server?.close();
});

const each = (frames, name) => frames.map((frame) => frame[name]);
const oneCall = (frames) => assert.deepEqual(each(frames, "calls"), [1]);
/** After the first frame, the scene is given no geometry and at most this many transforms. */
const moves = (most) => (frames) =>
  assert.deepEqual(
    frames.slice(1).filter(({ edits, moves }) => edits > 0 || moves > most),
    [],
  );
const unsorted = (frames) => assert.ok(!each(frames, "exact").includes(true));

/** Apps that three.js draws rightly. Some have a further check, or one warning. */
const AS_PLAIN = {
  withUpdateMethods: {},
  twoSortingsInTurn: {},
  spriteBetweenPanes: {},
  pointsBetweenPanes: {},
  linesBetweenPanes: {},
  skippedMeshBetweenPanes: { warning: /callback/ },
  overlayBetweenPanes: {},
  meshOfAnotherRootBetweenPanes: {},
  wideSkippedMeshBetweenBalls: { warning: /callback/ },
  meshWithRenderOrder: {},
  groupWithRenderOrder: {},
  ownTransparentSort: {},
  particlesBehindASolid: {},
  skippedPointsAroundASolid: { warning: /callback/ },
  skippedPointsMostlyBeforeASolid: { warning: /callback/ },
  textureThatArrivesLate: {},
  comingAndGoing: { check: (frames) => assert.deepEqual(each(frames, "links").slice(1), [0, 0, 0, 0, 0]) },
  highlightOnAnOpaqueMesh: {},
  maskedByItsOwnDepth: {},
  flattened: {},
  editedBeforeTheFirstFrame: {},
  overriddenWithSortMesh: {},
  sortedAfterAPlainFrame: {},
  callbackThatSetsAColor: {},
  transmissiveWithSortMesh: {},
  everyKindOfMaterial: {},
  shaderThatPlacesItsMesh: { warning: /shader places/ },
  mostlyOutOfView: {
    check: (frames) => {
      for (const { triangles, plain } of [frames[0], frames.at(-1)]) {
        // three.js draws each triangle in both of its passes.
        assert.ok(triangles <= plain.triangles, `${triangles} against ${plain.triangles}`);
      }
    },
  },
  tooManyBalls: { warning: /fragment limit of 1500000/, check: unsorted },
  tooManyCuts: { warning: /fragment limit of 2000/, check: unsorted },
  tooLittleMemory: { warning: /memory limit of 1000000/, check: unsorted },
};

/** Apps that three.js draws wrongly in some frame. */
const AS_PEELED = {
  aModelAndItsClone: {},
  viewInTheProjection: {},
  parallelViewInTheProjection: {},
  arrayCamera: {},
  skippedMeshInABall: { warning: /callback/ },
  linesThroughPanes: {},
  pointsThroughAPane: {},
  labelsOnAModel: {},
  smoke: { check: ([{ calls }]) => assert.ok(calls <= 5, `${calls} calls`) },
  unreadIntegerAttribute: {},
  foreignFields: { check: oneCall },
  unlikePhongNumbers: { check: oneCall },
  unlikePhysicalNumbers: { check: oneCall },
  // The caster's calls are the same for both, and three.js has one for each of four balls.
  unlikeReceiveShadow: { check: ([{ calls, plain }]) => assert.equal(calls - 1, plain.calls - 4) },
  // The pane that stands still is what moves in the model's space.
  turntable: { check: moves(1) },
  fading: { check: moves(0) },
  partlyFading: { check: (frames) => assert.deepEqual([frames[0].builds, frames.at(-1).builds], [3, 0]) },
  opaqueForOnePass: { check: moves(0) },
  rigidSkin: { check: moves(0) },
  robot: { check: moves(1) },
  withABudget: { check: (frames) => assert.ok(frames[0].renders > 1 && !each(frames, "exact").includes(false)) },
};

for (const three of ["three", "three-oldest"]) {
  describe(three, () => {
    let tab;
    before(async () => (tab = await open(browser, `${server.address}?three=${three}`)));
    after(() => tab?.page.close());

    for (const [name, { check, warning }] of Object.entries({ ...AS_PLAIN, ...AS_PEELED })) {
      const isPeeled = name in AS_PEELED;
      test(`${name} matches ${isPeeled ? "depth peeling" : "plain three.js"}`, async () => {
        const { frames, warnings } = await call(tab, "./play.js", "play", name, isPeeled);
        assert.ok(Math.min(...each(frames, "likeness")) >= MATCH, String(each(frames, "likeness")));
        assert.ok(Math.max(...each(frames, "blank")) < 0.95, "there is something to see");
        if (isPeeled)
          assert.ok(
            frames.some(({ plain }) => plain.likeness < MATCH),
            "three.js's order is wrong",
          );
        assert.equal(warnings.length, warning ? 1 : 0, warnings.join());
        if (warning) assert.match(warnings[0], warning);
        check?.(frames);
      });
    }

    test("a highlight stays on its mesh with a logarithmic depth buffer", async () => {
      const options = { logarithmicDepthBuffer: true };
      const { alike, fragments } = await call(tab, "./play.js", "playWith", options, "highlightOnAnOpaqueMesh");
      assert.ok(alike >= MATCH && fragments > 0, String(alike));
    });

    test("solids hide what is behind them while the budget leaves the order rough", async () => {
      const { alike, frame, finished } = await call(tab, "./play.js", "playUntilBuilt", "solidsInARoughOrder");
      assert.ok(frame < 500 && !finished);
      assert.ok(alike >= MATCH, String(alike));
    });

    test("objects, materials and what is exported from them are left alone", async () => {
      const traces = await call(tab, "./play.js", "traces");
      assert.deepEqual(traces, { changed: ["onBeforeRender"], isSavedAlike: true, calls: 1, left: [], lost: 0 });
    });

    test("after compileAsync, the first frame compiles nothing", async () => {
      const { ahead, late, exact } = await call(tab, "./play.js", "compiled");
      assert.ok(ahead > 0 && exact);
      assert.equal(late, 0);
    });

    test("hair past the fragment limit is tried again seldom, and sorted again once it can be", async () => {
      const { atFirst, whileTangled, attempts, atLast, skipped, warnings } = await call(
        tab,
        "./play.js",
        "tangled",
        200,
      );
      assert.deepEqual([atFirst, whileTangled.includes(true), atLast, skipped], [true, false, true, 0]);
      assert.ok(attempts >= 2 && attempts <= 4, `${attempts} attempts`);
      assert.equal(warnings.length, 1);
    });

    test("WebGPURenderer draws as it did, with one warning", async (t) => {
      const other = await open(browser, `${server.address}?three=${three}&build=webgpu`);
      t.after(() => other.page.close());
      const { isDrawn, areAlike, warnings } = await call(other, "./webgpu.js", "underWebGpu");
      assert.ok(isDrawn && areAlike);
      assert.match(warnings.join("|"), /^[^|]*only WebGLRenderer[^|]*$/);
    });

    test("a react-three-fiber app is right in one draw call, as it changes and until the line is taken out", async (t) => {
      const outDir = `dist/${three}`;
      const resolve = { alias: [{ find: /^three$/, replacement: three }] };
      await build({ root: "test/fiber", base: "./", logLevel: "error", resolve, build: { outDir, minify: false } });
      const { page, problems } = await open(browser, new URL(`../fiber/${outDir}/index.html`, server.address).href);
      t.after(() => page.close());
      await page.waitForFunction(() => window.show);
      const show = (...values) => page.evaluate((values) => window.show(...values), values);
      const [fewer, sorted, plain] = [await show(5, true), await show(12, true), await show(12, false)];
      const right = await page.evaluate(() => window.peeled());
      assert.deepEqual(each([fewer, plain, sorted], "calls"), [1, 24, 1]);
      assert.ok(likeness(sorted.pixels, right) >= MATCH && likeness(plain.pixels, right) < MATCH);
      assert.deepEqual(problems, []);
    });
  });
}
