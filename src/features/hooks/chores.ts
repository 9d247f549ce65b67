// Work that a hook finds to be due, and that is too slow to wait for.

import type { HostEvent } from "../../core/hosts/host.ts";
import type { Project } from "../../core/project/project.ts";
import { MINUTE_MS } from "../../core/records/times.ts";
import { synthesisRuns } from "../../core/store/topics.ts";
import { claimRun } from "../learn/due.ts";
import type { HookCall } from "./run-hook.ts";

export interface Chore {
  name: keyof typeof COMMANDS;
  root: string;
}

const COMMANDS = { synthesis: ["synthesize", "--unasked"], index: ["status"] };

/** Where a plugin's server answers the hooks, it runs the synthesis too, so that a session starts no process for that. */
function maySynthesize({ host, isPlugin, isServed }: HookCall, { type }: HostEvent): boolean {
  if (isServed) return type === "prompt";
  return (type === "start" || type === "stop") && !(isPlugin && host.hookInputOf);
}

function claimIndexing(project: Project): boolean {
  const nowMs = project.nowMs();
  return project.withState((state, isKept) => {
    if (!isKept || Math.abs(nowMs - (synthesisRuns.get(state, "index") ?? 0)) < MINUTE_MS) return false;
    synthesisRuns.set(state, "index", nowMs, nowMs);
    return true;
  });
}

/** The chore that the caller should start, if any. If several hooks ask at once, only one gets it. */
export async function claimChore(project: Project, call: HookCall, event: HostEvent): Promise<Chore | undefined> {
  const { root } = project.places;
  if (project.deferredFiles.size && claimIndexing(project)) return { name: "index", root };
  return maySynthesize(call, event) && (await claimRun(project)) ? { name: "synthesis", root } : undefined;
}

/** `program` is memslip's command. The process shares no stream with this one, or a host would wait for it. */
export function startChore(program: string, { name, root }: Chore): void {
  const { spawn } = process.getBuiltinModule("node:child_process");
  spawn(process.execPath, [program, ...COMMANDS[name]], {
    cwd: root,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  })
    .on("error", () => undefined)
    .unref();
}
