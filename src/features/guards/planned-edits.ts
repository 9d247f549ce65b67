// Works out what an edit tool would make of a file, without touching it.

import { join } from "node:path";
import type { FileEdit, Replacement } from "../../core/hosts/file-edits.ts";
import { splitLines } from "../../core/records/lines.ts";
import { lossyTextIfPlain, statIfPresent } from "../../core/store/files/read-file.ts";
import { isCommitted, textAt } from "../../core/store/git-changes.ts";
import type { FileChange } from "./judge-files.ts";

interface Texts {
  before: string;
  after: string;
  placedLines: number;
}

const withNewlines = (text: string): string => text.replace(/\r\n?/g, "\n");

/**
 * Some tools find their place even where the old text differs a little, and an insertion names none. Such a replacement
 * is judged by its own old and new text, which are put after the file's.
 */
function replaced(original: string, replacements: readonly Replacement[]): Texts {
  // A patch's last line has a line end, whether or not the file's has.
  let text = original && `${original}\n`;
  const unplaced: Replacement[] = [];
  for (const given of replacements) {
    const old = withNewlines(given.old);
    const added = withNewlines(given.new);
    if (!text && !old) text = added;
    else if (!old || !text.includes(old)) unplaced.push({ old, new: added });
    else text = given.isForAll ? text.replaceAll(old, () => added) : text.replace(old, () => added);
  }
  return {
    before: [original && `${original}\n`, ...unplaced.map(({ old }) => old)].join("\n"),
    after: [text, ...unplaced.map((each) => each.new)].join("\n"),
    placedLines: splitLines(text).length,
  };
}

function textsOf(edit: FileEdit, original: string): Texts {
  switch (edit.type) {
    case "replace":
      return replaced(original, edit.replacements);
    case "write":
      return { before: original, after: withNewlines(edit.text), placedLines: Number.POSITIVE_INFINITY };
    case "cell": {
      // A notebook holds each line of its cells as a string of JSON.
      const old = splitLines(edit.text).filter((line) => original.includes(JSON.stringify(line).slice(0, -1)));
      return { before: old.join("\n"), after: edit.text, placedLines: 0 };
    }
    case "delete":
      return { before: original, after: "", placedLines: 0 };
  }
}

/** `from` and `to` are the edit's paths from the project's root. They differ if it moves the file. */
export function plannedChange(root: string, edit: FileEdit, from: string, to: string): FileChange {
  const file = join(root, from);
  let texts: Texts | undefined;
  const planned = (): Texts => (texts ??= textsOf(edit, withNewlines(lossyTextIfPlain(file) ?? "")));
  const isDeleted = edit.type === "delete";
  const leavesText = (text: string | undefined): boolean =>
    !isDeleted && from === to && edit.type !== "cell" && planned().after.trimEnd() === text?.trimEnd();
  const isRestoring = (): boolean => leavesText(withNewlines(textAt(root, "HEAD", from) ?? "\0"));
  return {
    path: to,
    from: statIfPresent(file) ? from : undefined,
    isDeleted,
    before: () => planned().before,
    after: () => planned().after,
    altersCommitted: () => !leavesText(planned().before) && isCommitted(root, from) && !isRestoring(),
    placedLines: () => planned().placedLines,
  };
}
