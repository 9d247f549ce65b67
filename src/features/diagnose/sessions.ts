import { countTokens } from "../../core/budget/tokens.ts";
import { parseInput } from "../../core/project/input.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { formatTime } from "../../core/records/times.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import type { GuardReport } from "../guards/api.ts";
import { countEvents, eventsOf } from "../guards/events.ts";
import { fullnessOf, newMeter } from "../sessions/meter.ts";
import { meterOf } from "../sessions/session-state.ts";
import { type ProjectOrFolder, type Workspace, workspaceOf } from "../sessions/transcripts.ts";
import type { SessionDetail, SessionOptions, SessionSummary } from "./api.ts";
import type { Delivery } from "./deliveries.ts";
import { evidenceOf, findSession, type KnownSession, knownSessions } from "./find-session.ts";
import type { History } from "./history.ts";
import { SESSION_INPUT, SESSIONS_INPUT } from "./input.ts";

const timeOf = ({ zone }: Workspace, atMs: number): string => formatTime(Math.floor(atMs / 1000) * 1000, zone);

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
    started: timeOf(workspace, history?.startedMs ?? hooked?.startedMs ?? lastMs),
    last: timeOf(workspace, lastMs),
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
    prompts.map(async ({ message, text, discardedBy }) => {
      const clean = discardedBy ? await scrubbed(text) : "";
      return { discardedBy, message, text: clip(clean, 300), instructions: standingInstructions(clean) };
    }),
  );
  return compactions.map(({ afterMessage, tokens = null }, index) => ({
    afterMessage,
    tokens,
    prompts: words.filter(({ discardedBy }) => discardedBy === index + 1).map(({ discardedBy, ...prompt }) => prompt),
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
  return {
    ...(await summaryOf(workspace, session, history)),
    counts: history?.counts ?? null,
    memoryTokens: memoryTokens(session, history, deliveries),
    sent: deliveries
      .filter(({ lead }) => lead)
      .map(({ atMs, message, arrived, agent = null, lead, arrival, compactions, ...receipt }) => ({
        at: timeOf(workspace, atMs),
        message,
        arrived,
        agent,
        receipt,
      })),
    discards: history ? await discardsOf(history) : [],
    usage: history?.usage ?? [],
    breaches: (workspace.project?.withState((state) => eventsOf(state, session.key)) ?? []).map(
      ({ value: { message, id, outcome, breach } }) => ({ message, id, outcome, breach }),
    ),
  };
}
