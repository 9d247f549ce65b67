import type { Project, Reader } from "../../../core/project/project.ts";
import { fileId } from "../../../core/records/ids.ts";
import { CONTEXT_FOLDER, KIND_FOLDERS } from "../../../core/records/layout.ts";
import type { MemoryError } from "../../../core/records/memory-error.ts";
import { parseFile } from "../../../core/records/parse-file.ts";
import type { ParsedRecord } from "../../../core/records/record.ts";
import { knownIds } from "../../../core/store/cache/queries.ts";
import { statIfPresent, textIfPlain } from "../../../core/store/files/read-file.ts";
import { type Entry, folded, ROOT, refusal } from "./paths.ts";

export function parsed({ zone }: Project, { path, inner }: Entry, text: string): ReturnType<typeof parseFile> {
  return parseFile(text, { path, inner, scope: "shared" }, zone);
}

export function recordIn(project: Project, entry: Entry): ParsedRecord | undefined {
  return parsed(project, entry, textIfPlain(entry.absolute) ?? "").records[0];
}

export function isInDecisions({ inner }: Entry): boolean {
  return folded(inner).split("/")[0] === KIND_FOLDERS.decision;
}

export function appendOnly(entry: Entry): MemoryError {
  const id = statIfPresent(entry.absolute)?.isFile() ? fileId(entry.inner, "shared") : "id";
  return refusal(
    "append-only",
    `Decisions are append-only, so ${entry.shown} cannot be edited, overwritten, deleted or moved.`,
    `Create a new file in ${ROOT}/decisions/ with \`supersedes: [${id}]\` in its front matter, between --- lines.`,
  );
}

export function refuseDecision(entry: Entry): void {
  if (isInDecisions(entry)) throw appendOnly(entry);
}

export function refuseStub({ shown }: Entry, record: ParsedRecord | undefined): void {
  if (record?.status === "forgotten")
    throw refusal(
      "protected",
      `${shown} marks a forgotten record, and keeps what that replaced retired.`,
      "Leave it, and use another file.",
    );
}

/** A new file must not block one of the store's folders, or take over another record's id and with it its links. */
export function refuseBadName({ cache }: Reader, { inner, shown }: Entry, ownId?: string): void {
  if ([CONTEXT_FOLDER, ...Object.values(KIND_FOLDERS)].includes(folded(inner)))
    throw refusal("bad-path", `${shown} is the name of a folder.`, `Name a file in it: ${shown}/NAME.md.`);
  const id = fileId(inner, "shared");
  if (id !== ownId && knownIds(cache).has(id))
    throw refusal(
      "exists",
      `${shown} would have the id ${id}, which another record has or had.`,
      "Choose another name.",
    );
}
