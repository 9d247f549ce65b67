import { isAbsolute } from "node:path";
import { setValue } from "../../hosts/json-edits.ts";
import { linkForward, type MemoryFile } from "../../importers/as-files.ts";
import type { ImportedRecord } from "../../importers/as-records.ts";
import type { Problem, Report } from "../../records/record.ts";
import { applyChange } from "../../store/changes.ts";
import { statIfPresent } from "../../store/files/read-file.ts";
import { WRITER_WAIT_MS, withLock } from "../../store/lock.ts";
import { personalLinks, setPersonalLinks } from "../../store/personal-links.ts";
import { CONFIG_PATH, isUnder, placeOf } from "../../store/places.ts";
import type { ImportOptions, ImportResult } from "../api.ts";
import { flag, parseInput, texts } from "../project/input.ts";
import type { Project } from "../project/project.ts";
import { sweep } from "../project/read.ts";
import { chatFormatOf, importChats } from "./chats.ts";
import { filesOfCopies, putFile, scrubFiles } from "./copy.ts";
import type { Found } from "./found.ts";
import { type Held, heldBy, takeNew } from "./held.ts";
import { type Read, readFile } from "./read.ts";
import { type SourceFile, sourceFiles } from "./sources.ts";

interface Group {
  first: SourceFile | undefined;
  reads: Read[];
}

interface Plan {
  found: Found[];
  files: MemoryFile[];
  problems: Problem[];
  link: Set<string>;
  unlink: Set<string>;
}

/** One file or folder, in the part of it that is linked or the part that is copied. */
async function planGroup(
  { places }: Project,
  { first, reads }: Group,
  copy: boolean,
  held: Held,
  plan: Plan,
): Promise<void> {
  const records: ImportedRecord[] = reads.flatMap((each) => each.records);

  if (!first || !records.length) return;
  // What was copied before stays a copy.
  const isLinked = first.link !== undefined && !copy && !records.some(({ id }) => held.own.has(id));
  const exported = reads.flatMap(({ files = [] }) => files);
  const isHeld = (id = ""): boolean => held.own.has(id) || held.linked.has(id);
  const fresh =
    isLinked || exported.length ? records.filter(({ id }) => !isHeld(id)) : await takeNew(records, held, plan.problems);
  // A file that is there goes on, to be compared. One whose record has moved, or is linked, does not.
  const isDue = ({ inner, scope }: MemoryFile): boolean =>
    !isHeld(/--(\w{10})\.md$/.exec(inner)?.[1]) ||
    Boolean(statIfPresent(placeOf(places, `${places.folders[scope]}/${inner}`)));
  const copies = exported.length
    ? await scrubFiles(exported.filter(isDue))
    : await filesOfCopies(isLinked ? [] : fresh);
  plan.files.push(...copies.files);
  if (first.link) (isLinked ? plan.link : plan.unlink).add(first.link);
  const counts: Found["counts"] = {};
  for (const { kind } of records) counts[kind] = (counts[kind] ?? 0) + 1;
  const formats = new Set(reads.map(({ format }) => format));
  if (formats.size > 1) formats.delete("text");
  const how = isLinked ? "linked" : "copied";
  plan.found.push({
    source: first.group,
    format: [...formats].join(", "),
    how,
    private: isLinked ? first.isPrivate : !exported.length && records.every(({ isPersonal }) => isPersonal),
    counts,
    added: fresh.length,
    redacted: copies.redacted,
  });
}

function linksAfter(links: readonly string[], { link, unlink }: Plan): string[] {
  const all = [...new Set([...links, ...link])].filter((each) => ![...unlink].some((gone) => isUnder(gone, each)));
  return all.filter((each) => !all.some((other) => other !== each && isUnder(other, each))).sort();
}

function apply(project: Project, plan: Plan): Problem[] {
  const { places, config } = project;
  const problems = plan.files.flatMap((file) => putFile(project, file) ?? []);
  const links = linksAfter([...config.links, ...personalLinks(places)], plan);
  const [personal = [], shared = []] = [true, false].map((wanted) =>
    links.filter((link) => isAbsolute(link) === wanted),
  );
  if (shared.join() !== config.links.toSorted().join())
    applyChange(places, { edit: CONFIG_PATH, apply: (text) => setValue(text, ["links"], shared) });
  if (personal.join() !== personalLinks(places).join()) setPersonalLinks(places, personal);
  return problems;
}

export async function importSources(project: Project, options?: ImportOptions): Promise<ImportResult> {
  const {
    paths,
    copy = false,
    dryRun = false,
  } = parseInput("import", { paths: texts, copy: flag, dryRun: flag }, options);
  const { onProgress } = project.caller;
  const problems: Problem[] = [];
  const held = await heldBy(project, dryRun);
  const all = sourceFiles(project, paths);
  const chats: string[] = [];
  const groups = new Map<string, SourceFile[]>();
  for (const source of all) {
    // Copying one file of a linked folder would leave it there twice.
    const isLinkedAbove = project.places.links.some(
      (link) => source.link && link !== source.link && isUnder(link, source.link),
    );
    const key = `${source.group}\n${source.link}`;
    if (!source.link && (await chatFormatOf(source.file))) chats.push(source.file);
    else if (copy && isLinkedAbove)
      problems.push({
        code: "linked",
        path: source.path,
        message: "Its folder is linked, so it was not copied.",
        fix: "Copy the whole folder.",
      });
    else
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(source);
  }

  let done = 0;
  const read = (source: SourceFile): Read[] => {
    const own: Problem[] = [];
    const report: Report = (code, message, fix) =>
      own.push({
        code,
        path: source.file === source.group || !source.path.startsWith(source.group) ? source.file : source.path,
        message,
        fix,
      });
    onProgress?.(++done, all.length - chats.length);
    const result = readFile(project, source, report);
    // A name such as memory.json only suggests a format. Nobody asked for this file, and it does not have it.
    if (!paths.length && !source.link && !own.length && result?.records.every(({ kind }) => kind === "knowledge"))
      return [];
    problems.push(...own);
    return result ? [result] : [];
  };
  const plan: Plan = { found: [], files: [], problems, link: new Set(), unlink: new Set() };
  const found = [...groups.values()].map((sources) => ({ first: sources[0], reads: sources.flatMap(read) }));
  linkForward(found.flatMap(({ reads }) => reads.flatMap(({ records }) => records)));
  for (const group of found) await planGroup(project, group, copy, held, plan);
  if (!dryRun)
    problems.push(...(await withLock(project.places.root, WRITER_WAIT_MS, async () => apply(project, plan))));
  const report = (problem: Problem): void => void problems.push(problem);
  const fromChats =
    chats.length || !paths.length
      ? await importChats(project, paths.length ? chats : undefined, { dryRun, report, onProgress })
      : [];
  if (!dryRun) await sweep(project);
  return { sources: [...plan.found, ...fromChats], problems, dryRun };
}
