import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { derivedId } from "../../records/hash.ts";
import { addedItems, hookGroups, hookItems, jsonFile, removeItems, renewHooks, server } from "../file-wirings.ts";
import { hookLine, inAnyShell } from "../hook-command.ts";
import type { Env, FileWiring, Plugin, Repair, Wiring, WiringScope } from "../host.ts";
import { removeValue, valueAt } from "../json-edits.ts";
import { ownBin } from "../own-install.ts";
import { ALLOWED_COMMANDS, ALLOWED_TOOLS, ALLOWED_WHOLE_COMMANDS } from "../permissions.ts";
import { PLUGIN, PLUGIN_FLAG, PLUGIN_SERVER } from "../plugin.ts";
import { gemini, instructionNames } from "./host.ts";

const MATCHERS = {
  SessionStart: "",
  BeforeAgent: "",
  BeforeTool: "run_shell_command|replace|write_file",
  AfterTool: "",
  AfterAgent: "",
};

const commandHook = (args: string, bin = ""): object => ({
  type: "command",
  command: inAnyShell(hookLine(args, bin)),
  name: "memslip",
  timeout: 10_000,
});

const extensionHooks = hookGroups(MATCHERS, commandHook(`gemini ${PLUGIN_FLAG}`)).map(([event, group]) => [
  event,
  [group],
]);

const plugin: Plugin = {
  isExtension: true,
  files: {
    "gemini-extension.json": { ...PLUGIN, mcpServers: { memslip: PLUGIN_SERVER } },
    "hooks/hooks.json": { hooks: Object.fromEntries(extensionHooks) },
  },
  // A link is read in place, so it follows an upgrade.
  install: (folder) => [["extensions", "link", folder, "--consent"]],
  uninstall: [["extensions", "uninstall", PLUGIN.name]],
  nextStep: "Start it anywhere in a project.",
};

const POLICY_HEADING =
  "# Written by `memslip init --allow`. The agent may read the memory and add to it without asking.";

function allowRule(fields: Record<string, string | readonly string[]>): string {
  const lines = Object.entries({ ...fields, decision: "allow", priority: 100 });
  return `[[rule]]\n${lines.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("")}`;
}

const POLICY = [
  POLICY_HEADING,
  allowRule({ toolName: "run_shell_command", commandPrefix: ALLOWED_COMMANDS }),
  // The expression is matched against the command as JSON, where a quote ends it.
  allowRule({ toolName: "run_shell_command", commandRegex: `(?:${ALLOWED_WHOLE_COMMANDS.join("|")})"` }),
  // With `mcpName` and short names, Gemini CLI warns at each start that it does not know them.
  allowRule({ toolName: ALLOWED_TOOLS.map((tool) => gemini.toolPrefix + tool) }),
].join("\n");

function policyFile(path: string): FileWiring {
  const unwire = (text: string): string | undefined => (text.startsWith(POLICY_HEADING) ? undefined : text);
  return {
    path,
    holds: "your permission, which Gemini CLI applies in all projects",
    wire(text, { allow }) {
      if (allow) return text ?? POLICY;
      return allow === false && text ? unwire(text) : text;
    },
    unwire,
  };
}

/**
 * Gemini CLI reads policies only from the person's own folder, and no setting of a project can allow one command
 * without denying or replacing something else. Each project gets a file there, so that `uninstall` takes back only
 * what was granted for it. The user's scope covers them all.
 */
function policyFiles(scope: WiringScope, root: string, env: Env): FileWiring[] {
  const folder = join(dirname(gemini.settings(root, env).hooks.user ?? ""), "policies");
  if (scope === "project") return [policyFile(join(folder, `memslip-${derivedId(root)}.toml`))];
  const ofProjects = existsSync(folder) ? readdirSync(folder).filter((name) => /^memslip-\w+\.toml$/.test(name)) : [];
  return ["memslip.toml", ...ofProjects].map((name) => policyFile(join(folder, name)));
}

/** Version 0.1.0 wrote an entry of `tools.allowed`, which denies every other shell command, and trusted all tools. */
const restoreShell: Repair = {
  harm: "wrote an entry in tools.allowed that denies Gemini CLI every shell command but memslip",
  result: "It is gone, and each person can allow memslip with `memslip init --allow`.",
  apply(text, before) {
    const list = ["tools", "allowed"];
    const trust = ["mcpServers", "memslip", "trust"];
    const entries = addedItems(text, before, list, ["run_shell_command(memslip)"]);
    if (!entries.length) return text;
    const wasTrusted = before?.trim() && valueAt(before, trust) !== undefined;
    return removeItems(wasTrusted ? text : removeValue(text, trust), before, list, entries);
  },
};

export const wiring: Wiring = {
  plugin,
  signs: { project: [".gemini", "GEMINI.md"], home: [".gemini"], program: "gemini" },
  instructions(root) {
    // The block is for the team, so one person's settings do not choose its file.
    const files = instructionNames(root);
    return { shared: files.includes("AGENTS.md") ? ["AGENTS.md", ...files] : files };
  },
  files(scope, root, env) {
    const entries = hookItems(hookGroups(MATCHERS, commandHook("gemini", ownBin(scope, root, env))), [
      "replace|write_file",
    ]);
    return [
      ...jsonFile(
        gemini.settings(root, env).hooks[scope],
        "hooks and the MCP server",
        [entries, server("mcpServers")],
        [restoreShell, renewHooks(entries.write, "Gemini CLI warns each person once of the new hooks.")],
      ),
      ...policyFiles(scope, root, env),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "BeforeAgent", prompt: "hello", session_id: "self-check", cwd } }),
  nextStep: (scope) =>
    `Start it in ${scope === "user" ? "a project" : "this folder, not a subfolder"}, and trust the folder when it asks. It warns once of the new hooks.`,
};
