import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { preview } from "vite";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find((file) => existsSync(file));
  if (!found) throw new Error("there is no Chromium on PATH: install it, or name it in CHROMIUM");
  return found;
}

/** Headless Chromium, with WebGL2 in software so that pictures are the same everywhere. */
export function launch() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      "--disable-background-networking",
    ],
  });
}

/** Opens a page. Its errors, three.js's and WebGL's included, gather in `problems`. */
export async function open(browser, url, viewport = { width: 640, height: 480 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" || /GL_INVALID|INVALID_/.test(message.text())) problems.push(message.text());
  });
  await page.goto(url);
  return { page, problems };
}

/** Serves the project's files as they are. `address` is that of the plain page. */
export async function servePages() {
  const config = { appType: "mpa", build: { outDir: "." }, preview: { host: "127.0.0.1", port: 0 }, logLevel: "error" };
  const server = await preview(config);
  return { address: `${server.resolvedUrls.local[0]}test/page/index.html`, close: () => server.close() };
}

/** Calls a function of one of a page's modules, which must cause no problem. */
export async function call({ page, problems }, module, name, ...values) {
  const result = await page.evaluate(
    async ([module, name, values]) => (await import(module))[name](...values),
    [module, name, values],
  );
  assert.deepEqual(problems.splice(0), []);
  return result;
}
