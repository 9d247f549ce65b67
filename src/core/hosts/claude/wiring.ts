import { join } from "node:path";
import { SECOND_HOOK } from "../common-hooks.ts";
import {
  addedItems,
  addItems,
  hookGroups,
  hookItems,
  jsonFile,
  permission,
  removeItems,
  renewHooks,
  server,
  setting,
} from "../file-wirings.ts";
import { hookLine, inAnyShell } from "../hook-command.ts";
import type { Plugin, Repair, Wiring } from "../host.ts";
import { filesFoundIn, withIncluded } from "../instructions/loading.ts";
import { ownBin } from "../own-install.ts";
import { ALLOWED_COMMANDS, ALLOWED_TOOLS, ALLOWED_WHOLE_COMMANDS } from "../permissions.ts";
import { hookGroup, PLUGIN, PLUGIN_FLAG, PLUGIN_ID, PLUGIN_SERVER, serverHook } from "../plugin.ts";
import { existingFiles } from "../wired.ts";
import { claude, LAUNCH_VARIABLE, PLUGIN_SERVER_NAME } from "./host.ts";

const EDITS = "Edit|Write|MultiEdit|NotebookEdit";
const SHELLS = "Bash|PowerShell";
const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: `${SHELLS}|${EDITS}`,
  PostToolUse: `Read|${SHELLS}|${EDITS}|mcp__memslip__.*|mcp__plugin_memslip_.*`,
  PostToolUseFailure: SHELLS,
  PreCompact: "",
  SubagentStop: "^$",
  Stop: "",
};

const OLD_MATCHERS = [EDITS, `Read|${SHELLS}|${EDITS}|mcp__memslip__.*`];

/** The fields that each event's hook needs, beyond those that all do. */
const TOOL_FIELDS = ["tool_name", "tool_input", "tool_use_id"];
const FIELDS: Record<keyof typeof MATCHERS, string[]> = {
  SessionStart: ["source"],
  SubagentStart: [],
  UserPromptSubmit: ["prompt"],
  PreToolUse: TOOL_FIELDS,
  PostToolUse: [...TOOL_FIELDS, "tool_response"],
  PostToolUseFailure: [...TOOL_FIELDS, "error"],
  PreCompact: [],
  SubagentStop: ["agent_type", "last_assistant_message"],
  Stop: ["stop_hook_active", "background_tasks", "last_assistant_message"],
};

function commandHook(args: string, bin = ""): object {
  return { type: "command", command: inAnyShell(hookLine(args, bin && `"$CLAUDE_PROJECT_DIR"/${bin}`)), timeout: 10 };
}

/** After a compaction there are two hooks, since the host caps each hook's text and not their sum. */
function hookEntries(bin: string) {
  const second = ["SessionStart", hookGroup("compact", commandHook(`claude ${SECOND_HOOK}`, bin))] as const;
  return hookItems([...hookGroups(MATCHERS, commandHook("claude", bin)), second], OLD_MATCHERS);
}

function pluginHooks(): object {
  const served = (event: keyof typeof MATCHERS, given = {}): object =>
    serverHook(PLUGIN_SERVER_NAME, { host: "claude", ...given }, ["agent_id", "context_window", ...FIELDS[event]]);
  const events = Object.keys(MATCHERS) as (keyof typeof MATCHERS)[];
  return {
    ...Object.fromEntries(events.map((event) => [event, [hookGroup(MATCHERS[event], served(event))]])),
    // No server is running at the launch, and only a command is told whether a person is watching a new session.
    SessionStart: [
      hookGroup("startup|resume|fork|clear", commandHook(`claude ${PLUGIN_FLAG}`)),
      hookGroup("compact", served("SessionStart")),
      hookGroup("compact", served("SessionStart", { event: SECOND_HOOK })),
    ],
  };
}

