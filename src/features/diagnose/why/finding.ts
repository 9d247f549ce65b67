import { clip, shellWord } from "../../../core/records/lines.ts";
import { isLive, type MemoryRecord, type Scope } from "../../../core/records/record.ts";
import { isQuestion } from "../../../core/text/prose.ts";
import type { Verdict } from "../api.ts";
import type { Delivery } from "../deliveries.ts";
import type { History, Sighting } from "../history.ts";

export interface Finding {
  verdict: Verdict;
  /** The first line says what happened; the others back it up. */
  evidence: string[];
  fix: string;
}

/** Everything that is known about one subject in one session. */
export interface Facts {
  text: string;
  host: string | undefined;
  isInitialised: boolean;
  /** A conversation on the assembler has no host, hooks or compactions: only its latest request. */
  isAssembled: boolean;
  /** The record that says it best, and when that was written. */
  record: (MemoryRecord & { instantMs: number }) | undefined;
  /** The person's own words, where memslip noted them. */
  instruction: { id: string; text: string; date: string; isLapsed: boolean } | undefined;
  forgotten: { id: string; kind: string; date: string; wasCommitted: boolean } | undefined;
  onOtherBranch: { ref: string; path: string } | undefined;
  /** The title of the record that superseded it. */
  successor: string | undefined;
  /** A message that says part of it, where nothing says it all. */
  nearest: { message: number; text: string } | undefined;
  inEarlierSession: string | undefined;
  inEarlierChat: { id: string; date: string | undefined } | undefined;
  /** An instruction file that says it. `cutAtBytes` is set if it stands past what the host reads. */
  inFile:
    | { path: string; quote: string; isLoaded: boolean; isPrivate: boolean; cutAtBytes?: number | undefined }
    | undefined;
  /** Nothing if there is no transcript. */
  history: History | undefined;
  deliveries: Delivery[];
  /** What the hooks know of the session. Nothing if none ran. */
  hooks: { lastMs: number; compactions: number } | undefined;
}

export const NOTHING_TO_FIX =
  "Memory did its part. Say it again in your next message, or enforce it with a test or a linter.";

export const finding = (verdict: Verdict, evidence: readonly (string | false | undefined)[], fix: string): Finding => ({
  verdict,
  evidence: evidence.filter((line): line is string => Boolean(line)),
  fix,
});

export const named = ({ kind, id, title }: MemoryRecord): string => `${kind} ${id}, "${clip(title, 100)}"`;

export function isComplaint(text: string): boolean {
  return (
    isQuestion(text) ||
    /^(?:it|the agent|you (?!must|should|can|may|need|have to|always|never)\w+)\b|\bagain\W*$|^[它你]又/i.test(text)
  );
}

/** What a command needs in order to save in a scope. */
export const scopeFlag = (scope: Scope): string => (scope === "shared" ? "" : ` --${scope}`);

/** The scope of the place that some words come from. Words with no known source may be from a chat that was forgotten. */
function scopeOfWords(facts: Facts, words: string): Scope {
  const { record, inFile, instruction, forgotten } = facts;
  if (record && (record.scope !== "shared" || words === record.title)) return record.scope;
  if (inFile?.isPrivate || words === instruction?.text) return "private";
  if (record || words === inFile?.quote) return "shared";
  return forgotten?.wasCommitted ? "shared" : "private";
}

export function saveAsRule(facts: Facts, words: string): string {
  const { isInitialised, record } = facts;
  const scope = scopeOfWords(facts, words);
  const replaces =
    record?.kind === "fact" && isLive(record.status) && record.scope === scope ? ` --supersedes ${record.id}` : "";
  const isRule = /\S\s+\S|[^ -~]/.test(words) && !isComplaint(words);
  const text = isRule ? shellWord(words.replace(/^-+|[.。]$/g, "")) : "TEXT";
  return `${isInitialised ? "" : "memslip init && "}memslip rule ${text}${scopeFlag(scope)}${replaces}`;
}

export function whereSeen({ isAssembled }: Facts, { source, message, prompt, path }: Sighting): string {
  const at = message ? `at message ${message}` : "at the start";
  return {
    person: `you said this in message ${message}${prompt === message ? "" : ` (your prompt no. ${prompt})`}`,
    agent: `the agent said this in message ${message}`,
    memory: `memslip sent it ${at}, and it arrived`,
    file: `the host loaded it from ${path} ${at}`,
    summary: `the summary of the compaction after message ${message} mentions it`,
    tool: `the agent looked it up in message ${message}`,
    ...(isAssembled && {
      person: `you said this in message ${message}`,
      agent: `the model said this in message ${message}`,
      memory: "memslip put it in the latest request",
      file: `this is in ${path}, which every request holds whole`,
      summary: "the summary of the dropped messages mentions it",
    }),
  }[source];
}
