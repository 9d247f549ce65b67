import { fewOf } from "../../../core/budget/entries.ts";
import { limitText } from "../../../core/budget/receipt.ts";
import { LIBRARY_HOST } from "../../../core/hosts/hosts.ts";
import { clip, plural, withThousands } from "../../../core/records/lines.ts";
import { kindName } from "../../../core/records/record.ts";
import { shortTime } from "../../../core/records/times.ts";
import type {
  Diagnosis,
  SessionDetail,
  SessionStatus,
  SessionSummary,
  Status,
} from "../../../features/diagnose/api.ts";
import { sentIds } from "../../../features/diagnose/deliveries.ts";
import type { GuardCounts } from "../../../features/guards/api.ts";
import { percent } from "../../../features/sessions/meter.ts";
import { lineWidth, style } from "../terminal.ts";
import { shown } from "./records.ts";

const ARRIVALS = { whole: "", unknown: "", cut: "cut by the host", missing: "never arrived" };

const OUTCOMES: Readonly<Record<keyof GuardCounts, string>> = {
  stopped: "stopped",
  asked: "put to you",
  waived: "let through by waiver",
  excused: "excused by a comment",
  slipped: "found afterwards",
};
const MAX_GUARD_LINES = 10;

/** As in "2 stopped, 1 let through by waiver", summed over some guards. */
function countsText(guards: readonly GuardCounts[]): string {
  return Object.entries(OUTCOMES)
    .flatMap(([outcome, words]) => {
      const count = guards.reduce((sum, guard) => sum + guard[outcome as keyof GuardCounts], 0);
      return count ? `${count} ${words}` : [];
    })
    .join(", ");
}

function guardLine(guard: SessionSummary["guards"][number] & { waivedUntil?: string | null }): string {
  const waiver = guard.waivedUntil && style.yellow(`waived until ${shortTime(guard.waivedUntil)}`);
  const about = [countsText([guard]), waiver].filter(Boolean).join("; ");
  return `${style.cyan(guard.id)}  ${clip(shown(guard.title), 60) || "(removed)"}: ${about}`;
}

function guardsLines(guards: Status["guards"]): string[] {
  const active = guards
    .filter((guard) => guard.waivedUntil || countsText([guard]))
    .sort((a, b) => Number(!a.waivedUntil) - Number(!b.waivedUntil) || b.stopped - a.stopped);
  const more = active.length - MAX_GUARD_LINES;
  return [
    `${guards.length} in force${active.length ? "" : "; none has been broken"}`,
    ...active.slice(0, MAX_GUARD_LINES).map(guardLine),
    ...(more > 0 ? [`and ${more} more: see --json`] : []),
  ];
}

export function diagnosisText({ verdict, evidence: [first = "", ...rest], fix }: Diagnosis): string {
  const paint = verdict === "in-context" ? style.green : style.yellow;
  return [
    `${paint(`${verdict}:`)} ${shown(first)}`,
    ...rest.map((line) => `  ${shown(line)}`),
    `${style.bold("fix:")} ${shown(fix)}`,
  ].join("\n");
}

function sizeText({ host, messages, compactions }: SessionStatus | SessionSummary): string {
  const lost = host === LIBRARY_HOST ? "the oldest dropped" : plural(compactions, "compaction");
  return [plural(messages, "message"), ...(compactions ? [lost] : [])].join(", ");
}

function windowText({ window }: SessionStatus | SessionSummary): string {
  if (!window) return "not known yet";
  const { tokens, windowTokens, assumed } = window;
  return `${percent(tokens / windowTokens)} full: ${withThousands(tokens)} of ${assumed ? "an assumed " : ""}${withThousands(windowTokens)} tokens`;
}

export function sessionsText(sessions: readonly SessionSummary[]): string {
  // Some hosts' ids start with the time, so they need more characters to differ.
  const isUnique = (length: number): boolean =>
    new Set(sessions.map(({ id }) => id.slice(0, length))).size === sessions.length;
  const length = [8, 13, 18].find(isUnique) ?? 40;
  const rows = sessions.map((session) => {
    const remarks = [sizeText(session), !session.hooked && "no hooks", countsText(session.guards)].filter(Boolean);
    const about = `${session.host.padEnd(8)}  ${shortTime(session.last)}  ${remarks.join(", ")}  `;
    const title = clip(shown(session.title), Math.max(20, lineWidth() - about.length - length - 2));
    return `${style.cyan(shown(session.id).slice(0, length).padEnd(length))}  ${style.dim(about)}${title}`;
  });
  return rows.join("\n") || "No sessions yet. Start your agent in this folder.";
}

function sentLine({ at, agent, arrived, receipt }: SessionDetail["sent"][number]): string {
  const ids = sentIds(receipt);
  const about = [plural(receipt.usedTokens, "token"), agent && "to a subagent", ids.length > 0 && fewOf(ids, 4)].filter(
    Boolean,
  );
  return `${at.slice(11, 16)} ${receipt.moment}: ${about.join(", ")} ${style.red(ARRIVALS[arrived])}`.trimEnd();
}

