// Tasks written as a heading with a Status field below it.

import { keyMaker } from "../../records/ids.ts";
import { oneLine, spliceLines } from "../../records/lines.ts";
import { scanBlocks, splitAtHeadings, trimBlankLines } from "../../records/markdown.ts";
import { isFinished, type Priority, type TaskStatus } from "../../records/record.ts";
import { keepsHolds, type TaskChange } from "../../records/tasks/checklist.ts";
import { plainWords, priorityIn, statusIn } from "../../records/tasks/task-words.ts";
import type { Imported } from "../importer.ts";
import { titleAndBody } from "./note-text.ts";
import { isPlaceholder } from "./placeholders.ts";
import { isPutOff, PRIORITY_NAMES } from "./tracker-words.ts";

const TASK = "(?:task|tarea|g[oö]rev|任[务務]|タスク|작업|태스크)";
const LABEL = new RegExp(String.raw`^${TASK} ?[:：]\s*`, "i");
const NUMBERED = new RegExp(String.raw`^[^\p{L}]{0,8}(?:${TASK}[ #-]{0,2}[\d:：]|[a-z]{1,8}-?\d)`, "iu");
const FIELD =
  /^(\s{0,8}(?:[-*+] {1,4})?[*_]{0,2}([\p{L} ]{2,12})[*_]{0,2} ?[:：](?:[*_]{2}(?=\s))?\s*[*_`]{0,2})(.*)$/u;
const STATUS = /^(?:status|state|estado|durum|状态|狀態|状態|ステータス|상태)$/;
const PRIORITY = /^(?:priority|prioridad|oncelik|[优優]先[级級度]|우선 ?순위)$/;
const NOT_A_TASK = /^(?:current |project )?(?:status|overview|summary|legend)$/;
const TEMPLATE = /^(?:task )?(?:template|plantilla|sablon|模板|テンプレート|템플릿)$/;
// Trackers name the stages between starting and finishing as they like.
const STAGE = /\b(?:implement|review|planning|testing|verif|validat|debug|closeout|develop)|[🚧🔄]/iu;

/** After the status of a task that was finished while it was blocked. */
const WAS_BLOCKED = / \(was blocked(?:: (.*))?\)$/;

interface Field {
  index: number;
  lead: string;
  value: string;
  tail: string;
}

export interface TaskSection {
  record: Imported;
  status: Field;
  priority: Field | undefined;
}

function fieldIn(lines: readonly string[], start: number, end: number, name: RegExp): Field | undefined {
  const own = lines.slice(start, end);
  const { literal } = scanBlocks(own);
  for (const [offset, line] of own.entries()) {
    const [, lead, label = "", rest = ""] = (!literal[offset] && FIELD.exec(line)) || [];
    if (!lead || !name.test(plainWords(label))) continue;
    const value = (/^[^|·*`]*/.exec(rest)?.[0] ?? "").trimEnd();
    return { index: start + offset, lead, value, tail: rest.slice(value.length) };
  }
  return undefined;
}

function statusOf(value: string): TaskStatus | undefined {
  const word = value.split(/[(（:,]/)[0] ?? "";
  if (/\breview\b/i.test(word)) return "in-progress";
  const named = statusIn(word) ?? (isPutOff(word) ? "open" : undefined);
  if (named) return named;
  if (word.includes("✅")) return "done";
  return STAGE.test(word) ? "in-progress" : undefined;
}

export function taskSections(lines: readonly string[]): TaskSection[] {
  const keyOf = keyMaker();
  const tasks: (TaskSection & { level: number })[] = [];
  const outer: { level: number; priority: Priority | undefined; isTemplate: boolean }[] = [];
  for (const { heading, start, end } of splitAtHeadings(lines)) {
    if (!heading) continue;
    const { level, text } = heading;
    while ((outer.at(-1)?.level ?? 0) >= level) outer.pop();
    const above = outer.at(-1);
    const isTemplate = Boolean(above?.isTemplate) || TEMPLATE.test(plainWords(text));
    outer.push({ level, priority: priorityIn(text) ?? above?.priority, isTemplate });

    const field = level > 1 ? fieldIn(lines, start + 1, end, STATUS) : undefined;
    const status = field && statusOf(field.value);
    const title = oneLine(text.replace(LABEL, ""));
    const isTask = field && (NUMBERED.test(text) || (status && !NOT_A_TASK.test(plainWords(text))));
    if (!isTask) {
      const last = tasks.at(-1);
      if (last && last.record.endLine === start && level > last.level) last.record.endLine = end;
      continue;
    }
    const listsChoices = /^\s*\|[^:：]*$/.test(field.tail);
    if (isPlaceholder(title) || listsChoices || (isTemplate && !status)) continue;
    const priority = fieldIn(lines, start + 1, end, PRIORITY);
    const record: Imported = {
      key: keyOf(`\0${title}`),
      kind: "task",
      title,
      body: "",
      line: start + 1,
      endLine: end,
      status: status ?? "open",
      priority: priorityIn(priority?.value ?? "") ?? priorityIn(field.value) ?? above?.priority ?? "normal",
      notReady: isPutOff(field.value) ? field.value.toLowerCase() : undefined,
      blocker: status === "blocked" ? /[(:]\s*(.*?)\)?$/.exec(field.value)?.[1] : undefined,
    };
    tasks.push({ record, status: field, priority, level });
  }
  return tasks.map(({ record, status, priority }) => {
    const body = trimBlankLines(lines.slice(record.line, record.endLine).join("\n"));
    return { record: { ...record, ...titleAndBody(record.title, body) }, status, priority };
  });
}

/** The words that a file has for statuses, where they are not memslip's. */
export type StatusWords = Partial<Record<TaskStatus, string>>;

function withValue(text: string, { index, lead, tail }: Field, value: string): string {
  return spliceLines(text, index, 1, [`${lead}${value}${tail}`]);
}

export function changeSection(text: string, section: TaskSection, change: TaskChange, words: StatusWords): string {
  const { status = "open", blocker } = section.record;
  const wasBlocked = WAS_BLOCKED.exec(section.status.value);
  const staysBlocked = (status === "blocked" || wasBlocked) && keepsHolds(status as TaskStatus, change.status);
  const oldReason = (wasBlocked ? wasBlocked[1] : blocker) ?? "";
  const next: TaskChange = staysBlocked && change.status === "open" ? { status: "blocked", reason: oldReason } : change;
  // These characters would end the value.
  let remark = next.status === "blocked" ? oneLine(next.reason.replace(/[|·*`]/g, " ")) : "";
  if (staysBlocked && isFinished(next.status)) remark = `was blocked${oldReason && `: ${oldReason}`}`;
  return withValue(text, section.status, `${words[next.status] ?? next.status}${remark && ` (${remark})`}`);
}

/** A section with no field for its priority gains one below its status, written in the same way. */
export function withSectionPriority(
  text: string,
  { status, priority: field }: TaskSection,
  priority: Priority,
): string {
  if (field) return withValue(text, field, PRIORITY_NAMES[priority]);
  const lead = status.lead.replace(/[\p{L}][\p{L} ]*/u, "Priority");
  const closing = /^[*_`]*/.exec(status.tail)?.[0] ?? "";
  return spliceLines(text, status.index + 1, 0, [`${lead}${PRIORITY_NAMES[priority]}${closing}`]);
}
