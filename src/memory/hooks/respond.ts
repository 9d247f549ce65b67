// From an event in an agent's session to what memslip says. The same for every host.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Host, HostEvent, Reply } from "../../hosts/host.ts";
import { sessionKey } from "../../hosts/hosts.ts";
import { namedPaths } from "../../search/named-paths.ts";
import { pathInside, realPath } from "../../store/places.ts";
import { changedFiles } from "../../store/scan.ts";
import type { State } from "../../store/state.ts";
import { remembering } from "../gather.ts";
import type { Project, Reader } from "../project.ts";
import { sweep } from "../read.ts";
import { noteEdits } from "../work.ts";
import { sendChanges } from "./changes.ts";
import { requestAfterEdit, requestAtStop } from "./log-request.ts";
import { lookBack } from "./look-back.ts";
import { recall } from "./recall.ts";
import { onStart, onSubagent } from "./start.ts";
import { sessions, type Turn, windows } from "./turn.ts";

type Words = Omit<Reply, "notices">;

/** With the rest of the work, these keep a hook under two seconds however cold the index is. */
const INDEXING_MS = { sweep: 1200, glance: 500 };

/** Paths from the project's root. A relative one starts at the agent's folder, unless it names nothing there. */
function projectPaths({ project, event }: Turn, paths: readonly string[]): string[] {
  const { root } = project.places;
  const inside = paths.flatMap((path) => {
    const local = resolve(event.folders[0] ?? root, path);
    const isLocal = event.type !== "prompt" || existsSync(local);
    return pathInside(root, realPath(isLocal ? local : resolve(root, path))) || [];
  });
  return [...new Set(inside)];
}

/** Adds to `turn.said`. Returns true if that is the reason for refusing an edit. */
function act(turn: Turn): boolean {
  const { event, project } = turn;
  if (event.type === "start") onStart({ ...turn, event });
  else if (event.type === "subagent") onSubagent({ ...turn, event });
  else if (event.type === "stop") requestAtStop({ ...turn, event });
  else if (event.type === "prompt") {
    sendChanges(turn);
    lookBack(turn, projectPaths(turn, namedPaths(event.text)));
    if (event.text) recall(turn, event.text);
  } else if (event.type === "before-edit") {
    // Context from here would arrive after the edit has run. Only a refusal arrives in time.
    const refuses = lookBack(turn, projectPaths(turn, event.files), project.config.refuseEdits);
    sendChanges(turn);
    return refuses;
  } else {
    const { command = "", output = "" } = event.shell ?? {};
    const isOwn = /\bmemslip /.test(command);
    sendChanges(turn, isOwn ? output : "");
    const named = isOwn
      ? []
      : projectPaths(turn, namedPaths(command)).filter((path) => existsSync(resolve(project.places.root, path)));
    const changed = projectPaths(turn, event.changed);
    lookBack(turn, [...projectPaths(turn, event.read), ...named, ...changed]);
    if (noteEdits(project, turn.state, changed, turn.reader.nowMs).length) requestAfterEdit(turn);
  }
  return false;
}

/** Undoes a turn that quoted files which have been edited in place since they were indexed. */
class Outdated extends Error {
  files: string[] = [];
}

interface Call {
  project: Project;
  host: Host;
  event: HostEvent;
  /** Whether to check the files of what is quoted. */
  verifies: boolean;
}

function takeTurn({ project, host, event, verifies }: Call, reader: Reader, state: State): Words {
  const key = sessionKey(host, event.session);
  const windowKey = `${key}/${event.agent ?? ""}`;
  const session = sessions.get(state, key) ?? { worktree: project.places.worktree, startedMs: reader.nowMs };
  const kept = event.type === "start" && event.source !== "resume" ? undefined : windows.get(state, windowKey);
  const window = kept ?? { records: {}, passedOver: {} };
  const before = { ...window.records };
  const turn: Turn = {
    project,
    reader: remembering(reader),
    state,
    host,
    event,
    sessionKey: key,
    session,
    window,
    isNewWindow: !kept,
    said: [],
  };
  const refuses = act(turn);
  if (verifies) {
    // Saving in place leaves a folder's stamp alone. So check what is about to be quoted, and the decisions sent earlier.
    const quoted = Object.entries(window.records).filter(
      ([id, sent]) => sent !== before[id] || sent.path.includes("/decisions/"),
    );
    const files = changedFiles(
      reader.cache,
      project.places,
      quoted.map(([, { path }]) => path),
    );
    if (files.length) throw Object.assign(new Outdated(), { files });
  }
  sessions.set(state, key, { ...session, transcript: event.transcript ?? session.transcript }, reader.nowMs);
  windows.set(state, windowKey, window, reader.nowMs);
  const text = turn.said.join("\n\n") || undefined;
  return refuses ? { refusal: text } : { context: text };
}

export async function respond(project: Project, host: Host, event: HostEvent): Promise<Words> {
  const sweeps = event.type === "start" || event.type === "stop";
  const deadlineMs = Date.now() + INDEXING_MS[sweeps ? "sweep" : "glance"];
  const isSwept = sweeps && (await sweep(project, deadlineMs));
  const attempt = (files?: string[]): Promise<Words> =>
    project.read({ depth: sweeps ? "none" : "glance", files, deadlineMs }, (reader) =>
      project.withState((state, isKept) => {
        // With nowhere to note what was said, anything but an opening would be said again and again.
        if (!isKept && event.type !== "start" && event.type !== "subagent") return {};
        const call = { project, host, event, verifies: !sweeps && !files };
        return takeTurn(call, sweeps ? { ...reader, isComplete: isSwept } : reader, state);
      }),
    );
  return attempt().catch((error: unknown) =>
    error instanceof Outdated ? attempt(error.files) : Promise.reject(error),
  );
}
