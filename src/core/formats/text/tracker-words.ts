// Trackers let a team name its own columns and priorities.
import type { Priority, TaskStatus } from "../../records/record.ts";
import { foldSpelling } from "./entry-text.ts";

const STATUSES: readonly [TaskStatus, RegExp][] = [
  [
    "dropped",
    /^(?:won.?t|will not|cancel|drop|reject|abandon|duplicate|obsolete|tombstone|archived|deleted|not planned|descartad|iptal|已?取消|中止|キャンセル|취소)/,
  ],
  [
    "done",
    /^(?:done|closed|complet|finished|resolved|fixed|shipped|released|merged|hech[ao]|terminad|finalizad|cerrad|tamam|bitti|已?完成|已关闭|完了|완료)/,
  ],
  ["blocked", /^(?:blocked|on hold|waiting|bloquead|engel|已?阻塞|ブロック|保留|차단|보류)/],
  [
    "in-progress",
    /^(?:in ?progress|doing|wip|started|active|hooked|(?:in |code )?review|testing|qa\b|en (?:curso|progreso|proceso|revision)|devam|yapiliyor|进行中|進行中|作業中|対応中|진행)/,
  ],
  ["open", /^(?:to ?do|open|new|ready|backlog|draft|deferred|planned)/],
];

export function statusNamed(written: string): TaskStatus | undefined {
  const text = foldSpelling(written)
    .replace(/[_-]/g, " ")
    .replace(/^[^\p{L}]+/u, "");
  return STATUSES.find(([, pattern]) => pattern.test(text))?.[0];
}

/** Whether a status says that work is not to be started yet, although nothing blocks it. */
export function isPutOff(written: string): boolean {
  return /^[^\p{L}]*(?:draft|deferred|postponed|icebox|someday|later|parked|paused|frozen)/u.test(
    foldSpelling(written),
  );
}

/** How most trackers write each priority. */
export const PRIORITY_NAMES: Readonly<Record<Priority, string>> = { high: "high", normal: "medium", backlog: "low" };

export function priorityNamed(written: string): Priority {
  const text = foldSpelling(written);
  if (/^(?:p?[01]$|high|critical|urgent|alta|yuksek|高|紧急|높)/.test(text)) return "high";
  return /^(?:p?[3-9]$|low|backlog|baja|dusuk|低|낮)/.test(text) ? "backlog" : "normal";
}
