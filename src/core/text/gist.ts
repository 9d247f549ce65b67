// Whether two sentences say the same, judged by their telling words and by which of them they deny.

import { derivedId } from "../records/hash.ts";
import { commonRank } from "./common-terms.ts";
import { remembered } from "./remembered.ts";
import { termsOf } from "./terms.ts";

export interface Gist {
  terms: string[];
  /** Those that follow a "not" or an "instead of" in their clause. */
  denied: string[];
}

/** Words that say how a thing was stated, and not what. */
const FRAME = `always never ever remember note rule decision decided agreed chose settled use must should going forward
  instead rather stop avoid sure keep mind please fyi btw project now ok okay let 以后 永远 不要 记住 一律 决定 我们`;
const DENIES = String.raw`\b(?:never|not|no|cannot|dont|doesnt|wont|\w+n['’]t|stop|avoid|drop|without|instead of|rather than|(?<=decided )against|(?<=\b(?:prefer|cho+se)\b.{1,60})over)\b|不要|不用|不准|不许|别|禁止`;
const CLAUSE = String.raw`(?:(?!\b(?:but|because|so|and use)\b)(?:[^,;:.!?\n，；。]|\.(?=\w)))*`;
const DENIAL = new RegExp(String.raw`(?:${DENIES})${CLAUSE}|\bfrom (?!now\b)\S+(?= to\b)`, "gi");
/** Search passes over these, but one in place of the other is another rule. */
const ORDER = /\b(?:before|after)\b/g;

/** Remembered rather than a constant, which every hook would work out as it starts. */
const frameTerms = remembered((words) => termsOf(words));

export function gistOf(sentence: string): Gist {
  const frame = frameTerms(FRAME);
  const text = sentence.slice(0, 2000);
  const own = [...new Set(termsOf(text))].filter((term) => !frame.includes(term));
  const telling = own.filter((term) => /\d/.test(term) || (commonRank(term) ?? 1000) >= 100);
  const terms = [...(telling.length > 1 ? telling : own), ...new Set(text.toLowerCase().match(ORDER))];
  const denied = termsOf(text.match(DENIAL)?.join(" ") ?? "");
  return { terms, denied: terms.filter((term) => denied.includes(term)) };
}

/** A claim is known by its title or by its quote. */
export function claimGists({ title, quote }: { title: string; quote: string }): Gist[] {
  return [title, quote].map(gistOf);
}

/** A gist that can be kept and compared with others of its sort, but not read. */
export function masked({ terms, denied }: Gist): Gist {
  const mask = (term: string): string => derivedId(term).slice(-5);
  return { terms: terms.map(mask), denied: denied.map(mask) };
}

/** The share of one gist's terms that another has. */
export function shareIn(part: Gist, whole: Gist): number {
  return part.terms.filter((term) => whole.terms.includes(term)).length / (part.terms.length || 1);
}

function isAtOdds(a: Gist, b: Gist): boolean {
  const deniesWhatIsSaid = (one: Gist, other: Gist): boolean => one.denied.some((term) => other.terms.includes(term));
  return !a.denied.some((term) => b.denied.includes(term)) && (deniesWhatIsSaid(a, b) || deniesWhatIsSaid(b, a));
}

/** Whether a claim adds nothing to what is known. One telling word in place of another makes it a new claim. */
export function repeats(claim: Gist, known: Gist): boolean {
  const [forward, back] = [shareIn(claim, known), shareIn(known, claim)];
  return (forward === 1 || (back === 1 && forward >= 0.5)) && !isAtOdds(claim, known);
}

/** Whether a text says all that a shorter one does. A single word in common says too little. */
export function isContainedIn(part: Gist, whole: Gist): boolean {
  return part.terms.length > 1 && shareIn(part, whole) === 1 && !isAtOdds(part, whole);
}

/** The looser test for an agent, which recites in its own words whatever it was sent. */
export function echoes(claim: Gist, known: Gist): boolean {
  return shareIn(claim, known) >= 0.6 || (known.terms.length > 1 && shareIn(known, claim) >= 0.7);
}
