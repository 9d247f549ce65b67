import { posix } from "node:path";
import { KEPT_ID_CHARS } from "../records/ids.ts";
import { KIND_FOLDERS, MEMORY_FOLDER, SOURCES_FOLDER, SUPERSEDED_FOLDER } from "../records/layout.ts";
import type { ParsedRecord } from "../records/record.ts";
import { baseOf, branchesOf, isMainline, mainlineTips } from "../store/branches.ts";
import type { Unreviewed, UnreviewedChange } from "../store/cache/unreviewed.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { runGit } from "../store/git.ts";
import { rebasedCommit } from "../store/git-changes.ts";
import { isRecordPath, isSameText, textsAt } from "../store/git-files.ts";
import { type Places, placeOf, realInside, scopeOf } from "../store/places.ts";
import { ownPlace } from "../store/relatives.ts";
import type { Project } from "./project.ts";
import type { StashedFile } from "./stashed-guards.ts";

const GIT_WAIT_MS = 1500;
const STATEMENT_FOLDERS = [KIND_FOLDERS.rule, KIND_FOLDERS.decision, KIND_FOLDERS.fact, SOURCES_FOLDER];

export interface Review extends Omit<Unreviewed, "mark"> {
  /** The mainline's records for the unreviewed files. */
  kept: ParsedRecord[];
}

export const ALL_REVIEWED: Review = { watched: [], paths: [], keptIds: [], base: "", changes: [], kept: [] };

/** Git's pathspec for the statements of this project and of those above and below it. They are read in any case of letters. */
function pathspecOf(places: Places): string[] {
  return [ownPlace(places), ...places.relatives.map(({ place }) => place)].flatMap((place) =>
    STATEMENT_FOLDERS.map((folder) => `:(top,literal,icase)${posix.join(place, MEMORY_FOLDER, folder)}`),
  );
}

/** The files of records among some paths from the top of the repository, by their paths from this project's root. */
export function recordFilesAmong(places: Places, fromTop: readonly string[]): string[] {
  return fromTop
    .map((path) => posix.relative(`/${ownPlace(places)}`, `/${path}`))
    .filter((path) => {
      const { inner, isLinked } = scopeOf(places, path);
      return !isLinked && isRecordPath(`${MEMORY_FOLDER}/${inner}`);
    });
}

/** By path: the author of a range's latest commit that changed each file, or "" if that is this person. */
function authorsIn(project: Project, range: readonly string[]): Map<string, string> | undefined {
  const { places } = project;
  const format = ["-z", "-c", "--name-only", "--no-renames", "--no-show-signature", "--format=%x01%aN%x00%aE"];
  const args = ["log", "--full-history", ...format, ...range, "--", ...pathspecOf(places)];
  const listing = runGit(places.git?.top ?? places.root, args, GIT_WAIT_MS);
  if (listing === undefined) return undefined;
  const authors = new Map<string, string>();
  let myEmail: string | undefined;
  const ownEmail = (): string => (myEmail ??= runGit(project.places.root, ["config", "user.email"])?.trim() ?? "");
  for (const commit of listing.split("\x01").slice(1)) {
    const [name = "", email, ...paths] = commit.replace("\0\n", "\0").split("\0");
    // A forge may give a person's full name where their own settings have a short one.
    const isAlike = name.split(" ").some((word) => project.author().split(" ").includes(word));
    const isMine = name === project.author() || (isAlike && email === ownEmail());
    const author = isMine ? "" : name || "someone";
    for (const path of recordFilesAmong(places, paths)) if (!authors.has(path)) authors.set(path, author);
  }
  return authors;
}

