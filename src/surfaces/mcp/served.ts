// The memory behind a long-lived server, which may be started before its project is known or exists.

import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env, Host } from "../../core/hosts/host.ts";
import { HOSTS, sessionOfCall, whoIsCalling } from "../../core/hosts/hosts.ts";
import { hasOtherServer } from "../../core/hosts/wired.ts";
import { type Caller, openProject } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { absentConfig } from "../../core/store/config.ts";
import { userHome } from "../../core/store/home.ts";
import { findRoot } from "../../core/store/places.ts";
import { loadSqlite } from "../../core/store/sqlite.ts";
import type { Memory } from "../../features/api.ts";
import { operationsOf } from "../../features/operations.ts";
import { followUpgrade } from "../../features/setup/plugin-upgrade.ts";
import type { ServerOptions } from "./threads.ts";

const MAX_WARNINGS = 3;

export interface ServedMemory {
  isInProject: boolean;
  isPlugin: boolean;
  /** Set for a plugin's server that has no project, or whose tools the host already has from another. */
  isSilent: boolean;
  /** Sets the session that calls come from, where the hooks have shown it. */
  noteSession(session: string | undefined): void;
  /** `folder` moves to another project, if the server was started outside any. `meta` is what the client sent beside the arguments. */
  memory(call?: { folder?: unknown; meta?: unknown }): Promise<Memory>;
  /** Sets where to learn the client's workspace folders. */
  askForFolders(ask: () => Promise<string[]>): void;
  takeWarnings(): Problem[];
  close(): Promise<void>;
}

/** The host may note its folder a moment after it has started the server. */
async function launchFolderOf(host: Host | undefined, env: Env): Promise<string | undefined> {
  for (let tries = 0; host?.launchFolder && tries < 20 && !host.launchFolder(env); tries++) await sleep(50);
  return host?.launchFolder?.(env);
}

export async function openServedMemory(
  { folder: given, creates, isPlugin }: ServerOptions,
  env: Env,
): Promise<ServedMemory> {
  const host = HOSTS.find((each) => each.sessionOf(env));
  const launched = isPlugin ? await launchFolderOf(host, env) : undefined;
  // No shell reads a client's settings, so a leading `~` has to be expanded here.
  const start = resolve(given?.replace(/^~(?=$|[\\/])/, userHome(env)) ?? launched ?? ".");
  if (creates) (await import("../../features/setup/scaffold.ts")).ensureProject(start, env);
  const root = findRoot(start);
  const isInProject = Boolean(root);
  const isFolderUnknown = host?.launchFolder !== undefined && !launched;
  if (root) loadSqlite();
  // The server must start even where that copy cannot be written.
  if (root && isPlugin) await followUpgrade(env).catch(() => undefined);
  const warnings: Problem[] = [];
  const caller: Caller = {
    env,
    by: "agent",
    hasTools: true,
    session: whoIsCalling(env).session ?? randomUUID(),
    unsureOf: host?.name,
    onWarning: (problem) => warnings.push(problem),
  };
  const named = HOSTS.map(({ projectVariable }) => projectVariable && env[projectVariable]);
  const opened = new Map<string, Promise<Memory>>();
  let chosen: string | undefined;
  let ask = async (): Promise<string[]> => [];

  const noteSession = (session: string | undefined): void => {
    if (session) Object.assign(caller, { session, unsureOf: undefined });
  };
  const open = (folder: string): Promise<Memory> => {
    const memory = opened.get(folder) ?? openProject(folder, caller).then(operationsOf);
    opened.set(folder, memory);
    memory.catch(() => opened.delete(folder));
    return memory;
  };
  return {
    isInProject,
    isPlugin,
    isSilent: isPlugin && (root ? host !== undefined && hasOtherServer(host, root, env) : !isFolderUnknown),
    noteSession,
    async memory({ folder, meta } = {}) {
      noteSession(sessionOfCall(meta));
      if (folder && typeof folder === "string" && !isInProject) chosen = resolve(folder);
      const known = chosen ?? (findRoot(start) && start);
      const found =
        known || [...(await ask()), host?.launchFolder?.(env), ...named].find((each) => each && findRoot(each));
      if (found && findRoot(found)) return open(found);
      throw (
        absentConfig(found ?? start) ??
        new MemoryError("not-initialised", `There is no memslip project at or above ${found ?? start}.`, {
          hint: "If the project is elsewhere, call brief with its folder. Otherwise ask the user to run `memslip init` there, and carry on without memory.",
        })
      );
    },
    askForFolders(how) {
      ask = how;
    },
    takeWarnings: () => warnings.splice(0, MAX_WARNINGS),
    async close() {
      for (const memory of opened.values()) await (await memory).close();
    },
  };
}
