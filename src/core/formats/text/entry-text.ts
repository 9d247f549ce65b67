// What decisions, logs and tasks written by hand have in common: a title, and fields with names in many languages.

import { STATUS_LABEL } from "../../records/decision-status/words.ts";
import { type Fields, readFrontMatter, splitList } from "../../records/front-matter.ts";
import { nameOf, stemOf } from "../../records/layout.ts";
import { clip, splitLines } from "../../records/lines.ts";
import { headingOf, proseOf, trimBlankLines } from "../../records/markdown.ts";
import { foldSpelling } from "../../records/spelling.ts";
import { cleanTags } from "../../records/tags.ts";
import type { Source } from "../importer.ts";

export { foldSpelling, proseOf };

export const MAX_TITLE_CHARS = 200;

const NAMES = {
  status: `${STATUS_LABEL}|state`,
  date: "date|decided(?: on)?|decision date|created|日期|时间|日付|日時|決定日|날짜|일자|일시|결정일|작성일|fecha|tarih|datum|дата",
  decision:
    "decision|choice|决策|决定|決策|決定|決定事項|決定内容|决策内容|결정|결정 ?사항|결정 내용|karar|decisao|decisione|entscheidung|решение",
  title: "title|summary|topic|subject|what|标题|主题|タイトル|件名|제목|titulo|tema|baslik|konu",
  tags: "tags|labels|标签|タグ|태그|etiquetas|etiketler",
  reason:
    "context(?: and problem statement)?|background|problem|rationale|reasons?|reasoning|why|consequences?|implications?|impact|(?:implementation )?details|implementation|(?:alternatives|options)(?: considered)?|considered options|decision (?:outcome|drivers)|trade-?offs?|背景|上下文|理由|原因|影响|后果|备选方案|实现细节|影響|結果|コンテキスト|배경|맥락|이유|근거|결과|영향|대안|contexto|justificacion|razon|motivo|consecuencias|alternativas|baglam|gerekce|neden|sonuc(?:lar)?|contexte|contesto|kontext|konsequenzen|begrundung|consequencias|контекст|последствия|обоснование",
};
export type FieldName = keyof typeof NAMES;
const FIELDS = (Object.keys(NAMES) as FieldName[]).map((name) => ({
  name,
  pattern: new RegExp(String.raw`^[^\p{L}]*(?:${NAMES[name]})(?: ?\([^()]*\)| ?/ ?[\p{L} ]+)?[ :_]*$`, "u"),
}));

export function fieldNamed(label: string): FieldName | undefined {
  if (label.length > 60) return undefined;
  const text = foldSpelling(label);
  return FIELDS.find(({ pattern }) => pattern.test(text))?.name;
}

/** `Status: x`, in a list, in bold or as a row of a table. */
export function fieldOf(line: string): { name: FieldName; value: string } | undefined {
  const [, label = "", value = ""] =
    /^\|([^|]{1,60})\|([^|]*)\|?\s*$/.exec(line) ?? /^([^:：]{1,60})[:：](.*)$/.exec(line) ?? [];
  const name = label ? fieldNamed(label) : undefined;
  return name && { name, value: value.replace(/^[*_]+(?=\s|$|[^\p{ASCII}])/u, "").trim() };
}

/** The lines of the first field of a name: its value, or the section under its heading. */
export function fieldValue(lines: readonly string[], name: FieldName): string[] {
  for (const [index, line] of lines.entries()) {
    const heading = headingOf(line);
    const parts = line.length < 500 ? [line, ...line.split(/ [|·] /).slice(1)] : [line];
    const field = parts.map(fieldOf).find((each) => each?.name === name);
    if (field?.value) return [field.value];
    const isLabel = heading || /^\*\*/.test(line) || /^(?:-{3,}|={3,})\s*$/.test(lines[index + 1] ?? "");
    if (!field && !(isLabel && fieldNamed(line) === name)) continue;
    const below = lines.slice(index + 1, index + 30);
    const end = below.findIndex((each) => headingOf(each) || fieldNamed(each));
    return below.slice(0, end < 0 ? undefined : end).filter((each) => /[\p{L}\p{N}]/u.test(each));
  }
  return [];
}

