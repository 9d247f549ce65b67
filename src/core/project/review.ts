import { KIND_FOLDERS, MEMORY_FOLDER } from "../records/layout.ts";
import type { ParsedRecord } from "../records/record.ts";
import { baseOf, branchesOf, isMainline, mainlineTips } from "../store/branches.ts";
import type { Unreviewed, UnreviewedChange } from "../store/cache/unreviewed.ts";
import { textIfPlain } from "../store/files/read-file.ts";
import { runGit } from "../store/git.ts";
import { isRecordPath, textsAt } from "../store/git-files.ts";
import { realInside } from "../store/places.ts";
import type { Project } from "./project.ts";

const GIT_WAIT_MS = 1500;
const STATEMENT_FOLDERS = [KIND_FOLDERS.rule, KIND_FOLDERS.decision, KIND_FOLDERS.fact];
/** Git's pathspec for those folders, which are read in any case of letters. */
const PATHSPEC = STATEMENT_FOLDERS.map((folder) => `:(icase)${MEMORY_FOLDER}/${folder}`);

export interface Review extends Omit<Unreviewed, "mark"> {
  /** The mainline's records for the unreviewed files. */
  kept: ParsedRecord[];
}

export const ALL_REVIEWED: Review = { watched: [], paths: [], keptIds: [], base: "", changes: [], kept: [] };

/** By path: the author of the latest commit that changed each file, where that is someone else. */
function othersFiles(project: Project, tips: readonly string[]): Map<string, string> | undefined {
  const format = ["-z", "-c", "--name-only", "--no-renames", "--no-show-signature", "--relative", "--format=%x01%an"];
  const args = ["log", "--full-history", ...format, "HEAD", ...tips.map((tip) => `^${tip}`), "--", ...PATHSPEC];
  const listing = runGit(project.places.root, args, GIT_WAIT_MS);
  if (listing === undefined) return undefined;
  const authors = new Map<string, string>();
  for (const commit of listing.split("\x01").slice(1)) {
    const [author = "", ...paths] = commit.replace("\0\n", "\0").split("\0");
    for (const path of paths.filter(isRecordPath)) if (!authors.has(path)) authors.set(path, author);
  }
  return new Map([...authors].filter(([, author]) => author !== project.author()));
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
export async function reviewBranch(project: Project): Promise<Review | undefined> {
  const { places, zone } = project;
  const branches = branchesOf(places);
  if (!branches) return undefined;
  if (!branches.mainlines.length || isMainline(branches, project.branch())) return ALL_REVIEWED;
  const authors = othersFiles(project, mainlineTips(branches));
  if (!authors?.size) return authors && ALL_REVIEWED;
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
