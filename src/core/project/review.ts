import { posix } from "node:path";
import type { Config } from "../records/config.ts";
import { KEPT_ID_CHARS } from "../records/ids.ts";
import { isMarkdown, KIND_FOLDERS, MEMORY_FOLDER, SOURCES_FOLDER, SUPERSEDED_FOLDER } from "../records/layout.ts";
import type { ParsedRecord } from "../records/record.ts";
import { isBinding } from "../records/record.ts";
import { baseOf, branchesOf, isMainline, mainlineTips } from "../store/branches.ts";
import type { Unreviewed, UnreviewedChange } from "../store/cache/unreviewed.ts";
import { checkConfig } from "../store/config.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { runGit } from "../store/git.ts";
import { rebasedCommit } from "../store/git-changes.ts";
import { isRecordPath, isSameText, textsAt } from "../store/git-files.ts";
import { CONFIG_PATH, linkReaches, type Places, placeOf, realInside, scopeOf } from "../store/places.ts";
import { ownPlace } from "../store/relatives.ts";
import type { Project } from "./project.ts";
import type { StashedFile } from "./stashed-guards.ts";

const GIT_WAIT_MS = 1500;
const STATEMENT_FOLDERS = [KIND_FOLDERS.rule, KIND_FOLDERS.decision, KIND_FOLDERS.fact, SOURCES_FOLDER];

export interface Review extends Omit<Unreviewed, "mark"> {
  /** The earlier records of the unreviewed files. */
  kept: ParsedRecord[];
}

export const ALL_REVIEWED: Review = { watched: [], paths: [], keptIds: [], base: "", changes: [], kept: [] };

const fromRoot = (places: Places, fromTop: string): string => posix.relative(`/${ownPlace(places)}`, `/${fromTop}`);

/** Git's pathspec for the config, some links, and the statements here, above and below, which are read in any case of letters. */
function pathspecOf(places: Places, links: readonly string[]): string[] {
  const own = ownPlace(places);
  const statements = [own, ...places.relatives.map(({ place }) => place)].flatMap((place) =>
    STATEMENT_FOLDERS.map((folder) => `:(top,literal,icase)${posix.join(place, MEMORY_FOLDER, folder)}`),
  );
  return [...statements, ...[CONFIG_PATH, ...links].map((path) => `:(top,literal)${posix.join(own, path)}`)];
}

/** Whether a file holds records: in a memory folder, or as one that these links lead to. */
function isRecordFile(places: Places, path: string, links: readonly string[]): boolean {
  const { inner, isLinked } = scopeOf(places, path);
  if (!isLinked) return isRecordPath(`${MEMORY_FOLDER}/${inner}`);
  return links.some((link) => link === path || (isMarkdown(path) && linkReaches(link, path)));
}

/** The files of records among some paths from the top of the repository, by their paths from this project's root. */
export function recordFilesAmong(places: Places, fromTop: readonly string[], links: readonly string[] = []): string[] {
  return fromTop.map((path) => fromRoot(places, path)).filter((path) => isRecordFile(places, path, links));
}

interface Authorship {
  /** Who made the latest commit that changed the file, or "" if this person did. */
  author: string;
  /** This person's latest commit that changed it. */
  ownCommit?: string | undefined;
}

/** For the config and each file of records that a range of commits changes. */
function authorsIn(
  project: Project,
  range: readonly string[],
  links: readonly string[],
): Map<string, Authorship> | undefined {
  const { places } = project;
  const format = ["-z", "-c", "--name-only", "--no-renames", "--no-show-signature", "--format=%x01%H%x00%aN%x00%aE"];
  const args = ["log", "--full-history", ...format, ...range, "--", ...pathspecOf(places, links)];
  const listing = runGit(places.git?.top ?? places.root, args, GIT_WAIT_MS);
  if (listing === undefined) return undefined;
  const authors = new Map<string, Authorship>();
  let myEmail: string | undefined;
  const ownEmail = (): string => (myEmail ??= runGit(project.places.root, ["config", "user.email"])?.trim() ?? "");
  for (const commit of listing.split("\x01").slice(1)) {
    const [hash, name = "", email, ...paths] = commit.replace("\0\n", "\0").split("\0");
    // A forge may give a person's full name where their own settings have a short one.
    const isAlike = name.split(" ").some((word) => project.author().split(" ").includes(word));
    const isMine = name === project.author() || (isAlike && email === ownEmail());
    for (const path of paths.map((each) => fromRoot(places, each))) {
      if (path !== CONFIG_PATH && !isRecordFile(places, path, links)) continue;
      const known = authors.get(path) ?? { author: isMine ? "" : name || "someone" };
      if (isMine) known.ownCommit ??= hash;
      authors.set(path, known);
    }
  }
  return authors;
}

