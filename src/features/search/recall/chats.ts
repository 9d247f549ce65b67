// Finds passages of past chats for a prompt that refers to one, such as "what did we say about caching?".

import type { Reader } from "../../../core/project/project.ts";
import { commonRank } from "../../../core/text/common-terms.ts";
import { aboutEarlierChat } from "../../../core/text/cues.ts";
import { termsOf } from "../../../core/text/terms.ts";
import { type RankedRecord, recordsAbout } from "../retrieve.ts";

const MAX_CHATS = 2;
const CUE_SEARCH_CHARS = 2000;
/** A word that ranks within this many of the most common ones cannot be a subject. */
const EVERYDAY_RANK = 300;
/** A chat must score at least this share of the best one's score. */
const MIN_SHARE = 0.6;
const TAIL_CHARS = 1200;
/** These words refer to the conversation itself, not to its subject. */
const ABOUT_TALK =
  "remember remind recall talk discuss say said decide tell work leave left continue pick 我们 什么 讨论 记得";

/** The current conversation, which may itself be stored among the past chats. */
export interface OwnChat {
  key: string;
  isCompacted: boolean;
}

function subjectTerms(text: string): string[] {
  const talk = new Set(termsOf(ABOUT_TALK));
  const isEveryday = (term: string): boolean => (commonRank(term) ?? Number.POSITIVE_INFINITY) <= EVERYDAY_RANK;
  return [...new Set(termsOf(text))].filter((term) => !talk.has(term) && !isEveryday(term));
}

function chatsAbout(reader: Reader, terms: readonly string[], own: OwnChat): RankedRecord[] {
  const minMatches = Math.min(3, terms.length / 4);
  const hits = recordsAbout(reader, terms, undefined, ["chats"]).filter(({ record, score }) => {
    // A chat imported from an export may be about anything, so only a search finds it.
    if (record.source) return false;
    // Until its first compaction, the agent still has all of its own chat.
    if (record.session === own.key && !own.isCompacted) return false;
    return score.matches.length >= minMatches;
  });
  const bestScore = hits[0]?.score.total ?? 0;
  return hits.filter(({ score }) => score.total >= bestScore * MIN_SHARE).slice(0, MAX_CHATS);
}

function endOfLatestChat(reader: Reader, own: OwnChat): RankedRecord[] {
  const record = reader.select({ kinds: ["chat"], imported: false, limit: 3 }).find((chat) => chat.session !== own.key);
  if (!record) return [];
  const text = record.body.slice(-TAIL_CHARS);
  const to = record.bodyLine + record.body.split("\n").length - 1;
  const from = to - text.split("\n").length + 1;
  const part = text === record.body ? undefined : { from, to, text };
  const { key, id, instantMs } = record;
  return [{ key, id, instantMs, record, part, score: { total: 0, matches: [], closeness: 0, pairs: 0 } }];
}

/** A prompt that refers to a past chat but names no subject gets the end of the latest chat. */
export function findChats(reader: Reader, prompt: string, own: OwnChat): RankedRecord[] {
  const subject = aboutEarlierChat(prompt.slice(0, CUE_SEARCH_CHARS));
  if (subject === undefined) return [];
  const terms = subjectTerms(subject);
  return terms.length ? chatsAbout(reader, terms, own) : endOfLatestChat(reader, own);
}
