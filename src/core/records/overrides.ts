// A local record that supersedes or amends one of another origin notes which version of it that was.

import { guardLines } from "./guard.ts";
import { derivedId } from "./hash.ts";
import type { ParsedRecord, WholeRecord } from "./record.ts";

export function versionMark(record: WholeRecord | ParsedRecord): string {
  const { id, title, body, paths } = record;
  return `${id}@${derivedId(JSON.stringify([title, body, paths, guardLines(record)])).slice(0, 6)}`;
}

export const markedId = (mark: string): string => mark.split("@", 1)[0] ?? "";

export function basedOnMarks(targets: readonly WholeRecord[]): string[] {
  return targets.filter(({ origin }) => origin).map(versionMark);
}
