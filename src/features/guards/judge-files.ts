// Judges a change to one file by its text before and after, so that what the file already had never counts.

import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { splitLines } from "../../core/records/lines.ts";
import { basesOf, isInAny } from "../../core/records/path-match.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import { ALLOW_COMMENT, type Breach } from "./breach.ts";
import type { Matcher, Matches } from "./matcher.ts";

/** Reading a text or asking git costs time, so each is done only if a guard needs it. */
export interface FileChange {
  path: string;
  /** Where the file was, if it existed. */
  from: string | undefined;
  isDeleted: boolean;
  /** Each is empty for a missing or binary file. */
  before(): string;
  after(): string;
  /** Whether the change alters a file that was committed. */
  altersCommitted(): boolean;
  /** The lines of `after` past this many could not be placed in the file. */
  placedLines?(): number;
}

interface Line {
  text: string;
  number: number;
  /** The ids, or starts of ids, that comments excuse it from. */
  excuses: string[];
}

const ALLOW = new RegExp(`${ALLOW_COMMENT}:? +([0-9a-z]{4,10}(?:, ?[0-9a-z]{4,10})*)\\b`, "g");
/** A comment on a line of its own excuses the next line, since formatters move those at a line's end. */
const ALLOW_ALONE = new RegExp(`^[^\\p{L}\\p{N}]*${ALLOW_COMMENT}`, "u");
const MAX_COMPARED = 100;

/** Keeps the guards that hold for a file. Memory's own files are covered only by a path that names their folder. */
export function guardsFor(guards: readonly Guard[], path: string): Guard[] {
  const bases = new Set(basesOf(path));
  if (bases.has(MEMORY_FOLDER)) bases.delete("");
  const composed = path.normalize("NFC");
  const isCovered = ({ globs }: Guard): boolean =>
    globs.length
      ? globs.some(({ base, pattern }) => bases.has(base) && (!pattern || new RegExp(pattern).test(composed)))
      : bases.has("");
  return guards.filter((guard) => isCovered(guard) && !isInAny(guard.except, path));
}

export function guardsFiles({ forbid, forbidEdit }: Guard): boolean {
  return Boolean(forbid || forbidEdit);
}

function linesOf(text: string): Line[] {
  const lines = text ? splitLines(text.replace(/^\uFEFF/, "")) : [];
  const hasExcuses = text.includes(ALLOW_COMMENT);
  const named = (line = ""): string[] => [...line.matchAll(ALLOW)].flatMap(([, ids = ""]) => ids.split(/, ?/));
  return lines.map((line, index) => {
    const above = hasExcuses && ALLOW_ALONE.test(lines[index - 1] ?? "") ? lines[index - 1] : "";
    return { text: line, number: index + 1, excuses: hasExcuses ? [...named(line), ...named(above)] : [] };
  });
}

/** The lines that only one side has. A line that has only moved, or been indented, is on both. */
function differingLines(before: readonly Line[], after: readonly Line[]): { removed: Line[]; added: Line[] } {
  const identity = ({ text, excuses }: Line): string => `${excuses}\n${text.trim()}`;
  // Equal ends are set aside first, so that of two equal lines the one that is really new gets the blame.
  const most = Math.min(before.length, after.length);
  const isSame = (a: Line | undefined, b: Line | undefined): boolean => Boolean(a && b && identity(a) === identity(b));
  let head = 0;
  let tail = 0;
  while (head < most && isSame(before[head], after[head])) head++;
  while (head + tail < most && isSame(before.at(-1 - tail), after.at(-1 - tail))) tail++;

  const unmatched = new Map<string, Line[]>();
  for (const line of before.slice(head, before.length - tail)) {
    const equal = unmatched.get(identity(line)) ?? [];
    equal.push(line);
    unmatched.set(identity(line), equal);
  }
  const added = after.slice(head, after.length - tail).filter((line) => !unmatched.get(identity(line))?.pop());
  return { removed: [...unmatched.values()].flat(), added };
}

