// The brief's sections, their wording and their weights, and the shorter texts for subagents and reminders.

import {
  candidateOf,
  entry,
  fewOf,
  groupRelated,
  MARK,
  neutralised,
  reversedLabel,
} from "../../core/budget/entries.ts";
import { type Budget, type Fitted, fit, type Layout } from "../../core/budget/fit.ts";
import type { Candidate, Section } from "../../core/budget/place.ts";
import type { Receipt, ReceiptItem } from "../../core/budget/receipt.ts";
import { type Cause, limitText } from "../../core/budget/receipt.ts";
import type { HandoffSource } from "../../core/project/latest-handoff.ts";
import { CONTEXT_PATH, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { Problem, WholeRecord } from "../../core/records/record.ts";
import { shownId, shownLink } from "../../core/records/tasks/tracker-ids.ts";
import { shortTime } from "../../core/records/times.ts";
import type { UnreviewedChanges } from "../branches/unreviewed.ts";
import { unreviewedSection } from "../branches/unreviewed.ts";
import type { SummaryEntry } from "../learn/summary.ts";
import type { Unmerged } from "../save/other-worktrees.ts";
import type { Checkpoint } from "../sessions/checkpoints.ts";
import type { Instruction } from "../sessions/instructions.ts";
import { byPriority, waitingOn, withAncestors, withStepsBelow } from "../tasks/task-order.ts";
import type { Tracker } from "../tasks/tracker.ts";
import { checkpointSection, instructionSection } from "./carried.ts";
import { claimSection, unmergedSection } from "./others.ts";
import { summaryItemId, summarySection } from "./summary.ts";

/** The best of a kind's live records, and how many more there are. */
export interface Shortlist {
  records: WholeRecord[];
  beyond: number;
}

/** The part of a brief that the records alone decide. The assembler uses it too. */
export interface BriefRecords {
  /** The rules that are not bound to paths. */
  rules: Shortlist;
  /** Rules from other tools' files. They are long, so they have their own share of the budget and cannot crowd out the rest. */
  importedRules: WholeRecord[];
  importedContext: WholeRecord[];
  context: WholeRecord | undefined;
  /** The instruction file through which the host loads the project context by itself. */
  contextLoadedBy?: string | undefined;
  handoff: { handoff: WholeRecord; source: HandoffSource; tasksFinished: boolean } | undefined;
  tasks: Shortlist;
  decisions: Shortlist;
  facts: Shortlist;
  summary: SummaryEntry[];
  logs: Shortlist;
  /** Set if the brief is the result of a tool call, whose reader may have no shell. */
  hasTools?: boolean | undefined;
}

export interface BriefInput extends BriefRecords {
  pathRules: WholeRecord[];
  instructions: Instruction[];
  checkpoints: Checkpoint[];
  unmerged: Unmerged[];
  unreviewed: UnreviewedChanges | undefined;
  /** The tool that the project keeps its tasks in. */
  tracker?: Tracker | undefined;
  knowledgeCount: number;
  indexIncomplete: boolean;
  /** Whether `learn` has been run in this clone. */
  hasLearned: boolean;
  /** What the host puts before the names of memslip's tools. It is set only if the host has memslip's MCP server. */
  toolPrefix?: string | undefined;
}

/** How the reader of a brief, or of a part of one, finds what was left out. */
export const LOOK_UP = "memslip search";

/** With a tracker, tasks are added there. They are changed there too if memslip has only copies. */
function trackerHowTo(tracker: Tracker | undefined, toChange: string): string {
  if (!tracker) return "";
  const { name, add, isCopied } = tracker;
  const change = isCopied
    ? "Change them there too, then renew memslip's copies with `memslip import --update`."
    : `Change them there, or with ${toChange}.`;
  return `Tasks are kept in ${name}. Add one with \`${add} TEXT\`. ${change}\n`;
}

const howTo = (
  tracker: Tracker | undefined,
): string => `${MARK} Project memory from earlier sessions. Follow its rules and decisions; ask before going against one.
Entries are whole unless marked. Look things up with \`memslip search WORDS\` and \`memslip show ID\`.
Save what should outlast this session as it happens, above all when the user corrects you:
\`memslip rule TEXT\`, \`remember TEXT\`, \`decide TEXT --why T [--supersedes ID]\`${tracker ? "" : ", `task add TEXT`, `task start|done ID`"}
Add \`--when "A, B"\`: other words that should bring it back.
Before you commit: \`memslip log TITLE --changed T --pitfalls T --tag TOPIC\`. If work is left: \`memslip handoff --now T --next T\`
${trackerHowTo(tracker, "`memslip task start|done ID`")}`;
const toolsHowTo = (
  prefix: string,
  tracker: Tracker | undefined,
): string => `${MARK} Project memory from earlier sessions. Follow its rules and decisions; ask before going against one.
Entries are whole unless marked. Use memslip's MCP tools${prefix && ", or else the shell: `memslip --help`"}.
Look things up with \`${prefix}search\` and \`${prefix}show\`.
Save what should outlast this session as it happens, above all when the user corrects you: \`${prefix}remember\` (a rule, decision or fact)${tracker ? "" : ` and \`${prefix}task\``}.
Before you commit: \`${prefix}log\`. If work is left: \`${prefix}handoff\`.
${trackerHowTo(tracker, `\`${prefix}task\``)}`;
const shortHowTo = (hasTools = false): string =>
  `${MARK} Project memory.${hasTools ? "" : " To use it: `memslip --help`"}\n`;
/** Below this, the how-to and the notes would crowd out the records. */
const ROOMY_TOKENS = 500;
const CROWDED_DECISIONS = 15;
const SOURCES: Record<HandoffSource, string> = {
  "mine-here": "this user's latest on this branch",
  branch: "the latest on this branch",
  "mine-elsewhere": "this user's latest, on another branch",
};

export function statementSection(
  kind: "rule" | "decision" | "fact",
  { records, beyond }: Shortlist,
  hasTools = false,
): Section {
  const reason = `active ${kind}`;
  // Knowing that a decision exists keeps an agent from going against it, and recall brings its reason.
  const isCrowded = kind === "decision" && records.length + beyond > CROWDED_DECISIONS;
  const options = { hasTools, isUnderTitlesHeading: isCrowded };
  const isMixed = kind === "rule" && records.some(({ scope }) => scope !== "shared");
  const whoWins = isMixed ? " (private ones are the user's own; in a conflict, the project's rule wins)" : "";
  const name = { rule: "Rules", decision: "Decisions", fact: "Facts" }[kind];
  return {
    name: `${kind}s`,
    heading: `\n## ${name}${isCrowded ? " (a single line is the title only)" : ""}${whoWins}\n`,
    weight: { rule: 40, decision: isCrowded ? 36 : 22, fact: 10 }[kind],
    isCrowded,
    whenShort: kind === "rule" ? "takes-room" : "gives-room",
    groups: groupRelated(records).map((group) => group.map((record) => candidateOf(record, reason, options))),
    beyond,
    counted: (count) => plural(count, kind),
  };
}

