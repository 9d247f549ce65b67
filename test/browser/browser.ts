import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startUi } from "../support/ui.ts";

const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
);
let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
});
afterAll(() => browser?.close());

/** Opens a project's page. The test fails on any script error, refusal by the policy or request to another origin. */
export async function visit(project, hash = "", options = {}) {
  const ui = await startUi(project);
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(ui.url.origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const open = (to) => page.goto(`${ui.url}#/${to}`);
  await open(hash);
  const named = (role) => (name) => page.getByRole(role, { name, exact: typeof name === "string" });
  return { ...ui, page, open, region: named("region"), link: named("link"), button: named("button") };
}

const POLL = { timeout: 20_000 };
export const soon = (read) => expect.poll(read, POLL);
export const textOf = (locator) => soon(async () => (await locator.allInnerTexts()).join("\n"));

export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