/** How much of a line's start and end it shares with the most similar of some others. */
function likeness(line: string, others: readonly string[]): number {
  const shared = (other: string): number => {
    const most = Math.min(line.length, other.length);
    let length = 0;
    while (length < most && line[length] === other[length]) length++;
    for (let back = 1; length < most && line.at(-back) === other.at(-back); back++) length++;
    return length;
  };
  return Math.max(0, ...others.slice(0, MAX_COMPARED).map(shared));
}

type MatchedLine = Line & { times: number };

function matchedLines(lines: readonly Line[], matches: Matches | undefined): MatchedLine[] {
  return [...(matches ?? [])].flatMap(([index, times]) => (lines[index] ? { ...lines[index], times } : []));
}

/** Each match that was taken out makes up for one that was put in, starting with the lines that look most alike. */
function keptLines(added: readonly MatchedLine[], removed: readonly MatchedLine[]): Set<MatchedLine> {
  let allowance = removed.reduce((sum, { times }) => sum + times, 0);
  const oldTexts = removed.map(({ text }) => text);
  const ranked = added
    .map((line) => ({ line, score: likeness(line.text, oldTexts) }))
    .sort((a, b) => b.score - a.score);
  const kept = new Set<MatchedLine>();
  for (const { line } of ranked) {
    if (line.times > allowance) continue;
    allowance -= line.times;
    kept.add(line);
  }
  return kept;
}

function textBreaches(
  change: FileChange,
  guards: readonly Guard[],
  everyGuard: readonly Guard[],
  matcher: Matcher,
): Breach[] {
  const { path, from } = change;
  const placedLines = change.placedLines?.() ?? Number.POSITIVE_INFINITY;
  const after = linesOf(change.after());
  const patterns = guards.flatMap(({ forbid = [] }) => forbid);
  const textsOf = (lines: readonly Line[]): string[] => lines.map(({ text }) => text);
  const { removed, added } = differingLines(linesOf(change.before()), after);
  // A file that is moved in from outside a guard's paths is all new to that guard.
  const heldBefore = new Set(from && from !== path ? guardsFor(everyGuard, from) : guards);
  const inAdded = matcher.find(patterns, textsOf(added));
  const inRemoved = matcher.find(inAdded.keys(), textsOf(removed));

  return guards.flatMap((guard) =>
    (guard.forbid ?? []).flatMap((pattern): Breach[] => {
      const lines = heldBefore.has(guard)
        ? matchedLines(added, inAdded.get(pattern))
        : matchedLines(after, matcher.find([pattern], textsOf(after)).get(pattern));
      if (!lines.length) return [];
      const old = heldBefore.has(guard) ? matchedLines(removed, inRemoved.get(pattern)) : [];
      const isExcused = ({ excuses }: Line): boolean => excuses.some((start) => guard.id.startsWith(start));
      const keptPlain = keptLines(
        lines.filter((line) => !isExcused(line)),
        old.filter((line) => !isExcused(line)),
      );
      const keptExcused = keptLines(lines.filter(isExcused), old.filter(isExcused));
      return lines.map((line) => {
        const asNew = isExcused(line) ? "excused" : "added";
        const standing = keptPlain.has(line) || keptExcused.has(line) ? "kept" : asNew;
        const number = line.number <= placedLines ? line.number : undefined;
        return { id: guard.id, sort: "text", pattern, path, line: number, text: line.text, standing };
      });
    }),
  );
}

export function judgeFile(change: FileChange, guards: readonly Guard[], matcher: Matcher): Breach[] {
  const { path, from, isDeleted } = change;
  const protecting = from
    ? guardsFor(
        guards.filter(({ forbidEdit }) => forbidEdit),
        from,
      )
    : [];
  const forbidding = isDeleted
    ? []
    : guardsFor(
        guards.filter(({ forbid }) => forbid),
        path,
      );
  const broken = protecting.length && change.altersCommitted() ? protecting : [];
  return [
    ...broken.map(
      ({ id }): Breach => ({ id, sort: "file", path: from ?? path, isDeleted: isDeleted || from !== path }),
    ),
    ...(forbidding.length ? textBreaches(change, forbidding, guards, matcher) : []),
  ];
}