function discardLines({ tokens, prompts }: SessionDetail["discards"][number], host: string): string {
  const isShown = (prompt: (typeof prompts)[number], index: number): boolean =>
    prompt.instructions.length > 0 || index < 12;
  const lines = prompts
    .filter(isShown)
    .flatMap(({ message, text, instructions }) =>
      instructions.length
        ? instructions.map((each) => `${message}: ${style.yellow(`"${shown(each)}" (an instruction)`)}`)
        : [`${message}: "${clip(shown(text), 90)}"`],
    );
  const more = prompts.length - prompts.filter(isShown).length;
  const cause =
    host === LIBRARY_HOST ? "the full window" : `compaction${tokens ? ` at ${withThousands(tokens)} tokens` : ""}`;
  const head = `${cause} discarded ${prompts.length || "none"} of your messages`;
  return [style.yellow(head), ...lines, ...(more ? [`and ${more} more: see --json`] : [])].join(`\n${" ".repeat(11)}`);
}

export function sessionText(session: SessionDetail): string {
  const { id, host, started, title, sent, discards, window, memoryTokens, counts, guards, breaches } = session;
  const events = [
    ...discards.map((each) => ({ message: each.afterMessage, rank: 1, text: discardLines(each, host) })),
    ...sent.map((each) => ({
      message: each.message,
      rank: each.receipt.moment === "brief" && each.message ? 2 : 0,
      text: sentLine(each),
    })),
    ...breaches.map(({ message, id: guard, outcome, breach }) => ({
      message,
      rank: 0.5,
      text: `${style.yellow(`guard ${guard}, ${OUTCOMES[outcome]}`)}${breach && `: ${shown(breach)}`}`,
    })),
  ].sort((a, b) => a.message - b.message || a.rank - b.rank);
  return [
    `${style.cyan(shown(id))}  ${style.bold(shown(title))}`,
    style.dim(`${host} · started ${shortTime(started)} · ${sizeText(session)}`),
    `Window: ${windowText(session)}. Memory takes ${plural(memoryTokens, "token")}${window ? `, ${percent(Math.min(1, memoryTokens / window.tokens))} of what is in it` : ""}.`,
    ...(session.hooked ? [] : ["No memslip hook ran in this session."]),
    ...(counts ? [] : ["No transcript was found, so this is what was emitted, and not what arrived."]),
    ...guards.map((guard) => `Guard ${guardLine(guard)}`),
    ...(events.length ? ["", style.dim("message")] : []),
    ...events.map(({ message, text }) => `${String(message).padStart(7)}  ${text}`),
  ].join("\n");
}

function labelled(label: string, lines: readonly string[]): string {
  return lines.map((line, index) => `${style.bold((index ? "" : label).padEnd(9))}${line}`).join("\n");
}

function hostLines({ name, hooks, mcp, plugin, lastFired, nextStep }: Status["hosts"][number]): string[] {
  let fired = "no hooks";
  if (lastFired) fired = `hooks last fired ${shortTime(lastFired)}`;
  else if (hooks) fired = style.yellow("hooks have not fired here");
  return [
    `${name.padEnd(9)} ${fired}${lastFired && !hooks ? ", and are not wired now" : ""}; ${mcp ? "MCP wired" : "no MCP"}${plugin ? "; plugin installed" : ""}`,
    ...(hooks && !lastFired ? [style.dim(`  ${nextStep}`)] : []),
  ];
}

export function statusText({ records, problems, notes, drafts, guards, brief, hosts, session }: Status): string {
  const counts = Object.entries(records).flatMap(([kind, count]) => {
    if (!count) return [];
    if (kind === "context") return ["the project context"];
    return [plural(count, kind === "knowledge" ? "knowledge file" : kindName(kind))];
  });
  const faults = problems
    .slice(0, 10)
    .map(({ path, message, fix }) => style.yellow(shown(`${path}: ${message} ${fix}`)));
  const sections = brief.sections
    .filter(({ tokens, leftOut }) => tokens || leftOut)
    .map(({ name, tokens, leftOut }) =>
      style.dim(`${String(tokens).padStart(5)}  ${name}${leftOut ? ` (${leftOut} left out)` : ""}`),
    );
  return [
    labelled("Store", [
      counts.join(", ") || "Empty",
      problems.length ? plural(problems.length, "problem") : style.green("No problems"),
      ...faults,
      ...notes.map(({ message, fix }) => shown(`${message} ${fix}`)),
      ...(drafts ? [`${plural(drafts, "draft")} to review: memslip drafts`] : []),
    ]),
    ...(guards.length ? [labelled("Guards", guardsLines(guards))] : []),
    labelled("Brief", [
      `${withThousands(brief.byteLimit?.usedBytes ?? brief.usedTokens)} of ${limitText(brief)}`,
      ...sections,
    ]),
    labelled("Hosts", hosts.length ? hosts.flatMap(hostLines) : ["None is wired: memslip init"]),
    labelled(
      "Session",
      session ? [`${shown(session.id).slice(0, 13)} (${session.host}): ${sizeText(session)}`] : ["None yet"],
    ),
    ...(session
      ? [labelled("Window", [windowText(session), ...session.notes.map(({ message }) => style.yellow(message))])]
      : []),
  ].join("\n");
}

export function statusLine({
  records,
  problems,
  session,
}: {
  records: number;
  problems: number;
  session: SessionStatus | null;
}): string {
  const parts = [
    `memslip ${plural(records, "record")}`,
    problems > 0 && plural(problems, "problem"),
    session?.window && `window ${percent(session.window.tokens / session.window.windowTokens)}`,
    session?.messages && sizeText(session),
    session?.notes.length && "start fresh",
  ];
  return parts.filter(Boolean).join(" · ");
}
