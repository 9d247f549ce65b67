// Finds hooks that went unanswered. Hosts let a call through when a hook fails, and mostly say nothing.

import type { Host } from "../../core/hosts/host.ts";
import { hostOf } from "../../core/hosts/hosts.ts";
import type { Step } from "../../core/hosts/steps.ts";
import { recentSteps } from "../../core/hosts/transcript.ts";
import { hasPlugin, isWired } from "../../core/hosts/wired.ts";
import type { Project } from "../../core/project/project.ts";
import { plural } from "../../core/records/lines.ts";
import type { Problem } from "../../core/records/record.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import type { KnownSession } from "./find-session.ts";

/** A host may write a step a little after its hook has run. */
const WRITING_MS = 2000;

/** A prompt and each command fire a hook, so any that came after the latest answered hook had none. */
function missedAfter(steps: readonly Step[], sinceMs: number): number {
  const later = steps.filter(({ atMs = 0 }) => atMs > sinceMs + WRITING_MS);
  const lastReply = later.findLastIndex(({ type }) => type === "agent" || type === "result");
  const isHooked = (step: Step): boolean =>
    step.type === "person" ? !step.isRefusal && !step.isCommand : step.type === "tool" && step.command !== undefined;
  return later.slice(0, lastReply + 1).filter(isHooked).length;
}

/** A session in which no hook ran is judged from when the plugin was installed. */
function installedMs(host: Host, { caller: { env } }: Project): number | undefined {
  return hasPlugin(host, env) ? statIfPresent(host.pluginSign?.(env).file ?? "")?.mtimeMs : undefined;
}

export function unansweredHooks(project: Project, { key, id, transcript, hooked }: KnownSession): Problem[] {
  const host = hostOf(key);
  if (!host || !isWired(host, "hooks", project.places.root, project.caller.env)) return [];
  const steps = recentSteps(host.transcript, transcript);
  const sinceMs = hooked?.lastMs ?? installedMs(host, project) ?? Number.POSITIVE_INFINITY;
  const count = Math.max(steps.filter(({ type }) => type === "unanswered").length, missedAfter(steps, sinceMs));
  if (!count) return [];
  return [
    {
      code: "hooks-unanswered",
      path: `${host.title} session ${id.slice(0, 13)}`,
      message: `At least ${plural(count, "hook")} went unanswered, so memory was not sent and no guard held for ${count === 1 ? "it" : "them"}.`,
      fix: `Check that \`memslip\` is on the PATH that ${host.title} starts with and that it trusts the hooks, then start it again.`,
    },
  ];
}
