import { nameOf } from "../../records/layout.ts";
import { scanBlocks } from "../../records/markdown.ts";
import type { Time } from "../../records/times.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { leadingTime, oneLineText, otherFields, readNote, splitHeading, titleAndBody } from "../text/note-text.ts";
import { isUnfilled } from "../text/placeholders.ts";
import { memoryBankOf, noteName } from "./memory-bank.ts";

const UPDATED =
  /(?:updated?|modified|actualizaci[oó]n|actualizado|g[uü]ncelleme|更新(?:日時|日期?|时间|於|于)?|업데이트|수정일|^\W{0,6}(?:date|fecha|tarih|日期|日付|날짜))(?: on| at)?[\s*_:：]{1,6}/i;
const STAMP = /^[\s*+#-]{0,12}\[(?=\d)/;

/** The latest date that the file gives for itself or stamps on an entry. Other dates may be plans. */
function lastUpdate(lines: readonly string[], source: Source): string | undefined {
  const { literal } = scanBlocks(lines);
  let latest: Time | undefined;
  for (const [index, line] of lines.entries()) {
    const label = literal[index] ? null : (STAMP.exec(line) ?? UPDATED.exec(line.slice(0, 80)));
    const time = label && leadingTime(line.slice(label.index + label[0].length), source);
    if (time && (!latest || time.instantMs > latest.instantMs)) latest = time;
  }
  return latest?.text;
}

function readWhole(kind: "context" | "handoff", source: Source): Imported[] {
  const { lines, fields, next } = readNote(source);
  const { heading, text } = splitHeading(lines.slice(next));
  if (isUnfilled(text)) return [];
  const title = heading || oneLineText(fields.title) || nameOf(source.path);
  const words = titleAndBody(title, text, otherFields(fields, heading ? /^$/ : /^title$/));
  return [{ key: "", kind, ...words, line: 1, endLine: lines.length, created: lastUpdate(lines, source) }];
}

function noteImporter(name: string, kind: "context" | "handoff", anywhere: RegExp, inBank: RegExp): Importer {
  return {
    name,
    claims(path) {
      if (anywhere.test(noteName(path))) return memoryBankOf(path) ?? path;
      return inBank.test(noteName(path)) ? memoryBankOf(path) : undefined;
    },
    recognises: ({ path }) => inBank.test(noteName(path)),
    read: (source) => readWhole(kind, source),
  };
}

export const projectContext = noteImporter(
  "project context",
  "context",
  /^(?:project|ai)context$/,
  /^(?:projectbrief|productcontext|systempatterns|techcontext)$/,
);

export const workingNotes = noteImporter(
  "working notes",
  "handoff",
  /^(?:workingnotes|activecontext)$/,
  /^currenttask$/,
);
