// Sends a session that began in a package the plain rules and decisions for the files that it edits elsewhere.

import { resolve } from "node:path";
import type { Project, Reader } from "../../../core/project/project.ts";
import { KEPT_ID_CHARS } from "../../../core/records/ids.ts";
import { isInAny } from "../../../core/records/path-match.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { releaseEdits } from "../held-edits.ts";
import { lookBack, recordsForFile } from "../look-back.ts";
import { type HookTurn, mayHold, projectPaths, putInWindow } from "../turn.ts";

/** Two projects give one record different ids and paths, but agree on this. */
function identityOf({ places }: Project, { id, path }: { id: string; path: string }): string {
  return `${id.slice(0, KEPT_ID_CHARS)} ${resolve(places.root, path)}`;
}

function rulesWithoutPaths({ select, nowMs }: Reader): CachedRecord[] {
  return select({ kinds: ["rule"], liveAtMs: nowMs, bound: false, withoutBody: true });
}

/** The rules that are for the session's own brief to send, whether or not it had room for them. */
export function rulesOfBrief({ project }: HookTurn): Promise<Set<string>> {
  return project.read(
    { depth: "none" },
    (reader) => new Set(rulesWithoutPaths(reader).map((rule) => identityOf(project, rule))),
  );
}

/** `turn` is the visited project's, and `own` the session's own. `files` are those that the event edits outside its own. */
export function sendOutsideRules(own: HookTurn, turn: HookTurn, files: readonly string[], briefed: Set<string>): void {
  const { project, reader } = turn;
  releaseEdits(turn);
  const paths = projectPaths(turn, files);
  if (!paths.length) return;
  // No brief of this project was sent, so its rules without paths go with the first edit too.
  const general = rulesWithoutPaths(reader)
    .filter((rule) => !briefed.has(identityOf(project, rule)))
    .filter(({ overriddenIn }) => paths.some((path) => !isInAny(overriddenIn, path)));
  const sentAtHome = new Map(
    Object.entries(own.window.records).map(([id, sent]) => [identityOf(own.project, { id, path: sent.path }), sent]),
  );
  for (const record of paths.flatMap((path) => recordsForFile(turn, path, false))) {
    const sent = sentAtHome.get(identityOf(project, record));
    if (sent && !turn.window.records[record.id]) putInWindow(turn, record, sent.outcome, sent.moment);
  }
  const mayRefuse = turn.event.type === "before-edit" && mayHold(turn) && !own.question;
  lookBack(turn, paths, "edit", { mayRefuse, general });
}
