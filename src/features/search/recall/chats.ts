import type { Reader } from "../../../core/project/project.ts";
import { commonRank } from "../../../core/text/common-terms.ts";
import { aboutEarlierChat } from "../../../core/text/cues.ts";
import { termsOf } from "../../../core/text/terms.ts";
import { type RankedRecord, recordsAbout } from "../retrieve.ts";

const MAX_CHATS = 2;
const EVERYDAY_RANK = 300;
const TAIL_CHARS = 1200;
const ABOUT_TALK =
  "remember remind recall talk discuss say said decide tell work leave left continue pick 我们 什么 讨论 记得";

/** The conversation that is asking, which may be kept as a past chat too. */
export interface OwnChat {
  key: string;
  isCompacted: boolean;
}

/** Passages of past chats, for a prompt that refers to one. With no subject, it means the end of the latest. */
export function chatsFor(reader: Reader, prompt: string, own: OwnChat): RankedRecord[] {
  const rest = aboutEarlierChat(prompt.slice(0, 2000));
  if (rest === undefined) return [];
  // Until its first compaction, the agent still has all of its own chat.
  // A chat from an export may be about anything, so it is only ever searched for.
  const isEarlier = (chat: RankedRecord["record"]): boolean =>
    !chat.source && (chat.session !== own.key || own.isCompacted);
  const talk = new Set(termsOf(ABOUT_TALK));
  const terms = [...new Set(termsOf(rest))].filter(
    (term) => !talk.has(term) && (commonRank(term) ?? 1000) > EVERYDAY_RANK,
  );
  if (terms.length) {
    const hits = recordsAbout(reader, terms, undefined, ["chats"]).filter(
      ({ record, score }) => isEarlier(record) && score.matches.length >= Math.min(3, terms.length / 4),
    );
    return hits.filter(({ score }) => score.total >= (hits[0]?.score.total ?? 0) * 0.6).slice(0, MAX_CHATS);
  }
  const record = reader.select({ kinds: ["chat"], imported: false, limit: 3 }).find((chat) => chat.session !== own.key);
  if (!record) return [];
  const to = record.bodyLine + record.body.split("\n").length - 1;
  const text = record.body.slice(-TAIL_CHARS);
  const part = text === record.body ? undefined : { from: to - text.split("\n").length + 1, to, text };
  const { key, id, instantMs } = record;
  return [{ key, id, instantMs, record, part, score: { total: 0, matches: [], stretch: 0, pairs: 0 } }];
}
