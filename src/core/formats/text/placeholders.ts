import { headingOf, withoutComments } from "../../records/markdown.ts";

const BLANKS = [
  /^[^\p{L}\d]*$/u,
  /^(?:[^:：]{1,40}[:：] ?)?(?:\[[^\]]*\]|\{[^}]*\}+|<[^>]*>)\.?$/,
  /^\(?(?:tbd|todo|n\/a|none(?: yet)?|nothing(?: yet)?|empty|ninguna?|yok|暂?无|なし|없음)\)?[.。]?$/i,
  /^(?:feature|tech|task|goal|item|step|pattern|decision) \d$/i,
];

// What memory bank templates say about themselves, and what they ask their reader to write.
const PROMPTS = [
  /^(?:this (?:file|document) (?:tracks|provides|documents|records|contains|describes)|it is optional)\b/i,
  /\blog of updates\b/i,
  /^\(?(?:describe|define|provide|list|outline|explain|document|summari[sz]e) .{0,100}$/i,
  /^[^:：]{1,40}[:：]$/,
];

function bare(line: string): string {
  return line
    .replace(/^\s*(?:[-*+>]|\d{1,9}[.)])\s/, "")
    .replace(/[*_`]/g, "")
    .trim();
}

/** Whether a line only marks the place for something to be written. */
export function isPlaceholder(line: string): boolean {
  const text = bare(line);
  return BLANKS.some((pattern) => pattern.test(text));
}

/** Whether nobody has written in a template yet. */
export function isUnfilled(text: string): boolean {
  return withoutComments(text)
    .split("\n")
    .every((line) => headingOf(line) || isPlaceholder(line) || PROMPTS.some((pattern) => pattern.test(bare(line))));
}
