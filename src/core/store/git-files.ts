// The files of the memory folder as a commit has them.

import { decode } from "../records/encoding.ts";
import { isIgnored, isProse, MEMORY_FOLDER } from "../records/layout.ts";
import { MAX_RECORD_BYTES } from "../records/limits.ts";
import { gitBytes, runGit } from "./git.ts";

const FILES_AT_ONCE = 60;

/** Whether a path from the project's root can hold records. */
export function isRecordPath(path: string): boolean {
  const [folder, ...names] = path.split("/");
  return folder === MEMORY_FOLDER && isProse(path) && !names.some((name, depth) => isIgnored(name, depth === 0));
}

/** Git may give a file other line ends than it has in the working tree. */
export function isSameText(a: string | undefined, b: string | undefined): boolean {
  return a?.replaceAll("\r", "") === b?.replaceAll("\r", "");
}

/** Each file's text, by its path. A file that is missing, a link, too large or not text is left out. */
export function textsAt(root: string, commit: string, paths: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    const some = paths.slice(start, start + FILES_AT_ONCE);
    const listing = runGit(root, ["--literal-pathspecs", "ls-tree", "-l", "-z", commit, "--", ...some]) ?? "";
    const files = [...listing.matchAll(/100\d+ blob (\w+) +(\d+)\t([^\0]+)/g)]
      .map(([, blob = "", size, path = ""]) => ({ blob, size: Number(size), path }))
      .filter(({ size }) => size <= MAX_RECORD_BYTES);
    // Git prints the files one after another, and each only once.
    const sizes = new Map(files.map(({ blob, size }) => [blob, size]));
    const bytes = sizes.size ? gitBytes(root, ["show", "--no-textconv", ...sizes.keys()]) : undefined;
    const byBlob = new Map<string, string | undefined>();
    let offset = 0;
    for (const [blob, size] of sizes) {
      byBlob.set(blob, bytes && decode(bytes.subarray(offset, offset + size))?.text);
      offset += size;
    }
    for (const { blob, path } of files) {
      const text = byBlob.get(blob);
      if (text !== undefined) texts.set(path, text);
    }
  }
  return texts;
}
