// Judges what the agent said.

import { splitLines } from "../../core/records/lines.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import { sentencesOf } from "../../core/text/prose.ts";
import type { Breach } from "./breach.ts";
import type { Matcher } from "./matcher.ts";

const QUOTED = /["“]([^"“”\n]{1,200}?)[.,!]?["”]/g;

export function judgeReply(reply: string, guards: readonly Guard[], matcher: Matcher): Breach[] {
  const patterns = guards.flatMap(({ forbidReply = [] }) => forbidReply);
  // A phrase alone in quotation marks is named and not used, as when the agent says which rule it has saved.
  const phrases = new Set(patterns.map((pattern) => pattern.toLowerCase()));
  const lines = splitLines(
    reply.replace(QUOTED, (quoted, phrase) => (phrases.has(phrase.toLowerCase()) ? "" : quoted)),
  );
  const found = matcher.find(patterns, lines);
  const firstMatch = (pattern: string, texts: readonly string[], matches = matcher.find([pattern], texts)) =>
    texts[matches.get(pattern)?.keys().next().value ?? -1];
  return guards.flatMap(({ id, forbidReply = [] }) =>
    forbidReply.flatMap((pattern): Breach[] => {
      const line = firstMatch(pattern, lines, found);
      if (line === undefined) return [];
      // A paragraph is one line, and its start may not show the words.
      return [{ id, sort: "reply", pattern, text: firstMatch(pattern, sentencesOf(line)) ?? line }];
    }),
  );
}