const pluginServer = { ...PLUGIN_SERVER, env: { MEMSLIP_LAUNCH: `\${${LAUNCH_VARIABLE}:-none}` } };

const plugin: Plugin = {
  files: { ".claude-plugin/plugin.json": { ...PLUGIN, hooks: pluginHooks(), mcpServers: { memslip: pluginServer } } },
  install: (folder) => [
    ["plugin", "marketplace", "add", folder],
    ["plugin", "install", PLUGIN_ID],
  ],
  uninstall: [
    ["plugin", "uninstall", PLUGIN_ID],
    ["plugin", "marketplace", "remove", PLUGIN.name],
  ],
  nextStep: "Start it anywhere in a project.",
};

const ALLOW = ["permissions", "allow"];

function shellRules(tool: string): string[] {
  const commands = [...ALLOWED_COMMANDS.map((command) => `${command}:*`), ...ALLOWED_WHOLE_COMMANDS];
  return commands.map((command) => `${tool}(${command})`);
}

/** Maps each catch-all permission that version 0.1.0 wrote to the narrower ones that are granted now. */
const RULES: Readonly<Record<string, string[]>> = {
  "Bash(memslip:*)": shellRules("Bash"),
  "PowerShell(memslip:*)": shellRules("PowerShell"),
  mcp__memslip: ALLOWED_TOOLS.map((tool) => claude.toolPrefix + tool),
};

const narrowPermission = (pluginTools: readonly string[]): Repair => ({
  harm: "allowed the agent every memslip command, `forget --purge` included",
  result: "Now it may read and add unasked, and asks before the rest.",
  apply(text, before) {
    // Version 0.1.0 wrote the catch-all permissions together, so a single one was written by the person.
    if (addedItems(text, undefined, ALLOW, Object.keys(RULES)).length < 2) return text;
    const wide = addedItems(text, before, ALLOW, Object.keys(RULES));
    const narrow = [...wide.flatMap((rule) => RULES[rule] ?? []), ...pluginTools];
    return removeItems(addItems(text, ALLOW, narrow), before, ALLOW, wide);
  },
});

export const wiring: Wiring = {
  plugin,
  skills: ".claude/skills",
  signs: { project: [".claude", "CLAUDE.md"], home: [".claude", ".claude.json"], program: "claude" },
  instructions(root, env) {
    const own = existingFiles(root, ["CLAUDE.md", ".claude/CLAUDE.md"]);
    const loading = claude.loads(root, env);
    const takesInAgents = withIncluded(loading, root, filesFoundIn(loading, root, root)).some(
      ({ path }) => path === join(root, "AGENTS.md"),
    );
    const readsAgents = loading.filesIn(root).includes("AGENTS.md") || takesInAgents;
    return {
      // A CLAUDE.md would hide AGENTS.md, so memslip never creates one. A file among the rules hides nothing.
      shared: own.length && !readsAgents ? own : ["AGENTS.md", ...own, ".claude/rules/memslip.md"],
      personal: own.length || readsAgents ? [] : ["CLAUDE.local.md"],
    };
  },
  files(scope, root, env) {
    const { hooks, mcp } = claude.settings(root, env);
    const entries = hookEntries(ownBin(scope, root, env));
    const pluginTools = scope === "user" ? ALLOWED_TOOLS.map((tool) => claude.pluginToolPrefix + tool) : [];
    return [
      ...jsonFile(
        hooks[scope],
        "hooks",
        [
          entries,
          permission(ALLOW, [...Object.values(RULES).flat(), ...pluginTools]),
          ...(scope === "project" ? [permission(["enabledMcpjsonServers"], ["memslip"])] : []),
          setting(["autoMemoryEnabled"], ({ builtinMemory }) => builtinMemory),
        ],
        [narrowPermission(pluginTools), renewHooks(entries.write)],
      ),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: (scope) =>
    `Start it in ${scope === "user" ? "a project" : "this folder"}, and trust the folder when it asks.`,
};
