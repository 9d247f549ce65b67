// What a host's own files say about memslip, read without a parser so that a hook can ask.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CONTEXT_PATH } from "../records/layout.ts";
import { lossyTextIfPlain } from "../store/files/read-file.ts";
import { isUnder, pathInside, realPath } from "../store/places.ts";
import type { Env, FileWiring, Host, Repair, WiringScope } from "./host.ts";

const MARKS = { hooks: /memslip hook /, mcp: /"memslip"\s*:\s*\{|mcp_servers\.memslip/ };

function textAt(root: string, path: string | undefined): string {
  return lossyTextIfPlain(path && resolve(root, path)) ?? "";
}

export function isWired(
  host: Host,
  what: "hooks" | "mcp",
  root: string,
  env: Env,
  scopes: readonly WiringScope[] = ["project", "user"],
): boolean {
  return scopes.some((scope) => MARKS[what].test(textAt(root, host.settings(root, env)[what][scope])));
}

export function repairsDue(root: string, { path, repairs = [] }: FileWiring): Repair[] {
  const text = repairs.length ? lossyTextIfPlain(resolve(root, path)) : undefined;
  try {
    return text?.includes("memslip hook ") ? repairs.filter((repair) => repair.apply(text, undefined) !== text) : [];
  } catch {
    // It cannot be parsed, so the host does not apply it either.
    return [];
  }
}

/** The instruction file through which the host loads the project context by itself, if it does. */
export function contextLoadedBy(host: Host, root: string): string | undefined {
  return host.loads(root).importing?.find((file) => textAt(root, file).split(/\s/).includes(`@${CONTEXT_PATH}`));
}

export function existingFiles(root: string, files: readonly string[]): string[] {
  return files.filter((file) => existsSync(join(root, file)));
}

/** Whether the host loads a file by itself: under its own name, through a link, or because another imports it. */
export function loadedByHost(host: Host, root: string): (path: string) => boolean {
  const { files, importing = [], onDemand = [] } = host.loads(root);
  const imported = importing.flatMap((file) => textAt(root, file).match(/(?<=(?:^|\s)@)[\w./-]+\w/g) ?? []);
  const real = new Set([...files, ...imported].map((file) => pathInside(root, realPath(resolve(root, file)))));
  return (path) =>
    real.has(path) ||
    onDemand.some((place) =>
      place.startsWith("*/") ? `${path}/`.includes(`${place.slice(1)}/`) : isUnder(place, path),
    );
}
