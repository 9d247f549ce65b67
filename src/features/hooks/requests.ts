// Words the short texts that ask the agent to run a memslip command.

import { entry, MARK, neutralised } from "../../core/budget/entries.ts";
import type { Assembly } from "../../core/budget/receipt.ts";
import { countTokens } from "../../core/budget/tokens.ts";
import { toolPrefixOf } from "../../core/hosts/wired.ts";
import { clip } from "../../core/records/lines.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import type { Shipping } from "../guards/shell/line.ts";
import type { HookTurn } from "./turn.ts";
import { send } from "./turn.ts";

const LOG_FLAGS = "--changed T --pitfalls T --tag TOPIC --when WORDS";
/** A later failure finds its pitfall by the error's own words. */
const LOG_ADVICE =
  "Say briefly what the code does now and why. Under pitfalls, say what was tried and dropped, and quote any error.";

/** A command that is being held, one that is `shipped` unheld or `refused` for another cause, a stop, or an edit with `later` work to come. */
export type LogOccasion = Shipping | "shipped" | "refused" | "stop" | "later";

/** For the model that summarises the conversation. */
export const SUMMARY_REQUEST =
  "Keep the user's instructions, corrections and preferences word for word, in their own language, including those in an earlier summary.";

/** Wraps a fixed text in an assembly whose receipt lists no records. */
export function request(moment: string, budgetTokens: number, words: string): Assembly {
  const text = `${MARK} ${words}`;
  return { text, receipt: { moment, budgetTokens, usedTokens: countTokens(text), items: [], sections: [] } };
}

/** Sends a request. Where the agent has memslip's tools, it names the ones for its commands. The brief gives their full names. */
export function sendRequest(turn: HookTurn, { text, receipt }: Assembly): void {
  const { places, caller } = turn.project;
  const hasTools = toolPrefixOf(turn.host, places.root, caller.env, caller.isPlugin ?? false) !== undefined;
  const [words = "", ...list] = text.split("\n");
  const commands = words.match(/(?<=`memslip )(?:log|handoff|rule|remember|forget)\b/g) ?? [];
  const tools = new Set(commands.map((command) => `\`${command === "rule" ? "remember" : command}\``));
  const whole =
    hasTools && tools.size ? [text, `Or by MCP: ${[...tools].join(", ")}.`].join(list.length ? "\n" : " ") : text;
  send(turn, { text: whole, receipt: { ...receipt, usedTokens: countTokens(whole) } });
}

export function logRequest(occasion: LogOccasion, outdated?: Pick<MemoryRecord, "id" | "title">): Assembly {
  const command = `\`memslip log TITLE ${outdated ? `--supersedes ${outdated.id} --changed T --pitfalls T` : LOG_FLAGS}\``;
  const cause = outdated
    ? `Files have changed since log ${outdated.id}, "${neutralised(clip(outdated.title, 60))}".`
    : "Files have changed, and no log describes that.";
  const job = `${outdated ? "correct that log" : "log the work"}: ${command}. ${LOG_ADVICE}`;
  const unless = outdated ? "If the log still holds" : "If it was trivial";
  const handoff = "If work is left, also `memslip handoff --now T --next T`.";
  const words = (): string => {
    if (occasion === "later") return `When you are done, and before a commit or your final answer, ${job} ${handoff}`;
    if (occasion === "stop") return `${cause} Please ${job} ${handoff} ${unless}, just stop.`;
    if (occasion === "shipped") return `${cause} Please ${job} Then commit .memory/ too.`;
    if (occasion === "refused") return `${cause} Before you retry, ${job} Commit .memory/ with the work.`;
    const then = occasion === "commit" ? "`git add .memory`" : "commit .memory/";
    return `Not an error: this ${occasion} was held once, so that it can include its log. ${cause} First ${job} Then ${then} and retry. ${unless}, just retry.`;
  };
  return request("log-request", 200, words());
}

export function abandonedLogNote({ id }: Pick<MemoryRecord, "id">): Assembly {
  const words = `Log ${id} is not committed, and the changes that it describes are not here. Do not rely on it. If they were dropped, say so with \`memslip log TITLE --supersedes ${id} --pitfalls T\`, or \`memslip forget ${id}\`.`;
  return request("log-request", 100, words);
}

export function leftOutLogNote({ id }: Pick<MemoryRecord, "id">): Assembly {
  return request(
    "log-request",
    60,
    `Log ${id} is not committed. If it describes this work, \`git add .memory\` and commit it too.`,
  );
}

/** `isPersonal` marks words about the person's own ways, which are no business of the team's. */
export function saveRequest(ids: readonly string[], isPersonal: boolean): Assembly {
  const how = isPersonal
    ? "`memslip rule TEXT --global`, or with --private if it is for this project only. It is the user's own preference, so keep it out of the repository"
    : "`memslip rule TEXT`, with --private if it is the user's own preference";
  const words = `That reads like a standing instruction (noted privately as ${ids.slice(0, 5).join(", ")}). If it is meant to outlast this session, save it now: ${how}. If code can check it, add a guard to the rule: --forbid TEXT, --forbid-command COMMAND or --forbid-reply TEXT. If the user takes it back: \`memslip forget ID\`.`;
  return request("save-request", 170, words);
}

function commandAdvice(verb: "remember" | "forget", hasMatches: boolean, isPersonal: boolean): string {
  if (verb === "remember") {
    const scope = isPersonal ? " It is personal, so add --global, or --private for this project only." : "";
    const advice = `To remember it, run \`memslip remember TEXT\` (\`memslip rule TEXT\` for an instruction).${scope}`;
    return hasMatches ? `${advice} If it replaces one of these, add \`--supersedes ID\`:` : advice;
  }
  return hasMatches
    ? "To forget it, run `memslip forget ID` (a decision is superseded instead). These match:"
    : "Nothing in memory matches that closely. Look with `memslip search WORDS`, and remove with `memslip forget ID`.";
}

/** Answers "remember that…" and "forget that…" with the command to run, and the records that match. */
export function commandPointer(
  verb: "remember" | "forget",
  matching: readonly { id: string; kind: string; title: string }[],
  isPersonal: boolean,
): Assembly {
  const lines = matching.map(({ id, kind, title }) => entry(id, clip(title, 140), [kind])).join("");
  const words = commandAdvice(verb, matching.length > 0, isPersonal);
  return request(`${verb}-request`, 300, `${words}\n${lines}`.trimEnd());
}
