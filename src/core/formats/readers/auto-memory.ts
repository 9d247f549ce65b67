// Claude Code's auto-memory: one fact a file, and MEMORY.md, which is an index of them or the memory itself.

import { keyMaker } from "../../records/ids.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { hasProse, headingOf, trimBlankLines } from "../../records/markdown.ts";
import type { FactType } from "../../records/record.ts";
import { plainWords } from "../../records/tasks/task-words.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { topSections } from "../text/note-sections.ts";
import {
  isProseFile,
  leadingTime,
  type NoteFile,
  oneLineText,
  otherFields,
  readNote,
  splitHeading,
  titleAndBody,
} from "../text/note-text.ts";
import { isPlaceholder } from "../text/placeholders.ts";

const FOLDER = /^(?:.*?\/)??\.claude\/(?:projects\/[^/]+\/)?memory(?=\/)/i;
const TYPES = new Map<string, FactType>([
  ["user", "preference"],
  ["feedback", "feedback"],
  ["project", "status"],
  ["reference", "reference"],
]);
const INDEX_LINE =
  /^\s*(?:[-*+|]|\d{1,9}[.)])?[ *`]{0,8}(?:\[.{1,300}?\]\([^():]{1,300}\.md\)|\[\[[^\]]{1,300}\]\]|[\w.-]{1,200}\.md[*`]{0,3} ?[-–—:|])/i;
const ABOUT_THE_PERSON =
  /^(?:user|usuario|kullanici|用户|ユーザー|사용자)$|\b(?:user|personal|my) (?:pref|profile|role|info|context|background)|^about (?:me|the user)|^preferences$|^preferencias|kullanici tercih|用户(?:偏好|信息|画像)|ユーザー(?:の好み|情報)|사용자 ?(?:선호|정보|프로필)/;

const typeFields = (type: FactType | undefined) => ({ type, isPersonal: type === "preference" || undefined });

function writtenType({ fields, lines, next }: NoteFile): FactType | undefined {
  // Read from the lines, because one bad value under `metadata` must not turn a personal fact into a shared one.
  const nested = /(?:^[ \t]+|[{,] ?)type ?: *["']?(\w+)/im.exec(lines.slice(0, next).join("\n"))?.[1];
  return TYPES.get(oneLineText(fields.type).toLowerCase()) ?? TYPES.get(nested?.toLowerCase() ?? "");
}

function readFact(note: NoteFile, source: Source): Imported[] {
  const { lines, fields, next } = note;
  const name = oneLineText(fields.name);
  const description = oneLineText(fields.description);
  const stem = stemOf(source.path);
  const whole = trimBlankLines(lines.slice(next).join("\n"));
  if (!description && !hasProse(whole)) return [];
  const { heading, text } = description ? { heading: "", text: whole } : splitHeading(lines.slice(next));
  const title = description || heading || name || stem;
  const { metadata } = fields;
  const all = { ...(typeof metadata === "object" ? metadata : { metadata }), ...fields };
  const others = otherFields(all, /^(?:name|description|type|metadata|node_type|originsessionid)$/i);
  const saysMore = name && name !== title && plainWords(name) !== plainWords(stem);
  const type = writtenType(note) ?? TYPES.get(stem.toLowerCase().split(/[-_]/)[0] ?? "");
  const words = titleAndBody(title, text, [saysMore && `name: ${name}`, others].filter(Boolean).join("\n"));
  const created = leadingTime(oneLineText(fields.created ?? fields.date), source)?.text;
  return [{ key: "", kind: "fact", ...words, ...typeFields(type), created, line: 1, endLine: lines.length }];
}

function readIndex({ lines, next }: NoteFile, source: Source): Imported[] {
  const keyOf = keyMaker();
  const isContent = (line: string): boolean => !INDEX_LINE.test(line) && !isPlaceholder(line);
  return topSections(lines, next).flatMap(({ trail, start, bodyStart, end }): Imported[] => {
    const own = lines.slice(bodyStart, end);
    if (!hasProse(own.filter(isContent).join("\n"))) return [];
    // Index lines around the content stay outside the fact.
    const hasIndex = own.some((line) => INDEX_LINE.test(line));
    const isProse = (line: string): boolean => isContent(line) && !headingOf(line);
    const first = hasIndex ? own.findIndex(isProse) : 0;
    const last = hasIndex ? own.findLastIndex(isProse) + 1 : own.length;
    const title = trail.join(": ") || nameOf(source.path);
    const isPersonal = trail.some((heading) => ABOUT_THE_PERSON.test(plainWords(heading)));
    return [
      {
        key: keyOf(title),
        kind: "fact",
        line: (first ? bodyStart + first : start) + 1,
        endLine: bodyStart + last,
        ...titleAndBody(title, trimBlankLines(own.slice(first, last).join("\n"))),
        ...typeFields(isPersonal ? "preference" : undefined),
      },
    ];
  });
}

export const autoMemory: Importer = {
  name: "Claude Code auto-memory",
  isByAgent: true,
  claims: (path) => (isProseFile(path) ? FOLDER.exec(path)?.[0] : undefined),
  recognises({ path, text }) {
    if (nameOf(path) === "MEMORY.md") return true;
    if (!isProseFile(path)) return false;
    const note = readNote({ text, report: () => {} });
    return Boolean(note.fields.name && note.fields.description && writtenType(note));
  },
  read(source) {
    const note = readNote(source);
    const isIndex = nameOf(source.path).toLowerCase() === "memory.md" && !writtenType(note);
    return isIndex ? readIndex(note, source) : readFact(note, source);
  },
};
