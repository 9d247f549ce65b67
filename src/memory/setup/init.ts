import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { foldersWith, isInUse } from "../../hosts/detect.ts";
import type { Env, Host, Wiring, WiringOptions, WiringScope } from "../../hosts/host.ts";
import { HOSTS, hostNamed } from "../../hosts/hosts.ts";
import { INSTRUCTION_FILES, instructionBlock } from "../../hosts/instruction-block.ts";
import { setValue } from "../../hosts/json-edits.ts";
import { isWired } from "../../hosts/wired.ts";
import { usageError } from "../../memory-error.ts";
import type { Config } from "../../records/config.ts";
import { applyChange } from "../../store/changes.ts";
import { checkConfig, readConfigText } from "../../store/config.ts";
import { findGit } from "../../store/git.ts";
import { homeFolder, userHome } from "../../store/home.ts";
import { WRITER_WAIT_MS, withLock } from "../../store/lock.ts";
import { type ClonePlaces, CONFIG_PATH, clonePlaces, findRoot, realPath } from "../../store/places.ts";
import { knownTimezone, systemTimezone } from "../../store/zone.ts";
import { type Caller, openProject } from "../project/project.ts";
import { readSwept } from "../project/read.ts";
import { scaffold } from "./scaffold.ts";
import { selfCheck } from "./self-check.ts";
import { type FileOutcome, type Outcomes, unwireFiles, wireFiles } from "./wire.ts";

const LOCAL_PROGRAM = "node_modules/memslip/dist/bin/memslip.cjs";

export interface InitOptions {
  hosts: readonly string[];
  timezone?: string | undefined;
  lookBack?: readonly string[] | undefined;
  builtinMemory?: boolean | undefined;
  allow: boolean;
  /** Wire the hosts for all of this person's projects, rather than for this one. */
  user?: boolean | undefined;
}

export interface InitResult extends Outcomes {
  /** Null if `--user` was given outside any project. */
  root: string | null;
  timezone: string | null;
  hosts: { name: string; title: string; selfCheck: "passed" | "failed" | "no hooks"; nextStep: string }[];
}

/** The project that a folder is in, else the top of its repository. */
function knownRoot(folder: string): string | undefined {
  return findRoot(folder) ?? findGit(realPath(folder))?.top;
}

const rootFor = (folder: string): string => knownRoot(folder) ?? realPath(folder);

function userPlaces(env: Env): ClonePlaces {
  const home = homeFolder(env);
  return { root: realPath(userHome(env)), git: undefined, home, stateDir: join(home, "wiring"), worktree: "user" };
}

async function existingConfig(root: string): Promise<Config | undefined> {
  return existsSync(join(root, CONFIG_PATH)) ? checkConfig(readConfigText(root)) : undefined;
}

/** What `init` would do if nobody said otherwise. */
export async function initDefaults(
  folder: string,
  env: Env,
  user = false,
): Promise<{ isNew: boolean; detected: Host[]; wired: Host[]; timezone: string }> {
  const root = rootFor(folder);
  const config = await existingConfig(root);
  const inUse = await Promise.all(
    HOSTS.map(async (host) => host.sessionOf(env) || isInUse(await host.wiring(), root, env)),
  );
  return {
    isNew: !config,
    wired: HOSTS.filter((host) => {
      const scope = user ? "user" : "project";
      // Hosts can share an MCP file, so it counts only for one that has no hooks.
      return isWired(host, host.settings(root, env).hooks[scope] ? "hooks" : "mcp", root, env, [scope]);
    }),
    detected: HOSTS.filter((_, index) => inUse[index]),
    timezone: config?.timezone ?? systemTimezone(),
  };
}

export function checkTimezone(name: string): string {
  const known = /^[a-z]/i.test(name) && knownTimezone(name);
  if (!known)
    throw usageError(`"${name}" is not a timezone.`, "Give a name such as Europe/Berlin, Asia/Shanghai or UTC.");
  return known;
}

