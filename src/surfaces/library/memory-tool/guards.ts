// Checks that refuse a change which would damage the store, such as an edit to a decision.

import type { Project, Reader } from "../../../core/project/project.ts";
import { fileId } from "../../../core/records/ids.ts";
import { CONTEXT_FOLDER, KIND_FOLDERS } from "../../../core/records/layout.ts";
import type { MemoryError } from "../../../core/records/memory-error.ts";
import { parseFile } from "../../../core/records/parse-file.ts";
import type { ParsedRecord } from "../../../core/records/record.ts";
import { knownIds } from "../../../core/store/cache/queries.ts";
import { statIfPresent, textIfPlain } from "../../../core/store/files/read-file.ts";
import { foldCase, type MemoryPath, ROOT, refusal } from "./paths.ts";

export function parseEntry({ zone }: Project, { path, inner }: MemoryPath, text: string): ReturnType<typeof parseFile> {
  return parseFile(text, { path, inner, scope: "shared" }, zone);
}

export function recordIn(project: Project, entry: MemoryPath): ParsedRecord | undefined {
  return parseEntry(project, entry, textIfPlain(entry.absolute) ?? "").records[0];
}

export function isInDecisions({ inner }: MemoryPath): boolean {
  return foldCase(inner).split("/")[0] === KIND_FOLDERS.decision;
}

export function appendOnly(entry: MemoryPath): MemoryError {
  const id = statIfPresent(entry.absolute)?.isFile() ? fileId(entry.inner, "shared") : "id";
  return refusal(
    "append-only",
    `Decisions are append-only, so ${entry.shown} cannot be edited, overwritten, deleted or moved.`,
    `Create a new file in ${ROOT}/decisions/ with \`supersedes: [${id}]\` in its front matter, between --- lines.`,
  );
}

export function refuseDecision(entry: MemoryPath): void {
  if (isInDecisions(entry)) throw appendOnly(entry);
}

export function refuseStub({ shown }: MemoryPath, record: ParsedRecord | undefined): void {
  if (record?.status === "forgotten")
    throw refusal(
      "protected",
      `${shown} marks a forgotten record, and keeps what that replaced retired.`,
      "Leave it, and use another file.",
    );
}

/** A new file must not block one of the store's folders, or take over another record's id and with it its links. */
export function refuseBadName({ cache }: Reader, { inner, shown }: MemoryPath, ownId?: string): void {
  if ([CONTEXT_FOLDER, ...Object.values(KIND_FOLDERS)].includes(foldCase(inner)))
    throw refusal("bad-path", `${shown} is the name of a folder.`, `Name a file in it: ${shown}/NAME.md.`);
  const id = fileId(inner, "shared");
  if (id !== ownId && knownIds(cache).has(id))
    throw refusal(
      "exists",
      `${shown} would have the id ${id}, which another record has or had.`,
      "Choose another name.",
    );
}