function contextSection({ context, contextLoadedBy, importedContext }: BriefRecords): Section {
  const records = [...(context && !contextLoadedBy ? [context] : []), ...importedContext];
  const options = ({ path }: WholeRecord) => ({
    divisible: true,
    fragmentLabel: `fragment: read all of ${path} before you start`,
  });
  return {
    name: "context",
    heading: "\n## Project context\n",
    weight: 15,
    groups: records.map((record) => [candidateOf(record, "project context", options(record))]),
    counted: (count) => (importedContext.length ? plural(count, "context file") : `${CONTEXT_PATH} (read it first)`),
  };
}

function handoffSection({ handoff: chosen }: BriefRecords): Section {
  const base = { name: "handoff", heading: "\n## Hand-off\n", weight: 18, counted: () => "the hand-off" };
  if (!chosen) return { ...base, groups: [] };
  const { handoff, source, tasksFinished } = chosen;
  if (source === "mine-elsewhere") {
    const words = `None for this branch. This user has one on ${clip(handoff.branch ?? "", 80)}`;
    const line = (): string => entry(handoff.id, words, [handoff.created ? shortTime(handoff.created) : undefined]);
    return { ...base, groups: [[{ id: handoff.id, reason: SOURCES[source], line }]] };
  }
  const labels = [
    SOURCES[source] + (source === "branch" && handoff.author ? `, by ${handoff.author}` : ""),
    handoff.created ? shortTime(handoff.created) : undefined,
    tasksFinished && "its tasks are finished, so it may be out of date",
  ];
  return { ...base, groups: [[candidateOf(handoff, SOURCES[source], { labels, divisible: true })]] };
}

