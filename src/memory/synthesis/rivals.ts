// The records that a sentence may be about. Hooks load this, for the summary in the brief.
import { STANDING_KINDS } from "../../records/record.ts";
import type { Part } from "../../search/passages.ts";
import type { CachedRecord, Filter } from "../../store/cache/queries.ts";
import { allPools, anyOf, matchPassages } from "../../store/cache/word-queries.ts";
import { type Gist, gistOf, shareIn } from "../../synthesis/gist.ts";
import type { Reader } from "../project/project.ts";

const MAX_RIVALS = 20;

/** The records that share most with a gist, retired ones too, each with the text that matched. */
export function rivalsOf(
  { cache, select }: Reader,
  { terms }: Gist,
  filter: Filter,
  column = "",
): { record: CachedRecord; text: string }[] {
  const pools = filter.kinds ? undefined : allPools(cache);
  const rows = terms.length ? matchPassages(cache, column + anyOf(terms.slice(0, 24), pools), MAX_RIVALS, filter) : [];
  return rows.flatMap(({ record: key, part }) => {
    const passage: Part | undefined = part ? JSON.parse(part) : undefined;
    return select({ keys: [key], withoutBody: Boolean(passage) }).map((record) => ({
      record,
      text: passage?.text ?? record.body,
    }));
  });
}

/** The tasks and standing records that a line is about. When one of them ends, so does the line. */
export function subjectsOf(reader: Reader, line: string, source = ""): string[] {
  const date = reader.select({ ids: [source], withoutBody: true })[0]?.created?.slice(0, 10) ?? "";
  const gist = gistOf(line);
  const about = rivalsOf(reader, gist, { kinds: ["task", ...STANDING_KINDS] }, "title: ").flatMap(({ record }) => {
    const share = shareIn(gistOf(record.title), gist);
    // Work that was finished before the day that the line was said on is other work.
    return share >= 0.6 && (record.completed ?? date) >= date ? [{ record, share }] : [];
  });
  // "We chose SQLite over PostgreSQL" is about the decision that holds, though it names the one that it replaced.
  const current = about.filter(({ record }) => !about.some((other) => record.supersededBy?.includes(other.record.id)));
  const best = Math.max(...current.map(({ share }) => share));
  return [
    ...new Set(
      current.filter(({ record, share }) => share === best || record.kind === "task").map(({ record }) => record.id),
    ),
  ].slice(0, 3);
}
