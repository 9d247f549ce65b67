import { candidateOf } from "../../core/budget/entries.ts";
import type { Assembly, ReceiptItem } from "../../core/budget/receipt.ts";
import { countTokens } from "../../core/budget/tokens.ts";
import type { Host } from "../../core/hosts/host.ts";
import { hostNamed } from "../../core/hosts/hosts.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { changeText, hasEndedAtSource } from "../../core/records/copied-tasks.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import type { BriefOptions } from "./api.ts";
import { gatherBrief, hookBudget } from "./gather.ts";
import { readerFor } from "./imported-rules.ts";
import { BRIEF_INPUT } from "./input.ts";
import { assembleBrief, ruleOverflow } from "./layout.ts";

function whyUntried({ config }: Project, record: MemoryRecord): Pick<ReceiptItem, "cause" | "reason"> {
  if (record.kind === "log") return { cause: "not-recent", reason: "not among the latest logs" };
  if (record.kind === "task" && !config.tasksInBrief) return { cause: "switched-off", reason: "tasksInBrief is false" };
  if (hasEndedAtSource(record)) return { cause: "source-ended", reason: `${changeText(record)} in ${record.source}` };
  return { cause: "over-budget", reason: "over budget: no room left" };
}

/** Lists the records that ranked too low to be tried. A hook's receipt only counts them, but `brief` names each. */
function untriedItems(project: Project, { select, nowMs }: Reader, tried: readonly ReceiptItem[]): ReceiptItem[] {
  const ids = new Set(tried.map(({ id }) => id));
  return select({ kinds: ["rule", "task", "decision", "fact", "log"], liveAtMs: nowMs, withoutBody: true })
    .filter(({ id }) => !ids.has(id))
    .map((record) => ({
      id: record.id,
      outcome: "dropped",
      tokens: countTokens(candidateOf(record, "").line?.() ?? ""),
      ...whyUntried(project, record),
      section: `${record.kind}s`,
    }));
}

/** Builds the brief that a new session would get. `brief`, `status`, `check` and the page all use it, so that they agree. */
export function previewBrief(project: Project, reader: Reader, budgetTokens?: number, host?: Host): Assembly {
  const budget = budgetTokens ? { tokens: budgetTokens } : hookBudget(project.config.budgets.brief);
  const input = project.withState((state) =>
    gatherBrief(project, readerFor(project, reader, host), state, budget.tokens, { host }),
  );
  const { text, receipt } = assembleBrief(input, budget);
  return { text, receipt };
}

export function brief(project: Project, options?: BriefOptions): Promise<Assembly> {
  const { budgetTokens, host } = parseInput("brief", BRIEF_INPUT, options);
  return readFresh(project, (reader) => {
    const { text, receipt } = previewBrief(project, reader, budgetTokens, host ? hostNamed(host) : undefined);
    const overflow = ruleOverflow(receipt);
    if (overflow) project.warn(overflow);
    return {
      text,
      receipt: { ...receipt, items: [...receipt.items, ...untriedItems(project, reader, receipt.items)] },
    };
  });
}
