// Writes the generated views, such as INDEX.md, without losing what someone has edited in them by hand.

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { decode, NOT_TEXT } from "../records/encoding.ts";
import { derivedId } from "../records/hash.ts";
import { ARCHIVE_FOLDER, EDITED_SUFFIX, MEMORY_FOLDER, stemOf, VIEW_FILES } from "../records/layout.ts";
import { MemoryError } from "../records/memory-error.ts";
import { emptySections, HANDOFF_SECTIONS } from "../records/sections.ts";
import {
  archiveView,
  decisionsView,
  editedText,
  factsView,
  indexView,
  notesAdvice,
  notesBranch,
  notesView,
  withGeneratedHeader,
} from "../records/views.ts";
import { hasAgentMark, removeAgentMark } from "../store/agent-marks.ts";
import { readMeta, writeMeta } from "../store/cache/cache.ts";
import { logKeysByDecision, logMonths, newestLogLines, oldestLogLines } from "../store/cache/queries.ts";
import { applyChange, optionsFor, safePath } from "../store/changes.ts";
import { bytesIfPresent } from "../store/files/read-file.ts";
import { writeWhole } from "../store/files/write-file.ts";
import { withLock } from "../store/lock.ts";
import { latestHandoff } from "./latest-handoff.ts";
import { newFile } from "./new-file.ts";
import type { Project, Reader } from "./project.ts";
import { type ViewMarks, viewSources, viewStamp } from "./views-due.ts";

const READ_ONLY = "Edit the records, not this file.";

interface View {
  file: string;
  source: string;
  /** Returns `undefined` for a view that should no longer exist. */
  render: () => string | undefined;
}

function logViews({ places }: Project, { cache }: Reader, source: string): View[] {
  const { text, count } = indexView(newestLogLines(cache));
  const months = logMonths(cache, count);
  const archive = join(places.root, MEMORY_FOLDER, ARCHIVE_FOLDER);
  const fileOf = (month: string): string => `${ARCHIVE_FOLDER}/INDEX-${month}.md`;
  const emptied = (existsSync(archive) ? readdirSync(archive) : [])
    .flatMap((name) => /^INDEX-(\d{4}-\d\d|undated)\.md$/.exec(name)?.[1] ?? [])
    .filter((month) => !months.some((each) => each.month === month));
  return [
    { file: VIEW_FILES.index, source, render: () => withGeneratedHeader(text, READ_ONLY) },
    ...months.map(({ month, size, keySum }) => ({
      file: fileOf(month),
      source: `${size},${keySum}`,
      render: () => withGeneratedHeader(archiveView(month, oldestLogLines(cache, month, size)), READ_ONLY),
    })),
    ...emptied.map((month) => ({ file: fileOf(month), source: "", render: () => undefined })),
  ];
}

function recordViews(project: Project, reader: Reader, sources: Record<string, string>): View[] {
  const { select, nowMs } = reader;
  const decisions = (): string => {
    const keys = logKeysByDecision(reader.cache);
    const logs = new Map(select({ keys: [...keys.values()], withoutBody: true }).map((log) => [log.key, log]));
    const reviewed = select({ kinds: ["decision"], scope: "shared" }).filter(({ status }) => status !== "unreviewed");
    return decisionsView(reviewed, (id) => logs.get(keys.get(id) ?? 0));
  };
  const facts = (): string =>
    factsView(select({ kinds: ["fact"], scope: "shared", liveAtMs: nowMs, withoutBody: true }));
  const notes = (): string => {
    const { handoff, source } = latestHandoff(project, reader) ?? {};
    const isHere = source !== "mine-elsewhere" && handoff?.scope === "shared";
    return notesView(isHere ? handoff : undefined, emptySections(HANDOFF_SECTIONS));
  };
  const view = (file: string, render: () => string, advice: string): View => ({
    file,
    source: sources[file] ?? "",
    render: () => withGeneratedHeader(render(), advice),
  });
  return [
    view(VIEW_FILES.decisions, decisions, READ_ONLY),
    view(VIEW_FILES.facts, facts, READ_ONLY),
    view(VIEW_FILES.notes, notes, notesAdvice(project.branch())),
  ];
}

function viewPath({ places }: Project, file: string): string {
  return join(safePath(places, dirname(`${MEMORY_FOLDER}/${file}`)), basename(file));
}

interface ViewOnDisk {
  bytes?: Buffer;
  /** Its text, if someone has changed it by hand. */
  edited?: string | undefined;
  /** memslip writes UTF-8, so such a file was saved by someone else, and may hold their edits. */
  isNotText?: boolean;
}

function readView(project: Project, file: string): ViewOnDisk {
  const path = viewPath(project, file);
  const bytes = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? bytesIfPresent(path) : undefined;
  if (!bytes) return {};
  const text = decode(bytes)?.text;
  return text === undefined ? { bytes, isNotText: true } : { bytes, edited: editedText(text) };
}

