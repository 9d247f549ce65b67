import type { Reader } from "../../core/project/project.ts";
import { parseCitation, placeText } from "../../core/records/citations.ts";
import type { Kind } from "../../core/records/record.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import type { Hint } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { normalised } from "../../core/text/compare.ts";
import { rejectedNames } from "../../core/text/rejected.ts";
import { resemblance } from "../../core/text/subject.ts";
import { tellingness } from "../../core/text/telling.ts";
import { termsOf } from "../../core/text/terms.ts";
import { rankingForTerms, retrieve } from "../search/retrieve.ts";

const MAX_TERMS = 24;
const MIN_NAME_TELLINGNESS = 0.6;

export const REPEATED: Hint = { code: "repeat", message: "Memory already holds this, so nothing was added." };

type Lists = { [Key in "tags" | "paths" | "when" | "cites" | "supersedes"]?: readonly string[] | undefined };

/** A citation is the same if it names the same place, or the same code that has moved within its file. */
function isSameCitation(a: string, b: string): boolean {
  const [first, second] = [parseCitation(a), parseCitation(b)];
  const isSameCode = first.file === second.file && first.fingerprint === second.fingerprint;
  return isSameCode || placeText(first) === placeText(second);
}

/** The lists that grow when a record is saved again, each with all its items. */
export function grownLists(old: Lists, given: Lists): [string, string[]][] {
  return (Object.keys(given) as (keyof Lists)[]).flatMap((key): [string, string[]][] => {
    const held = old[key] ?? [];
    const isHeld = (item: string): boolean =>
      key === "cites" ? held.some((each) => isSameCitation(each, item)) : held.includes(item);
    const added = new Set(given[key]?.filter((item) => !isHeld(item)));
    return added.size ? [[key, [...held, ...added]]] : [];
  });
}

/** Returns the live records of a kind that have this title. */
export function findByTitle({ select, nowMs }: Reader, kind: Kind, title: string): CachedRecord[] {
  const wanted = normalised(title);
  return select({ kinds: [kind], liveAtMs: nowMs, sameness: wanted.slice(0, 60) }).filter(
    (record) => normalised(record.title) === wanted,
  );
}

/** The live records whose titles closely resemble this one, closest first. */
export function resembling(reader: Reader, kinds: readonly Kind[], title: string): CachedRecord[] {
  const terms = [...new Set(termsOf(title))].slice(0, MAX_TERMS);
  const filter = { kinds, liveAtMs: reader.nowMs };
  const lookup = { count: 30, filter, narrow: (match: string) => `title: ${match}` };
  const keys = retrieve(reader, rankingForTerms(reader, terms), lookup).map(({ key }) => key);
  return reader
    .select({ keys, withoutBody: true })
    .map((record) => ({ record, score: resemblance(title, record.title) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ record }) => record);
}

/** The live statements that turn down what a title chooses, or that choose what it turns down. */
export function opposing(reader: Reader, title: string): CachedRecord[] {
  const sidesOf = (record: { title: string; body: string }): { against: string[]; chosen: string[] } => {
    const against = [...rejectedNames(record)].flatMap(termsOf);
    const telling = termsOf(record.title).filter((term) => tellingness(term) >= MIN_NAME_TELLINGNESS);
    return { against, chosen: telling.filter((term) => !against.includes(term)) };
  };
  const own = sidesOf({ title, body: "" });
  const terms = [...new Set([...own.chosen, ...own.against])].slice(0, MAX_TERMS);
  const filter = { kinds: STATEMENT_KINDS, liveAtMs: reader.nowMs };
  const keys = retrieve(reader, rankingForTerms(reader, terms), { count: 30, filter }).map(({ key }) => key);
  return reader.select({ keys }).filter((record) => {
    const { against, chosen } = sidesOf(record);
    return own.chosen.some((term) => against.includes(term)) || own.against.some((term) => chosen.includes(term));
  });
}

/** "Name it UserID" corrects "Name it userId". A capital that only starts a word, or a text all in capitals, says nothing. */
export function hasSameCapitals(a: string, b: string): boolean {
  const inner = (text: string): string => text.match(/(?<=\p{L})\p{Lu}/gu)?.join("") ?? "";
  return inner(a) === inner(b) || [a, b].some((text) => text === text.toUpperCase());
}
