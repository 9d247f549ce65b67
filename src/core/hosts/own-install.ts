// Finds a project's own install of memslip, by npm or pnpm.

import { dirname, join, relative } from "node:path";
import { objectIn, objectOf } from "../records/loose-json.ts";
import { statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { findGit } from "../store/git.ts";
import { withSlashes } from "../store/places.ts";
import { foldersWith } from "./detect.ts";
import type { Env, WiringScope } from "./host.ts";

const BIN = "node_modules/.bin";

/** A project's folder and those above it in its repository. A workspace may keep its packages' programs at the top. */
function foldersUp(root: string, top = findGit(root)?.top ?? root): string[] {
  return root === top || dirname(root) === root ? [root] : [root, ...foldersUp(dirname(root), top)];
}

export function installedBin(root: string): string | undefined {
  return foldersUp(root)
    .map((folder) => join(folder, BIN))
    .find((bin) => statIfPresent(join(bin, "memslip")));
}

export function isInstalledGlobally(env: Env): boolean {
  return foldersWith("memslip", env).some((folder) => !/[\\/]node_modules[\\/]/.test(folder));
}

function dependsOnMemslip(folder: string): boolean {
  const manifest = objectIn(textIfPlain(join(folder, "package.json")) ?? "");
  return [manifest?.dependencies, manifest?.devDependencies].some((list) => "memslip" in objectOf(list));
}

/**
 * The path from the project's root to its own install's programs, with a slash at its end, or "" if hooks are to use the
 * PATH. A declared dependency decides, so that every clone writes the same, whether or not it has installed it yet.
 */
export function ownBin(scope: WiringScope, root: string, env: Env): string {
  if (scope === "user") return "";
  const declaring = foldersUp(root).find(dependsOnMemslip);
  const installed = declaring || !isInstalledGlobally(env) ? installedBin(root) : undefined;
  const bin = installed ?? (declaring && join(declaring, BIN));
  return bin ? `${withSlashes(relative(root, bin))}/` : "";
}
