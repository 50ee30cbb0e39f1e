import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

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
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}

/** Opens a page. Its errors, three.js's and WebGL's included, gather in `problems`. */
export async function open(browser, url) {
  const page = await browser.newPage({ viewport: { width: 640, height: 480 } });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" || /GL_INVALID|INVALID_/.test(message.text())) problems.push(message.text());
  });
  await page.goto(url);
  return { page, problems };
}
