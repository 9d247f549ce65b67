import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { findHost, findIsolation, runHost } from "./run-host.mjs";

export const hasClient = (name) => existsSync(join(import.meta.dirname, "node_modules/.bin", name));

export const shell = (command) => ({ tool: "Bash", input: { command } });

/** Every string in a request, as the model would read it. */
function textOf(value) {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(textOf).join("\n") : "";
}

/** Runs a real client in a project, against the mock model. `turns` holds what the model was sent each time. */
export async function session(project, options = {}) {
  const { PATH, MEMSLIP_HOME, MEMSLIP_NO_SYNTHESIS, GIT_AUTHOR_NAME } = project.env;
  const env = { PATH, MEMSLIP_HOME, MEMSLIP_NO_SYNTHESIS, GIT_AUTHOR_NAME, ...options.env };
  const result = await runHost({ host: "claude", project: project.root, ...options, env });
  // A client that is closing can still write to its home.
  onTestFinished(() => vi.waitFor(() => rmSync(result.dir, { recursive: true, force: true }), { timeout: 10_000 }));
  expect(result.timedOut, result.screens?.at(-1) ?? result.stderr).toBe(
    Boolean(options.script?.some(({ hang }) => hang)),
  );
  return { ...result, turns: result.requests.filter(({ kind }) => kind === "turn").map(({ body }) => textOf(body)) };
}

/** Puts a client on the project's PATH, with loopback as its only network, for `init --user` to run. */
export function addToPath({ machine }, host) {
  const words = [...findIsolation(), findHost(host)].map((word) => `'${word}'`).join(" ");
  writeFileSync(join(machine.base, "bin", host), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
}

export const count = (text, part) => text.split(part).length - 1;