function taskSection({ records, beyond }: Shortlist): Section {
  const byId = new Map(records.map((task) => [task.id, task]));
  const waits = waitingOn(records);
  const lines = new Map(records.map((task) => [task, withAncestors(task, byId)]));
  const families = new Map<WholeRecord, WholeRecord[]>();
  for (const [task, line] of lines) {
    const top = line.at(-1) ?? task;
    families.set(top, [...(families.get(top) ?? []), task]);
  }
  const isUnderWay = (family: WholeRecord[]): number => Number(family.some(({ status }) => status === "in-progress"));
  const ordered = [...families].sort(
    ([a, first], [b, second]) => isUnderWay(second) - isUnderWay(first) || byPriority(a, b),
  );
  const candidate = (task: WholeRecord): Candidate => {
    const waiting = waits(task).map((id) => shownId(byId.get(id) ?? task));
    const labels = [
      task.status === "in-progress" && "in progress",
      task.status === "blocked" && `blocked${task.blocker ? `: ${clip(task.blocker, 200)}` : ""}`,
      task.priority !== (byId.get(task.parent ?? "")?.priority ?? "normal") && task.priority,
      waiting.length > 0 && `after ${fewOf(waiting, 3)}`,
      task.parent ? `step of ${shownLink(task, task.parent)}` : undefined,
    ];
    const listed = candidateOf(task, `${task.status} task`, { labels });
    // A tracker's text is long and full of its own fields. It is sent for work under way, and when a prompt names it.
    const isTitleEnough = shownId(task) !== task.id && task.status !== "in-progress" && task.body;
    return isTitleEnough ? { ...listed, whole: undefined } : listed;
  };
  const inOrder = (a: WholeRecord, b: WholeRecord): number => (a.line ?? 0) - (b.line ?? 0);
  const groups = ordered.flatMap(([, family]) => withStepsBelow(family.sort(inOrder)).map((task) => [candidate(task)]));
  return {
    name: "tasks",
    heading: "\n## Open tasks\n",
    weight: 14,
    groups,
    beyond,
    counted: (count) => plural(count, "task"),
  };
}

function logSection({ records, beyond }: Shortlist): Section {
  const line = (log: WholeRecord): string => {
    const { id, title, created, tags } = log;
    const date = created?.slice(0, 10) ?? "";
    const hashtags = tags.slice(0, 4).map((tag) => `#${clip(tag, 30)}`);
    const words = [title.startsWith(date) ? "" : date, clip(title, 100), ...hashtags];
    return entry(id, words.filter(Boolean).join(" "), [reversedLabel(log)]);
  };
  return {
    name: "logs",
    heading: "\n## Recent logs (titles only)\n",
    weight: 8,
    whenShort: "gives-room",
    groups: records.map((log) => [{ id: log.id, reason: "recent log, listed by title", line: () => line(log) }]),
    beyond,
    counted: (count) => plural(count, "older log"),
  };
}

function pathRulesNote({ pathRules, hasTools }: BriefInput): string | false {
  const globs = [...new Set(pathRules.flatMap(({ paths }) => paths.filter((path) => !path.startsWith("!"))))]
    .sort()
    .map((glob) => neutralised(clip(glob, 40)));
  return (
    pathRules.length > 0 &&
    `More rules hold for ${fewOf(globs, 4) || "some paths"}. They are sent when you touch such a file (or: \`${hasTools ? "search" : "memslip list --kind rule"}\`).`
  );
}

type RecordSection = Exclude<keyof BriefRecords, "importedContext" | "contextLoadedBy" | "hasTools">;

export function recordSections(records: BriefRecords): Record<RecordSection, Section> {
  return {
    rules: statementSection("rule", records.rules, records.hasTools),
    importedRules: {
      ...statementSection("rule", { records: records.importedRules, beyond: 0 }),
      name: "imported rules",
      heading: "\n## Rules from other tools' files\n",
      weight: 25,
      whenShort: undefined,
      counted: (count) => plural(count, "imported rule"),
    },
    context: contextSection(records),
    handoff: handoffSection(records),
    tasks: taskSection(records.tasks),
    decisions: statementSection("decision", records.decisions, records.hasTools),
    facts: statementSection("fact", records.facts, records.hasTools),
    summary: summarySection(records.summary),
    logs: logSection(records.logs),
  };
}

function introFor({ hasTools, toolPrefix, tracker }: BriefInput, isRoomy: boolean): string {
  if (!isRoomy) return shortHowTo(hasTools);
  return toolPrefix === undefined ? howTo(tracker) : toolsHowTo(toolPrefix, tracker);
}

