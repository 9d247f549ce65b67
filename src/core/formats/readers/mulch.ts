// Mulch keeps a file of JSON lines for each domain. A line's type says which of its fields hold its words.

import { stemOf } from "../../records/layout.ts";
import { listOf, type Payload, stringsOf, trimmedTextOf } from "../../records/loose-json.ts";
import type { Kind } from "../../records/record.ts";
import { plainWords } from "../../records/tasks/task-words.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { labelledFields, objectLines } from "../text/json-objects.ts";
import { leadingTime, titleAndBody } from "../text/note-text.ts";

const FOLDER = /^(?:.*?\/)??\.mulch\/expertise(?=\/[^/]+\.jsonl$)/i;
const TITLE_FIELDS = ["title", "name", "content", "description", "summary"];

const titleFieldOf = (value: Payload): string | undefined => TITLE_FIELDS.find((field) => trimmedTextOf(value[field]));

const strings = (value: unknown): string[] => stringsOf(...listOf(value));

function kindOf(value: Payload): Kind {
  const word = (field: string, usual = ""): string => plainWords(trimmedTextOf(value[field]) ?? usual);
  if (word("status", "active") !== "active") return "knowledge";
  if (word("type") === "decision") return "decision";
  // Mulch prunes the other classes within weeks, so they make no standing rule.
  return word("type") === "convention" && word("classification", "foundational") === "foundational" ? "rule" : "fact";
}

function recordOf(value: Payload, line: number, source: Source): Imported {
  const field = titleFieldOf(value) ?? "";
  const {
    [field]: _title,
    id,
    type,
    recorded_at,
    tags,
    files,
    dir_anchors,
    supersedes,
    classification,
    ...others
  } = value;
  const title = trimmedTextOf(value[field]) ?? "";
  const { description, rationale, ...rest } = others;
  return {
    key: trimmedTextOf(id) ?? `${type}:${title}`,
    kind: kindOf(value),
    ...titleAndBody(title, trimmedTextOf(description) ?? "", trimmedTextOf(rationale) ?? "", labelledFields(rest)),
    created: leadingTime(trimmedTextOf(recorded_at) ?? "", source)?.text,
    tags: [stemOf(source.path), ...strings(tags)],
    paths: [...strings(files), ...strings(dir_anchors)],
    supersedes: strings(supersedes).map((key) => ({ key })),
    line,
    endLine: line,
  };
}

function read(source: Source): Imported[] {
  const lines = objectLines(source, "a Mulch record", (value) => Boolean(value.type && titleFieldOf(value)));
  const records = lines.map(({ value, line }) => recordOf(value, line, source));
  // Git merges these files by keeping both sides' lines, so a record can be there twice. The later line holds.
  return [...new Map(records.map((record) => [record.key, record])).values()];
}

export const mulch: Importer = { name: "Mulch", isByAgent: true, claims: (path) => FOLDER.exec(path)?.[0], read };
