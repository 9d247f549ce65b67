// Reads one source file into records.

import { readFileSync } from "node:fs";
import * as z from "zod/mini";
import { type ImportedRecord, recordsIn } from "../../core/formats/as-records.ts";
import type { Project } from "../../core/project/project.ts";
import { FORMAT } from "../../core/records/config.ts";
import { decode, NOT_TEXT } from "../../core/records/encoding.ts";
import { isPicture } from "../../core/records/layout.ts";
import { MAX_KNOWLEDGE_BYTES, megabytes } from "../../core/records/limits.ts";
import { objectIn } from "../../core/records/loose-json.ts";
import { codeOf } from "../../core/records/memory-error.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import type { Report } from "../../core/records/record.ts";
import { sourceAt } from "../../core/store/cache/linked.ts";
import { statIfPresent } from "../../core/store/files/read-file.ts";
import type { MemoryFile } from "./as-files.ts";
import type { SourceFile } from "./project-sources.ts";

const MAX_JSON_BYTES = 20 * MAX_KNOWLEDGE_BYTES;

const EXPORT_SCHEMA = z.object({
  memslip: z.literal(FORMAT),
  files: z.array(
    z.object({
      // No part may be hidden or lead upwards, and only records may be written.
      path: z.string().check(z.regex(/^(?!config\.json$|README\.md$)[^./\\:][^/\\:]*(?:\/[^./\\:][^/\\:]*)*$/i)),
      scope: z.enum(["shared", "private", "global"]),
      text: z.string(),
    }),
  ),
});

export interface SourceContents {
  format: string;
  records: ImportedRecord[];
  /** Set for memslip's own export, whose files are put back as they were. */
  files?: MemoryFile[];
}

function readExport({ zone }: Project, text: string, report: Report): SourceContents | undefined {
  const { data } = EXPORT_SCHEMA.safeParse(objectIn(text));
  if (!data)
    return void report(
      "bad-export",
      "It is a memslip export that is damaged, or from a newer version.",
      "Export it again, or upgrade memslip.",
    );
  const files = data.files.map(({ path, scope, text }) => ({ inner: path, scope, text }));
  const records = files.flatMap(
    ({ inner, scope, text }) => parseFile(text, { path: inner, inner, scope }, zone).records,
  );
  return {
    format: "memslip export",
    files,
    records: records.filter(({ status }) => status !== "forgotten").map((record) => ({ ...record, key: "" })),
  };
}

/** Reports a file that cannot be read, and returns `undefined` for it. */
export function readSourceFile(
  project: Project,
  { file, path, isPrivate, isNamed, includedBy }: SourceFile,
  report: Report,
): SourceContents | undefined {
  // Folders of notes often hold screenshots, which nobody expects to become records.
  if (!isNamed && isPicture(file)) return undefined;
  const limit = /\.jsonl?$/i.test(file) ? MAX_JSON_BYTES : MAX_KNOWLEDGE_BYTES;
  const stats = statIfPresent(file);
  if (!stats?.isFile() || stats.size > limit)
    return void report("too-large", `It is not a file of up to ${megabytes(limit)}.`, "Split it.");
  let text: string | undefined;
  try {
    text = decode(readFileSync(file))?.text;
  } catch (error) {
    return void report("unreadable", `It cannot be read (${codeOf(error)}).`, "Check its permissions.");
  }
  if (text === undefined) return void report(NOT_TEXT.code, NOT_TEXT.message, NOT_TEXT.fix);
  if (text.startsWith("%PDF-"))
    return void report("not-text", "It is a binary file, and was not imported.", "Convert it to text first.");
  if (!/^\s*\{\s*"memslip"\s*:/.test(text))
    return recordsIn(
      { ...sourceAt(file, path, text, project.zone, report), includedBy },
      path,
      isPrivate ? "private" : "shared",
    );
  // An export decides which of its files are shared, global or past chats, so it is restored only if the person named
  // it.
  if (isNamed) return readExport(project, text, report);
  return void report(
    "not-named",
    "It is a memslip export, and stayed out.",
    "To restore it, import that file by its name.",
  );
}