/** This person's files that a stopped rebase has yet to bring back. Their rules and guards hold meanwhile. */
async function awaitingRebase(project: Project): Promise<Pick<Review, "watched" | "kept">> {
  const { places } = project;
  const commit = places.git && rebasedCommit(places.git);
  const authors = (commit && authorsIn(project, [commit, "^HEAD"])) || [];
  const watched = [...authors].flatMap(([path, author]) => (author ? [] : path));
  const absent = watched.filter((path) => !statIfPresent(placeOf(places, path)));
  if (!commit || !absent.length) return { watched, kept: [] };
  const { recordsAt } = await import("./committed-records.ts");
  // A superseded decision is still here under its earlier path.
  const paths = absent.filter((path) => !path.includes(`/${SUPERSEDED_FOLDER}/`));
  return { watched, kept: recordsAt(project, commit, paths) };
}

const binds = ({ kind }: ParsedRecord): boolean => kind === "rule" || kind === "decision";

/** Only the start of an id that another project's link gives is the same here. */
const linksOf = ({ supersedes, projectFolder }: ParsedRecord): string[] =>
  supersedes.map((link) => (projectFolder && /^[0-9a-z]{10}$/.test(link) ? link.slice(0, KEPT_ID_CHARS) : link));

function changesOf(theirs: ParsedRecord[], kept: ParsedRecord[], authors: Map<string, string>): UnreviewedChange[] {
  const change = (record: ParsedRecord, sort: UnreviewedChange["change"]): UnreviewedChange => ({
    id: record.id,
    kind: record.kind,
    title: record.title,
    change: sort,
    supersedes: sort === "added" ? linksOf(record) : [],
    author: authors.get(record.path) ?? "",
  });
  const meaning = ({ path, created, by, bodyLine, ...rest }: ParsedRecord): string => JSON.stringify(rest);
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

/** Returns `undefined` if git fails. A file that has been changed here since it was committed is this person's own. */
async function reviewOthers(project: Project): Promise<Review | undefined> {
  const { places } = project;
  const branches = branchesOf(places);
  if (!branches) return undefined;
  if (!branches.mainlines.length || isMainline(branches, project.branch())) return ALL_REVIEWED;
  const all = authorsIn(project, ["HEAD", ...mainlineTips(branches).map((tip) => `^${tip}`)]);
  const authors = new Map([...(all ?? [])].filter(([, author]) => author));
  if (!authors.size) return all && ALL_REVIEWED;
  const base = baseOf(branches, runGit(places.root, ["rev-parse", "HEAD"])?.trim() ?? "HEAD");
  if (!base) return undefined;

  const watched = [...authors.keys()];
  const top = places.git?.top ?? places.root;
  const status = runGit(top, ["status", "--porcelain", "-z", "-uall", "--no-renames", "--", ...pathspecOf(places)]);
  if (status === undefined) return undefined;
  const editedHere = recordFilesAmong(
    places,
    status.split("\0").map((entry) => entry.slice("XY ".length)),
  );
  const committed = new Map(watched.map((path) => [path, textIfPlain(realInside(top, placeOf(places, path)))]));
  const reviewed = textsAt(places.root, base.tip, watched);
  const { recordsOfText } = await import("./committed-records.ts");
  const recordsOf = (texts: Map<string, string | undefined>, path: string): ParsedRecord[] =>
    recordsOfText(project, path, texts.get(path));
  // A fact may be anyone's, unless it is made to end or change a rule.
  const matters = (record: ParsedRecord): boolean =>
    binds(record) || record.supersedes.length + record.amends.length > 0;
  const paths = watched.filter(
    (path) =>
      !isSameText(committed.get(path), reviewed.get(path)) &&
      !editedHere.includes(path) &&
      [...recordsOf(committed, path), ...recordsOf(reviewed, path)].some(matters),
  );
  const kept = paths.flatMap((path) => recordsOf(reviewed, path));
  const theirs = paths.flatMap((path) => recordsOf(committed, path));
  const keptIds = kept.map(({ id }) => id);
  return { watched, paths, keptIds, base: base.name, changes: changesOf(theirs, kept, authors), kept };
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
