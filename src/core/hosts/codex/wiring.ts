import { resolve } from "node:path";
import { parse } from "smol-toml";
import { lineEndOf, shellWord } from "../../records/lines.ts";
import { objectOf, type Payload } from "../../records/loose-json.ts";
import { messageOf } from "../../records/memory-error.ts";
import { findGit } from "../../store/git.ts";
import { pathInside } from "../../store/places.ts";
import { hookGroups, hookItems, jsonFile, OLD_PROGRAM, renewHooks } from "../file-wirings.ts";
import { hookLine, inSh } from "../hook-command.ts";
import type { FileWiring, Plugin, Wiring, WiringOptions } from "../host.ts";
import { addBlock, removeBlock } from "../instructions/marked-block.ts";
import { ownBin } from "../own-install.ts";
import { hookGroup, PLUGIN, PLUGIN_ID, PLUGIN_SERVER, serverHook } from "../plugin.ts";
import { existingFiles } from "../wired.ts";
import { codex, FALLBACK_KEY, fallbackNames } from "./host.ts";

const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: "Bash|Edit|Write",
  PostToolUse: "",
  PreCompact: "",
  Stop: "",
};

const REVIEW = 'accept the hooks under "Hooks need review". Until then it skips them without a word.';

/** A hook fails if it names a field that its event lacks, so `agent_id` is named only where it is always there. */
const TOOL_FIELDS = ["tool_name", "tool_input", "tool_use_id"];
const FIELDS: Record<keyof typeof MATCHERS, string[]> = {
  SessionStart: ["source"],
  SubagentStart: ["agent_id"],
  UserPromptSubmit: ["prompt"],
  PreToolUse: TOOL_FIELDS,
  PostToolUse: [...TOOL_FIELDS, "tool_response"],
  PreCompact: [],
  Stop: ["stop_hook_active", "last_assistant_message"],
};

/** Codex gives a server almost no environment unless it is told to. */
const SERVER_VARIABLES = ["MEMSLIP_HOME", "XDG_DATA_HOME", "CODEX_HOME", "MEMSLIP_NO_SYNTHESIS", "GIT_AUTHOR_NAME"];
/** The line that version 0.1.0 wrote for them. */
const OLD_VARIABLES_LINE = 'env_vars = ["MEMSLIP_HOME","XDG_DATA_HOME"]';

/** A hook runs where Codex was started, and is not told the project's folder. */
function commandHook(root: string, bin: string): object {
  const top = bin ? findGit(root)?.top : undefined;
  const fromTop = top && `"$(git rev-parse --show-toplevel)"/${shellWord(`${pathInside(top, resolve(root, bin))}/`)}`;
  const commandWindows = bin ? "npx.cmd --no --offline memslip hook codex" : "memslip.cmd hook codex";
  return { type: "command", command: inSh(hookLine("codex", fromTop ?? bin)), commandWindows, timeout: 10 };
}

const pluginHooks = Object.entries(FIELDS).map(([event, fields]) => [
  event,
  [hookGroup(MATCHERS[event as keyof typeof MATCHERS], serverHook("memslip", { host: "codex" }, fields))],
]);

const plugin: Plugin = {
  files: {
    ".codex-plugin/plugin.json": {
      ...PLUGIN,
      hooks: "./.codex-plugin/hooks.json",
      mcpServers: "./.codex-plugin/mcp.json",
    },
    ".codex-plugin/hooks.json": { hooks: Object.fromEntries(pluginHooks) },
    ".codex-plugin/mcp.json": { mcpServers: { memslip: { ...PLUGIN_SERVER, env_vars: SERVER_VARIABLES } } },
  },
  install: (folder) => [
    ["plugin", "marketplace", "add", folder],
    ["plugin", "add", PLUGIN_ID],
  ],
  update: [["plugin", "add", PLUGIN_ID]],
  uninstall: [
    ["plugin", "remove", PLUGIN_ID],
    ["plugin", "marketplace", "remove", PLUGIN.name],
  ],
  nextStep: `Start it once in a terminal, and ${REVIEW}`,
};

const MARKS = { start: "# memslip:start", end: "# memslip:end" };

const FALLBACK_LINE = `${FALLBACK_KEY} = ["CLAUDE.md"] # memslip: an AGENTS.md would hide it from other agents`;

function parseConfig(text: string): Payload {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(messageOf(error).split("\n")[0]);
  }
}

function hasServer(text: string): boolean {
  return "memslip" in objectOf(parseConfig(text).mcp_servers);
}

function withServer(text: string, { command, args }: WiringOptions["server"]): string {
  if (hasServer(text)) {
    const renewed = text.replace(OLD_VARIABLES_LINE, `env_vars = ${JSON.stringify(SERVER_VARIABLES)}`);
    return command === "node" ? renewed.replace(JSON.stringify([OLD_PROGRAM, "mcp"]), JSON.stringify(args)) : renewed;
  }
  const fields = Object.entries({ command, args, env_vars: SERVER_VARIABLES });
  const wired = addBlock(
    text,
    MARKS,
    ["[mcp_servers.memslip]", ...fields.map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n"),
  );
  if (!hasServer(wired)) throw new Error("its memslip block holds no server");
  return wired;
}

/** `readsClaudeFile` has Codex read CLAUDE.md, which holds the block in a project that has no AGENTS.md. */
function config(path: string, readsClaudeFile: boolean): FileWiring {
  const unwire = (text: string): string | undefined => {
    // Codex adds its own tables before a trailing comment, so one of them can end up between memslip's marks.
    const foreign = (inside: string): string => /^\[(?!mcp_servers\.memslip)[\s\S]*/m.exec(inside)?.[0] ?? "";
    return removeBlock(text.replace(FALLBACK_LINE + lineEndOf(text), ""), MARKS, foreign);
  };
  return {
    path,
    holds: readsClaudeFile ? "the MCP server, and reading CLAUDE.md" : "the MCP server",
    wire(text = "", { server, hasPlugin }) {
      if (hasPlugin) return unwire(text);
      const wired = withServer(text, server);
      // In TOML, a top-level key has to come before the first table.
      return readsClaudeFile && !(FALLBACK_KEY in parseConfig(wired))
        ? FALLBACK_LINE + lineEndOf(wired) + wired
        : wired;
    },
    unwire,
  };
}

export const wiring: Wiring = {
  plugin,
  signs: { project: [".codex"], home: [".codex"], program: "codex" },
  instructions(root, env) {
    const fallbacks = existingFiles(root, fallbackNames(root, env));
    const shared = ["AGENTS.md", ...fallbacks, ...existingFiles(root, ["CLAUDE.md"])];
    return { shared, personal: ["AGENTS.override.md"], fallbacks };
  },
  files(scope, root, env) {
    const { hooks, mcp } = codex.settings(root, env);
    const [instructionFile] = existingFiles(root, wiring.instructions(root, env).shared);
    const entries = hookItems(hookGroups(MATCHERS, commandHook(root, ownBin(scope, root, env))), ["Edit|Write"]);
    const renew = renewHooks(
      entries.write,
      `Each person must trust them again: start Codex in a terminal, and ${REVIEW}`,
    );
    return [
      ...jsonFile(hooks[scope], "hooks", [entries], [renew]),
      config(mcp[scope] ?? "", scope === "project" && instructionFile === "CLAUDE.md"),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: () => `Start it once in a terminal, trust the folder, and ${REVIEW}`,
};
