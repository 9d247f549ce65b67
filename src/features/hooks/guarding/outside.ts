// Guards what a session that began in a package does elsewhere in its repository. Once the agent edits, names or enters
// a path there, each of its events is also put to the guards of the outermost project around that path. An edit there
// also draws that project's plain rules (outside-rules.ts).

import { dirname, relative, resolve } from "node:path";
import type { Reply } from "../../../core/hosts/host.ts";
import { openProject } from "../../../core/project/project.ts";
import { messageOf } from "../../../core/records/memory-error.ts";
import { statIfPresent } from "../../../core/store/files/read-file.ts";
import { findGit } from "../../../core/store/git.ts";
import { findRoot, pathInside, realPath, withSlashes } from "../../../core/store/places.ts";
import { visitedProjects, visitorWatches, windows } from "../../../core/store/topics.ts";
import { trackingSeen } from "../../brief/gather.ts";
import { readerFor } from "../../brief/imported-rules.ts";
import { saveEvents } from "../../guards/events.ts";
import { carriesText, type HookTurn, pathsNamedBy, replyOf } from "../turn.ts";
import { guardEvent } from "./guards-alone.ts";
import { folderOf } from "./ledger.ts";
import { rulesOfBrief, sendOutsideRules } from "./outside-rules.ts";
import { otherProjectNote } from "./text.ts";
import { type Guarding, startGuarding } from "./watch.ts";

const INDEXING_MS = 500;

/** The full paths of the files that an event names, and of the folders in which its commands run. */
function pathsReached(turn: HookTurn): string[] {
  const { event, project, shellLine } = turn;
  const named = event.type === "after-tool" ? event.changed : event.type === "prompt" ? [] : pathsNamedBy(event);
  return [
    ...named.map((path) => realPath(resolve(event.folders[0] ?? project.places.root, path))),
    ...(shellLine?.commands ?? []).map((command) => folderOf(turn, command)),
  ];
}

/** The outermost project around a path. Another worktree or clone inside this one is no part of it. */
function outermostProject(path: string, top: string): string | undefined {
  if (pathInside(top, path) === undefined) return undefined;
  if (!statIfPresent(path)?.isDirectory()) return outermostProject(dirname(path), top);
  const root = findRoot(path);
  if (!root || pathInside(top, root) === undefined) return undefined;
  const own = findGit(root);
  if (own?.top !== top && !own?.isSubmodule) return undefined;
  return root === top ? root : (outermostProject(dirname(root), top) ?? root);
}

function projectsVisited({ project, sessionKey }: HookTurn, paths: readonly string[]): string[] {
  const { root, git } = project.places;
  const outside = paths.filter((path) => pathInside(root, path) === undefined);
  const reached = outside.flatMap((path) => (git && outermostProject(path, git.top)) ?? []);
  return project.withState((state) => {
    const known = visitedProjects.get(state, sessionKey) ?? [];
    const all = [...new Set([...known, ...reached])];
    if (all.length > known.length) visitedProjects.set(state, sessionKey, all, project.nowMs());
    return all.filter((each) => findRoot(each) === each);
  });
}

/** The guards of the visited project, less what the session's own project judges: its own folder, and replies. */
function guardingBeyond(turn: HookTurn, ownFolder: string): Guarding {
  const guarding = startGuarding(turn);
  const guards = guarding.guards.map((guard) => ({
    ...guard,
    within: guard.within ?? ".",
    except: [...(guard.except ?? []), ownFolder],
    forbidReply: undefined,
  }));
  return { ...guarding, guards, except: [ownFolder] };
}

/** Adds another project's verdict to a reply. Waivers, runs and counts are that project's, but the session is not. */
async function visit(own: HookTurn, root: string, paths: readonly string[], reply: Reply): Promise<Reply> {
  const ownRoot = own.project.places.root;
  const project = await openProject(root, own.project.caller);
  const key = `${own.sessionKey}/visitor`;
  const touched = paths.flatMap((path) => pathInside(root, path) || []);
  const { event } = own;
  const isEdit = event.type === "before-edit" || (event.type === "after-tool" && !event.shell);
  const edited = isEdit ? paths.filter((path) => pathInside(ownRoot, path) === undefined) : [];
  const briefed = edited.length ? await rulesOfBrief(own) : new Set<string>();
  // Like the agent's own window, this one is a subagent's alone, and is emptied by a compaction.
  const windowKey = `${key}/${event.agent ?? ""}/${own.session.compactions}`;
  const startsEmpty = event.type === "start" && event.source !== "resume";
  const depth = event.type === "stop" || event.type === "prompt" ? "files" : "folders";
  try {
    const { guardEvents, ...joined } = await project.read(
      { depth, touched, deadlineMs: Date.now() + INDEXING_MS },
      (reader) =>
        project.withState((state) => {
          const window = (startsEmpty ? undefined : windows.get(state, windowKey)) ?? { records: {}, passedOver: {} };
          const earlier = reply.context ? [reply.context] : [];
          const turn: HookTurn = {
            ...own,
            project,
            reader: trackingSeen(readerFor(project, reader, own.host, own.session.folder)),
            state,
            session: { ...own.session, watch: visitorWatches.get(state, key) },
            window,
            texts: window.held && carriesText(event) ? [...earlier, window.held] : [...earlier],
            hasLessons: false,
            applying: [],
            isRefusal: false,
            guardEvents: [],
            notices: [...reply.notices],
          };
          guardEvent(guardingBeyond(turn, withSlashes(relative(root, ownRoot))));
          sendOutsideRules(own, turn, edited, briefed);
          if (turn.texts.length > earlier.length && (turn.isRefusal || !turn.question))
            turn.texts.splice(earlier.length, 0, otherProjectNote(root));
          const result = replyOf(turn);
          if (turn.session.watch) visitorWatches.set(state, key, turn.session.watch, reader.nowMs);
          windows.set(state, windowKey, window, reader.nowMs);
          return { ...result, guardEvents: turn.guardEvents };
        }),
    );
    await saveEvents(project, guardEvents);
    return joined.refusal ? joined : { ...joined, question: joined.question ?? reply.question };
  } finally {
    await project.close();
  }
}

/** `reply` is the one that the session's own project has made in its `turn`. */
export async function guardOutside(turn: HookTurn, reply: Reply): Promise<Reply> {
  const paths = pathsReached(turn);
  let joined = reply;
  for (const root of projectsVisited(turn, paths)) {
    if (joined.refusal) break;
    // What the session's own project has to say must not be lost with another's broken settings.
    joined = await visit(turn, root, paths, joined).catch((error: unknown) => {
      const message = `Its guards were not checked: ${messageOf(error)}`;
      turn.project.warn({ code: "unreadable", path: root, message, fix: "Run `memslip check` there." });
      return joined;
    });
  }
  return joined;
}
