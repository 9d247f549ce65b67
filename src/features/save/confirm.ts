import { join } from "node:path";
import { findChangeable } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import { retirementNotice } from "../../core/project/notices.ts";
import { originalsOf } from "../../core/project/originals.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { write } from "../../core/project/write.ts";
import { type Action, commandOf, placeholder } from "../../core/records/action.ts";
import {
  type Citation,
  comparableCode,
  findCited,
  parseCitation,
  placeText,
  renderCitation,
} from "../../core/records/citations.ts";
import { setField, setFields } from "../../core/records/front-matter.ts";
import { usageError } from "../../core/records/memory-error.ts";
import { basedOnMarks, markedId } from "../../core/records/overrides.ts";
import type { Scope } from "../../core/records/record.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { runGit } from "../../core/store/git.ts";
import { scopeOf } from "../../core/store/places.ts";
import { CONFIRM_INPUT } from "./input.ts";
import { cite } from "./labels.ts";

const VERSIONS_TRIED = 15;

/** Follows changed lines to their new place, by the diff from the last commit that had their text. If none had it, they stay put. */
function followEdits(root: string, cited: Citation): Citation {
  const commits = cited.range
    ? runGit(root, ["log", `-${VERSIONS_TRIED}`, "--format=%H", "--", cited.file])
    : undefined;
  for (const commit of commits?.match(/\w+/g) ?? []) {
    const range = findCited(comparableCode(runGit(root, ["show", `${commit}:./${cited.file}`]) ?? ""), cited);
    if (!range) continue;
    const diff = runGit(root, ["diff", "-U0", "--no-ext-diff", "--no-color", commit, "--", cited.file]) ?? "";
    let [from, to] = range;
    for (const [, old, removed = "1", , added = "1"] of diff.matchAll(
      /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm,
    )) {
      const start = Number(old);
      const growth = Number(added) - Number(removed);
      if (start + Math.max(1, Number(removed)) <= range[0]) from += growth;
      if (start + Number(removed === "0") <= range[1]) to += growth;
    }
    return { ...cited, range: [from, Math.max(from, to)] };
  }
  return cited;
}

/** A stored citation, for the code as it is now. */
export function anchoredAgain(project: Project, { locate }: Reader, stored: string, scope: Scope): string {
  const { root } = project.places;
  const found = locate(stored, true);
  if (found?.fingerprint) return renderCitation(found);
  return cite(project, join(root, placeText(found ?? followEdits(root, parseCitation(stored)))), scope);
}

/** Notes the versions that an override's originals have now, and drops its links to those that are gone. */
function renewedOverride(reader: Reader, record: CachedRecord): Change[] {
  const { basedOn = [], path } = record;
  const marks = basedOnMarks(originalsOf(reader, record));
  if (`${marks.toSorted()}` === `${basedOn.toSorted()}`) return [];
  const gone = basedOn.map(markedId).filter((id) => !marks.map(markedId).includes(id));
  const links = (["supersedes", "amends"] as const).map(
    (key) => [key, record[key].filter((id) => !gone.includes(id))] as const,
  );
  const fields = [...links, ["based-on", marks] as const];
  return [{ edit: path, apply: (text) => setFields(text, fields) }];
}

/** Says that a record still holds, and anchors it to its code as that is now. `cites` replace its citations. */
export function confirm(
  project: Project,
  ref: string,
  options?: { cites?: string | readonly string[] | undefined },
): Promise<Written> {
  return write(project, parseInput("confirm", CONFIRM_INPUT, { ...options, id: ref }), (input, reader) => {
    const record = findChangeable(project, reader, input.id);
    const { id, path, cites: old } = record;
    if (scopeOf(project.places, path).isLinked)
      throw usageError(`${id} is read in place from ${path}.`, "Only a record in .memory/ can cite code.");
    const renewal = input.cites.length ? [] : renewedOverride(reader, record);
    if (!old.length && !input.cites.length) {
      if (renewal.length) return { id, changes: renewal };
      const action: Action = { operation: "confirm", input: { id, cites: [placeholder("FILE:FROM-TO")] } };
      throw usageError(`${id} cites nothing.`, `Anchor it: ${commandOf(action)}`, {
        plain: "Name the code that it rests on.",
        action,
      });
    }
    const anchor = (stored: string): string => anchoredAgain(project, reader, stored, record.scope);
    const cites = input.cites.length ? input.cites.map((place) => cite(project, place, record.scope)) : old.map(anchor);
    const hints = [
      {
        code: "anchored",
        message: `It now rests on ${cites.map((each) => placeText(parseCitation(each))).join(", ")}.`,
      },
    ];
    if (cites.join() === old.join()) return { id, hints, changes: renewal };
    // Whoever confirms a record is the one who says that it holds for the code as it is now.
    const apply = (file: string): string => writtenBy(project.caller.by, path, setField(file, "cites", cites));
    const notice = retirementNotice(project, [record], "confirmed");
    return {
      id,
      hints: [...hints, ...notice.hints],
      changes: [...renewal, { edit: path, apply }],
      afterwards: notice.afterwards,
    };
  });
}
