import type { Host, HostEvent } from "../../core/hosts/host.ts";
import { sessionKey } from "../../core/hosts/hosts.ts";
import type { State } from "../../core/store/state.ts";
import { sessions } from "../../core/store/topics.ts";

const STOP_HOOK_MS = 4000;

/** The session whose conversation a fork carries on. If that is in doubt there is none, and the fork gets a whole brief. */
export function parentOfFork(
  state: State,
  host: Host,
  event: HostEvent,
  worktree: string,
  nowMs: number,
): string | undefined {
  const fork = event.type === "start" ? event.fork : undefined;
  if (!fork) return undefined;
  const { parent, idleMs = Number.NaN } = fork;
  const fitting = sessions
    .list(state, `${host.name}:`)
    .filter(({ key, atMs, value }) =>
      parent
        ? key === sessionKey(host, parent)
        : value.worktree === worktree && Math.abs(nowMs - idleMs - atMs) < STOP_HOOK_MS,
    );
  return fitting.length === 1 ? fitting[0]?.key : undefined;
}
