import { countTokens } from "../../core/budget/tokens.ts";
import { parseInput } from "../../core/project/input.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { formatToSecond } from "../../core/records/times.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import type { GuardReport } from "../guards/api.ts";
import { countEvents, eventsOf } from "../guards/events.ts";
import { fullnessOf, newMeter } from "../sessions/meter.ts";
import { meterOf } from "../sessions/session-state.ts";
import { type ProjectOrFolder, type Workspace, workspaceOf } from "../sessions/transcripts.ts";
import type { SessionDetail, SessionOptions, SessionSummary } from "./api.ts";
import type { Delivery } from "./deliveries.ts";
import { evidenceOf, findSession, type KnownSession, knownSessions, stepsIn } from "./find-session.ts";
import type { History } from "./history.ts";
import { SESSION_INPUT, SESSIONS_INPUT, STEP_INPUT } from "./input.ts";
import { timelineOf } from "./timeline.ts";

async function guardsBrokenIn({ project }: Workspace, { key }: KnownSession): Promise<GuardReport[]> {
  const counts = project && countEvents(project.withState((state) => eventsOf(state, key)));
  if (!project || !counts?.size) return [];
  return project.read({ depth: "folders" }, ({ select }) =>
    [...counts].map(([id, own]) => ({ id, title: select({ ids: [id], withoutBody: true })[0]?.title ?? "", ...own })),
  );
}

async function summaryOf(
  workspace: Workspace,
  session: KnownSession,
  history: History | undefined,
): Promise<SessionSummary> {
  const { id, host, hooked, transcript = null, lastMs } = session;
  const meter = history?.meter ?? (hooked ? meterOf(hooked) : newMeter());
  const { tokens, windowTokens, isAssumed } = fullnessOf(meter);
  return {
    id,
    host,
    transcript,
    hooked: Boolean(hooked),
    guards: await guardsBrokenIn(workspace, session),
    messages: meter.messages,
    compactions: meter.compactions,
    title: clip(hooked?.goal ?? (await scrubbed(history?.prompts.find(({ text }) => text)?.text ?? "")), 100),
    started: formatToSecond(history?.startedMs ?? hooked?.startedMs ?? lastMs, workspace.zone),
    last: formatToSecond(lastMs, workspace.zone),
    window: tokens ? { tokens, windowTokens, assumed: isAssumed } : null,
  };
}

/** What memslip's texts take up since the last compaction: as they arrived, or failing that as they were emitted. */
function memoryTokens({ hooked }: KnownSession, history: History | undefined, deliveries: readonly Delivery[]): number {
  const sizes = history
    ? history.arrivals
        .filter(({ compactions }) => compactions === history.meter.compactions)
        .map(({ text }) => countTokens(text))
    : deliveries
        .filter(({ agent, compactions }) => !agent && compactions === hooked?.compactions)
        .map(({ usedTokens }) => usedTokens);
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function discardsOf({ compactions, prompts }: History): Promise<SessionDetail["discards"]> {
  const words = await Promise.all(
    prompts.map(async ({ message, step, text, discardedBy }) => {
      const clean = discardedBy ? await scrubbed(text) : "";
      return { discardedBy, message, step, text: clip(clean, 300), instructions: standingInstructions(clean) };
    }),
  );
  return compactions.map(({ afterMessage, step, tokens = null }, index) => ({
    afterMessage,
    step,
    tokens,
    prompts: words.filter(({ discardedBy }) => discardedBy === index + 1).map(({ discardedBy, ...prompt }) => prompt),
  }));
}

/** The moments at which memslip may refuse a call. The transcript then has the call as one that failed. */
const REFUSING = ["guard", "breach", "refusal", "dependency"];

function failuresOf({ commands }: History, deliveries: readonly Delivery[]): SessionDetail["failures"] {
  const callsAt = (moments: readonly string[]): Set<string | undefined> =>
    new Set(deliveries.flatMap(({ moment, call }) => (call && moments.includes(moment) ? call : [])));
  const refused = callsAt(REFUSING);
  // A pipe hides a command's status from the transcript, but the hooks also go by its output.
  const recalled = callsAt(["failure"]);
  return commands
    .filter(({ id, ending }) => recalled.has(id) || (ending && !refused.has(id)))
    .map(({ id = null, message, step, resultStep = null, ending }) => ({
      message,
      step,
      resultStep,
      call: id,
      isDeclined: ending === "declined",
    }));
}

export async function listSessions(
  place: ProjectOrFolder,
  options?: { limit?: number | undefined },
): Promise<SessionSummary[]> {
  const { limit = 20 } = parseInput("sessions", SESSIONS_INPUT, options);
  const workspace = workspaceOf(place);
  const summaries: SessionSummary[] = [];
  for (const session of knownSessions(workspace, limit).slice(0, limit))
    summaries.push(
      await summaryOf(workspace, session, session.hooked ? undefined : evidenceOf(workspace, session).history),
    );
  return summaries;
}

export async function showSession(
  place: ProjectOrFolder,
  id?: string,
  options?: SessionOptions,
): Promise<SessionDetail> {
  const named = parseInput("sessions", SESSION_INPUT, { ...options, session: id });
  const workspace = workspaceOf(place);
  const session = findSession(workspace, named);
  if (!session)
    throw new MemoryError("not-found", "No session has run here yet.", { hint: "Start your agent in this folder." });
  const { history, deliveries } = evidenceOf(workspace, session);
  const sent = deliveries.filter(({ lead }) => lead);
  const events = workspace.project?.withState((state) => eventsOf(state, session.key)) ?? [];
  const { steps, deliverySteps, eventSteps } = timelineOf(history, sent, events);
  return {
    ...(await summaryOf(workspace, session, history)),
    counts: history?.counts ?? null,
    memoryTokens: memoryTokens(session, history, deliveries),
    steps,
    sent: sent.map(
      ({ atMs, message, arrived, agent = null, call = null, lead, arrival, compactions, ...receipt }, index) => ({
        at: formatToSecond(atMs, workspace.zone),
        message,
        step: deliverySteps[index] ?? 0,
        call,
        arrived,
        agent,
        receipt,
      }),
    ),
    discards: history ? await discardsOf(history) : [],
    usage: history?.usage ?? [],
    breaches: events.map(({ value: { message, call = null, id, outcome, breach } }, index) => ({
      message,
      step: eventSteps[index] ?? 0,
      call,
      id,
      outcome,
      breach,
    })),
    failures: history ? failuresOf(history, deliveries) : [],
  };
}

/** The whole text of one step of a session: a message, a command or its output. Its secrets are redacted. */
export async function readStep(place: ProjectOrFolder, input: unknown): Promise<{ text: string }> {
  const { session: id, step: wanted } = parseInput("sessions", STEP_INPUT, input);
  const workspace = workspaceOf(place);
  const session = findSession(workspace, { session: id });
  let number = 0;
  for (const step of session ? stepsIn(workspace, session) : []) {
    if (++number !== wanted) continue;
    if (step.type === "tool") return { text: await scrubbed(step.command ?? "") };
    return { text: "text" in step ? await scrubbed(step.text) : "" };
  }
  throw new MemoryError("not-found", "The session's transcript no longer has this.", {
    hint: "The host may have deleted it.",
  });
}
