import { candidateOf } from "../../core/budget/entries.ts";
import type { Assembly, ReceiptItem } from "../../core/budget/receipt.ts";
import { countTokens } from "../../core/budget/tokens.ts";
import type { Host } from "../../core/hosts/host.ts";
import { hostNamed } from "../../core/hosts/hosts.ts";
import { callingHost } from "../../core/project/calling-session.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { changeText, hasEndedAtSource } from "../../core/records/tasks/copied-tasks.ts";
import type { BriefOptions } from "./api.ts";
import { gatherBrief, hookBudget } from "./gather.ts";
import { readerFor } from "./imported-rules.ts";
import { BRIEF_INPUT } from "./input.ts";
import { assembleBrief, ruleOverflow } from "./layout.ts";

const NOT_NEEDED = {
  cause: "loaded-by-host",
  reason: "the host loads it or has instructions of its own, or another file says the same",
} as const;

function whyUntried({ config }: Project, record: MemoryRecord): Pick<ReceiptItem, "cause" | "reason"> {
  if (record.kind === "log") return { cause: "not-recent", reason: "not among the latest logs" };
  if (record.kind === "task" && !config.tasksInBrief) return { cause: "switched-off", reason: "tasksInBrief is false" };
  if (hasEndedAtSource(record)) return { cause: "source-ended", reason: `${changeText(record)} in ${record.source}` };
  return { cause: "over-budget", reason: "over budget: no room left" };
}

const BRIEF_KINDS = ["rule", "task", "decision", "fact", "log"] as const;

const sectionOf = (kind: string): string => `${kind}s`;

/** How many records of each section ranked too low to be tried. */
export function untriedCounts({ select, count, nowMs }: Reader, tried: readonly ReceiptItem[]): Map<string, number> {
  const known = select({ ids: tried.map(({ id }) => id), liveAtMs: nowMs, withoutBody: true });
  return new Map(
    BRIEF_KINDS.map((kind) => [
      sectionOf(kind),
      count({ kinds: [kind], liveAtMs: nowMs }) - known.filter((record) => record.kind === kind).length,
    ]),
  );
}

/** Lists the records that ranked too low to be tried. A hook's receipt only counts them, but `brief` names each. */
export function untriedItems(
  project: Project,
  reader: Reader,
  tried: readonly ReceiptItem[],
  { host, section, limit }: { host?: Host | undefined; section?: string; limit?: number },
): ReceiptItem[] {
  const ids = new Set(tried.map(({ id }) => id));
  const selection = {
    kinds: BRIEF_KINDS.filter((kind) => !section || section === sectionOf(kind)),
    liveAtMs: reader.nowMs,
    withoutBody: true,
    limit: limit && limit + ids.size,
  };
  const records = reader
    .select(selection)
    .filter(({ id }) => !ids.has(id))
    .slice(0, limit);
  const imported = records.filter(({ source }) => source).map(({ id }) => id);
  const forHost = readerFor(project, reader, host ?? callingHost(project)).select({
    kinds: BRIEF_KINDS,
    ids: imported,
    withoutBody: true,
  });
  const needed = new Set(forHost.map(({ id }) => id));
  return records.map((record) => ({
    id: record.id,
    outcome: "dropped",
    tokens: countTokens(candidateOf(record, "").line?.() ?? ""),
    ...(record.source && !needed.has(record.id) ? NOT_NEEDED : whyUntried(project, record)),
    section: sectionOf(record.kind),
  }));
}

/** Builds the brief that a new session would get. `brief`, `status`, `check` and the page all use it, so that they agree. */
export function previewBrief(project: Project, reader: Reader, budgetTokens?: number, host?: Host): Assembly {
  const budget = budgetTokens ? { tokens: budgetTokens } : hookBudget(project.config.budgets.brief);
  const input = project.withState((state) =>
    gatherBrief(project, readerFor(project, reader, host ?? callingHost(project)), state, budget.tokens, { host }),
  );
  const { text, receipt } = assembleBrief(input, budget);
  return { text, receipt };
}

export function brief(project: Project, options?: BriefOptions): Promise<Assembly> {
  const { budgetTokens, host: name } = parseInput("brief", BRIEF_INPUT, options);
  const host = name ? hostNamed(name) : undefined;
  return readFresh(project, (reader) => {
    const { text, receipt } = previewBrief(project, reader, budgetTokens, host);
    const overflow = ruleOverflow(receipt);
    if (overflow) project.warn(overflow);
    return {
      text,
      receipt: { ...receipt, items: [...receipt.items, ...untriedItems(project, reader, receipt.items, { host })] },
    };
  });
}
