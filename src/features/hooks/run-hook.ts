import { dirname, sep } from "node:path";
import type { Env, Host, HostEvent, Reply } from "../../core/hosts/host.ts";
import { senderOf, sessionKey } from "../../core/hosts/hosts.ts";
import { isWired } from "../../core/hosts/wired.ts";
import { takeNotices } from "../../core/project/notices.ts";
import { openProject, type Project } from "../../core/project/project.ts";
import { requireText } from "../../core/records/encoding.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip, printable } from "../../core/records/lines.ts";
import { objectOf } from "../../core/records/loose-json.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import { clonePlaces, findRoot } from "../../core/store/places.ts";
import { type State, stateKeeper } from "../../core/store/state.ts";
import { shownNotices } from "../../core/store/topics.ts";
import { claimRun } from "../learn/due.ts";
import { respond } from "./respond.ts";

export interface HookCall {
  host: Host;
  /** For hosts whose input does not name the event. */
  eventName: string | undefined;
  input: string | Uint8Array;
  env: Env;
  cwd: string;
  /** The path by which this program was started. */
  program: string;
  nowMs?: () => number;
}

const MAX_NOTICES = 4;
const PATIENCE_MS = 350;

function failureNotice(error: unknown): string {
  if (error instanceof MemoryError) return `${error.message} ${error.hint} Until then the agent gets no memory.`;
  return `A hook failed, and the agent carries on without it: ${clip(messageOf(error), 300)}`;
}

/** Those of the messages that this session has not heard, and any that were waiting for a hook. */
function untold(state: State, worktree: string, session: string, messages: readonly string[]): string[] {
  const fresh = messages.filter((message) => !shownNotices.get(state, `${session}/${message}`));
  for (const message of fresh) shownNotices.set(state, `${session}/${message}`, true, Date.now());
  const more = fresh.length - MAX_NOTICES;
  return [
    ...takeNotices(state, worktree),
    ...fresh.slice(0, MAX_NOTICES),
    ...(more > 0 ? [`${more} more problems: run \`memslip brief\` to see them.`] : []),
  ];
}

interface HookResult {
  output: string;
  event?: HostEvent | undefined;
  /** The project in which to start a synthesis, once the output is written. */
  synthesisRoot?: string | undefined;
}

/** What a hook prints. Whatever goes wrong becomes a message for the person, once, and never an error for the agent. */
export async function runHook(call: HookCall): Promise<HookResult> {
  const { eventName, env, cwd, program, nowMs } = call;
  let { host } = call;
  const messages: string[] = [];
  let event: HostEvent | undefined;
  let input = "";
  try {
    input = typeof call.input === "string" ? call.input : requireText(call.input, "its input");
    const payload = objectOf(JSON.parse(input.trim()));
    host = senderOf(host, payload, env);
    event = host.readEvent(payload, env, eventName);
    if (!event) return { output: "" };
  } catch (error) {
    messages.push(
      `A hook was ignored because ${error instanceof SyntaxError ? "its input was not JSON" : messageOf(error).replace(/\.$/, "")}.`,
    );
  }
  const root = (event?.folders.length ? event.folders : [cwd]).reduce<string | undefined>(
    (found, folder) => found ?? findRoot(folder),
    undefined,
  );
  // A host that also runs Claude Code's hooks is answered there only if it has none of its own.
  if (!root || (host !== call.host && isWired(host, "hooks", root, env))) return { output: "" };

  const session = event ? sessionKey(host, event.session) : "";
  let project: Project | undefined;
  let synthesisRoot: string | undefined;
  let words: Reply = { notices: [] };
  try {
    const onWarning = ({ path, message, fix }: { path: string; message: string; fix: string }): unknown =>
      messages.push(`${path}: ${message} ${fix}`);
    project = await openProject(root, {
      env,
      by: "agent",
      session,
      ownsProcess: true,
      patienceMs: PATIENCE_MS,
      onWarning,
      ...(nowMs && { nowMs }),
    });
    const isWiredTwice = isWired(host, "hooks", root, env, ["user"]) && isWired(host, "hooks", root, env, ["project"]);
    if (event)
      words = await respond(
        project,
        host,
        event,
        isWiredTwice ? derivedId(input.slice(0, 20_000).replace(/"timestamp":[^,}]*/, "")) : undefined,
      );
    if ((event?.type === "start" || event?.type === "stop") && (await claimRun(project))) synthesisRoot = root;
    // Where memslip is only a dependency of the project, the agent's shell would not find it.
    if (event?.type === "start" && program.includes(`${sep}node_modules${sep}.bin${sep}`))
      host.extendPath?.(dirname(program), env);
  } catch (error) {
    messages.push(failureNotice(error));
  }

  const { stateDir, worktree } = project?.places ?? clonePlaces(root, env);
  const spare = stateKeeper(stateDir, () => {}, { waitMs: PATIENCE_MS });
  const notices = (project?.withState ?? spare.use)((state, isKept) => {
    // What a hook prints before a compaction goes to the summariser, not to the person.
    if (event?.type === "before-compaction" || host.hidesNotices) return [];
    if (isKept) return untold(state, worktree, session, messages);
    const note = `${stateDir} is locked or cannot be written. While that lasts, this session gets its brief and nothing after it.`;
    return event?.type === "start" ? untold(state, worktree, session, [...messages, note]) : [];
  });
  spare.close();
  await project?.close();
  const reply = {
    // A model's API refuses a request that holds half a surrogate pair.
    context: words.context?.toWellFormed(),
    refusal: words.refusal?.toWellFormed(),
    notices: [...words.notices, ...notices].map((notice) => `memslip: ${clip(printable(notice), 600)}`),
  };
  return { output: host.writeReply(reply, event), event, synthesisRoot };
}
