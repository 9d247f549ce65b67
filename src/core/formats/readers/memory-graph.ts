// The reference MCP memory server writes one entity or relation on each line, whatever the file's extension.

import { clip, splitLines } from "../../records/lines.ts";
import { isObject, objectIn, type Payload } from "../../records/loose-json.ts";
import { cleanTags } from "../../records/tags.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { MAX_TITLE_CHARS, scalarText } from "../text/entry-text.ts";
import { labelledFields, objectLines, valueAsText } from "../text/json-objects.ts";

function isEntity({ name, type, entityType, observations }: Payload): boolean {
  return Boolean(scalarText(name)) && (type === "entity" || (Boolean(entityType) && Array.isArray(observations)));
}

function isPart(value: Payload | undefined): boolean {
  return Boolean(
    value && (isEntity(value) || (scalarText(value.from) && scalarText(value.to) && scalarText(value.relationType))),
  );
}

function hasPartLines(text: string): boolean {
  return text.split("\n", 20).some((line) => line.trimStart().startsWith("{") && isPart(objectIn(line)));
}

function partsOf(source: Source): { value: Payload; line: number; endLine?: number }[] {
  // What the server's read_graph tool returns is often saved as it is.
  const { entities, relations = [], ...others } = objectIn(source.text) ?? {};
  if (Array.isArray(entities) && Array.isArray(relations)) {
    const parts = [...entities, ...relations].filter(isObject).filter(isPart);
    const isWhole = parts.length === entities.length + relations.length && !Object.keys(others).length;
    const endLine = isWhole ? splitLines(source.text).length : 1;
    return isWhole || source.text.trim().includes("\n")
      ? parts.map((value, index) => ({ value, line: 1, endLine: index ? 1 : endLine }))
      : [];
  }
  return hasPartLines(source.text) ? objectLines(source, "an entity or a relation", isPart) : [];
}

function read(source: Source): Imported[] {
  const parts = partsOf(source);
  const facts = new Map<string, Imported>();
  const add = (name: string, text: string, line: number, endLine: number): Imported => {
    const title = clip(name, MAX_TITLE_CHARS);
    const fact = facts.get(name) ?? { key: name, kind: "fact", title, body: title === name ? "" : name, line, endLine };
    if (text) fact.body += fact.body ? `\n${text}` : text;
    facts.set(name, fact);
    return fact;
  };
  for (const { value, line, endLine = line } of parts.filter(({ value }) => isEntity(value))) {
    const { type: _type, name, observations, ...others } = value;
    const seen = (Array.isArray(observations) ? observations : [observations])
      .map((each) => valueAsText(each))
      .filter(Boolean);
    const fact = add(
      scalarText(name),
      [...seen.map((each) => `- ${each}`), labelledFields(others)].filter(Boolean).join("\n"),
      line,
      endLine,
    );
    fact.tags = cleanTags([scalarText(value.entityType)]);
    if (/^(?:person|user)$/i.test(scalarText(value.entityType)) || /^(?:default_)?user$/i.test(fact.key))
      fact.isPersonal = true;
  }
  for (const { value, line, endLine = line } of parts.filter(({ value }) => !isEntity(value))) {
    const { type: _type, from, to, relationType, ...others } = value;
    const sentence =
      `- ${scalarText(from)} ${scalarText(relationType)} ${scalarText(to)} ${labelledFields(others)}`.trimEnd();
    // A relation from an entity that is not in the file makes a fact of that name, so that it is not lost.
    add(scalarText(from), sentence, line, endLine);
  }
  const records = [...facts.values()];
  const owned = new Set(records.map(({ line }) => line));
  const uncovered = new Set(parts.map(({ line }) => line).filter((line) => !owned.has(line)));
  // A record covers one run of lines. So a line whose text went into a fact elsewhere is counted with the record above
  // it, or else with the one below.
  for (const record of records) while (uncovered.has(record.endLine + 1)) uncovered.delete(++record.endLine);
  for (const record of records) while (uncovered.has(record.line - 1)) uncovered.delete(--record.line);
  return records;
}

export const memoryGraph: Importer = {
  name: "MCP memory graph",
  isByAgent: true,
  claims: (path) => (/(?:^|\/)\.?memory\.jsonl?$/i.test(path) ? path : undefined),
  recognises: ({ path, text }) => /\.jsonl?$/i.test(path) && hasPartLines(text),
  read,
};
