import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env, Host } from "../hosts/host.ts";
import { HOSTS, hostNamed } from "../hosts/hosts.ts";
import { instructionBlock } from "../hosts/instruction-block.ts";
import { setValue } from "../hosts/json-edits.ts";
import { usageError } from "../memory-error.ts";
import type { Config } from "../records/config.ts";
import { applyChange } from "../store/changes.ts";
import { checkConfig, readConfigText } from "../store/config.ts";
import { findGit } from "../store/git.ts";
import { CONFIG_PATH, clonePlaces, findRoot, realPath } from "../store/places.ts";
import { knownTimezone, systemTimezone } from "../store/zone.ts";
import { type Caller, openProject } from "./project.ts";
import { readSwept } from "./read.ts";
import { scaffold } from "./scaffold.ts";
import { selfCheck } from "./self-check.ts";
import { type FileOutcome, type Outcomes, unwireFiles, wireFiles } from "./wire.ts";

const SHARED_INSTRUCTIONS = "AGENTS.md";

export interface InitOptions {
  hosts: readonly string[];
  timezone?: string | undefined;
  lookBack?: readonly string[] | undefined;
  builtinMemory?: boolean | undefined;
  allow: boolean;
}

export interface InitResult extends Outcomes {
  root: string;
  timezone: string;
  hosts: { name: string; title: string; selfCheck: "passed" | "failed"; nextStep: string }[];
}

/** The project that a folder is in, else the top of its repository, else the folder itself. */
function rootFor(folder: string): string {
  return findRoot(folder) ?? findGit(realPath(folder))?.top ?? realPath(folder);
}

async function existingConfig(root: string): Promise<Config | undefined> {
  return existsSync(join(root, CONFIG_PATH)) ? checkConfig(readConfigText(root)) : undefined;
}

/** What `init` would do if nobody said otherwise. */
export async function initDefaults(
  folder: string,
  env: Env,
): Promise<{ isNew: boolean; detected: Host[]; timezone: string }> {
  const root = rootFor(folder);
  const config = await existingConfig(root);
  const inUse = await Promise.all(HOSTS.map(async (host) => (await host.wiring()).isInUse(root, env)));
  return {
    isNew: !config,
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

export async function init(folder: string, caller: Caller, options: InitOptions): Promise<InitResult> {
  const root = rootFor(folder);
  const hosts = await Promise.all(
    [...new Set(options.hosts)].map(hostNamed).map(async (host) => ({ host, wiring: await host.wiring() })),
  );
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
    applyChange(project.places, { edit: CONFIG_PATH, apply });
    const action = created.includes(CONFIG_PATH)
      ? "created"
      : created.length || before !== readConfigText(root)
        ? "updated"
        : "unchanged";
    const memory: FileOutcome = { path: ".memory/", action, holds: "the memory itself" };

    const shared = existsSync(join(root, SHARED_INSTRUCTIONS)) ? [SHARED_INSTRUCTIONS] : [];
    const instructions = [...hosts.map(({ wiring }) => wiring.instructionFile(root)), ...shared].map(instructionBlock);
    const { allow, builtinMemory } = options;
    const { files, problems } = wireFiles(
      project.places,
      [...instructions, ...hosts.flatMap(({ wiring }) => wiring.files)],
      { allow, builtinMemory },
    );
    await readSwept(project, () => undefined);

    const checked = hosts.map(({ host: { name, title }, wiring }) => {
      const isWired = !problems.some(({ path }) => wiring.files.some((file) => file.path === path));
      const failure = isWired ? selfCheck(root, wiring, caller.env) : undefined;
      if (failure) problems.push({ ...failure, path: wiring.files[0]?.path ?? "" });
      return {
        name,
        title,
        selfCheck: isWired && !failure ? ("passed" as const) : ("failed" as const),
        nextStep: wiring.nextStep,
      };
    });
    return { root, timezone: project.config.timezone, hosts: checked, files: [memory, ...files], problems };
  } finally {
    await project.close();
  }
}

/** Removes every host's wiring and keeps the memory. It needs no working config. */
export async function uninstall(folder: string, env: Env): Promise<Outcomes> {
  const root = rootFor(folder);
  const wirings = await Promise.all(HOSTS.map((host) => host.wiring()));
  const instructions = [SHARED_INSTRUCTIONS, ...wirings.flatMap((wiring) => wiring.instructionFiles)].map(
    instructionBlock,
  );
  return unwireFiles(clonePlaces(root, env), [...instructions, ...wirings.flatMap((wiring) => wiring.files)]);
}
