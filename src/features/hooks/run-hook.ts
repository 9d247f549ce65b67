// Runs one hook: reads the host's input, opens the project, gets a reply (respond.ts) and writes it in the host's format.
// A failure never reaches the agent as an error. It becomes a notice for the person, shown once in a session.

import type { Env, Host, HostEvent, Reply } from "../../core/hosts/host.ts";
import { senderOf, sessionKey } from "../../core/hosts/hosts.ts";
import { installedBin } from "../../core/hosts/own-install.ts";
import { isWired } from "../../core/hosts/wired.ts";
import { takeNotices } from "../../core/project/notices.ts";
import { type Caller, openProject, type Project } from "../../core/project/project.ts";
import { findStashedProject } from "../../core/project/stashed-project.ts";
import { requireText } from "../../core/records/encoding.ts";
import { clip, printable } from "../../core/records/lines.ts";
import type { Payload } from "../../core/records/loose-json.ts";
import { objectOf } from "../../core/records/loose-json.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import { withoutSureSecrets } from "../../core/records/secrets/scrubbed.ts";
import { findGit } from "../../core/store/git.ts";
import { clonePlaces, findRoot, isBelowProject, realPath } from "../../core/store/places.ts";
import { type State, stateKeeper } from "../../core/store/state.ts";
import { shownNotices } from "../../core/store/topics.ts";
import type { Chore } from "./chores.ts";
import { claimChore } from "./chores.ts";
import { respond, respondWithGuards } from "./respond.ts";

export interface HookCall {
  host: Host;
  /** The event's name, for hosts whose input does not give it. */
  eventName: string | undefined;
  input: string | Uint8Array | Payload;
  env: Env;
  cwd: string;
  isPlugin?: boolean;
  /** Set if a server answers, which is not told whether a person is watching. */
  isServed?: boolean;
  nowMs?: () => number;
}

interface HookResult {
  output: string;
  event?: HostEvent | undefined;
  /** To be started once the output is written. */
  chore?: Chore | undefined;
}

interface HookInput {
  /** The host that really sent the input. Some hosts also run the hooks that were set up for Claude Code. */
  host: Host;
  event?: HostEvent | undefined;
  /** Why the input could not be read, as a notice for the person. */
  problem?: string;
}

const MAX_NOTICES = 4;
const MAX_NOTICE_CHARS = 600;
/** How long a hook waits for another process's lock. */
const LOCK_WAIT_MS = 350;

function payloadOf(input: HookCall["input"]): Payload | undefined {
  if (typeof input !== "string" && !(input instanceof Uint8Array)) return input;
  const text = (typeof input === "string" ? input : requireText(input, "its input")).trim();
  return text ? objectOf(JSON.parse(text)) : undefined;
}

function readInput({ host: wiredHost, input, env, eventName, isServed }: HookCall): HookInput {
  let host = wiredHost;
  try {
    const payload = payloadOf(input);
    if (!payload) return { host };
    host = senderOf(wiredHost, payload, env);
    const event = host.readEvent(payload, env, eventName);
    if (event && isServed) event.attended = undefined;
    return { host, event };
  } catch (error) {
    const cause = error instanceof SyntaxError ? "its input was not JSON" : messageOf(error).replace(/\.$/, "");
    return { host, problem: `A hook was ignored because ${cause}.` };
  }
}

/**
 * A session stays in the project that it began in, or it would lose its guards: when it moves down into a package or a
 * submodule, and, if the host says where it `began`, when it moves anywhere in the same working tree.
 */
function rootOfSession(folders: readonly string[], began: string | undefined): string | undefined {
  const [current = ""] = folders;
  const first = began && began !== current ? findRoot(began) : undefined;
  const top = first && findGit(first)?.top;
  if (top && top === findGit(realPath(current))?.top) return first;
  const [nearest, ...others] = [...new Set(folders)].flatMap((folder) => findRoot(folder) ?? []);
  return others.find((root) => nearest && isBelowProject(nearest, root)) ?? nearest;
}

function failureNotice(error: unknown): string {
  if (error instanceof MemoryError) return `${error.message} ${error.hint} Until then the agent gets no memory.`;
  return `A hook failed, and the agent carries on without it: ${clip(messageOf(error), 300)}`;
}

