// Files that are sound in the repository, although this checkout lacks them or has something else in their place.

import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { bytesIfPresent, isSymbolicLink, lossyTextIfPlain, statIfPresent } from "./files/read-file.ts";
import { type Git, runGit } from "./git.ts";
import { CONFIG_PATH, isUnder, withSlashes } from "./places.ts";

interface Checkout {
  root: string;
  git: Git | undefined;
}

const MAX_POINTER_BYTES = 1024;
const MAX_ENCRYPTED_BYTES = 1_000_000;

/** The folders of the submodules that are not checked out, from the project's root. */
export function missingSubmodules({ root, git }: Checkout): string[] {
  const missingIn = (top: string): string[] =>
    [...(lossyTextIfPlain(join(top, ".gitmodules")) ?? "").matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)]
      .map(([, path = ""]) => join(top, path))
      .filter((folder) => folder.length > top.length && !statIfPresent(folder)?.isFile())
      .flatMap((folder) =>
        existsSync(join(folder, ".git")) && !isSymbolicLink(folder) ? missingIn(folder) : [folder],
      );
  return missingIn(git?.top ?? root).map((folder) => withSlashes(relative(root, folder)));
}

/** Where symbolic links are off, as they often are on Windows, git writes a file that holds the link's target. */
function isLinkAsText(file: string): boolean {
  const text = lossyTextIfPlain(file, MAX_POINTER_BYTES);
  return Boolean(text && /^[^\r\n]+$/.test(text) && existsSync(resolve(dirname(file), text)));
}

/** Whether a path lies in a submodule that is not checked out, or behind a link that cannot be followed here. */
export function isOutOfReach(checkout: Checkout, path: string): boolean {
  if (missingSubmodules(checkout).some((folder) => isUnder(folder, path))) return true;
  const parts = path.split("/");
  return parts.some((_, index) => {
    const place = join(checkout.root, ...parts.slice(0, index + 1));
    return isSymbolicLink(place) ? !existsSync(place) : isLinkAsText(place);
  });
}

/** Whether a file is a Git LFS pointer, or is still encrypted by git-crypt. */
export function isStandIn(file: string): boolean {
  const stats = statIfPresent(file);
  if (!stats?.isFile() || stats.size > MAX_ENCRYPTED_BYTES) return false;
  const start = bytesIfPresent(file)?.toString("latin1", 0, 50) ?? "";
  return start.startsWith("version https://git-lfs.github.com/spec/") || start.startsWith("\0GITCRYPT");
}

/** Whether git ignores any of some paths, which need not exist. It is false where git ignores the whole project. */
export function isAnyIgnored({ root, git }: Checkout, paths: readonly string[]): boolean {
  const ignores = (asked: readonly string[]): boolean =>
    runGit(root, ["check-ignore", "--no-index", "--", ...asked.map((path) => `./${path}`)]) !== undefined;
  return git !== undefined && ignores(paths) && !ignores([CONFIG_PATH]);
}
