import { findByName } from "./assignments.ts";
import { type Grade, REDACTED, type SecretMatch } from "./match.ts";
import { findByShape } from "./shapes.ts";

/** Taking a secret out can bring another into view, by closing a quote or shortening a line. */
const MAX_PASSES = 4;

/** The secrets of a text, in order. Matches that overlap count as one. With `sure`, doubtful ones are left out. */
export async function findSecrets(text: string, least: Grade = "doubtful"): Promise<SecretMatch[]> {
  const shaped = await findByShape(text);
  // A manual's example key stays doubtful under any name.
  const examples = new Set(shaped.filter(({ grade }) => grade === "doubtful").map(({ start }) => start));
  const named = findByName(text).filter(({ start }) => !examples.has(start));
  const wanted = [...shaped, ...named].filter(({ grade }) => grade === "sure" || least === "doubtful");
  const merged: SecretMatch[] = [];
  for (const match of wanted.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || match.start >= last.end) merged.push({ ...match });
    else {
      last.end = Math.max(last.end, match.end);
      if (match.grade === "sure") last.grade = "sure";
    }
  }
  return merged;
}

/** The text without its secrets, and what sort each was. With `sure`, doubtful matches stay. */
export async function redact(text: string, least: Grade = "doubtful"): Promise<{ text: string; found: string[] }> {
  const found: string[] = [];
  let clean = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const matches = await findSecrets(clean, least);
    if (!matches.length) break;
    let result = "";
    let done = 0;
    for (const { start, end, sort } of matches) {
      result += clean.slice(done, start) + REDACTED;
      done = end;
      found.push(sort);
    }
    clean = result + clean.slice(done);
  }
  return { text: clean, found };
}