/** This person's files that a stopped rebase has yet to bring back. Their rules and guards hold meanwhile. */
async function awaitingRebase(project: Project): Promise<Pick<Review, "watched" | "kept">> {
  const { places } = project;
  const commit = places.git && rebasedCommit(places.git);
  const authors = (commit && authorsIn(project, [commit, "^HEAD"], [])) || [];
  const watched = [...authors].flatMap(([path, { author }]) => (author ? [] : path));
  const absent = watched.filter((path) => !statIfPresent(placeOf(places, path)));
  if (!commit || !absent.length) return { watched, kept: [] };
  const { recordsAt } = await import("./committed-records.ts");
  // A superseded decision is still here under its earlier path.
  const paths = absent.filter((path) => !path.includes(`/${SUPERSEDED_FOLDER}/`));
  return { watched, kept: recordsAt(project, commit, paths) };
}

/** Only the start of an id that another project's link gives is the same here. */
const linksOf = ({ supersedes, projectFolder }: ParsedRecord): string[] =>
  supersedes.map((link) => (projectFolder && /^[0-9a-z]{10}$/.test(link) ? link.slice(0, KEPT_ID_CHARS) : link));

const meaning = ({ path, created, by, bodyLine, ...rest }: ParsedRecord): string => JSON.stringify(rest);

/** What some records ask of an agent. A fact may be anyone's, unless it is made to end or change a rule. */
function demandsOf(records: readonly ParsedRecord[]): string {
  return records
    .filter((record) => isBinding(record) || record.supersedes.length + record.amends.length > 0)
    .map(meaning)
    .join();
}

function changesOf(theirs: ParsedRecord[], kept: ParsedRecord[], authors: Map<string, Authorship>): UnreviewedChange[] {
  const change = (record: ParsedRecord, sort: UnreviewedChange["change"]): UnreviewedChange => ({
    id: record.id,
    kind: record.kind,
    title: record.title,
    change: sort,
    supersedes: sort === "added" ? linksOf(record) : [],
    author: authors.get(record.path)?.author ?? "",
  });
  const replaced = theirs.flatMap(linksOf);
  const isReplaced = ({ id }: ParsedRecord): boolean =>
    replaced.includes(id) || replaced.includes(id.slice(0, KEPT_ID_CHARS));
  const live = theirs.filter((record) => record.status === "active" && !isReplaced(record));
  return [
    ...kept
      .filter((old) => old.status === "active" && !live.some(({ id }) => id === old.id))
      .map((old) => change(old, "retired")),
    ...live.flatMap((record) => {
      const old = kept.find(({ id }) => id === record.id);
      return old && meaning(old) === meaning(record) ? [] : change(record, old ? "changed" : "added");
    }),
  ];
}

/** Each file's text before another author changed it: this person's own on the branch, or else the mainline's. */
function earlierTexts({ root }: Places, authors: Map<string, Authorship>, mainline: string): Map<string, string> {
  const commitOf = (path: string): string => authors.get(path)?.ownCommit ?? mainline;
  const paths = [...authors.keys()];
  const pathsIn = (commit: string): string[] => paths.filter((path) => commitOf(path) === commit);
  return new Map([...new Set(paths.map(commitOf))].flatMap((commit) => [...textsAt(root, commit, pathsIn(commit))]));
}

/** The values in an earlier config that differ from those now written. A config that cannot be read has none. */
async function settingsChanged({ writtenConfig }: Project, earlierText: string | undefined): Promise<Partial<Config>> {
  const earlier = earlierText && (await checkConfig(earlierText).catch(() => undefined));
  if (!earlier) return {};
  // These say where the store is and how it is written, and are needed before it can be read.
  const { $schema, format, projectId, timezone, ...settings } = earlier;
  const differs = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(writtenConfig[key as keyof Config]);
  return Object.fromEntries(Object.entries(settings).filter(differs));
}

