import { existsSync } from "node:fs";
import { creationTime } from "../../../core/project/new-file.ts";
import { retirementNotice } from "../../../core/project/notices.ts";
import type { Project, Reader } from "../../../core/project/project.ts";
import { setField } from "../../../core/records/front-matter.ts";
import { SUPERSEDED_FOLDER, stemOf } from "../../../core/records/layout.ts";
import { clip } from "../../../core/records/lines.ts";
import { STATEMENT_KINDS } from "../../../core/records/record.ts";
import { withoutBareMark, writtenBy } from "../../../core/records/writer.ts";
import { targetFinder } from "../../../core/store/cache/link-targets.ts";
import type { CachedRecord } from "../../../core/store/cache/queries.ts";
import { moveToSuperseded } from "../../../features/save/statements.ts";
import { appendOnly, isInDecisions, parseEntry, refuseBadName, refuseStub } from "./guards.ts";
import { foldCase, ROOT, refusal, refuseTaken, requireWritable } from "./paths.ts";
import { save } from "./save.ts";
import { fileLines, numberLines } from "./view.ts";

/** Resolves links to their records. A wrong link is refused now, since it could never be corrected in a decision. */
export function resolveLinks({ cache, select }: Reader, refs: readonly string[]): CachedRecord[] {
  const statements = refs.length ? select({ kinds: STATEMENT_KINDS, scope: "shared", withoutBody: true }) : [];
  // The cache resolves the link once it is in a file, so the cache is asked what it will mean.
  const find = targetFinder(cache);
  return refs.map((ref) => {
    const id = find(ref)?.id;
    const target = statements.find((record) => record.id === id);
    const namesakes = statements.filter(({ path }) => stemOf(path) === stemOf(ref));
    if (!target || namesakes.length > 1)
      throw refusal(
        "not-found",
        `"${clip(ref, 80)}" does not name one rule, decision or fact.`,
        "Give its id, or its file's name with no folder.",
      );
    if (target.supersededBy?.length)
      throw refusal(
        "already-superseded",
        `${target.id} was replaced.`,
        `Name ${target.supersededBy.join(" and ")} instead.`,
      );
    return target;
  });
}

/** Shows the start of a file as `view` would: the lines that memslip added to the model's text, and a few more. */
function topOf(text: string, given: string): string {
  const lines = fileLines(withoutBareMark(text));
  return numberLines(lines, 1, lines.length - fileLines(given).length + 5);
}

export async function create(project: Project, path: string, fileText: string): Promise<string> {
  let reply = "";
  const notes = await save(project, fileText, (given, reader) => {
    const entry = requireWritable(project, path);
    const isInSuperseded = foldCase(entry.inner).split("/")[1] === SUPERSEDED_FOLDER;
    if (isInDecisions(entry) && existsSync(entry.absolute)) throw appendOnly(entry);
    if (isInDecisions(entry) && isInSuperseded)
      throw refusal("protected", "Only replaced decisions go in that folder.", `Create it in ${ROOT}/decisions/.`);
    refuseTaken(entry);
    refuseBadName(reader, entry);
    const bare = given.replace(/^\uFEFF/, "");
    const { records, problems } = parseEntry(project, entry, bare);
    const [record] = records;
    if (!record)
      throw refusal("empty-record", `${entry.shown} would hold no record.`, "Create it with some text in it.");
    refuseStub(entry, record);
    reply = `Created ${entry.shown}.`;
    if (!STATEMENT_KINDS.includes(record.kind)) {
      const hints = problems.map(({ code, message, fix }) => ({ code, message: `${message} ${fix}` }));
      const text = writtenBy(project.caller.by, entry.path, bare);
      if (withoutBareMark(text) !== bare)
        reply += ` Its front matter now says who wrote it, so it starts:\n${topOf(text, bare)}`;
      return { changes: [{ create: entry.path, text }], hints };
    }
    const [problem] = problems;
    if (problem) throw refusal(problem.code, `${entry.shown} was not created. ${problem.message}`, problem.fix);
    const replaced = resolveLinks(reader, record.supersedes);
    resolveLinks(reader, record.amends);
    const dated = record.created ? bare : setField(bare, "created", creationTime(project, reader));
    const text = setField(dated, "by", project.caller.by);
    reply += ` It is ${record.kind} ${record.id}. Its front matter now says who wrote it and when, so it starts:\n${topOf(text, bare)}`;
    return {
      changes: [{ create: entry.path, text }, ...replaced.flatMap((target) => moveToSuperseded(project, target))],
      ...retirementNotice(project, replaced, "superseded"),
    };
  });
  return [reply, ...notes].join("\n");
}
