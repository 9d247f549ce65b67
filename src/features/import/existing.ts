// What memory holds already, so that an import adds each record once. A record is linked or copied, never both.

import type { ImportedRecord } from "../../core/formats/as-records.ts";
import { allForgotten, textHashOf, undoHint } from "../../core/project/forgotten/notes.ts";
import { purgedBlanker } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip, printable } from "../../core/records/lines.ts";
import type { Kind, Problem } from "../../core/records/record.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { type CachedRecord, knownIds } from "../../core/store/cache/queries.ts";
import { scopeOf } from "../../core/store/places.ts";
import { withoutPunctuation } from "../../core/text/compare.ts";

/** Kinds of which a second version does no harm, unlike a second version of a rule or a decision. */
const ADDITIVE: readonly Kind[] = ["log", "knowledge", "handoff"];

type Copied = Pick<ImportedRecord, "id" | "source" | "title" | "body">;

export interface ExistingRecords {
  own: Set<string>;
  linked: Set<string>;
  /** The files that have been copied. */
  copiedFiles: Set<string | undefined>;
  /** The `fingerprint` of each record that has been copied. */
  texts: Set<string>;
  /** The same for each copy that has been superseded in memory, with its scope in place of its source, which may move. */
  retiredTexts: Set<string>;
  /** Says why a record stays out, if it was forgotten. */
  refusal(record: Copied): Problem | undefined;
  /** A record without the passages that it shares with a purged one. */
  withoutPurged(record: ImportedRecord): ImportedRecord;
}

function fingerprint({ source, title, body }: Pick<ImportedRecord, "source" | "title" | "body">): string {
  return derivedId(`${source}\n${withoutPunctuation(printable(title + body))}`);
}

/** Returns a record as it would be after copying, with its secrets redacted. */
async function asCopied({ id, source = "", title, body }: ImportedRecord): Promise<Copied> {
  const redactText = async (text: string): Promise<string> => (await redact(printable(text))).text;
  return { id, source, title: await redactText(title), body: await redactText(body) };
}

/** The copies that earlier imports made of some records, where they still say the same. A task is known by its id. */
export async function findEarlierCopies(
  project: Project,
  records: readonly ImportedRecord[],
): Promise<Map<ImportedRecord, CachedRecord>> {
  const sources = new Set(records.map(({ source }) => source));
  const copies = await project.read({ depth: "none" }, ({ select }) => {
    const keys = select({ imported: true, withoutBody: true })
      .filter(({ source, path }) => sources.has(source) && !scopeOf(project.places, path).isLinked)
      .map(({ key }) => key);
    return select({ keys });
  });
  const byId = new Map(copies.map((copy) => [copy.id, copy]));
  const found = new Map<ImportedRecord, CachedRecord>();
  for (const record of copies.length ? records : []) {
    const text = fingerprint(await asCopied(record));
    const copy = [byId.get(record.id), byId.get(derivedId(record.id + text))].find(
      (each) => each && (each.kind === "task" || fingerprint(each) === text),
    );
    if (copy) found.set(record, copy);
  }
  return found;
}

export async function readExistingRecords(project: Project, dryRun: boolean): Promise<ExistingRecords> {
  if (!dryRun) await checkAllFiles(project);
  return project.read({ depth: dryRun ? "files" : "none" }, ({ cache, select }) => {
    const imported = select({ imported: true, withoutBody: true });
    const linked = new Set(imported.filter(({ path }) => scopeOf(project.places, path).isLinked).map(({ id }) => id));
    const copies = imported.filter(({ id, kind }) => !linked.has(id) && kind !== "chat" && kind !== "task");
    const texts = new Set(copies.flatMap(({ key }) => select({ keys: [key] }).map(fingerprint)));
    const importedIds = new Set(imported.map(({ id }) => id));
    const retired = copies.filter(({ supersededBy }) => supersededBy?.every((id) => !importedIds.has(id)));
    const retiredTexts = new Set(
      select({ keys: retired.map(({ key }) => key) }).map((copy) => fingerprint({ ...copy, source: copy.scope })),
    );
    const present = new Set(knownIds(cache));
    const notes = allForgotten(project);
    const forgotten = notes.filter(({ textHash }) => textHash);
    const blank = purgedBlanker(notes);
    const refusal: ExistingRecords["refusal"] = (record) => {
      const textHash = textHashOf(record);
      const note = forgotten.find(
        (each) => each.textHash === textHash || (each.id === record.id && !ADDITIVE.some((kind) => kind === each.kind)),
      );
      if (!note || (present.has(record.id) && note.id !== record.id)) return undefined;
      const message = `The ${note.kind} ${note.id} was forgotten, so it was not imported again.`;
      return { code: "forgotten", path: record.source ?? "", message, fix: undoHint(project, note.id) };
    };
    // Forgotten ids count as present, so that neither a link to their source nor an export brings them back.
    const own = new Set([...present, ...forgotten.map(({ id }) => id)].filter((id) => !linked.has(id)));
    const withoutPurged: ExistingRecords["withoutPurged"] = (record) =>
      refusal(record) ? record : { ...record, title: blank(record.title, 0), body: blank(record.body, 0) };
    return {
      linked,
      copiedFiles: new Set(copies.map(({ source }) => source)),
      texts,
      retiredTexts,
      own,
      refusal,
      withoutPurged,
    };
  });
}

/**
 * Returns the records that still need copying, and adds them to `existing`. Ids alone cannot decide that, because two files
 * can share a name and two entries can share a date.
 */
export async function takeNew(
  records: readonly ImportedRecord[],
  existing: ExistingRecords,
  problems: Problem[],
): Promise<ImportedRecord[]> {
  const fresh: [ImportedRecord, string][] = [];
  for (const record of records) {
    const { id, kind, source = "" } = record;
    const copied = await asCopied(record);
    const text = fingerprint(copied);
    const isAdditive = ADDITIVE.includes(kind);
    if (existing.texts.has(text) && (isAdditive || existing.own.has(id))) continue;
    if (existing.retiredTexts.has(fingerprint({ ...copied, source: record.scope }))) continue;
    const refusal = existing.refusal(copied);
    if (refusal) {
      problems.push(refusal);
      continue;
    }
    const free = [id, ...(isAdditive ? [derivedId(id + text)] : [])].find((each) => !existing.own.has(each));
    if (free) fresh.push([{ ...record, id: free }, text]);
    else if (kind !== "task" && !isAdditive)
      problems.push({
        code: "differs",
        path: source,
        message: `"${clip(copied.title, 60)}" is not the same as its copy, ${id}, which was kept.`,
        fix: "Edit or supersede the copy.",
      });
  }
  for (const [{ id }, text] of fresh) {
    existing.own.add(id);
    existing.texts.add(text);
  }
  return fresh.map(([record]) => record);
}
