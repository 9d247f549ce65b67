// Finds copies of sources that were edited by hand, and overrides whose originals have changed.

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

export function outdatedOverrides(records: readonly WholeRecord[], { select }: Reader): Finding[] {
  return records
    .filter(({ status }) => isLive(status))
    .flatMap(({ id, path, basedOn = [] }) =>
      basedOn.flatMap((mark): Finding[] => {
        const [original] = select({ ids: [markedId(mark)] });
        if (original && versionMark(original) === mark) return [];
        const action: Action = { operation: "confirm", input: { id } };
        const message = original
          ? `It overrides ${original.id}, which has since changed in ${original.origin}: "${clip(original.title, 100)}".`
          : `It overrides ${markedId(mark)}, which is no longer there.`;
        const fix = `If it still holds: ${commandOf(action)}`;
        return [
          {
            code: "override-outdated",
            path,
            message,
            fix,
            plain: "Confirm it, if it still holds.",
            action,
            isAdvice: true,
          },
        ];
      }),
    );
}
