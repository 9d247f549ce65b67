// Redacts imported records and writes them into memory's folders.

import type { ImportedRecord } from "../../core/formats/as-records.ts";
import type { Project } from "../../core/project/project.ts";
import { CONTEXT_FILE, kindOf } from "../../core/records/layout.ts";
import { MAX_KNOWLEDGE_BYTES, MAX_RECORD_BYTES, megabytes } from "../../core/records/limits.ts";
import { printable } from "../../core/records/lines.ts";
import { hasProse } from "../../core/records/markdown.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { optionsFor, safePath } from "../../core/store/changes.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";
import { filesFor, type MemoryFile } from "./as-files.ts";

export interface RedactedFiles {
  files: MemoryFile[];
  redacted: number;
}

export async function redactFiles(given: readonly MemoryFile[]): Promise<RedactedFiles> {
  const result: RedactedFiles = { files: [], redacted: 0 };
  for (const file of given) {
    const { text, found } = await redact(file.text);
    result.files.push({ ...file, text });
    result.redacted += found.length;
  }
  return result;
}

/**
 * Titles are redacted first, since they become file names. A record that is too large for its kind is kept as
 * knowledge.
 */
export async function renderCopies(records: readonly ImportedRecord[]): Promise<RedactedFiles> {
  const clean: ImportedRecord[] = [];
  let inTitles = 0;
  for (const record of records) {
    const { text: title, found } = await redact(printable(record.title));
    const kind = Buffer.byteLength(record.body) > MAX_RECORD_BYTES * 0.8 ? "knowledge" : record.kind;
    inTitles += found.length;
    clean.push({ ...record, kind, title, body: printable(record.body) });
  }
  const { files, redacted } = await redactFiles(filesFor(clean));
  return { files, redacted: redacted + inTitles };
}

/**
 * Writes a file unless another is in its place. The caller holds the lock. Returns what is wrong, if anything.
 * A copy can be imported again, so it is `durable` only if its original is about to be removed.
 */
export function putFile({ places }: Project, { inner, scope, text }: MemoryFile, durable = false): Problem | undefined {
  const path = `${places.folders[scope]}/${inner}`;
  const limit = kindOf(inner) === "knowledge" ? MAX_KNOWLEDGE_BYTES : MAX_RECORD_BYTES;
  if (Buffer.byteLength(text) > limit)
    return {
      code: "too-large",
      path,
      message: `It would be over ${megabytes(limit)}, and was not written.`,
      fix: "Split the source.",
    };
  try {
    const file = safePath(places, path);
    const old = textIfPlain(file);
    const isFree = !statIfPresent(file) || (inner === CONTEXT_FILE && old !== undefined && !hasProse(old));
    if (isFree) writeWhole(file, text, { ...optionsFor(places, path), durable });
    else if (old !== text)
      return {
        code: "exists",
        path,
        message: "Another text is there already, and was kept.",
        fix: "Merge the two by hand.",
      };
    return undefined;
  } catch (error) {
    if (!(error instanceof MemoryError && error.code === "outside-project")) throw error;
    return { code: error.code, path, message: error.message, fix: error.hint };
  }
}
