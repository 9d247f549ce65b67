// Tasks that are written as plain bullets are read by adding a checkbox to each, in memory only.

import { headingOf, scanBlocks } from "../../records/markdown.ts";
import type { TaskStatus } from "../../records/record.ts";
import { indentWidth } from "../../records/tasks/checklist.ts";
import { plainWords, priorityIn, statusIn } from "../../records/tasks/task-words.ts";
import { isPlaceholder } from "./placeholders.ts";

const BULLET = /^([ \t\xa0]*(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+)(\S.*)$/;
const BOX = /^\[[ \xa0xX\-/~]?\](?:\s|$)/;
const BOXES: Record<TaskStatus, string> = { open: " ", blocked: " ", "in-progress": "/", done: "x", dropped: "-" };
const NOT_TASKS =
  /^(?:notes?|references?|links|resources|legend|overview|template|definition of done|notas|notlar)\b|^(?:备注|参考|メモ|참고|메모)/;

/** The status that a bullet's own text gives, which outweighs its heading's. */
function ownStatus(text: string): TaskStatus | undefined {
  const words = text.replace(/^\[[^\]]{8,40}\][\s:–—-]*/, "");
  if (/^(?:\*\*)?[✅✔✓☑]|^~~.*~~$/u.test(words) || /[✅✔✓]\uFE0F?$/u.test(words)) return "done";
  if (/^[🚧🔄]/u.test(words)) return "in-progress";
  const label = /^[*[]{0,2}([^:：\]]{2,20})[:：\]]/.exec(words)?.[1] ?? "";
  return /^(?:done|completed(?: task)?|completado|tamamlandi|已?完成|完了|완료)$/.test(plainWords(label))
    ? "done"
    : undefined;
}

/** The lines with a box on each outermost bullet under a heading for tasks, or at the top of a file that is a list. */
export function withBoxes(lines: readonly string[], from: number, isList: boolean): string[] {
  const { literal } = scanBlocks(lines);
  const headings: { level: number; status: TaskStatus | undefined }[] = [];
  let status: TaskStatus | undefined = isList ? "open" : undefined;
  let taskWidth = Number.POSITIVE_INFINITY;
  return lines.map((line, index) => {
    if (index < from || !line.trim() || indentWidth(line) > taskWidth) return line;
    taskWidth = Number.POSITIVE_INFINITY;
    if (literal[index]) return line;
    const heading = headingOf(line);
    if (heading) {
      const isTitle = !headings.length && heading.level === 1;
      while ((headings.at(-1)?.level ?? 0) >= heading.level) headings.pop();
      const own = statusIn(heading.text) ?? headings.at(-1)?.status ?? (priorityIn(heading.text) && "open");
      const isAside = NOT_TASKS.test(plainWords(heading.text));
      headings.push({ level: heading.level, status: isAside ? undefined : own });
      status = isAside ? undefined : (own ?? (isTitle ? status : undefined));
      return line;
    }
    const [, lead, text] = BULLET.exec(line) ?? [];
    if (!status || !text || isPlaceholder(text)) return line;
    taskWidth = indentWidth(line);
    return BOX.test(text) ? line : `${lead}[${BOXES[ownStatus(text.trimEnd()) ?? status]}] ${text}`;
  });
}