function settingsChange(keys: readonly string[], author = ""): UnreviewedChange {
  const title = `Settings: ${keys.join(", ")}`;
  return { id: CONFIG_PATH, kind: "config", title, change: "changed", author, supersedes: [] };
}

/** Returns `undefined` if git fails. A file that has been changed here since it was committed is this person's own. */
async function reviewOthers(project: Project, links = project.writtenConfig.links): Promise<Review | undefined> {
  const { places, writtenConfig } = project;
  const branches = branchesOf(places);
  if (!branches) return undefined;
  if (!branches.mainlines.length || isMainline(branches, project.branch())) return ALL_REVIEWED;
  const all = authorsIn(project, ["HEAD", ...mainlineTips(branches).map((tip) => `^${tip}`)], links);
  const authors = new Map([...(all ?? [])].filter(([, { author }]) => author));
  if (!authors.size) return all && ALL_REVIEWED;
  const base = baseOf(branches, runGit(places.root, ["rev-parse", "HEAD"])?.trim() ?? "HEAD");
  if (!base) return undefined;

  const top = places.git?.top ?? places.root;
  const pathspec = pathspecOf(places, links);
  const status = runGit(top, ["status", "--porcelain", "-z", "-uall", "--no-renames", "--", ...pathspec]);
  if (status === undefined) return undefined;
  const editedHere = new Set(status.split("\0").map((entry) => fromRoot(places, entry.slice("XY ".length))));
  const earlier = earlierTexts(places, authors, base.tip);
  const settings = editedHere.has(CONFIG_PATH) ? {} : await settingsChanged(project, earlier.get(CONFIG_PATH));
  // The files that count are those of the links that hold.
  if (settings.links && `${settings.links}` !== `${links}`) return reviewOthers(project, settings.links);

  const { recordsOfText } = await import("./committed-records.ts");
  const asHeld = { ...project, places: { ...places, included: settings.included ?? writtenConfig.included } };
  const recordsOf = (path: string, text: string | undefined): ParsedRecord[] =>
    recordsOfText(asHeld, path, text).filter(({ kind }) => kind !== "task");
  const files = [...authors.keys()].flatMap((path) => {
    if (path === CONFIG_PATH || editedHere.has(path)) return [];
    const text = textIfPlain(realInside(top, placeOf(places, path)));
    if (isSameText(text, earlier.get(path))) return [];
    const file = { path, theirs: recordsOf(path, text), kept: recordsOf(path, earlier.get(path)) };
    return demandsOf(file.theirs) === demandsOf(file.kept) ? [] : file;
  });
  const kept = files.flatMap((file) => file.kept);
  const theirs = files.flatMap((file) => file.theirs);
  const paths = files.map(({ path }) => path);
  const changes = changesOf(theirs, kept, authors);
  if (Object.keys(settings).length) {
    paths.push(CONFIG_PATH);
    changes.push(settingsChange(Object.keys(settings), authors.get(CONFIG_PATH)?.author));
  }
  const watched = [...authors.keys()].filter((path) => paths.includes(path) || editedHere.has(path));
  return { watched, paths, keptIds: kept.map(({ id }) => id), base: base.name, changes, settings, kept };
}

export async function reviewBranch(project: Project): Promise<Review | undefined> {
  const review = await reviewOthers(project);
  const { watched, kept } = await awaitingRebase(project);
  return (
    review && {
      ...review,
      watched: [...review.watched, ...watched],
      paths: [...review.paths, ...kept.map(({ path }) => path)],
      kept: [...review.kept, ...kept],
    }
  );
}

/** Puts the guards that a stash has taken in place of whatever their files hold now. */
export async function withStashed(project: Project, review: Review, files: readonly StashedFile[]): Promise<Review> {
  if (!files.length) return review;
  const { recordsAt } = await import("./committed-records.ts");
  const paths = files.map(({ path }) => path);
  const pathsIn = (commit: string): string[] => files.flatMap((file) => (file.commit === commit ? file.path : []));
  const commits = [...new Set(files.map(({ commit }) => commit))];
  const stashed = commits.flatMap((commit) => recordsAt(project, commit, pathsIn(commit)));
  return {
    ...review,
    paths: [...review.paths, ...paths],
    keptIds: [...review.keptIds, ...stashed.map(({ id }) => id)],
    kept: [...review.kept.filter(({ path }) => !paths.includes(path)), ...stashed],
  };
}
