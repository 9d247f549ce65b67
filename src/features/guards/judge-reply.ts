// Judges what the agent said.

import { splitLines } from "../../core/records/lines.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import { sentencesOf } from "../../core/text/prose.ts";
import type { Breach } from "./breach.ts";
import type { Matcher } from "./matcher.ts";

export function judgeReply(reply: string, guards: readonly Guard[], matcher: Matcher): Breach[] {
  const lines = splitLines(reply);
  const found = matcher.find(
    guards.flatMap(({ forbidReply = [] }) => forbidReply),
    lines,
  );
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
