// The memory behind a long-lived server, which may be started before its project is known or exists.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Env } from "../../core/hosts/host.ts";
import { HOSTS, sessionOfCall, whoIsCalling } from "../../core/hosts/hosts.ts";
import { type Caller, openProject } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { absentConfig } from "../../core/store/config.ts";
import { userHome } from "../../core/store/home.ts";
import { findRoot } from "../../core/store/places.ts";
import type { Memory } from "../../features/api.ts";
import { operationsOf } from "../../features/operations.ts";

const MAX_WARNINGS = 3;

export interface ServedMemory {
  isInProject: boolean;
  /** `folder` moves to another project, if the server was started outside any. `meta` is what the client sent beside the arguments. */
  memory(call?: { folder?: unknown; meta?: unknown }): Promise<Memory>;
  /** Sets where to learn the client's workspace folders. */
  askForFolders(ask: () => Promise<string[]>): void;
  takeWarnings(): Problem[];
  close(): Promise<void>;
}

export async function openServedMemory(given: string | undefined, create: boolean, env: Env): Promise<ServedMemory> {
  // No shell reads a client's settings, so a leading `~` has to be expanded here.
  const start = resolve(given?.replace(/^~(?=$|[\\/])/, userHome(env)) ?? ".");
  if (create) (await import("../../features/setup/scaffold.ts")).ensureProject(start, env);
  const isInProject = Boolean(findRoot(start));
  const warnings: Problem[] = [];
  const caller: Caller = {
    env,
    by: "agent",
    hasTools: true,
    session: whoIsCalling(env).session ?? randomUUID(),
    onWarning: (problem) => warnings.push(problem),
  };
  const named = HOSTS.map(({ projectVariable }) => projectVariable && env[projectVariable]);
  const opened = new Map<string, Promise<Memory>>();
  let chosen: string | undefined;
  let ask = async (): Promise<string[]> => [];

  const open = (folder: string): Promise<Memory> => {
    const memory = opened.get(folder) ?? openProject(folder, caller).then(operationsOf);
    opened.set(folder, memory);
    memory.catch(() => opened.delete(folder));
    return memory;
  };
  return {
    isInProject,
    async memory({ folder, meta } = {}) {
      caller.session = sessionOfCall(meta) ?? caller.session;
      if (folder && typeof folder === "string" && !isInProject) chosen = resolve(folder);
      const known = chosen ?? (findRoot(start) && start);
      const found = known || [...(await ask()), ...named].find((each) => each && findRoot(each));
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
