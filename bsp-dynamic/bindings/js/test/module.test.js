// Loading, size and memory. These run in order, in a module that nothing else has used.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { init, memoryBytes, Scene, Tree } from "bsp3d";
import * as THREE from "three";

const bytes = readFileSync(new URL(import.meta.resolve("bsp3d/bsp3d.wasm")));

test("use before loading is explained, and a failed load can be tried again", async () => {
  assert.throws(() => new Tree([]), /await init\(\)/);
  assert.throws(() => new Scene(), /await init\(\)/);
  await assert.rejects(init(new Uint8Array(8)), /could not load its WebAssembly module/);
  await Promise.all([init(bytes), init()]);
  assert.equal(new Tree([]).vertices.length, 0);
});

test("the module is at most 350 kB gzipped", (t) => {
  const { length } = gzipSync(bytes);
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 350_000, `${length} bytes`);
});

test("memory is flat over 10,000 frames", (t) => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { attributes, index } = new THREE.TorusGeometry(1, 0.4, 4, 6);
  const build = () => new Tree(attributes.position.array, index.array);
  const [scene, tree, matrix] = [new Scene(), build(), new THREE.Matrix4()];
  const order = tree.order();
  const objects = [0, 1, 2].map(() => scene.add(tree, undefined, { normal: attributes.normal }));
  const play = (frames) => {
    for (let frame = 0; frame < frames; frame++) {
      const time = (2 * Math.PI * (frame % 200)) / 200;
      if (frame % 10 === 0) {
        const fresh = build();
        scene.remove(objects.shift());
        objects.push(scene.add(fresh, undefined, { normal: attributes.normal }));
        fresh.free();
      }
      objects.forEach((object, i) =>
        scene.setTransform(
          object,
          matrix.makeRotationX(i * time + i).setPosition(i / 2, Math.sin(time + i), 0).elements,
        ),
      );
      if (frame % 4 === 0) {
        const stretched = attributes.position.array.map((x) => x * (1.2 + 0.2 * Math.sin(time + x)));
        scene.deform(objects[0], stretched, { normal: attributes.normal });
      }
      const eye = [5 * Math.sin(time), 2, 5 * Math.cos(time)];
      order.update(eye);
      scene.frame(eye);
      assert.throws(() => order.update([NaN, 0, 0]));
    }
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return { module: memoryBytes(), script: heapUsed + arrayBuffers };
  };
  const [warm, after] = [play(1000), play(10_000)];
  t.diagnostic(JSON.stringify({ warm, after }));
  assert.equal(after.module, warm.module);
  assert.ok(after.script - warm.script < 500_000);
});
