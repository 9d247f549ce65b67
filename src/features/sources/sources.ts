// `source add`, `update`, `list` and `remove`.

import { existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { sharedRecordsIn } from "../../core/records/parse-file.ts";
import type { ParsedRecord } from "../../core/records/record.ts";
import { redact } from "../../core/records/secrets/secrets.ts";
import { removeTree } from "../../core/store/files/write-file.ts";
import { realPath, withSlashes } from "../../core/store/places.ts";
import { copyPath, fileMark, type Pin, readCopy, readPin, sourceNames } from "../../core/store/source-copies.ts";
import type { RecordChange } from "../branches/api.ts";
import { compareRecords } from "../branches/compare.ts";
import { checkedName, defaultName, isUrl, lastPartOf, withoutCredentials } from "./address.ts";
import type { Source, SourceOptions, SourceUpdateOptions } from "./api.ts";
import { copyOf, type Fork } from "./copy.ts";
import { fetchSource } from "./fetch.ts";
import { SOURCE_ADD_INPUT, SOURCE_REMOVE_INPUT, SOURCE_UPDATE_INPUT } from "./input.ts";
import { followForks, followRenames, overrideNotes } from "./overrides.ts";
import { recordsOfSource } from "./parse.ts";
import { restoreInterrupted, writeCopy } from "./write-copy.ts";

type Files = ReadonlyMap<string, string>;
type Wanted = Pick<Pin, "address" | "ref" | "tags">;

/** `address` is fetched as it is given, and stored without its credentials. */
async function latestCopy(
  project: Project,
  name: string,
  { address, ref, tags }: Wanted,
): Promise<{ pin: Pin; files: Files; forks: Fork[]; notes: string[] }> {
  const scratch = mkdtempSync(join(tmpdir(), "memslip-source-"));
  try {
    mkdirSync(join(scratch, "git"));
    const { commit, texts, unread } = fetchSource(project, join(scratch, "git"), address, ref);
    const stored = withoutCredentials(address);
    const { records, notes } = recordsOfSource(texts, lastPartOf(stored).replace(/^\.+$/, ""), join(scratch, "names"));
    notes.push(...unread.map((path) => `${path} was left out: it is over 1 MB, or not text.`));
    for (const record of records) {
      const [title, body] = [await redact(record.title), await redact(record.body)];
      Object.assign(record, { title: title.text, body: body.text });
      if (title.found.length || body.found.length) notes.push(`A secret in ${record.path} was redacted in the copy.`);
    }
    const { files, forks } = copyOf(name, records, tags ?? []);
    for (const { title } of forks)
      notes.push(
        `"${clip(title, 100)}" conflicts with another successor at the source, and is copied as a record of its own.`,
      );
    const marks = Object.fromEntries([...files].map(([inner, text]) => [inner, fileMark(text)]));
    return { pin: { address: stored, ref, tags, commit, files: marks }, files, forks, notes };
  } finally {
    removeTree(scratch);
  }
}

function recordsOfCopy({ zone }: Project, name: string, files: Files): ParsedRecord[] {
  return [...files].flatMap(([inner, text]) => sharedRecordsIn(`${copyPath(name)}/${inner}`, text, zone));
}

function changesBetween(project: Project, name: string, before: Files, after: Files): RecordChange[] {
  return compareRecords(recordsOfCopy(project, name, before), recordsOfCopy(project, name, after));
}

export function described(name: string, { files, ...pin }: Pin): Omit<Source, "behind"> {
  return { name, ...pin, records: Object.keys(files).length, changes: [], notes: [] };
}

export function knownName({ places }: Project, name: string): string {
  const names = sourceNames(places.root);
  if (names.includes(name)) return name;
  throw new MemoryError("not-found", `There is no source "${name}".`, {
    hint: names.length ? `Name one of: ${names.join(", ")}.` : "This project has none.",
  });
}

export async function addSource(project: Project, given: string, options?: SourceOptions): Promise<Source> {
  const input = parseInput("source add", SOURCE_ADD_INPUT, { ...options, address: given });
  const { root } = project.places;
  const folder = isUrl(input.address)
    ? undefined
    : realPath(resolve(project.cwd, input.address.replace(/[\\/]\.memory[\\/]?$/, "")));
  const address = folder ? withSlashes(relative(root, folder)) || "." : input.address;
  const name = checkedName(input.name ?? defaultName(folder ?? withoutCredentials(address)));
  await restoreInterrupted(project);
  if (existsSync(join(root, copyPath(name))))
    throw new MemoryError("exists", `There is a source "${name}" already.`, {
      hint: "Update it, remove it first, or give the new one another name.",
    });
  const copy = await latestCopy(project, name, {
    address,
    ref: input.ref,
    tags: input.tags.length ? input.tags : undefined,
  });
  if (!copy.files.size)
    throw new MemoryError(
      "empty-source",
      `${copy.pin.address} has no rule, decision, fact or knowledge${input.tags.length ? " with such a tag" : ""}.`,
      {
        hint: `A source is a project with a committed ${MEMORY_FOLDER}/, or a folder of rule files or ADRs. Nothing was added.`,
      },
    );
  await writeCopy(project, name, copy);
  const notes = folder
    ? ["Only a clone that has this folder at the same place can update the copy. A git URL works from any."]
    : [];
  return {
    ...described(name, copy.pin),
    behind: false,
    changes: changesBetween(project, name, new Map(), copy.files),
    notes: [...copy.notes, ...notes],
  };
}

async function updateOne(project: Project, name: string, isCheck: boolean): Promise<Source> {
  const { root } = project.places;
  let known = described(name, { address: "", commit: null, files: {} });
  try {
    const pin = readPin(root, name);
    known = described(name, pin);
    const latest = await latestCopy(project, name, pin);
    const before = readCopy(root, name);
    const changes = changesBetween(project, name, before, latest.files);
    const differs =
      JSON.stringify([...before].map(([inner, text]) => [inner, fileMark(text)])) !==
      JSON.stringify(Object.entries(latest.pin.files));
    const notes = [...latest.notes, ...(changes.length ? await overrideNotes(project, changes) : [])];
    if (isCheck) return { ...known, behind: differs, changes, notes };
    if (differs || JSON.stringify(pin) !== JSON.stringify(latest.pin)) await writeCopy(project, name, latest);
    await followRenames(project, recordsOfCopy(project, name, before), recordsOfCopy(project, name, latest.files));
    await followForks(project, latest.forks);
    return { ...described(name, latest.pin), behind: false, changes, notes };
  } catch (error) {
    if (!(error instanceof MemoryError)) throw error;
    return { ...known, behind: null, error: `${error.message} ${error.hint}` };
  }
}

export async function updateSources(project: Project, options?: SourceUpdateOptions): Promise<Source[]> {
  const { name, check = false } = parseInput("source update", SOURCE_UPDATE_INPUT, options);
  await restoreInterrupted(project);
  const sources: Source[] = [];
  for (const each of name ? [knownName(project, name)] : sourceNames(project.places.root))
    sources.push(await updateOne(project, each, check));
  return sources;
}

export const listSources = (project: Project): Promise<Source[]> => updateSources(project, { check: true });

export async function removeSource(project: Project, given: string): Promise<Source> {
  await restoreInterrupted(project);
  const name = knownName(project, parseInput("source remove", SOURCE_REMOVE_INPUT, { name: given }).name);
  const before = readCopy(project.places.root, name);
  const changes = changesBetween(project, name, before, new Map());
  await writeCopy(project, name);
  const notes = await overrideNotes(project, changes);
  return { name, address: "", commit: null, records: 0, behind: false, changes, notes };
}
