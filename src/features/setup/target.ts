// Follows links to find which file a write to a host's settings would change, and refuses a write that is unsafe.
import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { isMarkdown } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { linkTarget } from "../../core/store/files/write-file.ts";
import { findGit, gitFailure, runGit, unshareable } from "../../core/store/git.ts";
import { type ClonePlaces, folderOf, pathInside, realInside, realPath } from "../../core/store/places.ts";
import { leftOutFiles } from "../../core/store/sparse.ts";

const MAX_LINKS = 20;

const topOf = ({ root, git }: ClonePlaces): string => git?.top ?? root;

/**
 * Git's index entry for a file, from the repository or submodule that holds it. It is "" if there is none, and
 * `undefined` if git fails.
 */
function indexEntry(file: string): string | undefined {
  if (!findGit(dirname(file))) return "";
  return runGit(dirname(file), ["--literal-pathspecs", "ls-files", "--stage", "--", basename(file)]);
}

/**
 * Whether a file with this text stands in for a link. Where links cannot be made, as is usual on Windows, git and
 * archivers write a plain file that holds the target's name. Anything added to it becomes part of that name.
 */
export function isStandIn(file: string, text: string): boolean {
  if (!/^[^\r\n{]{1,300}$/.test(text)) return false;
  const namesFile = text.includes(".") && /\w$/.test(text) && existsSync(resolve(dirname(file), text));
  return namesFile || Boolean(indexEntry(file)?.startsWith("120000 "));
}

/** What a link, or a link's stand-in, leads to. */
function storedTarget(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return readlinkSync(file);
  const text = stats?.isFile() ? textIfPlain(file) : undefined;
  return text && isStandIn(file, text) ? text : undefined;
}

/** Follows the links in every part of a path, and adds those that lie under `top` to `passed`. */
function followLinks(top: string, path: string, passed: string[]): string {
  if (!pathInside(top, path)) return realPath(linkTarget(path));
  const file = join(followLinks(top, dirname(path), passed), basename(path));
  if (!pathInside(top, file)) return realPath(linkTarget(file));
  const target = storedTarget(file);
  if (target === undefined) return file;
  passed.push(file);
  if (passed.length > MAX_LINKS) throw new Error("its links lead in a circle");
  return followLinks(top, resolve(dirname(file), target), passed);
}

/** Whether git holds a file, or would add it once it exists. */
function isShared(file: string): boolean {
  const git = findGit(dirname(file));
  if (!git) return false;
  const inner = pathInside(git.top, file) ?? file;
  if (existsSync(file)) return !unshareable({ root: git.top, git }, [inner]).length;
  return runGit(git.top, ["check-ignore", "--quiet", "--", `./${inner}`]) === undefined;
}

function refusal(reason: string): MemoryError {
  return new MemoryError("outside-project", reason, { hint: "Replace the link with a real file, then try again." });
}

/**
 * The file to write for a path. A link that came with the clone may lead only to a file that the team shares. A
 * person's own may lead anywhere, such as to their dotfiles, if it ends at a file of the same sort.
 */
export function resolveWriteTarget(places: ClonePlaces, path: string): string {
  if (isAbsolute(path)) return realPath(linkTarget(path));
  const links: string[] = [];
  const file = followLinks(topOf(places), resolve(places.root, path), links);
  if (!links.length) return file;
  const failure = gitFailure(places);
  if (failure)
    throw new MemoryError("outside-project", "it is a link, and git cannot say whose", { hint: failure.fix });
  const isInside = realInside(topOf(places), file) !== undefined;
  if (isInside && isShared(file)) return file;
  // A stand-in is never a person's own: it came with a clone or an archive.
  if (links.some((link) => indexEntry(link) !== "" || !(isInside || lstatSync(link).isSymbolicLink())))
    throw refusal(`a committed link leads from it ${isInside ? "to a file that git ignores" : "out of the project"}`);
  const isSameSort = isMarkdown(path) ? isMarkdown(file.replaceAll("\\", "/")) : extname(file) === extname(path);
  if (!isSameSort) throw refusal(`it is a link to ${basename(file)}, which is another sort of file`);
  return file;
}

/** Creating a file that a sparse checkout leaves out would replace the team's. */
export function leftOutError(places: ClonePlaces, file: string): MemoryError | undefined {
  const inner = places.git && pathInside(places.git.top, file);
  if (!inner || !leftOutFiles(places, file).length) return undefined;
  return new MemoryError("not-initialised", "git tracks it, and this sparse checkout leaves it out", {
    hint: `Run \`git sparse-checkout add ${inner.includes("/") ? folderOf(inner) : `/${inner}`}\` at the top of the repository.`,
  });
}
