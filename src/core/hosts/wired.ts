// What a host's own files say about memslip, read without a parser so that a hook can ask.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { lossyTextIfPlain } from "../store/files/read-file.ts";
import { homeFolder } from "../store/home.ts";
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
  return scopes.some(
    (scope) => isInSettings(host, what, root, env, scope) || (scope === "user" && hasPlugin(host, env)),
  );
}

export function isInSettings(host: Host, what: "hooks" | "mcp", root: string, env: Env, scope: WiringScope): boolean {
  return MARKS[what].test(textAt(root, host.settings(root, env)[what][scope]));
}

export function hasPlugin(host: Host, env: Env): boolean {
  const sign = host.pluginSign?.(env);
  return sign?.mark.test(lossyTextIfPlain(sign.file) ?? "") ?? false;
}

export const pluginFolder = (env: Env): string => join(homeFolder(env), "plugins");

function isServerInSettings(host: Host, root: string, env: Env): boolean {
  return (["project", "user"] as const).some((scope) => isInSettings(host, "mcp", root, env, scope));
}

/** Whether the host runs a second server beside the plugin's. Most hosts run only one of a name. */
export function hasOtherServer(host: Host, root: string, env: Env): boolean {
  return host.pluginToolPrefix !== undefined && isServerInSettings(host, root, env);
}

/** What the model sees before the names of memslip's tools, or `undefined` if it has none. */
export function toolPrefixOf(host: Host, root: string, env: Env, isPlugin: boolean): string | undefined {
  if (isServerInSettings(host, root, env)) return host.toolPrefix;
  return isPlugin || hasPlugin(host, env) ? (host.pluginToolPrefix ?? host.toolPrefix) : undefined;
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

export function existingFiles(root: string, files: readonly string[]): string[] {
  return files.filter((file) => existsSync(join(root, file)));
}
