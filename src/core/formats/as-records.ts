import { derivedId } from "../records/hash.ts";
import { clip, oneLine } from "../records/lines.ts";
import { blankOwnBlock } from "../records/own-block.ts";
import type { ParsedRecord, Scope } from "../records/record.ts";
import { cleanTags } from "../records/tags.ts";
import { versionOf } from "../records/tasks/copied-tasks.ts";
import type { Imported, Ref, Source } from "./importer.ts";
import { idOf, readSource } from "./read-source.ts";

export type ImportedRecord = ParsedRecord & Pick<Imported, "key" | "isPersonal" | "leftOut">;

/** memslip's own block in an instruction file is not the team's rule. */
function withoutOwnBlock(text: string): string {
  const rest = blankOwnBlock(text);
  // A rule file that memslip made has only its front matter left.
  return rest !== text && /^---\r?\n.*\r?\n---\s*$/.test(rest) ? "" : rest;
}

function withVersion(record: ImportedRecord): ImportedRecord {
  return record.kind === "task" ? { ...record, copiedAs: versionOf(record) } : record;
}

/** A foreign file's records, as memory knows them. `path` is where they are to be found. */
export function recordsIn(source: Source, path: string, scope: Scope): { format: string; records: ImportedRecord[] } {
  const text = withoutOwnBlock(source.text).replace(/\r(?!\n)/g, "\n");
  const { importer, records } = readSource({ ...source, text });
  const written = new Map(records.map(({ key, id }) => [key, id]));
  const idFor = (ref: Ref): string => ref.id ?? (ref.path ? undefined : written.get(ref.key)) ?? idOf(source.path, ref);
  const ids = (refs: readonly Ref[] = []): string[] => refs.map(idFor);
  const taken = new Set<string>();
  const asRecord = (each: Imported): ImportedRecord => {
    const kind = each.standing === "not-in-force" ? "knowledge" : each.kind;
    const { key, body, line, type, isPersonal, status = "open", priority = "normal", blocker, completed } = each;
    const id = taken.has(idFor({ key })) ? derivedId(`${idFor({ key })}${line}`) : idFor({ key });
    taken.add(id);
    const task = {
      status,
      priority,
      blocker,
      completed,
      trackerId: each.trackerId && clip(each.trackerId.replace(/[\s()[\]]/g, ""), 100),
      ordinal: each.ordinal,
      spareIds: each.spareKeys?.map((key) => idOf(source.path, { key })),
      notReady: each.notReady,
      notBefore: each.notBefore,
      line,
      parent: each.parent ? idFor(each.parent) : null,
      after: ids(each.after),
    };
    return {
      id,
      key,
      kind,
      path,
      scope: isPersonal ? "private" : scope,
      body,
      type,
      isPersonal,
      source: source.path,
      by: importer?.isByAgent ? "agent" : "person",
      status: each.standing === "superseded" ? "superseded" : "active",
      title: oneLine(each.title) || source.path,
      created: each.created ?? null,
      tags: cleanTags(each.tags ?? []),
      paths: each.paths ?? [],
      cites: [],
      supersedes: ids(each.supersedes),
      amends: ids(each.amends),
      laterLinks: { supersededBy: ids(each.supersededBy), amendedBy: ids(each.amendedBy) },
      bodyLine: Math.max(
        line,
        kind === "knowledge" && key.startsWith("\0") ? 1 : each.endLine - body.split("\n").length + 1,
      ),
      leftOut: each.leftOut,
      ...each.guard,
      ...(kind === "task" && task),
    };
  };
  return { format: importer?.name ?? "text", records: records.map(asRecord).map(withVersion) };
}
