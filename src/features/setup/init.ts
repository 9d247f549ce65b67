import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { foldersWith, isInUse } from "../../core/hosts/detect.ts";
import type { Env, Host, Wiring, WiringOptions, WiringScope } from "../../core/hosts/host.ts";
import { HOSTS, hostNamed } from "../../core/hosts/hosts.ts";
import { instructionBlock } from "../../core/hosts/instruction-block.ts";
import { allInstructionFiles, chooseInstructionFiles } from "../../core/hosts/instruction-files.ts";
import { setValue } from "../../core/hosts/json-edits.ts";
import { isWired } from "../../core/hosts/wired.ts";
import { type Caller, openProject } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import type { Config } from "../../core/records/config.ts";
import { usageError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { applyChange } from "../../core/store/changes.ts";
import { absentConfig, checkConfig, readConfigText } from "../../core/store/config.ts";
import { excludeGenerated } from "../../core/store/exclude.ts";
import { homeFolder, userHome } from "../../core/store/home.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { type ClonePlaces, CONFIG_PATH, clonePlaces, findRoot, realPath } from "../../core/store/places.ts";
import { separationNotice } from "../../core/store/private-folder.ts";
import { knownTimezone, systemTimezone } from "../../core/store/zone.ts";
import { ignoreFileChange } from "../check/ignore-rules.ts";
import { sharingProblems } from "../check/sharing.ts";
import { syncCommits } from "../search/history/sync.ts";
import { type Repairs, removeHidingFile, repairSettings, restoreLinks } from "./repair.ts";
import { owningRoot } from "./root.ts";
import { scaffold } from "./scaffold.ts";
import { selfCheck } from "./self-check.ts";
import { type FileOutcome, type Outcomes, unwireFiles, wireFiles } from "./wire.ts";

const LOCAL_PROGRAM = "node_modules/memslip/dist/bin/memslip.cjs";

export interface InitOptions {
  hosts: readonly string[];
  timezone?: string | undefined;
  lookBack?: readonly string[] | undefined;
  builtinMemory?: boolean | undefined;
  /** False takes back a permission that was granted. */
  allow?: boolean | undefined;
  /** Wire the hosts for all of this person's projects, rather than for this one. */
  user?: boolean | undefined;
}

export interface InitResult extends Outcomes {
  /** Null if `--user` was given outside any project. */
  root: string | null;
  timezone: string | null;
  /** What the person should know, although nothing failed. */
  notes: Problem[];
  hosts: { name: string; title: string; selfCheck: "passed" | "failed" | "no hooks"; nextStep: string }[];
}

const rootFor = (folder: string, env: Env): string => owningRoot(folder, env) ?? realPath(folder);

function userPlaces(env: Env): ClonePlaces {
  const home = homeFolder(env);
  return { root: realPath(userHome(env)), git: undefined, home, stateDir: join(home, "wiring"), worktree: "user" };
}

async function existingConfig(root: string): Promise<Config | undefined> {
  return existsSync(join(root, CONFIG_PATH)) ? checkConfig(readConfigText(root)) : undefined;
}

/** Stops before any question is asked, if git has a project here that the working tree lacks. */
function refuseAbsentProject(folder: string, root: string): void {
  const absent = existsSync(join(root, CONFIG_PATH)) ? undefined : absentConfig(folder, root);
  if (absent) throw absent;
}

function wiredHosts(scope: WiringScope, root: string, env: Env): Host[] {
  // Hosts can share an MCP file, so that file shows that a host is wired only if the host has no hooks.
  return HOSTS.filter((host) =>
    isWired(host, host.settings(root, env).hooks[scope] ? "hooks" : "mcp", root, env, [scope]),
  );
}

/** What `init` would do if nobody said otherwise. */
export async function initDefaults(
  folder: string,
  env: Env,
  user = false,
): Promise<{ isNew: boolean; detected: Host[]; wired: Host[]; timezone: string }> {
  const root = rootFor(folder, env);
  refuseAbsentProject(folder, root);
  const config = await existingConfig(root);
  const inUse = await Promise.all(
    HOSTS.map(async (host) => host.sessionOf(env) || isInUse(await host.wiring(), root, env)),
  );
  return {
    isNew: !config,
    wired: wiredHosts(user ? "user" : "project", root, env),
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
    const ignoreChange = ignoreFileChange(project.places);
    await withLock(root, WRITER_WAIT_MS, async () => {
      applyChange(project.places, { edit: CONFIG_PATH, apply });
      if (ignoreChange) applyChange(project.places, ignoreChange);
    });
    excludeGenerated(project.places.git);
    await readFresh(project, ({ cache }) => syncCommits(project, cache));
    const isUpdated = created.length > 0 || ignoreChange || before !== readConfigText(root);
    let action: FileOutcome["action"] = isUpdated ? "updated" : "unchanged";
    if (created.includes(CONFIG_PATH)) action = "created";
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

const wiringsOf = (hosts: readonly Host[]): Promise<Wiring[]> => Promise.all(hosts.map((host) => host.wiring()));

/** Wires hosts in one scope. In a project, that includes the block in their instruction files. */
async function wireHosts(
  scope: WiringScope,
  root: string,
  hosts: readonly Host[],
  env: Env,
  options: Omit<WiringOptions, "server">,
): Promise<Outcomes> {
  const wirings = await wiringsOf(hosts);
  const instructions = scope === "user" ? [] : chooseInstructionFiles(wirings, await wiringsOf(HOSTS), root, env);
  return wireFiles(
    scope === "user" ? userPlaces(env) : clonePlaces(root, env),
    [...instructions.map(instructionBlock), ...wirings.flatMap((wiring) => wiring.files(scope, root, env))],
    { ...options, server: serverFor(scope, root, env) },
  );
}

/** Mends what earlier versions wrote, for every host and in both scopes, whichever this run is about. */
async function repairAll(root: string | undefined, env: Env): Promise<Repairs[]> {
  const all = await wiringsOf(HOSTS);
  const ofUser = repairSettings(userPlaces(env), "user", all, env);
  if (!root) return [ofUser];
  const places = clonePlaces(root, env);
  const links = restoreLinks(places, allInstructionFiles(all, root, env).shared);
  const removal = removeHidingFile(places, all, env);
  const repairs = [ofUser, repairSettings(places, "project", all, env), links, removal];
  if (!links.files.length && !removal.files.length) return repairs;
  // The block was removed with those files, so the hosts that read it there need it in another file.
  const unchanged = { allow: undefined, builtinMemory: undefined };
  const { files, problems } = await wireHosts("project", root, wiredHosts("project", root, env), env, unchanged);
  return [...repairs, { files: files.filter(({ action }) => action !== "unchanged"), problems, notes: [] }];
}

/** One outcome and at most one problem for each file, however many steps came to it. */
function mergeOutcomes(steps: readonly Outcomes[]): Outcomes {
  const files = new Map<string, FileOutcome>();
  for (const file of steps.flatMap((step) => step.files)) if (!files.has(file.path)) files.set(file.path, file);
  const problems = new Map(steps.flatMap((step) => step.problems).map((problem) => [problem.path, problem]));
  return { files: [...files.values()], problems: [...problems.values()] };
}

async function notesOn(root: string, caller: Caller): Promise<Problem[]> {
  const project = await openProject(root, caller);
  try {
    return [separationNotice(project.places) ?? [], await sharingProblems(project)].flat();
  } finally {
    await project.close();
  }
}

export async function init(folder: string, caller: Caller, options: InitOptions): Promise<InitResult> {
  const { env } = caller;
  const { allow, builtinMemory, user } = options;
  const scope = user ? "user" : "project";
  const root = rootFor(folder, env);
  const chosen = [...new Set(options.hosts)].map(hostNamed);
  const hosts = await Promise.all(chosen.map(async (host) => ({ host, wiring: await host.wiring() })));
  const isProject = !user || (owningRoot(folder, env) !== undefined && root !== userPlaces(env).root);
  const memory = isProject ? await setUpMemory(root, caller, options) : undefined;
  const repairs = await repairAll(isProject ? root : undefined, env);
  const wired = await wireHosts(scope, root, chosen, env, { allow, builtinMemory });
  const { files, problems } = mergeOutcomes([...repairs, wired]);

  const checked = hosts.map(({ host, wiring }): InitResult["hosts"][number] => {
    const nextStep = [wiring.nextStep(scope), wiring.otherScopeStep?.(scope)].filter(Boolean).join(" ");
    const about = { name: host.name, title: host.title, nextStep };
    const path = host.settings(root, env).hooks[scope];
    if (!path) return { ...about, selfCheck: "no hooks" };
    if (problems.some((problem) => problem.path === path)) return { ...about, selfCheck: "failed" };
    const failure = selfCheck(root, path, wiring, env);
    if (failure) problems.push({ ...failure, path });
    return { ...about, selfCheck: failure ? "failed" : "passed" };
  });
  return {
    root: memory ? root : null,
    timezone: memory?.timezone ?? null,
    hosts: checked,
    problems,
    notes: [...repairs.flatMap(({ notes }) => notes), ...(memory ? await notesOn(root, caller) : [])],
    files: memory ? [memory.outcome, ...files] : files,
  };
}

/** Removes every host's wiring and keeps the memory. It needs no working config. */
export async function uninstall(folder: string, env: Env, user = false): Promise<Outcomes> {
  const root = findRoot(folder) ?? rootFor(folder, env);
  const wirings = await wiringsOf(HOSTS);
  const files = wirings.flatMap((wiring) => wiring.files(user ? "user" : "project", root, env));
  if (user) return unwireFiles(userPlaces(env), files);
  const places = clonePlaces(root, env);
  const { shared, personal } = allInstructionFiles(wirings, root, env);
  const links = restoreLinks(places, shared);
  const blocks = [...shared, ...personal].map(instructionBlock);
  return mergeOutcomes([links, unwireFiles(places, [...blocks, ...files])]);
}
