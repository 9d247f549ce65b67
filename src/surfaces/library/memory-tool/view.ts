import { type Dirent, readdirSync } from "node:fs";
import type { Project } from "../../../core/project/project.ts";
import { checkAllFiles } from "../../../core/project/read.ts";
import { MAX_KNOWLEDGE_BYTES, megabytes } from "../../../core/records/limits.ts";
import { cut, plural, splitLines } from "../../../core/records/lines.ts";
import { withoutBareMark } from "../../../core/records/writer.ts";
import { requireTextIfPlain, statIfPresent } from "../../../core/store/files/read-file.ts";
import { entryAt, type MemoryPath, refusal, requireReadable, requireStats } from "./paths.ts";

const MAX_CHARS = 16_000;
const MAX_NESTED_ENTRIES = 20;

export function fileLines(text: string): string[] {
  const lines = splitLines(text);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

export function readEntryText(entry: MemoryPath): string {
  if (requireStats(entry).isDirectory())
    throw refusal("not-a-file", `${entry.shown} is a folder.`, "Name a file in it.");
  const text = requireTextIfPlain(entry.absolute);
  // The model counts lines from what it wrote, so front matter that was added only to mark its file is not shown.
  if (text !== undefined) return withoutBareMark(text);
  throw refusal(
    "not-text",
    `${entry.shown} is not readable text of at most ${megabytes(MAX_KNOWLEDGE_BYTES)}.`,
    "Use another file.",
  );
}

function renderWithinLimit(
  lines: readonly string[],
  from: number,
  to: number,
  render: (line: string, number: number) => string,
): string {
  const last = Math.min(to, lines.length);
  const shown: string[] = [];
  let leftChars = MAX_CHARS;
  for (let number = from; number <= last; number++) {
    const line = render(lines[number - 1] ?? "", number);
    if (line.length > leftChars && shown.length) {
      shown.push(`[Left out: lines ${number} to ${last}. View with view_range [${number}, ${last}] to go on.]`);
      break;
    }
    const kept = line.length > MAX_CHARS ? cut(line, 0, MAX_CHARS) : line;
    shown.push(
      kept === line ? line : `${kept} [Left out: ${plural(line.length - kept.length, "character")} of this line.]`,
    );
    leftChars -= line.length + 1;
  }
  return shown.join("\n");
}

export function numberLines(lines: readonly string[], from: number, to: number): string {
  return renderWithinLimit(lines, from, to, (line, number) => `${String(number).padStart(6)}\t${line}`);
}

export function childrenOf(project: Project, folder: MemoryPath): { entry: MemoryPath; type: Dirent }[] {
  return readdirSync(folder.absolute, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((type) => ({ type, entry: entryAt(project, folder.inner ? `${folder.inner}/${type.name}` : type.name) }));
}

function listing(project: Project, folder: MemoryPath, isNested: boolean): string[] {
  const children = childrenOf(project, folder).filter(({ type }) => !type.name.startsWith("."));
  const kept = isNested ? children.slice(0, MAX_NESTED_ENTRIES) : children;
  const lines = kept.flatMap(({ entry, type }) => {
    if (type.isDirectory()) return [`folder\t${entry.shown}/`, ...(isNested ? [] : listing(project, entry, true))];
    return [`${type.isFile() ? `${statIfPresent(entry.absolute)?.size ?? 0}B` : "link"}\t${entry.shown}`];
  });
  const rest = children.length - kept.length;
  return rest ? [...lines, `[Left out: ${rest} more. View ${folder.shown} to see them.]`] : lines;
}

export async function view(
  project: Project,
  path: string,
  range: readonly [number, number] = [1, -1],
): Promise<string> {
  const entry = requireReadable(project, path);
  // The views are not committed, so a new clone has none until this runs.
  await checkAllFiles(project);
  const isFolder = requireStats(entry).isDirectory();
  const lines = isFolder ? listing(project, entry, false) : fileLines(readEntryText(entry));
  if (!lines.length) return `${entry.shown} is empty.`;
  const from = range[0];
  const to = range[1] === -1 ? lines.length : range[1];
  if (from < 1 || from > lines.length || to < from) {
    const hint = `Give [from, to] between 1 and ${lines.length}, or -1 as "to" for the end.`;
    throw refusal("out-of-range", `view_range [${range.join(", ")}] is not in ${entry.shown}.`, hint);
  }
  return isFolder
    ? `${entry.shown}, two levels deep, without hidden files:\n${renderWithinLimit(lines, from, to, (line) => line)}`
    : `${entry.shown} has ${plural(lines.length, "line")}:\n${numberLines(lines, from, to)}`;
}
