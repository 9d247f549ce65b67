// Finds what a commit's message teaches: why a change was reverted, or what its author marked as decided or rejected.

import { clip, oneLine, splitLines } from "../../../core/records/lines.ts";
import type { Lesson } from "../../../core/store/cache/commits.ts";
import type { LoggedCommit } from "../../../core/store/git-log.ts";
import { tellingness } from "../../../core/text/telling.ts";
import { termsOf } from "../../../core/text/terms.ts";

const MAX_MESSAGE_CHARS = 10_000;
const REASON_CHARS = 400;
const MAX_MARKED = 4;
const MIN_REASON_WORDS = 2;

const BOT = /\[bot\]|^(?:dependabot|renovate|github[- ]actions|greenkeeper)|(?:^|[-_ ])bot(?:@|$)/i;
/** These commit under a bot's account, but their messages tell of real work. */
const CODING_AGENT =
  /^(?:claude|copilot|cursor|devin|gemini|google-labs-jules|(?:chatgpt-)?codex|opencode|openhands)\b/i;
/** A subject may start with a ticket or a type, as in `[SHOP-4] ` and `fix(search): `. */
const SUBJECT_LEAD = /^(?:\[[^\]]*\] *|(?!revert)[\w./-]+(?:\([^)]*\))?!?: )*/i;
const UNDOING = /^(?:revert(?:ed|s)?|back out|roll ?back)\b(?:\([^)]*\))?:? +(.+)/i;
/** "Revert button for drafts" and "Roll back the order on failure" are features, so a subject needs one of these forms. */
const PLAINLY_A_REVERT =
  /^\w+ (?:out )?"|^revert(?:\([^)]*\))?:|^revert(?:ed|s)? (?:the|my|our|to) |^revert.* because /i;
const BRINGS_BACK = /^(?:reland|reapply|revert "revert):? "?(.+?)"*(?: \(#\d+\))?$/i;
const REVERTS_COMMIT = /\b(?:this )?reverts (?:commit )?([0-9a-f]{7,64})\b(?:, reversing\s+changes made to \w+)?\.?/gi;
/** What git, a forge or a sign-off adds to a message, and says nothing of why. */
const BOILERPLATE =
  /^(?:\w+(?:-\w+)+: |(?:reverts|fixes|closes|refs?|see):? \S*[#/]\S+$|this reverts |\(cherry picked |# |>|\* |original change|\W*generated with )/i;
/** As in `Decision: …`, `Rejected: …` and `rejected(queue): …`. A plain "rejected:" is as likely the name of a state. */
const MARKED =
  /^[-* ]*(Decision|Decided|Rejected|(?:decision|rejected)(?=\())(?:[- ](?:[Oo]ption|[Aa]lternative)s?)?(?:\([^)]*\))?: +(\S.*)/;
/** Is true of every message that may hold a lesson. It spares the rest the closer look. */
const MAY_TEACH = /revert|reland|reapply|back out|roll ?back|decision|decided|rejected/i;

export function isByBot({ author, email }: LoggedCommit): boolean {
  return (BOT.test(author) || BOT.test(email)) && !CODING_AGENT.test(author);
}

export function splitMessage(message: string): { subject: string; body: string } {
  const [subject = "", ...rest] = splitLines(message.slice(0, MAX_MESSAGE_CHARS).trim());
  return { subject: oneLine(subject), body: rest.join("\n").trim() };
}

function revertIn(subject: string, body: string): { change: string; reason: string } | undefined {
  const bare = subject.replace(SUBJECT_LEAD, "");
  const rest = UNDOING.exec(bare)?.[1]?.replace(/ \(#\d+\)$/, "");
  const isSure = PLAINLY_A_REVERT.test(bare) || /: revert /i.test(subject) || body.search(REVERTS_COMMIT) >= 0;
  if (!rest || !isSure || BRINGS_BACK.test(bare)) return undefined;
  const [, change = rest, inSubject = ""] =
    /^"(.+)"[:,]?(.*)$/.exec(rest) ?? /^(.+?)(?:,? because | [-–—] |, as )(.+)/.exec(rest) ?? [];
  const lines = splitLines(body.replace(REVERTS_COMMIT, "")).filter((line) => !BOILERPLATE.test(line.trim()));
  const reason = oneLine([inSubject, ...lines].join(" ")).replace(/^[-–—.,: ]+|^(?:reason|why)(?: for revert)?: /i, "");
  return termsOf(reason).length >= MIN_REASON_WORDS ? { change, reason } : undefined;
}

/** A marked line goes on over the lines below it, up to the next label, item or paragraph. */
function markedIn(body: string): { label: string; text: string }[] {
  return splitLines(
    body.replace(
      /(^[-* ]*(?:decision|decided|rejected)\b.*)((?:\n(?!\s*(?:[-*] |[\w()-]+(?: \w+)?: |$)).+)+)/gim,
      oneLine,
    ),
  )
    .flatMap((line) => {
      const [, label = "", text] = MARKED.exec(line) ?? [];
      return text ? { label: /^r/i.test(label) ? "Rejected" : "Decided", text: clip(text, REASON_CHARS) } : [];
    })
    .slice(0, MAX_MARKED);
}

export function lessonIn(commit: LoggedCommit): Omit<Lesson, "files"> | undefined {
  const { hash, date, message } = commit;
  if (!MAY_TEACH.test(message)) return undefined;
  const { subject, body } = splitMessage(message);
  const undoes = [...body.matchAll(REVERTS_COMMIT)][0]?.[1]?.toLowerCase() ?? null;
  const revert = isByBot(commit) ? undefined : revertIn(subject, body);
  const marked = revert || isByBot(commit) ? [] : markedIn(body);
  const broughtBack = BRINGS_BACK.exec(subject.replace(SUBJECT_LEAD, ""))?.[1];
  if (!undoes && !broughtBack && !revert && !marked.length) return undefined;
  const lines = revert
    ? [`Tried and reverted: "${clip(revert.change, 140)}". ${clip(revert.reason, REASON_CHARS)}`]
    : marked.map(({ label, text }) => `${label}: ${text}`);
  // An option stands before its reason, and only the option says what a later request is about.
  const topics = revert
    ? [revert.change]
    : marked.map(({ text }) => text.split(/ \| | [-–—] |[;:] |,? (?:because|since) /)[0] ?? "");
  const subjects = topics.map((topic) => [...new Set(termsOf(topic.replace(/^\w+(?:\(.*?\))?!?: |\(#\d+\)/g, "")))]);
  return { hash, date, undoes, change: revert?.change ?? broughtBack ?? null, text: lines.join("\n"), subjects };
}

const MIN_SHARE = 0.6;
const MIN_TELLING = 0.7;
const NAME = 0.9;

/** Whether a prompt asks for the change that a lesson is about: it has most of what the subject's words tell. */
export function asksFor(prompt: ReadonlySet<string>, subject: readonly string[]): boolean {
  const shared = subject.filter((term) => prompt.has(term)).map(tellingness);
  if (!shared.length) return false;
  const sum = (worths: readonly number[]): number => worths.reduce((total, worth) => total + worth, 0);
  const hasName = shared.some((worth) => worth >= NAME);
  const share = sum(shared) / sum(subject.map(tellingness));
  if (hasName) return share >= MIN_SHARE || (shared.length > 1 && share >= MIN_SHARE / 2) || subject.length <= 3;
  return shared.length > 1 && share >= MIN_SHARE && sum(shared) >= MIN_TELLING;
}