/** Returns the notices that were waiting for a hook, and the problems that this session has not been shown yet. */
function takeUnshown(state: State, worktree: string, session: string, problems: readonly string[]): string[] {
  const unshown = problems.filter((problem) => !shownNotices.get(state, `${session}/${problem}`));
  for (const problem of unshown) shownNotices.set(state, `${session}/${problem}`, true, Date.now());
  const notices = [...takeNotices(state, worktree), ...unshown.slice(0, MAX_NOTICES)];
  const more = unshown.length - MAX_NOTICES;
  if (more > 0) notices.push(`${more} more problems: run \`memslip brief\` to see them.`);
  return notices;
}

/** Chooses what to show the person. If the project could not be opened, the state is opened by itself. */
function collectNotices(
  { host, event }: HookInput,
  project: Project | undefined,
  { stateDir, worktree }: { stateDir: string; worktree: string },
  problems: readonly string[],
): string[] {
  const session = event ? sessionKey(host, event.session) : "";
  const fallback = stateKeeper(stateDir, () => {}, { waitMs: LOCK_WAIT_MS });
  const withState = project?.withState ?? fallback.use;
  const notices = withState((state, isKept) => {
    // What a hook prints before a compaction goes to the summariser, not to the person.
    if (event?.type === "before-compaction" || event?.type === "summary" || host.hidesNotices) return [];
    if (isKept) return takeUnshown(state, worktree, session, problems);
    // Without the state a notice would be repeated at every event, so it is shown only at the start.
    if (event?.type !== "start") return [];
    const note = `${stateDir} is locked or cannot be written. While that lasts, this session gets its brief, and after it only what guards refuse.`;
    return takeUnshown(state, worktree, session, [...problems, note]);
  });
  fallback.close();
  return notices;
}

/** A model's API refuses a request that holds half a surrogate pair. */
async function sendable(text: string | undefined): Promise<string | undefined> {
  return text && withoutSureSecrets(text.toWellFormed());
}

async function formatReply(
  { host, event }: HookInput,
  { context, refusal, question, notices }: Reply,
): Promise<string> {
  const reply = {
    context: await sendable(context),
    refusal: await sendable(refusal),
    question: await sendable(question),
    notices: notices.map((notice) => `memslip: ${clip(printable(notice), MAX_NOTICE_CHARS)}`),
  };
  return host.writeReply(reply, event);
}

export async function runHook(call: HookCall): Promise<HookResult> {
  const { env, cwd, isPlugin = false, nowMs } = call;
  const input = readInput(call);
  const { host, event } = input;
  if (!event && !input.problem) return { output: "" };
  const folders = event?.folders.length ? event.folders : [cwd];
  const began = host.projectVariable && env[host.projectVariable];
  const found = rootOfSession(folders, began);
  const stashed = findStashedProject(began || (folders[0] ?? cwd), found, env, LOCK_WAIT_MS);
  const root = stashed?.root ?? found;
  if (!root) return { output: "" };
  // A host that also runs Claude Code's hooks is answered through them only if it has no hooks of its own.
  if (host !== call.host && call.host.name === "claude" && isWired(host, "hooks", root, env)) return { output: "" };

  const problems = input.problem ? [input.problem] : [];
  if (isPlugin && event?.type === "start" && host.forgetServerFailure?.(env))
    problems.push(
      `memslip's server failed in an earlier session, so ${host.title} may not have started it. If hooks fail, no guard holds: start ${host.title} again.`,
    );
  let project: Project | undefined;
  let chore: Chore | undefined;
  let reply: Reply = { notices: [] };
  try {
    const caller: Caller = {
      env,
      by: "agent",
      session: event ? sessionKey(host, event.session) : "",
      ownsProcess: true,
      isPlugin,
      patienceMs: LOCK_WAIT_MS,
      onWarning: ({ path, message, fix }) => problems.push(`${path}: ${message} ${fix}`),
      ...(nowMs && { nowMs }),
    };
    project = await openProject(root, caller, stashed?.configText);
    if (event && stashed) reply = await respondWithGuards(project, host, event);
    else if (event) {
      reply = await respond(project, host, event);
      chore = await claimChore(project, call, event);
    }
    // Where memslip is only a dependency of the project, the agent's shell would not find it.
    const bin = event?.type === "start" && host.extendPath && installedBin(root);
    if (bin) host.extendPath?.(bin, env);
  } catch (error) {
    problems.push(failureNotice(error));
  }

  const places = project?.places ?? clonePlaces(root, env);
  const notices = [...reply.notices, ...collectNotices(input, project, places, problems)];
  await project?.close();
  return { output: await formatReply(input, { ...reply, notices }), event, chore };
}
