// From an event in an agent's session to what memslip says. The same for every host.

import type { Host, HostEvent, Reply } from "../../core/hosts/host.ts";
import { sessionKey } from "../../core/hosts/hosts.ts";
import { typedText } from "../../core/hosts/typed.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { pathsOf } from "../../core/store/cache/queries.ts";
import { changedFiles } from "../../core/store/cache/scan.ts";
import type { State } from "../../core/store/state.ts";
import { sessions, windows } from "../../core/store/topics.ts";
import { trackingSeen } from "../brief/gather.ts";
import { readerFor } from "../brief/imported-rules.ts";
import { newSession } from "../sessions/session-state.ts";
import { handleEvent } from "./handlers.ts";
import { type PromptFindings, readPrompt } from "./prompt.ts";
import { carriesText, type Turn } from "./turn.ts";
import { afterStop, beforeStart } from "./upkeep.ts";

/** With the rest of the work, these keep a hook under two seconds however cold the index is. */
const INDEXING_MS = { files: 900, folders: 500 };
/** The same input again within this time is the same event. */
const ECHO_MS = 5000;
const PROMPT_END_CHARS = 20_000;

/** Undoes a turn that quoted files which have been edited in place since they were indexed. */
class Outdated extends Error {
  files: string[] = [];
}

interface Call {
  project: Project;
  host: Host;
  event: HostEvent;
  input: string | undefined;
  findings: PromptFindings | undefined;
  /** Whether to check the files of what is quoted. */
  verifies: boolean;
}

/** Of a huge prompt, only the start and the end are read: the middle is what was pasted. */
function ends(prompt: string): string {
  if (prompt.length <= 2 * PROMPT_END_CHARS) return prompt;
  return `${prompt.slice(0, PROMPT_END_CHARS).replace(/\s\S{0,500}$/, "")}\n${prompt.slice(-PROMPT_END_CHARS).replace(/^\S{0,500}/, "")}`;
}

function takeTurn(
  { project, host, event, input, findings, verifies }: Call,
  reader: Reader,
  state: State,
): Reply | undefined {
  const key = sessionKey(host, event.session);
  const windowKey = `${key}/${event.agent ?? ""}`;
  const place = {
    worktree: project.places.worktree,
    branch: project.branch(),
    folder: event.folders[0] ?? project.places.root,
  };
  const session = { ...(sessions.get(state, key) ?? newSession(place, reader.nowMs)), ...place };
  if (!event.agent) session.transcript = event.transcript ?? session.transcript;
  const kept = event.type === "start" && event.source !== "resume" ? undefined : windows.get(state, windowKey);
  const window = kept ?? { records: {}, passedOver: {} };

  const before = { ...window.records };
  const turn: Turn = {
    project,
    reader: trackingSeen(readerFor(project, reader, host)),
    state,
    host,
    event,
    sessionKey: key,
    session,
    window,
    isNewWindow: !kept,
    said: window.held && carriesText(event) ? [window.held] : [],
    isRefusal: false,
    notices: [],
  };
  if (input) {
    const recent = session.heard?.filter(({ atMs }) => Math.abs(reader.nowMs - atMs) < ECHO_MS) ?? [];
    const others = recent.filter(({ digest }) => digest !== input);
    const isEcho = others.length < recent.length;
    session.heard = isEcho ? others : [...recent, { digest: input, atMs: reader.nowMs }];
    if (isEcho) return void sessions.update(state, key, session);
  }
  handleEvent(turn, findings);
  if (verifies) {
    // Saving in place leaves a folder's stamp alone. So check what is about to be quoted, and the decisions sent earlier.
    const quoted = Object.entries(window.records).filter(
      ([id, sent]) => sent !== before[id] || sent.path.includes("/decisions/"),
    );
    const files = changedFiles(
      reader.cache,
      project.places,
      pathsOf(
        reader.cache,
        quoted.map(([id]) => id),
      ),
    );

    if (files.length) throw Object.assign(new Outdated(), { files });
  }
  sessions.set(state, key, session, reader.nowMs);
  const text = turn.said.join("\n\n") || undefined;
  const holds = event.isMute && !turn.isRefusal;
  if (carriesText(event)) window.held = holds ? text : undefined;
  windows.set(state, windowKey, window, reader.nowMs);
  return { [turn.isRefusal ? "refusal" : "context"]: holds ? undefined : text, notices: turn.notices };
}

/** `input` is a digest of the hook's input, given where the host may run the hook twice for one event. */
export async function respond(project: Project, host: Host, given: HostEvent, input?: string): Promise<Reply> {
  const event = given.type === "prompt" ? { ...given, text: typedText(ends(given.text)) } : given;
  const key = sessionKey(host, event.session);
  const findings =
    event.type === "prompt" && event.text && !event.agent ? await readPrompt(project, key, event.text) : undefined;
  const checksFiles = event.type === "start" || event.type === "stop";
  const deadlineMs = Date.now() + INDEXING_MS[checksFiles ? "files" : "folders"];
  if (event.type === "start") await beforeStart(project);
  if (checksFiles) await checkAllFiles(project, deadlineMs);
  const attempt = (files?: string[]): Promise<Reply | undefined> =>
    project.read({ depth: checksFiles ? "none" : "folders", files, deadlineMs }, (reader) =>
      project.withState((state, isKept) => {
        // With nowhere to note what was said, anything but an opening would be said again and again.
        if (!isKept && event.type !== "start" && event.type !== "subagent") return { notices: [] };
        const call = { project, host, event, input, findings, verifies: !checksFiles && !files };
        return takeTurn(call, reader, state);
      }),
    );
  const reply = await attempt().catch((error: unknown) =>
    error instanceof Outdated ? attempt(error.files) : Promise.reject(error),
  );
  if (!reply) return { notices: [] };
  if (event.type === "stop" || event.type === "before-compaction") await afterStop(project, key, event);
  if (event.type !== "before-compaction" || !event.isFinal) return reply;
  return respond(project, host, { ...event, type: "start", source: "compaction", isMute: true });
}