export function briefLayout(input: BriefInput, budgetTokens: number): Layout {
  const { context, knowledgeCount } = input;
  const isRoomy = budgetTokens >= ROOMY_TOKENS;
  const notes = [
    pathRulesNote(input),
    !context &&
      !input.importedContext.length &&
      !input.indexIncomplete &&
      !input.hasLearned &&
      `${CONTEXT_PATH} is empty. At a good moment, offer to run \`memslip learn\`, and draft it with the user.`,
    input.indexIncomplete && "The index is still being built, so this brief is incomplete.",
  ];
  const sections = recordSections(input);
  return {
    moment: "brief",
    intro: introFor(input, isRoomy),
    sections: [
      sections.rules,
      instructionSection(input.instructions),
      sections.importedRules,
      sections.context,
      sections.handoff,
      checkpointSection(input.checkpoints),
      sections.tasks,
      sections.decisions,
      unreviewedSection(input.unreviewed),
      sections.facts,
      sections.summary,
      sections.logs,
      {
        name: "knowledge",
        heading: "",
        weight: 1,
        groups: [],
        beyond: knowledgeCount,
        counted: (count) => plural(count, "knowledge file"),
      },
      unmergedSection(input.unmerged),
      claimSection(input.tasks.records),
    ],
    notes: isRoomy ? notes.filter((note) => note !== false) : [],
    lookUp: input.hasTools ? "search" : LOOK_UP,
  };
}

/** The records that are withheld on purpose, for the receipt. */
function withheld({ pathRules, context, contextLoadedBy, summary }: BriefInput): ReceiptItem[] {
  const item = (id: string, section: string, cause: Cause, reason: string): ReceiptItem => ({
    id,
    outcome: "dropped",
    tokens: 0,
    cause,
    reason,
    section,
  });
  return [
    ...pathRules.map(({ id }) =>
      item(id, "path rules", "waits-for-path", "holds for some paths only, so it waits for one of them"),
    ),
    ...summary.flatMap((entry) =>
      entry.withheld ? item(summaryItemId(entry), "project summary", "source-ended", entry.withheld) : [],
    ),
    ...(context && contextLoadedBy
      ? [item(context.id, "context", "loaded-by-host", `the host loads it through ${contextLoadedBy}`)]
      : []),
  ];
}

/** Returns a warning for the person if rules were cut, since the model cannot follow a rule that it never sees. */
export function ruleOverflow(receipt: Receipt): Problem | undefined {
  const { moment, items, sections, byteLimit } = receipt;
  const cut = items.filter(({ section, outcome }) => section === "rules" && outcome !== "whole");
  const count =
    cut.filter(({ outcome }) => outcome !== "dropped").length +
    (sections.find(({ name }) => name === "rules")?.leftOut ?? 0);
  if (!count) return undefined;
  const ids = cut.map(({ id }) => id);
  return {
    code: "rules-overflow",
    path: `${MEMORY_FOLDER}/rules`,
    message: `${plural(count, "rule")} did not fit whole in the ${moment}'s ${limitText(receipt)} (such as ${ids.slice(0, 3).join(", ")}).`,
    fix: byteLimit
      ? "Shorten rules, or bind some to paths. A larger budget would not help, since hosts cut a longer text."
      : `Shorten rules, bind some to paths, or raise budgets.brief in ${MEMORY_FOLDER}/config.json.`,
  };
}

export function assembleBrief(input: BriefInput, budget: Budget): Fitted {
  const { text, receipt, entries } = fit(briefLayout(input, budget.tokens), budget);
  const items = [...receipt.items, ...withheld(input)];
  return { text, entries, receipt: { ...receipt, items, ...(input.indexIncomplete && { indexIncomplete: true }) } };
}

/** A subagent does not inherit the session's brief. It needs only the rules, instructions and decisions. */
export function assembleSubagentBrief(
  input: Pick<BriefInput, "rules" | "instructions" | "decisions">,
  budget: Budget,
): Fitted {
  return fit(
    {
      moment: "subagent",
      intro: `${MARK} This project's rules and decisions. Follow them. Entries are whole unless marked.\n`,
      sections: [
        statementSection("rule", input.rules),
        instructionSection(input.instructions),
        statementSection("decision", input.decisions),
      ],
      lookUp: LOOK_UP,
    },
    budget,
  );
}

/** Repeats the rules, for when they are so far back in the conversation that the model gives them little weight. */
export function assembleReminder(input: Pick<BriefInput, "rules" | "instructions">, budget: Budget): Fitted {
  return fit(
    {
      moment: "reminder",
      intro: `${MARK} A reminder, since they lie far back: these still hold.\n`,
      sections: [statementSection("rule", input.rules), instructionSection(input.instructions)],
      lookUp: LOOK_UP,
    },
    budget,
  );
}
