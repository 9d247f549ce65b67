// Finds copies of sources that were edited by hand, and overrides whose originals have changed.

import { recordsAt } from "../../core/project/committed-records.ts";
import { namedOriginals, originalsOf } from "../../core/project/originals.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Action, commandOf } from "../../core/records/action.ts";
import { fileId, KEPT_ID_CHARS } from "../../core/records/ids.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { markedId, versionMark } from "../../core/records/overrides.ts";
import { isLive, STATEMENT_KINDS, type WholeRecord } from "../../core/records/record.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { runGit } from "../../core/store/git.ts";
import { isSameText, textsAt } from "../../core/store/git-files.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";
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

/**
 * Stands in for the `based-on` that a hand-written override lacks: the versions that its originals had in the commit that
 * last changed it. It is `undefined` if git cannot tell, as for an override that has been edited since.
 */
function marksAtLastCommit(project: Project, reader: Reader, record: WholeRecord): string[] | undefined {
  const { places } = project;
  const { path } = record;
  const commit = runGit(places.root, ["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path])?.trim();
  const text = commit && textsAt(places.root, commit, [path]).get(path);
  if (!commit || !isSameText(text, textIfPlain(placeOf(places, path)))) return undefined;

  // An original's file may have had another name then.
  const originals = originalsOf(reader, record);
  const folders = originals.map(({ projectFolder = "." }) => `${projectFolder}/${MEMORY_FOLDER}`);
  const listing = runGit(places.root, [
    "--literal-pathspecs",
    "ls-tree",
    "-rz",
    "--name-only",
    commit,
    "--",
    ...folders,
  ]);
  const starts = new Set(originals.map(({ id }) => id.slice(0, KEPT_ID_CHARS)));
  const mayBeOriginal = (file: string): boolean =>
    starts.has(fileId(scopeOf(places, file).inner, "shared").slice(0, KEPT_ID_CHARS));
  const then = recordsAt(project, commit, listing?.split("\0").filter(mayBeOriginal) ?? []);
  const wereThere = namedOriginals(reader, record).every(({ id }) => then.some((each) => each.id === id));
  return wereThere ? then.map(versionMark) : undefined;
}

export function outdatedOverrides(records: readonly WholeRecord[], project: Project, reader: Reader): Finding[] {
  return records
    .filter(({ status, kind }) => isLive(status) && STATEMENT_KINDS.includes(kind))
    .flatMap((record) => {
      const { id, path, basedOn = [] } = record;
      const originals = originalsOf(reader, record);
      const marks = record.basedOn ?? (originals.length ? marksAtLastCommit(project, reader, record) : undefined);
      const changed = marks ? originals.filter((original) => !marks.includes(versionMark(original))) : [];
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
