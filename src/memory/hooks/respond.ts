// From an event in an agent's session to what memslip says. The same for every host.
import { resolve } from "node:path";
import type { Host, HostEvent } from "../../hosts/host.ts";
import { sessionKey } from "../../hosts/hosts.ts";
import { pathInside, realPath } from "../../store/places.ts";
import { remembering } from "../gather.ts";
import type { Project } from "../project.ts";
import { sweep } from "../read.ts";
import { noteEdits } from "../work.ts";
import { requestAfterEdit, requestAtStop } from "./log-request.ts";
import { onStart, onSubagent } from "./start.ts";
import { sessions, type Turn, windows } from "./turn.ts";

/** With the rest of the work, this keeps a hook under two seconds however cold the index is. */
const INDEXING_MS = 1300;

function projectFiles({ project, event }: Turn, files: readonly string[]): string[] {
  return files.flatMap(
    (file) => pathInside(project.places.root, realPath(resolve(event.folders[0] ?? project.cwd, file))) || [],
  );
}

function contextFor(turn: Turn): string | undefined {
  const { event } = turn;
  switch (event.type) {
    case "start":
      return onStart({ ...turn, event });
    case "subagent":
      return onSubagent({ ...turn, event });
    case "after-tool": {
      const work = noteEdits(turn.project, turn.state, projectFiles(turn, event.changed), turn.reader.nowMs);
      return work.length ? requestAfterEdit(turn) : undefined;
    }
    case "stop":
      return requestAtStop({ ...turn, event });
  }
}

/** The text for the model, if any. */
export async function respond(project: Project, host: Host, event: HostEvent): Promise<string | undefined> {
  const deadlineMs = Date.now() + INDEXING_MS;
  const sweeps = event.type === "start" || event.type === "stop";
  const isComplete = sweeps ? await sweep(project, deadlineMs) : true;
  return project.read({ depth: sweeps ? "none" : "glance", deadlineMs }, (reader) =>
    project.withState((state, isKept) => {
      const opens = event.type === "start" || event.type === "subagent";
      // With nowhere to note what was said, anything but an opening would be said again and again.
      if (!isKept && !opens) return undefined;
      const key = sessionKey(host, event.session);
      const windowKey = `${key}/${event.agent ?? ""}`;
      const session = sessions.get(state, key) ?? { worktree: project.places.worktree, startedMs: reader.nowMs };
      const kept = event.type === "start" && event.source !== "resume" ? undefined : windows.get(state, windowKey);
      const window = kept ?? {};
      const seeing = remembering({ ...reader, isComplete: reader.isComplete && isComplete });
      const context = contextFor({
        project,
        reader: seeing,
        state,
        host,
        event,
        sessionKey: key,
        session,
        window,
        isNewWindow: !kept,
      });
      sessions.set(state, key, { ...session, transcript: event.transcript ?? session.transcript }, reader.nowMs);
      if (kept || opens) windows.set(state, windowKey, window, reader.nowMs);
      return context;
    }),
  );
}
