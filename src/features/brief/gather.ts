// Picks the brief's candidates from the store.

import type { Budget } from "../../core/budget/fit.ts";
import type { Host } from "../../core/hosts/host.ts";
import { instructionsOf } from "../../core/hosts/instructions/instructions-of.ts";
import { toolPrefixOf } from "../../core/hosts/wired.ts";
import { latestHandoff } from "../../core/project/latest-handoff.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { isFinished, type Kind, PRECEDENCE } from "../../core/records/record.ts";
import { hasEndedAtSource } from "../../core/records/tasks/copied-tasks.ts";
import type { CachedRecord, Filter } from "../../core/store/cache/queries.ts";
import { unreviewedIn } from "../../core/store/cache/unreviewed.ts";
import type { State } from "../../core/store/state.ts";
import { contextOffers } from "../../core/store/topics.ts";
import { summaryEntries } from "../learn/summary.ts";
import { unmergedDecisions } from "../save/other-worktrees.ts";
import { checkpointsAfter } from "../sessions/checkpoints.ts";
import { instructionsFor } from "../sessions/instructions.ts";
import { claimsOf } from "../tasks/leases.ts";
import { trackerOf } from "../tasks/tracker.ts";
import type { BriefInput, BriefRecords, Shortlist } from "./layout.ts";
import { withPreferredFirst } from "./what-matters.ts";

/** Hosts silently cut a hook's text at about 10,000 characters. */
const HOOK_MAX_BYTES = 9000;
/** What one hook's text can hold of a path's rules, beside its own opening and closing lines. */
export const MAX_PATH_RULE_BYTES = HOOK_MAX_BYTES - 800;
const RECENT_LOGS = 8;

interface GatheredRecords extends Omit<BriefRecords, "rules" | "importedRules"> {
  handoff: (BriefRecords["handoff"] & { handoff: CachedRecord }) | undefined;
}

/** No entry costs less than a dozen tokens, so there is no need to load more. */
function mostThatFit(budgetTokens: number): number {
  return Math.ceil(budgetTokens / 12);
}

export function hookBudget(tokens: number, usedBytes = 0): Budget {
  return { tokens, maxBytes: HOOK_MAX_BYTES - usedBytes };
}

/** Remembers each record that it hands out, so that what was sent can be looked up afterwards. */
export function trackingSeen(reader: Reader): Reader & { seen: Map<string, CachedRecord> } {
  const seen = new Map<string, CachedRecord>();
  const select: Reader["select"] = (selection) => {
    const records = reader.select(selection);
    for (const record of records) seen.set(record.id, record);
    return records;
  };
  return { ...reader, select, seen };
}

/** Loads as many records of a kind as could fit, in order of precedence, and the records that must be shown beside them. */
export function shortlistOf(
  { select, count, nowMs }: Reader,
  kind: Kind,
  budgetTokens: number,
  extraFilter: Filter = {},
): Shortlist {
  const filter = { kinds: [kind], liveAtMs: nowMs, ...extraFilter };
  const limit = mostThatFit(budgetTokens);
  const best: CachedRecord[] = [];
  // One query for each precedence can read the index by time in order. A single query would have to sort every record.
  for (const precedence of Object.values(PRECEDENCE))
    best.push(...select({ ...filter, precedence, limit: limit - best.length }));
  const related = best.flatMap(({ amends, amendedBy = [], conflictsWith = [] }) => [
    ...amends,
    ...amendedBy,
    ...conflictsWith,
  ]);
  const missing = related.filter((id) => !best.some((record) => record.id === id));
  const records = missing.length ? [...best, ...select({ ...filter, ids: missing })] : best;
  return { records, beyond: best.length < limit ? 0 : count(filter) - records.length };
}

function handoffOf(reader: Reader, chosen: ReturnType<typeof latestHandoff>): GatheredRecords["handoff"] {
  const tasks = chosen?.handoff.tasks?.length ? reader.select({ ids: chosen.handoff.tasks }) : [];
  return chosen && { ...chosen, tasksFinished: tasks.length > 0 && tasks.every(({ status }) => isFinished(status)) };
}

function openTasks({ config }: Project, { select, count, nowMs }: Reader, budgetTokens: number): Shortlist {
  if (!config.tasksInBrief) return { records: [], beyond: 0 };
  const filter: Filter = { kinds: ["task"], liveAtMs: nowMs };
  const tasks = select({ ...filter, order: "urgent", limit: mostThatFit(budgetTokens) });
  return { records: tasks.filter((task) => !hasEndedAtSource(task)), beyond: count(filter) - tasks.length };
}

/** Gathers the part of a brief that depends only on the records, except for the rules. */
export function gatherRecords(project: Project, reader: Reader, budgetTokens: number): GatheredRecords {
  const { select, count, nowMs } = reader;
  const live = (kind: Kind): Filter => ({ kinds: [kind], liveAtMs: nowMs });
  const shortlist = (kind: Kind, records: CachedRecord[]): Shortlist => ({
    records,
    beyond: count(live(kind)) - records.length,
  });
  return {
    importedContext: select({ ...live("context"), imported: true, order: "written", limit: 20 }),
    context: select({ ...live("context"), scope: "shared", imported: false })[0],
    handoff: handoffOf(reader, latestHandoff(project, reader)),
    tasks: openTasks(project, reader, budgetTokens),
    decisions: shortlistOf(reader, "decision", budgetTokens),
    facts: shortlistOf(reader, "fact", budgetTokens),
    summary: summaryEntries(project, reader),
    logs: shortlist("log", select({ ...live("log"), limit: RECENT_LOGS, withoutBody: true })),
  };
}

/** With no `host`, the brief holds all that any host could need. `reader` should come from `readerFor`. */
export function gatherBrief(
  project: Project,
  reader: Reader,
  state: State,
  budgetTokens: number,
  { session, host, launchFolder }: { session?: string; host?: Host | undefined; launchFolder?: string | undefined },
): BriefInput {
  const { root } = project.places;
  const hostTools = host && toolPrefixOf(host, root, project.caller.env, project.caller.isPlugin ?? false);
  const rules: Filter = { kinds: ["rule"], liveAtMs: reader.nowMs };
  const records = gatherRecords(project, reader, budgetTokens);
  const { handoff: chosen, tasks } = records;
  return {
    ...records,
    decisions: withPreferredFirst(project, reader, state, "decision", records.decisions),
    facts: withPreferredFirst(project, reader, state, "fact", records.facts),
    rules: shortlistOf(reader, "rule", budgetTokens, { bound: false, imported: false }),
    importedRules: reader.select({ ...rules, bound: false, imported: true, order: "written", limit: 500 }),
    pathRules: reader.select({ ...rules, bound: true, withoutBody: true, limit: 200 }),
    contextLoadedBy: host && instructionsOf(host, root, project.caller.env, launchFolder).contextLoadedBy(),
    hasTools: project.caller.hasTools,
    toolPrefix: project.caller.hasTools ? "" : hostTools,
    knowledgeCount: reader.count({ kinds: ["knowledge"], liveAtMs: reader.nowMs }),
    hasLearned: contextOffers.list(state).length > 0,
    indexIncomplete: !reader.isComplete,
    checkpoints: checkpointsAfter(project, state, chosen?.source === "mine-elsewhere" ? undefined : chosen?.handoff),
    instructions: instructionsFor(project, reader, state, session),
    tasks: { ...tasks, records: tasks.records.map(claimsOf(project, state, false).marked) },
    tracker: trackerOf(project),
    unmerged: unmergedDecisions(reader, state),
    unreviewed: unreviewedIn(reader.cache),
  };
}
