import { fold, isDense, wordsOf } from "./terms.ts";

const QUOTED = /"([^"]+)"|“([^”]+)”|「([^」]+)」/g;

/** The quoted parts of a query, and the rest. A quote that is never closed is just text. */
export function splitPhrases(text: string): { phrases: string[]; rest: string } {
  const phrases = [...text.matchAll(QUOTED)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  return { phrases: phrases.filter((phrase) => phrase.trim()), rest: text.replace(QUOTED, " ") };
}

function wordRun(text: string): string {
  return wordsOf(text)
    .map((word) => (isDense(word) ? word : ` ${word.replaceAll("_", " ")} `))
    .join("")
    .replace(/ +/g, " ")
    .toLowerCase();
}

/** Whether a text has a phrase's words in a row, whatever the case, accents or punctuation between them. */
export function hasPhrase(text: string, phrase: string): boolean {
  const wanted = wordRun(phrase);
  return wanted ? wordRun(text).includes(wanted) : fold(text).includes(fold(phrase).trim());
}