/** Turns a hand-edited WORKING_NOTES.md into a hand-off. */
async function adoptNotes(project: Project): Promise<void> {
  const { bytes, edited } = readView(project, VIEW_FILES.notes);
  if (!edited) return;
  const { text, found } = await (await import("../records/secrets/secrets.ts")).redact(edited);
  const [, title = "Working notes", body = ""] = /^(?:# (.+)\n*)?([\s\S]*)$/.exec(text) ?? [];
  const branch = notesBranch((bytes && decode(bytes)?.text) ?? "") ?? project.branch();
  const file = viewPath(project, VIEW_FILES.notes);
  const by = hasAgentMark(project.places, file) ? "agent" : project.caller.by;
  const fields = { by, branch, author: project.author() };
  const { change } = await project.read({ depth: "folders" }, (reader) =>
    newFile(project, reader, { kind: "handoff", title, body, fields }),
  );
  applyChange(project.places, change);
  removeAgentMark(project.places, file);
  if (bytes?.equals(readView(project, VIEW_FILES.notes).bytes ?? Buffer.of())) {
    applyChange(project.places, { remove: `${MEMORY_FOLDER}/${VIEW_FILES.notes}` });
  }
  const message = `Your edits were saved as a hand-off${branch && ` on ${branch}`}${found.length ? ", with secrets redacted" : ""}.`;
  project.warn({
    code: "notes-saved",
    path: `${MEMORY_FOLDER}/${VIEW_FILES.notes}`,
    message,
    fix: `See ${change.create}.`,
  });
}

/** Unlike a stamp, this stays the same when the file is given a second name. */
function versionAt(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "";
}

/** Returns false if the file was left alone, because someone is editing it right now or it cannot be read. */
function writeView(project: Project, { file, render }: View, writtenStamp: number | undefined): boolean {
  const text = render();
  const version = versionAt(viewPath(project, file));
  const stamp = viewStamp(project, file);
  const { bytes, edited, isNotText } =
    stamp === writtenStamp && file !== VIEW_FILES.notes ? {} : readView(project, file);
  if (isNotText) project.warn({ ...NOT_TEXT, path: `${MEMORY_FOLDER}/${file}` });
  if (isNotText || (edited && file === VIEW_FILES.notes)) return false;
  if (edited && bytes) writeWhole(viewPath(project, `${stemOf(file)}-${derivedId(edited)}${EDITED_SUFFIX}`), bytes);
  if (text === undefined) applyChange(project.places, { remove: `${MEMORY_FOLDER}/${file}` });
  if (text === undefined || bytes?.equals(Buffer.from(text))) return true;
  return writeWhole(viewPath(project, file), text, {
    ...optionsFor(project.places, MEMORY_FOLDER),
    durable: false,
    onlyIf: (old) => versionAt(old) === version,
  });
}

/** Rewrites the views that are out of date, keeping any hand edit. The caller holds the lock. */
export async function refreshViews(project: Project): Promise<void> {
  await adoptNotes(project);
  await project.read({ depth: "folders" }, (reader) => {
    const marks = readMeta<ViewMarks>(reader.cache, "views") ?? {};
    const sources = viewSources(project, reader);
    const isDue = ({ file, source }: Omit<View, "render">): boolean =>
      marks[file]?.source !== source || marks[file].stamp !== viewStamp(project, file);
    const logSource = sources[VIEW_FILES.index] ?? "";
    const archived = Object.entries(marks).filter(([file]) => file.startsWith(`${ARCHIVE_FOLDER}/`));
    const areLogsDue = [
      { file: VIEW_FILES.index, source: logSource },
      ...archived.map(([file, { source }]) => ({ file, source })),
    ].some(isDue);
    const views = [
      ...recordViews(project, reader, sources),
      ...(areLogsDue ? logViews(project, reader, logSource) : []),
    ];
    const kept = Object.fromEntries(
      Object.entries(marks).filter(([file]) => !areLogsDue || views.some((view) => view.file === file)),
    );
    for (const view of views.filter(isDue)) {
      if (writeView(project, view, marks[view.file]?.stamp))
        kept[view.file] = { source: view.source, stamp: viewStamp(project, view.file) };
    }
    writeMeta(reader.cache, "views", kept);
  });
}

/**
 * Refreshes the views for a command that only reads. It gives up if the lock is taken, since that writer will refresh
 * them, and if the disk is read-only.
 */
export async function refreshViewsIfFree(project: Project): Promise<void> {
  try {
    await withLock(project.places.root, 300, () => refreshViews(project));
    // An edited copy that was set aside is reported from the cache.
    await project.read({ depth: "folders" }, () => undefined);
  } catch (error) {
    if (!(error instanceof MemoryError && ["locked", "write-failed", "outside-project"].includes(error.code)))
      throw error;
  }
}
