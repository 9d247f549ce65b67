import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInUse } from "../../core/hosts/detect.ts";
import type { Env, FileWiring, Host, Wiring, WiringOptions, WiringScope } from "../../core/hosts/host.ts";
import { HOSTS, hostNamed } from "../../core/hosts/hosts.ts";
import { instructionBlock } from "../../core/hosts/instructions/instruction-block.ts";
import { allInstructionFiles, chooseInstructionFiles } from "../../core/hosts/instructions/instruction-files.ts";
import { setValue } from "../../core/hosts/json-edits.ts";
import { isInstalledGlobally, ownBin } from "../../core/hosts/own-install.ts";
import { hasPlugin, isWired } from "../../core/hosts/wired.ts";
import { type Caller, openProject } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import type { Config } from "../../core/records/config.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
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
import { installPlugins, uninstallPlugins } from "./plugin.ts";
import { type Repairs, removeHidingFile, repairSettings, restoreLinks } from "./repair.ts";
import { owningRoot } from "./root.ts";
import { scaffold } from "./scaffold.ts";
import { selfCheck } from "./self-check.ts";
import { skillFiles } from "./skills.ts";
import { type FileOutcome, type Outcomes, onlyChanges, unwireFiles, wireFiles } from "./wire.ts";

const SHARED_SKILLS = ".agents/skills";

export interface InitOptions {
  hosts: readonly string[];
  timezone?: string | undefined;
  lookBack?: readonly string[] | undefined;
  builtinMemory?: boolean | undefined;
  /** False takes back a permission that was granted. */
  allow?: boolean | undefined;
  /** Wire the hosts for all of this person's projects, rather than for this one. */
  user?: boolean | undefined;
  /** Give this folder a memory of its own, even inside a project or a repository. */
  here?: boolean | undefined;
}

export interface InitResult extends Outcomes {
  /** Null if `--user` was given outside any project. */
  root: string | null;
  timezone: string | null;
  /** What the person should know, although nothing failed. */
  notes: Problem[];
  hosts: {
    name: string;
    title: string;
    selfCheck: "passed" | "failed" | "no hooks";
    nextStep: string;
    /** Set if the host takes a plugin, and this person has not installed it. */
    lacksPlugin: boolean;
  }[];
}

const rootFor = (folder: string, env: Env, here = false): string =>
  (here ? undefined : owningRoot(folder, env)) ?? realPath(folder);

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
  // Copilot shares a project's MCP file with Claude Code, so that shows nothing of either.
  const hasOwnServer = (host: Host): boolean =>
    host.settings(root, env).mcp[scope] !== ".mcp.json" && isWired(host, "mcp", root, env, [scope]);
  return HOSTS.filter((host) => isWired(host, "hooks", root, env, [scope]) || hasOwnServer(host));
}

/** What `init` would do if nobody said otherwise. */
export async function initDefaults(
  folder: string,
  env: Env,
  { user, here }: Pick<InitOptions, "user" | "here"> = {},
): Promise<{ isNew: boolean; detected: Host[]; wired: Host[]; timezone: string }> {
  const root = rootFor(folder, env, here);
  refuseAbsentProject(folder, root);
  if (user && !isInstalledGlobally(env))
    throw new MemoryError(
      "not-global",
      "Your own settings can only run a memslip that is on your PATH, and there is none. Nothing was changed.",
      {
        hint: "Install it with `npm install -g`, or wire this project alone with `memslip init`.",
      },
    );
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

/** A host starts the server in any subfolder and with no shell, so Node is left to find a project's own install. */
function serverFor(scope: WiringScope, root: string, env: Env): WiringOptions["server"] {
  if (ownBin(scope, root, env)) return { command: "node", args: ["-e", "require('memslip/mcp')"] };
  return { command: "memslip", args: ["mcp"] };
}

function skillsOf(wirings: readonly Wiring[], scope: WiringScope, env: Env): FileWiring[] {
  const folders = new Set(wirings.map(({ skills = SHARED_SKILLS }) => skills));
  return [...folders].flatMap((folder) => skillFiles(scope === "user" ? join(userHome(env), folder) : folder));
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
  const places = scope === "user" ? userPlaces(env) : clonePlaces(root, env);
  const server = serverFor(scope, root, env);
  const isPlugged = (host: Host): boolean => scope === "user" && hasPlugin(host, env);
  const filesOf = (some: readonly Wiring[]): FileWiring[] => some.flatMap((wiring) => wiring.files(scope, root, env));
  const wirings = await wiringsOf(hosts.filter((host) => !isPlugged(host)));
  const instructions = scope === "user" ? [] : chooseInstructionFiles(wirings, await wiringsOf(HOSTS), root, env);
  const files = [...instructions.map(instructionBlock), ...filesOf(wirings), ...skillsOf(wirings, scope, env)];
  const ofPlugins = filesOf(await wiringsOf(hosts.filter(isPlugged))).map((file) => ({
    ...file,
    holds: "permissions and settings",
  }));
  return mergeOutcomes([
    wireFiles(places, files, { ...options, server }),
    onlyChanges(wireFiles(places, ofPlugins, { ...options, server, hasPlugin: true })),
  ]);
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
  const root = rootFor(folder, env, options.here);
  const chosen = [...new Set(options.hosts)].map(hostNamed);
  const hosts = await Promise.all(chosen.map(async (host) => ({ host, wiring: await host.wiring() })));
  const isProject = !user || options.here || (owningRoot(folder, env) !== undefined && root !== userPlaces(env).root);
  const memory = isProject ? await setUpMemory(root, caller, options) : undefined;
  const repairs = await repairAll(isProject ? root : undefined, env);
  const plugins = await installPlugins(user ? hosts : [], env);
  for (const host of chosen) host.forgetServerFailure?.(env);
  const wired = await wireHosts(scope, root, chosen, env, { allow, builtinMemory });
  const { files, problems } = mergeOutcomes([...repairs, plugins, wired]);

  const checked = hosts.map(({ host, wiring }): InitResult["hosts"][number] => {
    const plugin = user && hasPlugin(host, env) ? wiring.plugin : undefined;
    const nextStep =
      plugin?.nextStep ?? [wiring.nextStep(scope), wiring.otherScopeStep?.(scope)].filter(Boolean).join(" ");
    const about = {
      name: host.name,
      title: host.title,
      nextStep,
      lacksPlugin: Boolean(wiring.plugin) && !hasPlugin(host, env) && isInstalledGlobally(env),
    };
    const path = host.settings(root, env).hooks[scope];
    if (!path) return { ...about, selfCheck: "no hooks" };
    if (problems.some((problem) => problem.path === path)) return { ...about, selfCheck: "failed" };
    const failure = selfCheck(root, { host, wiring, hookFile: plugin ? undefined : path }, env);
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
  const scope = user ? "user" : "project";
  const files = [...wirings.flatMap((wiring) => wiring.files(scope, root, env)), ...skillsOf(wirings, scope, env)];
  if (user) return mergeOutcomes([await uninstallPlugins(env), unwireFiles(userPlaces(env), files)]);
  const places = clonePlaces(root, env);
  const { shared, personal } = allInstructionFiles(wirings, root, env);
  const links = restoreLinks(places, shared);
  const blocks = [...shared, ...personal].map(instructionBlock);
  return mergeOutcomes([links, unwireFiles(places, [...blocks, ...files])]);
}
