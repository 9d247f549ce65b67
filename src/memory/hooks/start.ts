import { assembleBrief, assembleSubagentBrief, ruleOverflow } from "../../context/brief.ts";
import { assembleResume } from "../../context/changes.ts";
import { isLive } from "../../records/record.ts";
import { DAY_MS } from "../../records/times.ts";
import { pruneState } from "../../store/state.ts";
import { gatherBrief, hookBudget, shelfOf } from "../gather.ts";
import { warnOfProblems } from "../read.ts";
import { send, type TurnAt } from "./turn.ts";

const KEPT_MS = 30 * DAY_MS;

export function onStart(turn: TurnAt<"start">): string | undefined {
  const { project, reader, event, window } = turn;
  pruneState(turn.state, ["sessions", "windows", "told", "edits"], reader.nowMs - KEPT_MS);
  warnOfProblems(project, reader);
  const budget = hookBudget(project.config.budgets.brief);
  const input = gatherBrief(project, reader, budget.tokens, turn.host.contextLoadedBy(project.places.root));
  const brief = assembleBrief(input, budget);
  const overflow = ruleOverflow(brief.receipt);
  if (overflow) project.warn(overflow);
  if (event.source !== "resume" || turn.isNewWindow) return send(turn, brief);

  // The old brief is still in the conversation.
  const now = new Map(reader.select({ ids: Object.keys(window) }).map((record) => [record.id, record]));
  const ended = reader.isComplete
    ? Object.keys(window).filter((id) => !isLive(now.get(id)?.status ?? "forgotten"))
    : [];
  const fresh = brief.receipt.items.filter(
    ({ id, outcome }) => outcome !== "dropped" && window[id]?.digest !== reader.seen.get(id)?.digest,
  );
  if (!ended.length && !fresh.length) return undefined;
  return send(
    turn,
    assembleResume(
      input,
      new Set(fresh.map(({ id }) => id)),
      ended.map((id) => ({ id, now: now.get(id) })),
      budget,
    ),
  );
}

export function onSubagent(turn: TurnAt<"subagent">): string | undefined {
  const budget = hookBudget(turn.project.config.budgets.subagent);
  const rules = shelfOf(turn.reader, "rule", budget.tokens, { bound: false });
  const decisions = shelfOf(turn.reader, "decision", budget.tokens);
  return rules.records.length || decisions.records.length
    ? send(turn, assembleSubagentBrief({ rules, decisions }, budget))
    : undefined;
}
