import { parseInput } from "../../core/project/input.ts";
import { newFile } from "../../core/project/new-file.ts";
import type { Project } from "../../core/project/project.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { placeholder } from "../../core/records/action.ts";
import { setField } from "../../core/records/front-matter.ts";
import { oneLine } from "../../core/records/lines.ts";
import { LOG_SECTIONS, mergeSections, renderSections } from "../../core/records/sections.ts";
import { areVague } from "../../core/records/tags.ts";
import { DAY_MS } from "../../core/records/times.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { isIdentical } from "../../core/text/compare.ts";
import type { LogInput } from "./api.ts";
import { cleanCues } from "./cues.ts";
import { LOG_INPUT } from "./input.ts";
import { labelFields } from "./labels.ts";
import { findByTitle, REPEATED } from "./repeats.ts";
import { noteLogged, unloggedFiles } from "./unlogged-files.ts";

const MAX_PATHS = 25;

function tagHints(tags: readonly string[]): Hint[] {
  if (!areVague(tags)) return [];
  const fault = tags.length
    ? `Tags like "${tags[0]}" will not help anyone find this log.`
    : "This log has no tags, so it will be harder to find.";
  return [
    {
      code: "vague-tags",
      message: `${fault} Be specific: name the module or topic, as in --tag auth --tag token-refresh.`,
      plain: `${fault} Tag it with its module or topic, such as auth or token-refresh.`,
      action: { operation: "again", input: { tags: [placeholder("TOPIC")] } },
    },
  ];
}

/** Turns files into paths for front matter. If there are too many, their folders are given instead, so that none is left out. */
function summarisePaths(files: readonly string[], depth = 8): readonly string[] {
  if (files.length <= MAX_PATHS || depth === 0) return files;
  const folderOf = (file: string): string =>
    file.split("/").length > depth ? `${file.split("/", depth).join("/")}/**` : file;
  return summarisePaths([...new Set(files.map(folderOf))], depth - 1);
}

/** A log that is saved again gains the new tags and words. */
function addedTo({ caller }: Project, log: CachedRecord, given: Record<"tags" | "when", string[]>): Plan {
  const keys = (["tags", "when"] as const).filter((key) => given[key].some((each) => !log[key]?.includes(each)));
  if (!keys.length) return { id: log.id, changes: [], hints: [REPEATED] };
  const apply = (file: string): string => {
    const edited = keys.reduce(
      (text, key) => setField(text, key, [...new Set([...(log[key] ?? []), ...given[key]])]),
      file,
    );
    return writtenBy(caller.by, log.path, edited);
  };
  return { id: log.id, changes: [{ edit: log.path, apply }] };
}

export function log(project: Project, input: LogInput): Promise<Written> {
  return write(project, parseInput("log", LOG_INPUT, input), (clean, reader) => {
    const [first = "", ...rest] = clean.title.split("\n");
    const title = oneLine(first.replace(/^#{1,6} +(?=\S)/, ""));
    const body = renderSections(LOG_SECTIONS, mergeSections(LOG_SECTIONS, rest.join("\n"), "changed", clean));
    const { tags, paths, cites } = labelFields(project, clean);
    const when = cleanCues(clean.when);
    const afterwards = (): void => project.withState((state) => noteLogged(project, state, project.nowMs()));
    const [previous] = reader.select({ kinds: ["log"], liveAtMs: reader.nowMs, limit: 1, withoutBody: true });
    // The same work can be done again on another day, and then deserves its own log.
    const duplicate = findByTitle(reader, "log", title).find(
      (old) =>
        isIdentical(old.body, body) &&
        reader.nowMs - old.instantMs < DAY_MS &&
        paths.every((path) => old.paths.includes(path)),
    );
    if (duplicate) return { ...addedTo(project, duplicate, { tags, when }), afterwards };
    // A project's first log must not link to all the decisions that were imported before it.
    const since = previous ? { afterMs: previous.instantMs } : { imported: false };
    const decisions = reader
      .select({ kinds: ["decision"], scope: "shared", ...since, order: "written", withoutBody: true })
      .map(({ id }) => id);
    const touched = paths.length
      ? paths
      : summarisePaths(project.withState((state) => unloggedFiles(project, reader, state)));
    const { id, change } = newFile(project, reader, {
      kind: "log",
      title,
      body,
      fields: { tags, when, paths: touched, decisions, cites },
    });
    return { id, changes: [change], hints: tagHints(tags), afterwards };
  });
}