export function scalarText(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

export function scalarList(value: unknown): string[] {
  return Array.isArray(value) ? value.map(scalarText).filter(Boolean) : splitList(scalarText(value));
}

export function withoutBullet(line: string): string {
  return line.trim().replace(/^(?:[-*+]|\d{1,3}[.)])(?:\s+|$)/, "");
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** The outermost folder of a path whose name matches. */
export function folderNamed(path: string, name: RegExp): string | undefined {
  const parts = path.split("/").slice(0, -1);
  const index = parts.findIndex((part) => name.test(foldSpelling(part)));
  return index < 0 ? undefined : parts.slice(0, index + 1).join("/");
}

/** Markdown, except the files that are instructions or task lists wherever they lie. */
export function isEntryPath(path: string): boolean {
  const isOther = /^(?:claude(?:\.local)?|agents|gemini|skill|todo|tasks|changelog)\.md$/i.test(nameOf(path));
  return (
    /\.(?:md|markdown|mdx)$/i.test(path) &&
    !isOther &&
    !/(?:^|\/)\.(?:clinerules|\w+\/(?:rules|skills|commands|instructions))\//i.test(path)
  );
}

/** Whether a file is a folder's index or template. An entry that is merely about templates does not count. */
export function isIndexOrTemplate(path: string): boolean {
  const aid =
    /^[_.]?(?:(?:0+|x+|n+|yyyy-?mm-?dd)[-_. ])?(?:(?:m?adr|decision|log|worklog|devlog|entry|task|daily)[-_. ](?:(?:0+|x+|n+)[-_. ])?)?(?:readme(?:[-_.].+)?|index|toc|summary|contributing|template(?:[-_.].+)?|plantilla|indice|sablon|模板|索引|目录|テンプレート|目次|템플릿|목차)$/;
  return aid.test(foldSpelling(stemOf(path))) || /(?:^|\/)[_.]?templates?\/[^/]+$|\.template\.\w+$/i.test(path);
}

export interface EntryFile {
  fields: Fields;
  /** The lines below the front matter, without code and comments. */
  prose: string[];
  record: { key: ""; title: string; body: string; line: number; endLine: number; tags: string[] };
}

/**
 * Reads a file that is one record. Its front matter is added to the end of the body, since a record has no fields for
 * most of it.
 */
export function readEntryFile({ path, text, report }: Source): EntryFile {
  const all = splitLines(text);
  const { fields, next } = readFrontMatter(all, report);
  const lines = all.slice(next);
  const prose = proseOf(lines);
  const at = prose.findIndex(
    (line, index) => headingOf(line) || (line.trim() && /^={3,}\s*$/.test(prose[index + 1] ?? "")),
  );
  const heading = headingOf(prose[at] ?? "") ?? { level: 1, text: prose[at]?.trim() ?? "" };
  const isTitle = heading.level === 1 || (!prose.slice(0, at).some((line) => line.trim()) && /\d/.test(heading.text));
  const named = scalarText(fields.title);
  const written = named || (isTitle && !fieldNamed(heading.text) && heading.text) || stemOf(path);
  const title = clip(written, MAX_TITLE_CHARS);
  if (title === heading.text) lines.splice(at, headingOf(prose[at] ?? "") ? 1 : 2);
  const isKept = (line: string): boolean =>
    !/^(?:---|\.\.\.)\s*$|^[\w-]+: *\[\]\s*$/.test(line) && line !== `title: ${title}`;
  const parts = [lines, all.slice(0, next).filter(isKept)].map((part) => trimBlankLines(part.join("\n")));
  const tags = cleanTags(scalarList(fields.tags ?? fields.labels ?? fieldValue(prose.slice(0, 15), "tags")[0]));
  return {
    fields,
    prose,
    record: { key: "", title, body: parts.filter(Boolean).join("\n\n"), line: 1, endLine: all.length, tags },
  };
}