/** Makes the memory folder, or brings its settings in line. */
async function setUpMemory(
  root: string,
  caller: Caller,
  options: InitOptions,
): Promise<{ outcome: FileOutcome; timezone: string }> {
  const settings = {
    timezone: options.timezone === undefined ? undefined : checkTimezone(options.timezone),
    lookBack: options.lookBack,
  };
  // A config that is broken, or newer than this version, stops everything before a file is touched.
  await existingConfig(root);
  const created = scaffold(root, settings);
  const project = await openProject(root, caller);
  try {
    const before = readConfigText(root);
    const apply = (text: string): string =>
      Object.entries(settings).reduce(
        (result, [key, value]) => (value ? setValue(result, [key], value) : result),
        text,
      );
    await withLock(root, WRITER_WAIT_MS, async () => applyChange(project.places, { edit: CONFIG_PATH, apply }));
    await readSwept(project, () => undefined);
    const isUpdated = created.length > 0 || before !== readConfigText(root);
    const action = created.includes(CONFIG_PATH) ? "created" : isUpdated ? "updated" : "unchanged";
    return { outcome: { path: ".memory/", action, holds: "the memory itself" }, timezone: project.config.timezone };
  } finally {
    await project.close();
  }
}

/** Hosts start a server with no shell, so the command cannot search as the hook's does. */
function serverFor(scope: WiringScope, root: string, env: Env): WiringOptions["server"] {
  const isGlobal = foldersWith("memslip", env).some((folder) => !folder.includes(`${sep}node_modules${sep}`));
  const isLocal = scope === "project" && !isGlobal && existsSync(join(root, LOCAL_PROGRAM));
  return isLocal ? { command: "node", args: [LOCAL_PROGRAM, "mcp"] } : { command: "memslip", args: ["mcp"] };
}

function instructionsFor(root: string, wirings: readonly Wiring[]): string[] {
  const named = wirings.map((wiring) => wiring.instructionFile(root));
  return existsSync(join(root, "AGENTS.md")) ? [...named, "AGENTS.md"] : named;
}

export async function init(folder: string, caller: Caller, options: InitOptions): Promise<InitResult> {
  const { env } = caller;
  const { allow, builtinMemory, user } = options;
  const [scope, root] = [user ? "user" : "project", rootFor(folder)] as const;
  const hosts = await Promise.all(
    [...new Set(options.hosts)].map(hostNamed).map(async (host) => ({ host, wiring: await host.wiring() })),
  );
  const isProject = !user || (knownRoot(folder) !== undefined && root !== userPlaces(env).root);
  const memory = isProject ? await setUpMemory(root, caller, options) : undefined;
  const instructions = user
    ? []
    : instructionsFor(
        root,
        hosts.map(({ wiring }) => wiring),
      ).map(instructionBlock);
  const { files, problems } = wireFiles(
    user ? userPlaces(env) : clonePlaces(root, env),
    [...instructions, ...hosts.flatMap(({ wiring }) => wiring.files(scope, root, env))],
    { allow, builtinMemory, server: serverFor(scope, root, env) },
  );

  const checked = hosts.map(({ host, wiring }): InitResult["hosts"][number] => {
    const about = { name: host.name, title: host.title, nextStep: wiring.nextStep(scope) };
    const path = host.settings(root, env).hooks[scope];
    if (!path) return { ...about, selfCheck: "no hooks" };
    if (problems.some((problem) => problem.path === path)) return { ...about, selfCheck: "failed" };
    const failure = selfCheck(root, path, wiring, env);
    if (failure) problems.push({ ...failure, path });
    return { ...about, selfCheck: failure ? "failed" : "passed" };
  });
  return {
    ...{ root: memory ? root : null, timezone: memory?.timezone ?? null, hosts: checked, problems },
    files: memory ? [memory.outcome, ...files] : files,
  };
}

/** Removes every host's wiring and keeps the memory. It needs no working config. */
export async function uninstall(folder: string, env: Env, user = false): Promise<Outcomes> {
  const root = rootFor(folder);
  const wirings = await Promise.all(HOSTS.map((host) => host.wiring()));
  const files = wirings.flatMap((wiring) => wiring.files(user ? "user" : "project", root, env));
  return user
    ? unwireFiles(userPlaces(env), files)
    : unwireFiles(clonePlaces(root, env), [...INSTRUCTION_FILES.map(instructionBlock), ...files]);
}
