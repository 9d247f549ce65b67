// Groups what happened into evidence, and ranks it. This only counts: what any of it means is for the agent to say.

import { derivedId } from "../../core/records/hash.ts";
import { isCorrection } from "../../core/text/cues.ts";
import { tellingness } from "../../core/text/telling.ts";
import { termsOf } from "../../core/text/terms.ts";
import type { EvidenceSort } from "./api.ts";
import type { Remark } from "./claim.ts";

/** One thing that was said, or that went wrong, in one source. */
export interface Occurrence extends Remark {
  sort: Exclude<EvidenceSort, "repeat">;
  /** The command that was refused, or that failed. */
  command?: string | undefined;
  /** For an error: equal for those that say the same. */
  key?: string;
}

export interface Group {
  sort: EvidenceSort;
  /** The one that is shown. */
  example: Occurrence;
  members: Occurrence[];
  /** How many sources it recurs in. */
  sessions: number;
}

/** Two requests are the same if they share at least two words, and this much of all their words. */
const SAME_SHARE = 0.55;
/** "Fix it" and "2" mean nothing outside their session. */
const MIN_TERMS = 2;
/** A prompt that has this many words of the project's own is as likely to teach as any longer one. */
const ENOUGH_WORTH = 1.5;
/** A word's list keeps only its latest groups, which bounds the cost. */
const MAX_COMPARED = 50;
/** An item costs about this many characters beside its own. */
const FRAME_CHARS = 40;

export const hashOf = ({ source, text }: Occurrence): string => derivedId(`${source}\n${text}`);

function groupOf(sort: EvidenceSort, members: Occurrence[]): Group[] {
  const [example] = members.toSorted((a, b) => b.atMs - a.atMs);
  return example ? [{ sort, example, members, sessions: new Set(members.map(({ source }) => source)).size }] : [];
}

/** A prompt's terms, without the numbers by which people pick from a list. */
const wordsIn = (text: string): string[] => termsOf(text).filter((term) => !/^\d\d?$/.test(term));

const worthOf = (terms: Iterable<string>): number => [...terms].reduce((sum, term) => sum + tellingness(term), 0);

/** Each prompt joins the group whose first prompt it is most like, or starts one. */
function alike(prompts: readonly Occurrence[]): Occurrence[][] {
  type Cluster = { size: number; members: Occurrence[] };
  const clusters: Cluster[] = [];
  const byTerm = new Map<string, Cluster[]>();
  for (const prompt of prompts) {
    const terms = new Set(wordsIn(prompt.text));
    const shared = new Map<Cluster, number>();
    for (const term of terms)
      for (const cluster of byTerm.get(term)?.slice(-MAX_COMPARED) ?? [])
        shared.set(cluster, (shared.get(cluster) ?? 0) + 1);
    const shares = [...shared].flatMap(([cluster, count]) =>
      count < Math.min(MIN_TERMS, terms.size) ? [] : { cluster, share: (2 * count) / (terms.size + cluster.size) },
    );
    const [best] = shares.filter(({ share }) => share >= SAME_SHARE).sort((a, b) => b.share - a.share);
    if (best) {
      best.cluster.members.push(prompt);
      continue;
    }
    const cluster = { size: terms.size, members: [prompt] };
    clusters.push(cluster);
    for (const term of terms) byTerm.get(term)?.push(cluster) ?? byTerm.set(term, [cluster]);
  }
  return clusters.map(({ members }) => members);
}

function recurringErrors(errors: readonly Occurrence[]): Group[] {
  const byKey = new Map<string | undefined, Occurrence[]>();
  for (const error of errors) byKey.get(error.key)?.push(error) ?? byKey.set(error.key, [error]);
  const groups = [...byKey.values()].flatMap((members) => groupOf("error", members));
  // Lines that always come together are one error.
  const bySources = new Map(
    groups.toReversed().map((group) => [group.members.map(({ source, atMs }) => source + atMs).join(), group]),
  );
  return [...bySources.values()].filter(({ sessions }) => sessions > 1);
}

/** A prompt is likelier to hold a lesson if other sessions speak of the same things. It is weighed against its length. */
function promptRanking(prompts: readonly Occurrence[]): (group: Group) => number {
  const sources = new Map<string, Set<string>>();
  for (const { text, source } of prompts)
    for (const term of termsOf(text)) sources.set(term, (sources.get(term) ?? new Set<string>()).add(source));
  return ({ example: { text } }) => {
    const recurring = [...new Set(termsOf(text))].filter((term) => (sources.get(term)?.size ?? 0) > 1);
    return (Math.min(ENOUGH_WORTH, worthOf(recurring)) + Number(isCorrection(text))) / (text.length + FRAME_CHARS);
  };
}

/** Best first. */
export function groupsOf(occurrences: readonly Occurrence[]): Group[] {
  const ofSort = (sort: Occurrence["sort"]): Occurrence[] => occurrences.filter((each) => each.sort === sort);
  const byCount = (a: Group, b: Group): number => b.sessions - a.sessions || b.example.atMs - a.example.atMs;
  const grouped = (sort: Occurrence["sort"]): Group[] =>
    alike(ofSort(sort))
      .flatMap((members) => groupOf(sort, members))
      .sort(byCount);
  const prompts = grouped("prompt").filter(({ example }) => wordsIn(example.text).length >= MIN_TERMS);
  const rank = promptRanking(ofSort("prompt"));
  const single = prompts.filter(({ sessions }) => sessions === 1).map((group) => ({ group, rank: rank(group) }));
  return [
    ...grouped("refusal"),
    ...grouped("instruction"),
    ...prompts.filter(({ sessions }) => sessions > 1).map((group): Group => ({ ...group, sort: "repeat" })),
    ...recurringErrors(ofSort("error")).sort(byCount),
    ...ofSort("revert").flatMap((revert) => groupOf("revert", [revert])),
    ...single.sort((a, b) => b.rank - a.rank).map(({ group }) => group),
  ];
}
