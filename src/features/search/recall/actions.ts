// Finds the records that one of the agent's commands is plainly about.

import type { Reader } from "../../../core/project/project.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { anyOf } from "../../../core/store/cache/word-queries.ts";
import { rejectedNames } from "../../../core/text/rejected.ts";
import { tellingness } from "../../../core/text/telling.ts";
import { STATEMENT_TERM, termsOf } from "../../../core/text/terms.ts";
import { oncePerRecord, rankingForTerms, recordsOf, retrieve } from "../retrieve.ts";
import { productKeysOf } from "./packages.ts";

const CANDIDATES = 40;
const MAX_FOR_COMMANDS = 2;
const COMMAND_WORDS = 4;
/** A program's name alone calls for a record only if it is as rare as this. */
const NAME = 0.9;

function liveMatches(reader: Reader, words: readonly string[], narrow: (match: string) => string): CachedRecord[] {
  const ranking = rankingForTerms(reader, [...new Set(termsOf(words.join(" ")))]);
  const ranked = oncePerRecord(
    retrieve(reader, ranking, { count: CANDIDATES, narrow, filter: { liveAtMs: reader.nowMs } }),
  );
  return [...recordsOf(reader, ranked)].map(({ record }) => record);
}

/** The live decisions and rules that turn a package down. */
export function rejecting(reader: Reader, name: string): CachedRecord[] {
  const keys = productKeysOf(name);
  const spellings = [name, ...keys.flatMap((key) => [key, `${key}db`, `${key}js`])];
  return liveMatches(reader, spellings, (match) => `${match} AND ${anyOf([STATEMENT_TERM])}`).filter(
    (record) =>
      (record.kind === "decision" || record.kind === "rule") &&
      [...rejectedNames(record)].some((rejected) => productKeysOf(rejected).some((key) => keys.includes(key))),
  );
}

/** The records with a `when` that one of the commands starts with, such as "prisma migrate". Each command is its words. */
export function calledForBy(reader: Reader, commands: readonly (readonly string[])[]): CachedRecord[] {
  const starts = commands.map((words) =>
    words.filter((word) => /^[\w:-]+$/.test(word) && !word.startsWith("-")).slice(0, COMMAND_WORDS),
  );
  const lines = starts.map((words) => `${words.join(" ").toLowerCase()} `);
  const isCalled = (cue: string): boolean =>
    lines.some((line) => line.startsWith(`${cue.toLowerCase()} `)) &&
    (cue.includes(" ") || tellingness(termsOf(cue).at(-1) ?? "a") >= NAME);
  const programs = commands.map(([program = ""]) => program);
  return liveMatches(reader, programs, (match) => `cues: ${match}`)
    .filter(({ when = [] }) => when.some(isCalled))
    .slice(0, MAX_FOR_COMMANDS);
}
