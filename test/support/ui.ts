import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { BIN } from "./project.ts";

/** Runs `memslip ui` until the test ends. */
export async function startUi(project, args = ["--port", "0"]) {
  const child = spawn(process.execPath, [BIN, "ui", ...args], { cwd: project.root, env: project.env });
  const ended = once(child, "close");
  onTestFinished(async () => void (await Promise.all([child.kill(), ended])));
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child.stderr, "data")]);
  const url = new URL(/http:\S+/.exec(printed)?.[0] ?? String(printed));
  const call = async (name, input = {}) =>
    (await fetch(new URL(`/api/${name}${url.search}`, url), { method: "POST", body: JSON.stringify(input) })).json();
  return { child, ended, printed, url, call };
}
