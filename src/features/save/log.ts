import { parseInput } from "../../core/project/input.ts";
import { newFile, withFolding } from "../../core/project/new-file.ts";
import { retirementNotice } from "../../core/project/notices.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Plan, write } from "../../core/project/write.ts";
import { placeholder } from "../../core/records/action.ts";
import { setField, setFields } from "../../core/records/front-matter.ts";
import { clip } from "../../core/records/lines.ts";
import { splitTitle } from "../../core/records/markdown.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { kindName } from "../../core/records/record.ts";
import { LOG_SECTIONS, mergeSections, readSections, renderSections } from "../../core/records/sections.ts";
import { areVague } from "../../core/records/tags.ts";
import { DAY_MS } from "../../core/records/times.ts";
import { writtenBy } from "../../core/records/writer.ts";
import type { Hint, Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import type { Change } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { isCommitted } from "../../core/store/git-changes.ts";
import { placeOf, scopeOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import { isIdentical } from "../../core/text/compare.ts";
import { noteLesson } from "../branches/lessons.ts";
import type { LogInput } from "./api.ts";
import { cleanCues } from "./cues.ts";
import { LOG_INPUT } from "./input.ts";
import { labelFields } from "./labels.ts";
import { findByTitle, grownLists, REPEATED } from "./repeats.ts";
import { findAll, refuseRetired, withInherited } from "./successors.ts";
import { latestOwnLog, noteLogged, unloggedWork, workUnderWay } from "./unlogged-files.ts";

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

/** A log that is saved again gains the new tags, words, citations and links. */
function addedTo({ caller }: Project, log: CachedRecord, grown: [string, string[]][]): Plan {
  if (!grown.length) return { id: log.id, changes: [], hints: [REPEATED] };
  const apply = (file: string): string => writtenBy(caller.by, log.path, setFields(file, grown));
  return { id: log.id, changes: [{ edit: log.path, apply }] };
}

/** Pitfalls are not taken over, since they may be about the code that was dropped. */
function pitfallHints(body: string, replaced: readonly CachedRecord[]): Hint[] {
  const pitfallsOf = (text: string): string | undefined => readSections(text, LOG_SECTIONS).pitfalls;
  const lost = pitfallsOf(body) ? [] : replaced.flatMap((old) => pitfallsOf(old.body) || []);
  return lost.map((text) => ({
    code: "pitfalls-dropped",
    message: `The old log's pitfalls are no longer sent: "${clip(text, 200)}". If they still hold, save them as a fact.`,
  }));
}

function logsToReplace(project: Project, reader: Reader, refs: readonly string[]): CachedRecord[] {
  const replaced = findAll(project, reader, refs);
  const other = replaced.find(({ kind }) => kind !== "log");
  if (!other) return replaced;
  throw new MemoryError("wrong-kind", `${other.id} is a ${kindName(other.kind)}, and a log can supersede only a log.`, {
    hint: "Save the log without naming it.",
  });
}

/** A log that was never committed leaves the repository when it is replaced, so that no reviewer has to read it. */
function setAside(project: Project, log: CachedRecord): Change[] {
  const { places } = project;
  const { inner, isLinked, scope } = scopeOf(places, log.path);
  const text = textIfPlain(placeOf(places, log.path));
  if (!places.git || isLinked || scope !== "shared" || !text || isCommitted(places.root, log.path)) return [];
  // In a sandbox, nothing outside the project can be written.
  if (!project.withState((_, isKept) => isKept)) return [];
  const create = `${places.folders.private}/${inner}`;
  return [{ create, text: setField(text, "status", "superseded") }, { remove: log.path }];
}

/** The files that a log is about: those not logged yet, and those of the logs that it replaces unless they were put back. */
function filesOf(
  project: Project,
  reader: Reader,
  state: State,
  inherited: readonly string[],
  isSetAside: boolean,
): string[] {
  const described = isSetAside ? (latestOwnLog(project, reader, state)?.files ?? {}) : {};
  const underWay = isSetAside ? workUnderWay(project, state) : undefined;
  const kept = inherited.filter((path) => !(path in described) || underWay?.has(path));
  return [...new Set([...kept, ...unloggedWork(project, reader, state).files])].sort();
}

/** The decisions made since the previous log. A project's first log must not link to all those that were imported. */
function decisionsOf({ select, nowMs }: Reader, replaced: readonly CachedRecord[]): string[] {
  const [previous] = select({ kinds: ["log"], liveAtMs: nowMs, limit: 1, withoutBody: true });
  const since = previous ? { afterMs: previous.instantMs } : { imported: false };
  const made = select({ kinds: ["decision"], scope: "shared", ...since, order: "written", withoutBody: true }).filter(
    ({ origin }) => !origin,
  );
  const earlier = select({
    ids: replaced.flatMap(({ decisions = [] }) => decisions),
    liveAtMs: nowMs,
    order: "written",
  });
  return [...new Set([...earlier, ...made].flatMap(({ id, status }) => (status === "unreviewed" ? [] : id)))];
}

export function log(project: Project, input: LogInput): Promise<Written> {
  return write(project, parseInput("log", LOG_INPUT, input), (clean, reader) => {
    const { title, body: given } = splitTitle(clean.title);
    const body = renderSections(LOG_SECTIONS, mergeSections(LOG_SECTIONS, given, "changed", clean));
    const replaced = logsToReplace(project, reader, clean.supersedes);
    const own = { ...labelFields(project, clean), when: cleanCues(clean.when) };
    const { keys, hints } = withInherited(project, reader, { kind: "log", own, given: input }, replaced);
    const { tags, when, cites } = keys;
    const leaving = new Map(replaced.map((old) => [old, setAside(project, old)]));
    const changes = [...leaving.values()].flat();
    const inherited = own.paths.length ? [] : keys.paths;
    const files = project.withState((state) => filesOf(project, reader, state, inherited, changes.length > 0));
    // The same work can be done again on another day, and then deserves its own log.
    const duplicate = findByTitle(reader, "log", title).find(
      (old) =>
        isIdentical(old.body, body) &&
        reader.nowMs - old.instantMs < DAY_MS &&
        own.paths.every((path) => old.paths.includes(path)) &&
        !replaced.some(({ id }) => id === old.id),
    );
    for (const old of replaced) refuseRetired(old, duplicate?.id);
    // If a replaced log's file is removed, the new log takes over its links, so that the logs it superseded stay retired.
    const earlier = replaced.flatMap((old) => (leaving.get(old)?.length ? old.supersedes : []));
    const supersedes = [...replaced, ...reader.select({ ids: earlier, scope: "shared" })].map(({ id }) => id);
    const noted = (id: string, described: readonly string[]): void =>
      project.withState((state) => noteLogged(project, state, id, described));
    if (duplicate) {
      const plan = addedTo(project, duplicate, grownLists(duplicate, { tags, when, cites, supersedes }));
      const afterwards = (): void => noted(duplicate.id, [...duplicate.paths, ...files]);
      return { ...plan, changes: [...plan.changes, ...changes], afterwards };
    }

    const paths = own.paths.length ? own.paths : summarisePaths(files);
    const fields = { tags, when, paths, decisions: decisionsOf(reader, replaced), supersedes, cites };
    const { id, change } = newFile(project, reader, { kind: "log", title, body, fields });
    const notice = retirementNotice(project, replaced, "superseded");
    const afterwards = (): void => {
      noted(id, files);
      noteLesson(project, { ...fields, paths: [...paths], id, kind: "log", title, body });
      notice.afterwards();
    };
    return {
      id,
      changes: [...withFolding(project, change), ...changes],
      hints: [...notice.hints, ...hints, ...pitfallHints(body, replaced), ...tagHints(tags)],
      afterwards,
    };
  });
}
