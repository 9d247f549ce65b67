import { derivedId } from "../records/hash.ts";
import { nameOf } from "../records/layout.ts";
import { clip, oneLine, splitLines } from "../records/lines.ts";
import { hasProse, headingOf, scanBlocks, trimBlankLines } from "../records/markdown.ts";
import type { Imported, Importer, Ref, Source } from "./importer.ts";
import { IMPORTERS } from "./importers.ts";

export const REST_KEY = "\0rest";

export function importerFor(source: Source): Importer | undefined {
  return IMPORTERS.find((each) => each.claims(source.path)) ?? IMPORTERS.find((each) => each.recognises?.(source));
}

/** Derives an id that is the same on every machine, so that two clones that import one source agree. */
export function idOf(sourcePath: string, { path = sourcePath, key }: Ref): string {
  return derivedId(`${path.normalize("NFC")}\n${key}`);
}

/**
 * Makes one knowledge record of the lines that no record covers. Covered lines are blanked, so the rest keep their
 * places.
 */
function restOf({ path, text }: Source, records: readonly Imported[]): Imported[] {
  const lines = splitLines(text);
  const { literal } = scanBlocks(lines);
  const heading = lines.slice(0, 30).find((line, index) => !literal[index] && headingOf(line)?.level === 1);
  for (const { line, endLine } of records) lines.fill("", line - 1, endLine);
  const rest = lines.join("\n");
  if (!(records.length ? /[\p{L}\p{N}]/u : /\S/).test(rest)) return [];
  // A list's headings say nothing without its items.
  if (records.some(({ kind }) => kind === "task" || kind === "fact") && !hasProse(rest)) return [];
  const name = oneLine(headingOf(heading ?? "")?.text ?? "") || nameOf(path);
  const title = `${clip(name, 200)}${records.length ? " (other text)" : ""}`;
  return [
    {
      key: REST_KEY,
      kind: "knowledge",
      title,
      body: trimBlankLines(rest),
      line: lines.findIndex((line) => line.trim()) + 1,
      endLine: lines.length,
    },
  ];
}

/** A file's records. Prose that its format's reader does not recognise is one more record, of knowledge. */
export function readSource(source: Source): { importer: Importer | undefined; records: Imported[] } {
  const importer = importerFor(source);
  const records = importer?.read(source) ?? [];
  return { importer, records: [...records, ...restOf(source, records)] };
}
