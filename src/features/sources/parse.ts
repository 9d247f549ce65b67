// Reads a source's files into records: as memslip's own, or through the importers.

import { join } from "node:path";
import { recordsIn } from "../../core/formats/as-records.ts";
import { adrFolder } from "../../core/formats/readers/adr-folder.ts";
import { decisionBook } from "../../core/formats/readers/decision-book.ts";
import { isIgnored, KIND_FOLDERS, MEMORY_FOLDER, nameOf } from "../../core/records/layout.ts";
import { CALLS_ITSELF_PRIVATE } from "../../core/records/misread-keys.ts";
import { parseFile } from "../../core/records/parse-file.ts";
import type { ParsedRecord, Problem } from "../../core/records/record.ts";
import { sourceAt } from "../../core/store/cache/linked.ts";
import { writeWhole } from "../../core/store/files/write-file.ts";

/** Every clone must read a date alike, whatever its timezone. */
const UTC = (): number => 0;

type OnProblem = (problem: Pick<Problem, "code" | "path" | "message">) => void;

function ownRecords(text: string, inner: string, onProblem: OnProblem): ParsedRecord[] {
  if (inner.split("/").some((name) => isIgnored(name, false))) return [];
  const { records, problems } = parseFile(text, { path: inner, inner, scope: "shared" }, UTC);
  if (problems.some(({ message }) => message === CALLS_ITSELF_PRIVATE)) return [];
  problems.forEach(onProblem);
  return records;
}

/** Returns `undefined` for a file that has no known format under this path. */
function importedRecords(text: string, file: string, path: string, onProblem: OnProblem): ParsedRecord[] | undefined {
  const source = sourceAt(file, path, text, UTC, (code, message) => onProblem({ code, path, message }));
  const { format, records } = recordsIn(source, path, "shared");
  const isPlainRule =
    format === "text" && /rules|conventions|guidelines|standards/i.test(path.slice(0, -nameOf(path).length));
  if (isPlainRule && !/^readme\./i.test(nameOf(path)))
    return ownRecords(text, `${KIND_FOLDERS.rule}/${path}`, onProblem);
  if (format === "text") return undefined;
  // Another team's templates, indexes and proposals say nothing about what holds here.
  const isOfDecisions = format === adrFolder.name || format === decisionBook.name;
  return records.filter(({ scope, kind }) => scope === "shared" && !(isOfDecisions && kind === "knowledge"));
}

/**
 * `name` is the source's own folder or repository, which may say what its files are. `scratch` is an empty folder. The
 * notes name the decisions whose status could not be read.
 */
export function recordsOfSource(
  texts: ReadonlyMap<string, string>,
  name: string,
  scratch: string,
): { records: ParsedRecord[]; notes: string[] } {
  const notes: string[] = [];
  const onProblem: OnProblem = ({ code, path, message }) => {
    if (code === "unknown-status") notes.push(`${path}: ${message}`);
  };
  const own = [...texts].filter(([path]) => path.startsWith(`${MEMORY_FOLDER}/`));
  if (own.length) {
    const records = own.flatMap(([path, text]) => ownRecords(text, path.slice(MEMORY_FOLDER.length + 1), onProblem));
    return { records, notes };
  }
  // An importer looks at the names of a file's neighbours.
  for (const path of texts.keys()) writeWhole(join(scratch, name, path), "", { durable: false });
  const records = [...texts].flatMap(([path, text]) => {
    const readAs = (known: string) => importedRecords(text, join(scratch, name, path), known, onProblem);
    return readAs(path) ?? readAs(`${name}/${path}`) ?? [];
  });
  return { records, notes };
}
