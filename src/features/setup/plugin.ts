// Builds the plugins from the hosts' descriptions, and installs them with each host's own commands.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { foldersWith } from "../../core/hosts/detect.ts";
import type { Env, Host, Plugin, Wiring } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { PLUGIN } from "../../core/hosts/plugin.ts";
import { hasPlugin, pluginFolder } from "../../core/hosts/wired.ts";
import { clip, printable } from "../../core/records/lines.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { removeTree, writeWhole } from "../../core/store/files/write-file.ts";
import { skillTexts } from "./skills.ts";
import type { Outcomes } from "./wire.ts";

/** Hosts copy a marketplace's plugin, and may install its packages, so that leads to a folder with nothing else in it. */
const SUBFOLDER = "plugin";
const COMMAND_WAIT_MS = 120_000;

const MARKETPLACE = {
  name: PLUGIN.name,
  owner: { name: PLUGIN.name },
  description: PLUGIN.description,
  plugins: [{ name: PLUGIN.name, description: PLUGIN.description, source: `./${SUBFOLDER}` }],
};

/** The text of each file that makes a folder a marketplace, a plugin and an extension, by its path there. */
export async function pluginFiles(): Promise<Record<string, string>> {
  const plugins = (await Promise.all(HOSTS.map((host) => host.wiring()))).flatMap(({ plugin }) => plugin ?? []);
  const json = (files: Record<string, object>): [string, string][] =>
    Object.entries(files).map(([path, value]) => [path, `${JSON.stringify(value, null, 2)}\n`]);
  const skillsIn = (folder: string, prefix?: string): [string, string][] =>
    Object.entries(skillTexts(prefix)).map(([path, text]) => [`${folder}/${path}`, text]);
  const filesOf = ({ files, ownSkills }: Plugin): [string, string][] => [
    ...json(files),
    ...(ownSkills ? skillsIn(ownSkills) : []),
  ];
  // The hosts that read `skills` here show a skill as `memslip:why`. An extension's skills, at the top, get no such prefix.
  const inMarketplace = [
    ...plugins.filter(({ isExtension }) => !isExtension).flatMap(filesOf),
    ...skillsIn("skills", ""),
  ];
  return Object.fromEntries([
    ...json({ ".claude-plugin/marketplace.json": MARKETPLACE }),
    ...plugins.flatMap(filesOf),
    ...skillsIn("skills"),
    ...inMarketplace.map(([path, text]) => [`${SUBFOLDER}/${path}`, text]),
  ]);
}

/** Writes the person's own copy, whose place does not change when a package manager moves memslip. Returns whether it changed. */
export async function writePluginFolder(env: Env): Promise<boolean> {
  const outdated = Object.entries(await pluginFiles())
    .map(([path, text]) => ({ file: join(pluginFolder(env), path), text }))
    .filter(({ file, text }) => textIfPlain(file) !== text);
  for (const { file, text } of outdated) writeWhole(file, text);
  return outdated.length > 0;
}

/** Returns what the host said if a command failed. */
function runHostCommands(program: string, commands: readonly string[][], env: Env): string | undefined {
  // npm's shims on Windows need a shell, which needs quotes.
  const shell = process.platform === "win32";
  let failure: string | undefined;
  for (const args of commands) {
    const { status, stdout, stderr, error } = spawnSync(program, shell ? args.map((arg) => `"${arg}"`) : args, {
      cwd: pluginFolder(env),
      env,
      shell,
      input: "",
      encoding: "utf8",
      timeout: COMMAND_WAIT_MS,
      windowsHide: true,
    });
    if (status !== 0)
      failure = `\`${program} ${args.join(" ")}\` failed: ${clip(printable(error?.message ?? `${stderr} ${stdout}`), 300)}`;
  }
  return failure;
}

const pathOf = (host: Host): string => `memslip's plugin for ${host.title}`;

/** A host whose program is not on the PATH gets no plugin, and neither does one whose commands fail. */
export async function installPlugins(hosts: readonly { host: Host; wiring: Wiring }[], env: Env): Promise<Outcomes> {
  const able = hosts.filter(({ wiring }) => wiring.plugin && foldersWith(wiring.signs.program, env).length);
  const isChanged = able.length > 0 && (await writePluginFolder(env));
  const outcomes: Outcomes = { files: [], problems: [] };
  for (const { host, wiring } of able) {
    const { plugin, signs } = wiring;
    const wasThere = hasPlugin(host, env);
    const commands = wasThere ? (isChanged && plugin?.update) || [] : (plugin?.install(pluginFolder(env)) ?? []);
    const failure = runHostCommands(signs.program, commands, env);
    const ifThere = commands.length ? "updated" : "unchanged";
    if (hasPlugin(host, env))
      outcomes.files.push({
        path: pathOf(host),
        action: wasThere ? ifThere : "created",
        holds: "hooks, the MCP server and skills",
      });
    else
      outcomes.problems.push({
        code: "no-plugin",
        path: pathOf(host),
        message: `${failure ?? "It did not take the plugin"}. Hooks in its settings were wired instead.`,
        fix: `Upgrade ${host.title}, and run \`memslip init --user\` again.`,
      });
  }
  return outcomes;
}

export async function uninstallPlugins(env: Env): Promise<Outcomes> {
  const outcomes: Outcomes = { files: [], problems: [] };
  for (const host of HOSTS.filter((each) => hasPlugin(each, env))) {
    const { plugin, signs } = await host.wiring();
    await writePluginFolder(env);
    const failure = runHostCommands(signs.program, plugin?.uninstall ?? [], env);
    if (!hasPlugin(host, env))
      outcomes.files.push({ path: pathOf(host), action: "removed", holds: "hooks, the MCP server and skills" });
    else
      outcomes.problems.push({
        code: "not-wired",
        path: pathOf(host),
        message: `Left alone: ${failure ?? "the plugin is still there"}.`,
        fix: `Remove the plugin memslip in ${host.title}.`,
      });
  }
  if (!outcomes.problems.length) removeTree(pluginFolder(env));
  return outcomes;
}
