// Where a clone came from, read from git's config file, since a git process would slow each hook.
import { basename, dirname, join, resolve } from "node:path";
import { lossyTextIfPlain } from "./files/read-file.ts";
import { realPath } from "./places.ts";

/** A repository on this machine, in one spelling whether it is named by its working tree or by its git folder. */
export function localAddress(folder: string): string {
  const real = realPath(folder);
  return basename(real) === ".git" ? dirname(real) : real;
}

/** One spelling for the SSH and HTTPS forms of a URL, with no user, password, port or `.git`. */
function addressOf(url: string, workingTree: string): string {
  const remote =
    /^(?!file:)[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/(.*)$|^(?:[^@/]+@)?([^/\\:]{2,}):(?!\/\/)(.*)$/.exec(url);
  if (!remote) return localAddress(resolve(workingTree, url.replace(/^file:\/\/(?:\/(?=\w:))?/, "")));
  const host = remote[1] ?? remote[3];
  const path = remote[2] ?? remote[4] ?? "";
  return `${host}/${path.replace(/^\/|(?:\.git)?\/?$/g, "")}`.toLowerCase();
}

/** The address of the remote `origin`, or else of the first one. A fork often has its original as a second remote. */
export function remoteOf(gitDir: string): string | undefined {
  const urls = new Map<string, string>();
  let name: string | undefined;
  for (const line of (lossyTextIfPlain(join(gitDir, "config")) ?? "").split("\n")) {
    if (/^\s*\[/.test(line)) name = /^\s*\[remote\s+"(.*)"\]/i.exec(line)?.[1];
    const url = /^\s*url\s*=(.+)/i.exec(line)?.[1];
    if (name && url && !urls.has(name)) urls.set(name, url.trim().replace(/"|\\(.)/g, "$1"));
  }
  const url = urls.get("origin") ?? [...urls.values()][0];
  return url && addressOf(url, dirname(gitDir));
}
