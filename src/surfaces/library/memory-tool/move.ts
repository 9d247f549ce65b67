// The `delete` and `rename` commands.

import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { retirementNotice } from "../../../core/project/notices.ts";
import type { Project } from "../../../core/project/project.ts";
import { type ParsedRecord, STATEMENT_KINDS } from "../../../core/records/record.ts";
import { writtenBy } from "../../../core/records/writer.ts";
import { isLinkedTo } from "../../../core/store/cache/queries.ts";
import type { Change } from "../../../core/store/changes.ts";
import { textIfPlain } from "../../../core/store/files/read-file.ts";
import { isUnder } from "../../../core/store/places.ts";
import { forget } from "../../../features/forget/forget.ts";
import { parseEntry, recordIn, refuseBadName, refuseDecision, refuseStub } from "./guards.ts";
import { entryAt, foldCase, type MemoryPath, refusal, refuseTaken, requireStats, requireWritable } from "./paths.ts";
import { save } from "./save.ts";
import { childrenOf } from "./view.ts";

/** Lists the files at or under a path. It throws if any of them may not be changed, which stops the whole command. */
function filesAt(project: Project, entry: MemoryPath): MemoryPath[] {
  refuseDecision(entry);
  if (!requireStats(entry).isDirectory()) return [entry];
  return childrenOf(project, entry).flatMap((child) => filesAt(project, requireWritable(project, child.entry.shown)));
}

function removeEmptyFolders(project: Project, folder: MemoryPath): void {
  if (!existsSync(folder.absolute) || !requireStats(folder).isDirectory()) return;
  for (const { entry, type } of childrenOf(project, folder)) if (type.isDirectory()) removeEmptyFolders(project, entry);
  if (!readdirSync(folder.absolute).length) rmdirSync(folder.absolute);
}

function isStatement(record: ParsedRecord | undefined): record is ParsedRecord {
  return record !== undefined && STATEMENT_KINDS.includes(record.kind);
}

export async function remove(project: Project, path: string): Promise<string> {
  const entry = requireWritable(project, path);
  const files = filesAt(project, entry);
  refuseStub(entry, recordIn(project, entry));
  const notes: string[] = [];
  for (const file of files) {
    const record = recordIn(project, file);
    if (isStatement(record) && record.status !== "forgotten")
      notes.push(...(await forget(project, file.absolute)).hints.map(({ message }) => message));
  }
  await save(project, "", () => ({
    // A rule or fact that is here now is a stub, or was written meanwhile.
    changes: files
      .filter((file) => !isStatement(recordIn(project, file)))
      .map((file) => ({ remove: requireWritable(project, file.shown).path })),
    afterwards: () => removeEmptyFolders(project, entry),
  }));
  const kept = existsSync(entry.absolute)
    ? " The folder stays, with the stubs that keep replaced records retired."
    : "";
  const more = notes.length > 10 ? [`[Left out: ${notes.length - 10} more such notes.]`] : [];
  return [`Deleted ${entry.shown}.${kept}`, ...notes.slice(0, 10), ...more].join("\n");
}

export async function rename(project: Project, oldPath: string, newPath: string): Promise<string> {
  const notes = await save(project, "", (_, reader) => {
    const from = requireWritable(project, oldPath);
    const to = requireWritable(project, newPath);
    const files = filesAt(project, from);
    refuseDecision(to);
    refuseTaken(to);
    if (isUnder(foldCase(from.inner), foldCase(to.inner)))
      throw refusal("bad-path", `${from.shown} cannot be moved into itself.`, "Choose a new_path outside it.");
    const retired: ParsedRecord[] = [];
    const writerEdits = files.flatMap((file): Change[] => {
      const moved = entryAt(project, to.inner + file.inner.slice(from.inner.length));
      const before = recordIn(project, file);
      const [after] = parseEntry(project, moved, textIfPlain(file.absolute) ?? "").records;
      refuseStub(file, before);
      refuseBadName(reader, moved, before?.id);
      // Links name a record by an id or a file's name, and count only in some folders.
      const hasLinks = [before, after].some(
        (record) => isStatement(record) && record.supersedes.length + record.amends.length > 0,
      );
      if (hasLinks || (before && isLinkedTo(reader.cache, before.id)))
        throw refusal(
          "protected",
          `${file.shown} is linked with another record, and moving it could break the link.`,
          "Leave it where it is.",
        );
      if (isStatement(before) && before.kind !== after?.kind) retired.push(before);
      // A move that changes a record's kind makes the caller its writer.
      const apply = (text: string): string => writtenBy(project.caller.by, moved.path, text);
      return after && after.kind !== before?.kind ? [{ edit: moved.path, apply }] : [];
    });
    const gone = reader.select({ ids: retired.map(({ id }) => id), withoutBody: true });
    return { changes: [{ move: from.path, to: to.path }, ...writerEdits], ...retirementNotice(project, gone, "moved") };
  });
  return [`Renamed ${oldPath} to ${newPath}.`, ...notes.slice(0, 10)].join("\n");
}
