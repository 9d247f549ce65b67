// Finds a turn's answer where the host's stop event does not hold it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Host, HostEvent } from "../../../core/hosts/host.ts";
import { recentSteps } from "../../../core/hosts/transcript.ts";
import type { Project } from "../../../core/project/project.ts";
import { guardsInForce } from "../../../core/store/cache/guards.ts";

/** Copilot CLI writes its transcript about a tenth of a second late. */
const WAIT_MS = 600;
const POLL_MS = 40;

/** Returns `undefined` if no guard needs the answer, or the transcript does not end with one in time. */
export async function answerInTranscript(project: Project, host: Host, event: HostEvent): Promise<string | undefined> {
  if (!host.transcript || !event.transcript) return undefined;
  const guards = await project.read({ depth: "none" }, ({ cache }) => guardsInForce(cache));
  if (!guards.some(({ forbidReply }) => forbidReply)) return undefined;
  for (const deadlineMs = Date.now() + WAIT_MS; Date.now() < deadlineMs; await sleep(POLL_MS)) {
    const steps = recentSteps(host.transcript, event.transcript);
    const last = steps.findLast(({ type }) => type === "agent" || type === "tool" || type === "person");
    if (last?.type === "agent") return last.text;
  }
  return undefined;
}
