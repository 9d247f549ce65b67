import { listOf, objectIn, objectOf } from "../../records/loose-json.ts";
import { jsonFile, ownFile, renewHooks, server } from "../file-wirings.ts";
import { hookLine, inPowerShell, inSh, isHookCommand } from "../hook-command.ts";
import type { Plugin, Wiring } from "../host.ts";
import { ownBin } from "../own-install.ts";
import { PLUGIN, PLUGIN_FLAG, PLUGIN_ID, PLUGIN_SERVER } from "../plugin.ts";
import { existingFiles } from "../wired.ts";
import { COPILOT_EVENTS, copilot } from "./host.ts";

const BEFORE_TOOLS = "bash|powershell|edit|create|apply_patch";

/** Copilot's input does not name the event, so each command passes the name as an argument. */
function hooksFile(bin: string, ...flags: string[]): object {
  const hooks = Object.keys(COPILOT_EVENTS).map((event) => {
    const line = hookLine(["copilot", event, ...flags].join(" "), bin);
    const matcher = event === "preToolUse" ? BEFORE_TOOLS : undefined;
    return [event, [{ type: "command", matcher, bash: inSh(line), powershell: inPowerShell(line), timeoutSec: 10 }]];
  });
  return { version: 1, hooks: Object.fromEntries(hooks) };
}

const SKILLS = ".plugin/skills";

const plugin: Plugin = {
  ownSkills: SKILLS,
  files: {
    ".plugin/plugin.json": {
      ...PLUGIN,
      hooks: "./.plugin/hooks.json",
      skills: `./${SKILLS}`,
      mcpServers: { memslip: PLUGIN_SERVER },
    },
    ".plugin/hooks.json": hooksFile("", PLUGIN_FLAG),
  },
  install: (folder) => [
    ["plugin", "marketplace", "add", folder],
    ["plugin", "install", PLUGIN_ID],
  ],
  update: [["plugin", "update", PLUGIN_ID]],
  uninstall: [
    ["plugin", "uninstall", PLUGIN_ID],
    ["plugin", "marketplace", "remove", PLUGIN.name],
  ],
  nextStep: "Start it anywhere in a project.",
};

/** The file is memslip's own, so it is replaced whole, unless someone has put another hook in it. */
function renewed(text: string, content: string): string {
  const hooks = Object.values(objectOf(objectIn(text)?.hooks)).flatMap(listOf);
  return hooks.length && hooks.every((hook) => isHookCommand(objectOf(hook).command)) ? content : text;
}

export const wiring: Wiring = {
  plugin,
  signs: { project: [".github/copilot-instructions.md", ".github/hooks"], home: [".copilot"], program: "copilot" },
  // Copilot reads all of these files, so any one that exists will do.
  instructions: (root) => ({
    shared: ["AGENTS.md", ...existingFiles(root, ["CLAUDE.md", "GEMINI.md"]), ".github/copilot-instructions.md"],
  }),
  files(scope, root, env) {
    const settings = copilot.settings(root, env);
    const content = `${JSON.stringify(hooksFile(ownBin(scope, root, env)), null, 2)}\n`;
    const repairs = [renewHooks((text) => renewed(text, content))];
    return [
      ...ownFile(settings.hooks[scope], "hooks", content).map((file) => ({ ...file, repairs })),
      ...jsonFile(settings.mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ event: "sessionStart", input: { source: "new", sessionId: "self-check", cwd } }),
  nextStep: () =>
    "Start it once in a terminal, and trust the folder for later sessions. Until then `copilot -p` runs no hooks.",
};
