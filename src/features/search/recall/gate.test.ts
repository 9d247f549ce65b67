import { expect, test } from "vitest";
import { parseQuery } from "../../../core/text/query.ts";
import type { Corpus, Score, WeighedTerm } from "../../../core/text/rank.ts";
import { canNameSubject, isChatter, isOnTopic, namesSubject } from "./gate.ts";

const corpus: Corpus = { passages: 200, averageLength: 60, counts: new Map() };

/** By default the term is rare in ordinary text, and occurs in three of the store's passages. */
function term(word: string, overrides: Partial<WeighedTerm> = {}): WeighedTerm {
  return { term: word, word, weight: 1, passages: 3, rank: undefined, rarity: 4, ...overrides };
}

function matchIn(field: "title" | "body", matched: WeighedTerm): Score {
  const inTitle = field === "title" ? 1 : 0;
  const matches = [{ term: matched, inTags: false, inCues: false, inTitle, inBody: 1 - inTitle, points: 1 }];
  return { total: 1, matches, closeness: 0, pairs: 0 };
}

test.each([
  ["ok, go ahead", true],
  ["thanks, looks good", true],
  ["ok, now fix the invoices", false],
])("whether %j is chatter: %s", (prompt, expected) => {
  expect(isChatter(parseQuery(prompt).terms)).toBe(expected);
});

test.each([
  ["a rare word that a few passages hold", term("kafka"), true],
  ["a number", term("404"), false],
  ["an everyday word", term("make", { rank: 50 }), false],
  ["a word that the store lacks", term("kafka", { passages: 0 }), false],
  ["a word that is all over the store", term("kafka", { passages: 100 }), false],
])("whether %s can name a subject", (_, candidate, expected) => {
  expect(canNameSubject(candidate, corpus)).toBe(expected);
});

test("a prompt is on topic only if its best hit stands out", () => {
  const terms = [term("kafka"), term("partition")];
  expect(isOnTopic(terms, [20, 4, 3], corpus)).toBe(true);
  expect(isOnTopic(terms, Array(10).fill(20), corpus)).toBe(false);
  expect(isOnTopic(terms, [], corpus)).toBe(false);
});

test("unusual words that the store lacks put a prompt off topic", () => {
  const known = [term("kafka"), term("partition")];
  const unknown = ["sourdough", "levain", "banneton"].map((word) => term(word, { passages: 0 }));
  expect(isOnTopic(known, [12], corpus)).toBe(true);
  expect(isOnTopic([...known, ...unknown], [12], corpus)).toBe(false);
});

test("a title names its log's subject only if it holds most of the prompt", () => {
  const kafka = term("kafka");
  const longPrompt = [kafka, ...["retry", "consumer", "lag", "alert"].map((word) => term(word))];
  expect(namesSubject(matchIn("title", kafka), longPrompt, corpus)).toBe(false);
  expect(namesSubject(matchIn("title", kafka), [kafka], corpus)).toBe(true);
});

test("a match in the body does not name a subject", () => {
  const kafka = term("kafka");
  expect(namesSubject(matchIn("body", kafka), [kafka], corpus)).toBe(false);
});
