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
import { parsed, recordIn, refuseBadName, refuseDecision, refuseStub } from "./guards.ts";
import { type Entry, entryAt, existing, folded, refusal, refuseTaken, writable } from "./paths.ts";
import { save } from "./save.ts";
import { childrenOf } from "./view.ts";

/** The files at or under a path. One that may not be changed stops the whole command. */
function filesAt(project: Project, entry: Entry): Entry[] {
  refuseDecision(entry);
  if (!existing(entry).isDirectory()) return [entry];
  return childrenOf(project, entry).flatMap((child) => filesAt(project, writable(project, child.entry.shown)));
}

function prune(project: Project, folder: Entry): void {
  if (!existsSync(folder.absolute) || !existing(folder).isDirectory()) return;
  for (const { entry, type } of childrenOf(project, folder)) if (type.isDirectory()) prune(project, entry);
  if (!readdirSync(folder.absolute).length) rmdirSync(folder.absolute);
}

function isStanding(record: ParsedRecord | undefined): record is ParsedRecord {
  return record !== undefined && STATEMENT_KINDS.includes(record.kind);
}

export async function remove(project: Project, path: string): Promise<string> {
  const entry = writable(project, path);
  const files = filesAt(project, entry);
  refuseStub(entry, recordIn(project, entry));
  const notes: string[] = [];
  for (const file of files) {
    const record = recordIn(project, file);
    if (isStanding(record) && record.status !== "forgotten")
      notes.push(...(await forget(project, file.absolute)).hints.map(({ message }) => message));
  }
  await save(project, "", () => ({
    // A rule or fact that is here now is a stub, or was written meanwhile.
    changes: files
      .filter((file) => !isStanding(recordIn(project, file)))
      .map((file) => ({ remove: writable(project, file.shown).path })),
    afterwards: () => prune(project, entry),
  }));
  const kept = existsSync(entry.absolute)
    ? " The folder stays, with the stubs that keep replaced records retired."
    : "";
  const more = notes.length > 10 ? [`[Left out: ${notes.length - 10} more such notes.]`] : [];
  return [`Deleted ${entry.shown}.${kept}`, ...notes.slice(0, 10), ...more].join("\n");
}

export async function rename(project: Project, oldPath: string, newPath: string): Promise<string> {
  const notes = await save(project, "", (_, reader) => {
    const [from, to] = [writable(project, oldPath), writable(project, newPath)];
    const files = filesAt(project, from);
    refuseDecision(to);
    refuseTaken(to);
    if (isUnder(folded(from.inner), folded(to.inner)))
      throw refusal("bad-path", `${from.shown} cannot be moved into itself.`, "Choose a new_path outside it.");
    const retired: ParsedRecord[] = [];
    const stamps = files.flatMap((file): Change[] => {
      const moved = entryAt(project, to.inner + file.inner.slice(from.inner.length));
      const before = recordIn(project, file);
      const [after] = parsed(project, moved, textIfPlain(file.absolute) ?? "").records;
      refuseStub(file, before);
      refuseBadName(reader, moved, before?.id);
      // Links name a record by an id or a file's name, and count only in some folders.
      const hasLinks = [before, after].some(
        (record) => isStanding(record) && record.supersedes.length + record.amends.length > 0,
      );
      if (hasLinks || (before && isLinkedTo(reader.cache, before.id)))
        throw refusal(
          "protected",
          `${file.shown} is linked with another record, and moving it could break the link.`,
          "Leave it where it is.",
        );
      if (isStanding(before) && before.kind !== after?.kind) retired.push(before);
      // Words that become a record of another kind are put there by whoever moves them.
      const apply = (text: string): string => writtenBy(project.caller.by, moved.path, text);
      return after && after.kind !== before?.kind ? [{ edit: moved.path, apply }] : [];
    });
    const gone = reader.select({ ids: retired.map(({ id }) => id), withoutBody: true });
    return { changes: [{ move: from.path, to: to.path }, ...stamps], ...retirementNotice(project, gone, "moved") };
  });
  return [`Renamed ${oldPath} to ${newPath}.`, ...notes.slice(0, 10)].join("\n");
}
