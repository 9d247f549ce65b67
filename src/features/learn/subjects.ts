import type { MemoryRecord } from "../../core/records/record.ts";
import { keyWordsOf, shareIn } from "../../core/text/compare.ts";
import { memoised } from "../../core/text/memoised.ts";
import { isAbout } from "../../core/text/subject.ts";
import { termsOf } from "../../core/text/terms.ts";

/** This is cached because every line of the summary is compared with the same titles. */
const titleTerms = memoised((title) => termsOf(title));

/** Returns the ids of the tasks and statements that a summary line is about. When one of them ends, so does the line. */
export function subjectsOf(line: string, date: string, candidates: readonly MemoryRecord[]): string[] {
  const held = new Set(termsOf(line));
  // A hook has no time to take the key words of every title.
  const near = candidates.filter(({ title }) => {
    const terms = titleTerms(title);
    return 3 * terms.filter((term) => held.has(term)).length >= terms.length;
  });
  const said = keyWordsOf(line);
  const about = near.flatMap((record) => {
    const title = keyWordsOf(record.title);
    // Work that was finished before the day that the line was said on is other work.
    return isAbout(said, title) && (record.completed ?? date) >= date ? [{ record, share: shareIn(title, said) }] : [];
  });
  // "We chose SQLite over PostgreSQL" is about the decision that holds, though it names the one that it replaced.
  const current = about.filter(({ record }) => !about.some((other) => record.supersededBy?.includes(other.record.id)));
  const best = Math.max(...current.map(({ share }) => share));
  const chosen = current.filter(({ record, share }) => share === best || record.kind === "task");
  return [...new Set(chosen.map(({ record }) => record.id))];
}
