import type { Host } from "../hosts/host.ts";
import { hostOf } from "../hosts/hosts.ts";
import type { State } from "../store/state.ts";
import { sessions } from "../store/topics.ts";
import type { Project } from "./project.ts";

/**
 * The session that a call comes from. Gemini CLI tells only its hooks, and Claude Code's server keeps the id that it was
 * started with. The caller is then taken for the host's latest session that is at work in this worktree.
 */
export function callingSession({ caller: { session, unsureOf }, places }: Project, state: State): string | undefined {
  const working = (unsureOf ? sessions.list(state, `${unsureOf}:`) : [])
    .filter(({ value }) => value.isWorking && value.worktree === places.worktree)
    .map(({ key }) => key);
  return session && working.includes(session) ? session : (working.at(-1) ?? session);
}

/** The host whose agent is calling, if that is known. */
export function callingHost({ caller: { session = "", unsureOf } }: Project): Host | undefined {
  return hostOf(unsureOf ? `${unsureOf}:` : session);
}
