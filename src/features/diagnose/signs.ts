// Signs in what the person types that a session has gone on too long.
import { isTelling } from "../../core/text/compare.ts";
import { isCorrection } from "../../core/text/cues.ts";
import { termsOf } from "../../core/text/terms.ts";
import type { PastPrompt } from "./history.ts";

const RECENT = 3;
const MIN_TERMS = 5;

export interface SessionNote {
  code: string;
  message: string;
}

function subjectTerms(prompts: readonly PastPrompt[]): Set<string> {
  return new Set(prompts.flatMap(({ text }) => termsOf(text)).filter(isTelling));
}

function topicChange(prompts: readonly PastPrompt[]): SessionNote | undefined {
  const wordy = prompts.filter((prompt) => subjectTerms([prompt]).size >= 2);
  const counts = [RECENT, 2, 1].filter((count) => wordy.length - count >= RECENT);
  const count = counts.find((each) => {
    const earlier = subjectTerms(wordy.slice(0, -each));
    const recent = subjectTerms(wordy.slice(-each));
    return (
      recent.size >= MIN_TERMS + RECENT - each &&
      [...recent].filter((term) => earlier.has(term)).length <= recent.size / 10
    );
  });
  const since = count && wordy.at(-count)?.message;
  return since
    ? {
        code: "topic-changed",
        message: `The topic seems to have changed by message ${since}. A new topic does best in a fresh session.`,
      }
    : undefined;
}

function corrections(prompts: readonly PastPrompt[]): SessionNote | undefined {
  const recent = prompts.slice(-10).filter(({ text }) => isCorrection(text));
  const where = recent.map(({ message }) => message).join(", ");
  const message = `Repeated corrections, in messages ${where}. \`memslip why TEXT\` says whether the agent still has what you told it.`;
  return recent.length >= 2 ? { code: "repeated-corrections", message } : undefined;
}

export function signsIn(prompts: readonly PastPrompt[]): SessionNote[] {
  return [topicChange(prompts), corrections(prompts)].filter((note) => note !== undefined);
}
