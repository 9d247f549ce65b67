// Reads a source's files into records: as memslip's own, or through the importers.

import { join } from "node:path";
import { recordsIn } from "../../core/formats/as-records.ts";
import { isIgnored, KIND_FOLDERS, MEMORY_FOLDER, nameOf } from "../../core/records/layout.ts";
import { CALLS_ITSELF_PRIVATE } from "../../core/records/misread-keys.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import type { ParsedRecord } from "../../core/records/record.ts";
import { sourceAt } from "../../core/store/cache/linked.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";

/** Every clone must read a date alike, whatever its timezone. */
const UTC = (): number => 0;

function ownRecords(text: string, inner: string): ParsedRecord[] {
  if (inner.split("/").some((name) => isIgnored(name, false))) return [];
  const { records, problems } = parseFile(text, { path: inner, inner, scope: "shared" }, UTC);
  return problems.some(({ message }) => message === CALLS_ITSELF_PRIVATE) ? [] : records;
}

function importedRecords(text: string, file: string, path: string): ParsedRecord[] {
  const { format, records } = recordsIn(
    sourceAt(file, path, text, UTC, () => undefined),
    path,
    "shared",
  );
  const isPlainRule =
    format === "text" && /rules|conventions|guidelines|standards/i.test(path.slice(0, -nameOf(path).length));
  if (isPlainRule && !/^readme\./i.test(nameOf(path))) return ownRecords(text, `${KIND_FOLDERS.rule}/${path}`);
  return format === "text" ? [] : records.filter(({ scope }) => scope === "shared");
}

/** `name` is the source's own folder or repository, which may say what its files are. `scratch` is an empty folder. */
export function recordsOfSource(texts: ReadonlyMap<string, string>, name: string, scratch: string): ParsedRecord[] {
  const own = [...texts].filter(([path]) => path.startsWith(`${MEMORY_FOLDER}/`));
  if (own.length) return own.flatMap(([path, text]) => ownRecords(text, path.slice(MEMORY_FOLDER.length + 1)));
  // An importer looks at the names of a file's neighbours.
  for (const path of texts.keys()) writeWhole(join(scratch, name, path), "");
  return [...texts].flatMap(([path, text]) => {
    const asInProject = importedRecords(text, join(scratch, name, path), path);
    return asInProject.length ? asInProject : importedRecords(text, join(scratch, name, path), `${name}/${path}`);
  });
}
