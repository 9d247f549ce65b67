// Marks the records that an agent wrote with its own tools, which would otherwise pass for a person's.

import { lstatSync, utimesSync } from "node:fs";
import { resolve } from "node:path";
import { decode, encode } from "../../core/records/encoding.ts";
import { EDITED_SUFFIX, isIgnored, isMarkdown, isProse, MEMORY_FOLDER, VIEW_FILES } from "../../core/records/layout.ts";
import { MAX_KNOWLEDGE_BYTES } from "../../core/records/limits.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { writtenBy } from "../../core/records/writer.ts";
import { addAgentMark } from "../../core/store/agent-marks.ts";
import { bytesIfPresent, statIfPresent } from "../../core/store/files/read-file.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";
import { type Places, pathInside, realPath } from "../../core/store/places.ts";
import { namedPaths } from "../../core/text/named-paths.ts";
import type { HookTurnAt } from "./turn.ts";

/** The parts of a shell command that name what it writes: a redirection, and the arguments of a writing program. */
const WRITING =
  />>?[ \t]*(?:"[^"\n]+"|'[^'\n]+'|[^\s;|&]+)|\b(?:tee|(?:sed|perl) -\w*i|(?:Set|Add)-Content|Out-File)\b[^\n|&]*/g;
const CHANGE_OF_FOLDER = /\b(?:cd|pushd) +(["']?)([^\n;&|"']+?)\1 *(?:&&|;|\n)/g;
/** A command may fail, or only quote a path, so a file counts as written only if it changed within this time. */
const JUST_NOW_MS = 60_000;

function isRecordFile({ root, folders }: Places, file: string): boolean {
  return [resolve(root, MEMORY_FOLDER), folders.private, folders.global].some((folder) => {
    const inner = pathInside(realPath(folder), file);
    if (!inner || !isProse(inner) || inner.endsWith(EDITED_SUFFIX)) return false;
    return !inner.split("/").some((name, depth) => isIgnored(name, depth === 0));
  });
}

function hasNoPlaceForMark({ root, links }: Places, file: string): boolean {
  const isLinked = isMarkdown(file) && links.some((link) => pathInside(resolve(root, link), file) !== undefined);
  return isLinked || file === resolve(root, MEMORY_FOLDER, VIEW_FILES.notes);
}

function markOutsideFile(places: Places, file: string): void {
  const stats = statIfPresent(file);
  if (!stats) return;
  addAgentMark(places, file);
  // This changes only the file's ctime, so that it is indexed again.
  utimesSync(file, stats.atime, stats.mtimeMs / 1000);
}

function markInsideFile(file: string): void {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const before = stats?.isFile() && stats.size <= MAX_KNOWLEDGE_BYTES ? bytesIfPresent(file) : undefined;
  const decoded = before && decode(before);
  if (!stats || !before || !decoded?.text.trim()) return;
  const after = encode({ ...decoded, text: writtenBy("agent", file, decoded.text) });
  if (after.equals(before)) return;
  const isUnchanged = (old: string): boolean => bytesIfPresent(old)?.equals(before) === true;
  // A host refuses to edit a file whose time is later than its own last write, so the time is put back.
  if (writeWhole(file, after, { onlyIf: isUnchanged })) utimesSync(file, stats.atime, stats.mtimeMs / 1000);
}

export function markAgentWrites({ project, event }: HookTurnAt<"after-tool">): void {
  const { places } = project;
  const locate = (path: string): string => realPath(resolve(event.folders[0] ?? places.root, path));
  const command = event.shell?.command ?? "";
  const folders = ["", ...[...command.matchAll(CHANGE_OF_FOLDER)].map(([, , folder = ""]) => folder)];
  const writtenByShell = (command.match(WRITING) ?? [])
    .flatMap(namedPaths)
    .flatMap((path) => folders.map((folder) => resolve(locate(folder), path)))
    .map(locate)
    .filter((file) => Date.now() - (statIfPresent(file)?.mtimeMs ?? 0) < JUST_NOW_MS);
  for (const file of new Set([...event.changed.map(locate), ...writtenByShell])) {
    try {
      if (isRecordFile(places, file)) markInsideFile(file);
      else if (hasNoPlaceForMark(places, file)) markOutsideFile(places, file);
    } catch (error) {
      project.warn({
        code: "unmarked",
        path: file,
        message: `An agent wrote this, but it could not be marked so. ${messageOf(error)}`,
        fix: "Add `by: agent` to its front matter.",
      });
    }
  }
}
