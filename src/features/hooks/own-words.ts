// After a compaction, sends back what the person said and the summary left out.
//
// The words have a budget of their own, and hosts cap each hook's text. So they go with the brief if both fit. If not,
// a second hook of the same event brings them, or else the next event does.

import { MARK } from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit } from "../../core/budget/fit.ts";
import type { Host, HostEvent } from "../../core/hosts/host.ts";
import { allForgotten, retells } from "../../core/project/forgotten/notes.ts";
import { PURGED } from "../../core/project/forgotten/phrases.ts";
import type { Project } from "../../core/project/project.ts";
import { derivedId } from "../../core/records/hash.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { sessions } from "../../core/store/topics.ts";
import { OWN_WORDS_LEAD, ownWordsSection, sayingsOf } from "../brief/own-words.ts";
import { withoutDeleted } from "../sessions/chats.ts";
import { isEnded } from "../sessions/instructions.ts";
import { lostTo, type OwnWords, ownWordsReader, type Said, worthKeeping } from "../sessions/own-words.ts";
import { ownSteps } from "../sessions/transcripts.ts";
import type { HookTurn } from "./turn.ts";

const READING_MS = 3000;
/** More than this many could not fit any hook. */
const MAX_MESSAGES = 1000;

function readOwnWords(project: Project, { transcript: format }: Host, key: string, transcript?: string): OwnWords {
  const { words, add } = ownWordsReader();
  if (!format || !transcript) return words;
  const deadlineMs = Date.now() + READING_MS;
  const place = { root: project.places.root, notes: allForgotten(project), nowMs: project.nowMs() };
  for (const step of ownSteps(place, { key, format, transcript }, () => Date.now() > deadlineMs)) add(step);
  return words;
}

/** For a host that tells of its summary before it writes that to the transcript: notes which messages it quotes. */
export function noteSummary(project: Project, host: Host, key: string, event: HostEvent, summary: string): void {
  const { said } = readOwnWords(project, host, key, event.transcript);
  const lost = new Set(lostTo({ after: said.length, keptIds: [], texts: [summary] }, said));
  const summarised = said.flatMap((each) => (lost.has(each) ? [] : derivedId(each.text)));
  project.withState((state) => {
    const session = sessions.get(state, key);
    if (session) sessions.update(state, key, { ...session, summarised });
  });
}

/** The messages that the latest compaction took, without secrets and without what has been forgotten since. */
export async function lostWords(project: Project, host: Host, key: string, event: HostEvent): Promise<Said[]> {
  const session = project.withState((state) => sessions.get(state, key));
  const { said, remains, hasGoneOn } = readOwnWords(project, host, key, event.transcript ?? session?.transcript);
  const isWritten = remains && (event.type !== "start" || !hasGoneOn);
  const isLost = ({ text }: Said): boolean => !session?.summarised?.includes(derivedId(text));
  const lost = new Set((isWritten ? lostTo(remains, said) : said.filter(isLost)).map(({ index }) => index));
  const notes = allForgotten(project).filter(({ kind }) => kind !== "summary");
  const isForgotten = ({ text, atMs = 0 }: Said): boolean =>
    text.includes(PURGED) || notes.some((note) => note.atMs >= atMs && retells(note, text));
  const clean: Said[] = [];
  for (const each of await withoutDeleted(project, key, worthKeeping(said).slice(-MAX_MESSAGES))) {
    if (!lost.has(each.index) || isForgotten(each)) continue;
    clean.push({ ...each, text: await scrubbed(each.text), refused: each.refused && (await scrubbed(each.refused)) });
  }
  return clean;
}

/** `brief` is the text that goes before them. What that quotes, or a record now says, is not repeated. */
export function assembleOwnWords(turn: HookTurn, said: readonly Said[], brief: string, budget: Budget): Fitted {
  const sayings = sayingsOf(said).filter(
    ({ text, isInstruction }) =>
      !isInstruction || !(brief.includes(text) || isEnded(turn.state, turn.sessionKey, text)),
  );
  const intro = `${MARK} The user's earlier messages in this session, in order. ${OWN_WORDS_LEAD}\n`;
  return fit({ moment: "words", intro, sections: [ownWordsSection(sayings)], isOptional: true }, budget);
}
