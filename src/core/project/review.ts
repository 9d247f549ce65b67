import { KIND_FOLDERS, MEMORY_FOLDER, SOURCES_FOLDER, SUPERSEDED_FOLDER } from "../records/layout.ts";
import type { ParsedRecord } from "../records/record.ts";
import { baseOf, branchesOf, isMainline, mainlineTips } from "../store/branches.ts";
import type { Unreviewed, UnreviewedChange } from "../store/cache/unreviewed.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { runGit } from "../store/git.ts";
import { rebasedCommit } from "../store/git-changes.ts";
import { isRecordPath, textsAt } from "../store/git-files.ts";
import { placeOf, realInside } from "../store/places.ts";
import type { Project } from "./project.ts";

const GIT_WAIT_MS = 1500;
const STATEMENT_FOLDERS = [KIND_FOLDERS.rule, KIND_FOLDERS.decision, KIND_FOLDERS.fact, SOURCES_FOLDER];
/** Git's pathspec for those folders, which are read in any case of letters. */
const PATHSPEC = STATEMENT_FOLDERS.map((folder) => `:(icase)${MEMORY_FOLDER}/${folder}`);

export interface Review extends Omit<Unreviewed, "mark"> {
  /** The mainline's records for the unreviewed files. */
  kept: ParsedRecord[];
}

export const ALL_REVIEWED: Review = { watched: [], paths: [], keptIds: [], base: "", changes: [], kept: [] };

/** By path: the author of a range's latest commit that changed each file, or "" if that is this person. */
function authorsIn(project: Project, range: readonly string[]): Map<string, string> | undefined {
  const format = [
    "-z",
    "-c",
    "--name-only",
    "--no-renames",
    "--no-show-signature",
    "--relative",
    "--format=%x01%aN%x00%aE",
  ];
  const args = ["log", "--full-history", ...format, ...range, "--", ...PATHSPEC];
  const listing = runGit(project.places.root, args, GIT_WAIT_MS);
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
    for (const path of paths.filter(isRecordPath)) if (!authors.has(path)) authors.set(path, author);
  }
  return authors;
}

/** This person's files that a stopped rebase has yet to bring back. Their rules and guards hold meanwhile. */
async function awaitingRebase(project: Project): Promise<Pick<Review, "watched" | "kept">> {
  const { places, zone } = project;
  const commit = places.git && rebasedCommit(places.git);
  const authors = (commit && authorsIn(project, [commit, "^HEAD"])) || [];
  const watched = [...authors].flatMap(([path, author]) => (author ? [] : path));
  const absent = watched.filter((path) => !statIfPresent(placeOf(places, path)));
  if (!commit || !absent.length) return { watched, kept: [] };
  const { sharedRecordsIn } = await import("../records/parse-file.ts");
  // A superseded decision is still here under its earlier path.
  const texts = [...textsAt(places.root, commit, absent)].filter(([path]) => !path.includes(`/${SUPERSEDED_FOLDER}/`));
  return { watched, kept: texts.flatMap(([path, text]) => sharedRecordsIn(path, text, zone)) };
}

const isSameText = (a: string | undefined, b: string | undefined): boolean =>
  a?.replaceAll("\r", "") === b?.replaceAll("\r", "");

const binds = ({ kind }: ParsedRecord): boolean => kind === "rule" || kind === "decision";

function changesOf(theirs: ParsedRecord[], kept: ParsedRecord[], authors: Map<string, string>): UnreviewedChange[] {
  const change = (
    { id, kind, title, path, supersedes }: ParsedRecord,
    sort: UnreviewedChange["change"],
  ): UnreviewedChange => ({
    id,
    kind,
    title,
    change: sort,
    supersedes: sort === "added" ? supersedes : [],
    author: authors.get(path) ?? "",
  });
  const meaning = ({ path, created, by, bodyLine, ...rest }: ParsedRecord): string => JSON.stringify(rest);
  const replaced = theirs.flatMap(({ supersedes }) => supersedes);
  const live = theirs.filter(({ id, status }) => status === "active" && !replaced.includes(id));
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
  const { places, zone } = project;
  const branches = branchesOf(places);
  if (!branches) return undefined;
  if (!branches.mainlines.length || isMainline(branches, project.branch())) return ALL_REVIEWED;
  const all = authorsIn(project, ["HEAD", ...mainlineTips(branches).map((tip) => `^${tip}`)]);
  const authors = new Map([...(all ?? [])].filter(([, author]) => author));
  if (!authors.size) return all && ALL_REVIEWED;
  const base = baseOf(branches, runGit(places.root, ["rev-parse", "HEAD"])?.trim() ?? "HEAD");
  if (!base) return undefined;

  const watched = [...authors.keys()];
  const status = runGit(places.root, ["status", "--porcelain", "-z", "-uall", "--no-renames", "--", ...PATHSPEC]);
  if (status === undefined) return undefined;
  const isEditedHere = (path: string): boolean => status.includes(`${path}\0`);
  const committed = new Map(watched.map((path) => [path, textIfPlain(realInside(places.root, path))]));
  const reviewed = textsAt(places.root, base.tip, watched);
  const { sharedRecordsIn } = await import("../records/parse-file.ts");
  const recordsOf = (texts: Map<string, string | undefined>, path: string): ParsedRecord[] =>
    sharedRecordsIn(path, texts.get(path), zone);
  // A fact may be anyone's, unless it is made to end or change a rule.
  const matters = (record: ParsedRecord): boolean =>
    binds(record) || record.supersedes.length + record.amends.length > 0;
  const paths = watched.filter(
    (path) =>
      !isSameText(committed.get(path), reviewed.get(path)) &&
      !isEditedHere(path) &&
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
