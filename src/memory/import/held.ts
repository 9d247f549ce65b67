// What memory holds already, so that an import adds each record once. A record is linked or copied, never both.
import type { ImportedRecord } from "../../importers/as-records.ts";
import { derivedId } from "../../records/hash.ts";
import { clip, printable } from "../../records/lines.ts";
import type { Kind, Problem } from "../../records/record.ts";
import { redact } from "../../records/secrets.ts";
import { knownIds } from "../../store/cache/queries.ts";
import { scopeOf } from "../../store/places.ts";
import type { Project } from "../project/project.ts";
import { sweep } from "../project/read.ts";

/** One more of these does no harm. A second version of a rule or a decision would. */
const ADDITIVE: readonly Kind[] = ["log", "knowledge", "handoff"];

export interface Held {
  own: Set<string>;
  linked: Set<string>;
  /** The copies, by `fingerprint`. */
  texts: Set<string>;
}

function fingerprint({ source, title, body }: Pick<ImportedRecord, "source" | "title" | "body">): string {
  return derivedId(`${source}\n${printable(title + body).replace(/[^\p{L}\p{N}]+/gu, "")}`);
}

export async function heldBy(project: Project, dryRun: boolean): Promise<Held> {
  if (!dryRun) await sweep(project);
  return project.read({ depth: dryRun ? "sweep" : "none" }, ({ cache, select }) => {
    const imported = select({ imported: true, withoutBody: true });
    const linked = new Set(imported.filter(({ path }) => scopeOf(project.places, path).isLinked).map(({ id }) => id));
    const copies = imported.filter(({ id, kind }) => !linked.has(id) && kind !== "chat" && kind !== "task");
    const texts = new Set(copies.flatMap(({ key }) => select({ keys: [key] }).map(fingerprint)));
    return { linked, texts, own: new Set([...knownIds(cache)].filter((id) => !linked.has(id))) };
  });
}

/** The records to copy, which are then held. An id alone does not tell: two files can share a name, and two entries a date. */
export async function takeNew(
  records: readonly ImportedRecord[],
  held: Held,
  problems: Problem[],
): Promise<ImportedRecord[]> {
  const fresh: [ImportedRecord, string][] = [];
  for (const record of records) {
    const { id, kind, source = "" } = record;
    const [title, body] = [(await redact(printable(record.title))).text, (await redact(printable(record.body))).text];
    const text = fingerprint({ source, title, body });
    const isAdditive = ADDITIVE.includes(kind);
    if (held.texts.has(text) && (isAdditive || held.own.has(id))) continue;
    const free = [id, ...(isAdditive ? [derivedId(id + text)] : [])].find((each) => !held.own.has(each));
    if (free) fresh.push([{ ...record, id: free }, text]);
    else if (kind !== "task" && !isAdditive)
      problems.push({
        code: "differs",
        path: source,
        message: `"${clip(title, 60)}" is not the same as its copy, ${id}, which was kept.`,
        fix: "Edit or supersede the copy.",
      });
  }
  for (const [{ id }, text] of fresh) {
    held.own.add(id);
    held.texts.add(text);
  }
  return fresh.map(([record]) => record);
}
