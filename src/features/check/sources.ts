// Finds copies of sources that were edited by hand, and overrides whose originals have changed.

import { originalsOf } from "../../core/project/originals.ts";
import type { Reader } from "../../core/project/project.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { markedId, versionMark } from "../../core/records/overrides.ts";
import { isLive, type WholeRecord } from "../../core/records/record.ts";
import { copyPath, fileMark, readCopy, readPin, sourceNames } from "../../core/store/source-copies.ts";
import type { Finding } from "./finding.ts";

function editedIn(root: string, name: string): Finding[] {
  const action: Action = { operation: "source.update", input: { name } };
  const marks = readPin(root, name).files;
  const copy = readCopy(root, name);
  const differing = [...new Set([...Object.keys(marks), ...copy.keys()])].filter((inner) => {
    const text = copy.get(inner);
    return text === undefined || fileMark(text) !== marks[inner];
  });
  return differing.map((inner) => ({
    code: "source-edited",
    path: `${copyPath(name)}/${inner}`,
    message: `It was ${copy.has(inner) ? "written" : "removed"} by hand in the copy of ${name}, and the next update undoes that.`,
    fix: `Make the change at the source, or supersede the record here. Then restore the copy with git, or: ${commandOf(action)}`,
    plain: "Make the change at the source, or supersede the record here. Then update the source.",
    action,
  }));
}

export function editedCopies(root: string): Finding[] {
  return sourceNames(root).flatMap((name) => {
    try {
      return editedIn(root, name);
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      return { code: error.code, path: copyPath(name), message: error.message, fix: error.hint };
    }
  });
}

export function outdatedOverrides(records: readonly WholeRecord[], reader: Reader): Finding[] {
  return records
    .filter(({ status }) => isLive(status))
    .flatMap((record) => {
      const { id, path, basedOn = [] } = record;
      const originals = originalsOf(reader, record);
      const changed = originals.filter((original) => !basedOn.includes(versionMark(original)));
      const gone = basedOn.map(markedId).filter((each) => !originals.some((original) => original.id === each));
      const action: Action = { operation: "confirm", input: { id } };
      const advice = {
        fix: `If it still holds: ${commandOf(action)}`,
        plain: "Confirm it, if it still holds.",
        action,
      };
      return [
        ...changed.map(
          (each) => `What it overrides has since changed in ${each.origin}: "${clip(each.title, 100)}" (${each.id}).`,
        ),
        ...gone.map((each) => `It overrides ${each}, which is no longer there.`),
      ].map((message) => ({ code: "override-outdated", path, message, ...advice, isAdvice: true }));
    });
}
