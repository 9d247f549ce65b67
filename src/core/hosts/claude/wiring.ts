import {
  addedItems,
  addItems,
  hookGroups,
  jsonFile,
  permission,
  removeItems,
  SHELL_UNWATCHED,
  secondHook,
  server,
  setting,
  withMatcher,
} from "../file-wirings.ts";
import type { Repair, Wiring } from "../host.ts";
import { ALLOWED_COMMANDS, ALLOWED_TOOLS, ALLOWED_WHOLE_COMMANDS } from "../permissions.ts";
import { existingFiles } from "../wired.ts";
import { claude } from "./host.ts";

const EDITS = "Edit|Write|MultiEdit|NotebookEdit";
const SHELLS = "Bash|PowerShell";
const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: `${SHELLS}|${EDITS}`,
  PostToolUse: `Read|${SHELLS}|${EDITS}|mcp__memslip__.*`,
  PostToolUseFailure: SHELLS,
  PreCompact: "",
  SubagentStop: "^$",
  Stop: "",
};

const hookEntries = hookGroups("claude", MATCHERS, { timeout: 10 });

const watchShell: Repair = {
  ...SHELL_UNWATCHED,
  apply(text) {
    const widened = withMatcher(text, "PreToolUse", { from: EDITS, to: MATCHERS.PreToolUse });
    return widened === text ? text : hookEntries.add(widened);
  },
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

const narrowPermission: Repair = {
  harm: "allowed the agent every memslip command, `forget --purge` included",
  result: "Now it may read and add unasked, and asks before the rest.",
  apply(text, before) {
    // Version 0.1.0 wrote the catch-all permissions together, so a single one was written by the person.
    if (addedItems(text, undefined, ALLOW, Object.keys(RULES)).length < 2) return text;
    const wide = addedItems(text, before, ALLOW, Object.keys(RULES));
    const narrow = wide.flatMap((rule) => RULES[rule] ?? []);
    return removeItems(addItems(text, ALLOW, narrow), before, ALLOW, wide);
  },
};

export const wiring: Wiring = {
  signs: { project: [".claude", "CLAUDE.md"], home: [".claude", ".claude.json"], program: "claude" },
  instructions(root) {
    const own = existingFiles(root, ["CLAUDE.md", ".claude/CLAUDE.md"]);
    const readsAgents = claude.loads(root).files.includes("AGENTS.md");
    return {
      // A CLAUDE.md would hide AGENTS.md, so memslip never creates one. A file among the rules hides nothing.
      shared: own.length && !readsAgents ? own : ["AGENTS.md", ...own, ".claude/rules/memslip.md"],
      personal: own.length || readsAgents ? [] : ["CLAUDE.local.md"],
    };
  },
  files(scope, root, env) {
    const { hooks, mcp } = claude.settings(root, env);
    return [
      ...jsonFile(
        hooks[scope],
        "hooks",
        [
          hookEntries,
          secondHook("claude", { timeout: 10 }),
          permission(ALLOW, Object.values(RULES).flat()),
          ...(scope === "project" ? [permission(["enabledMcpjsonServers"], ["memslip"])] : []),
          setting(["autoMemoryEnabled"], ({ builtinMemory }) => builtinMemory),
        ],
        [narrowPermission, watchShell],
      ),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: (scope) =>
    `Start it in ${scope === "user" ? "a project" : "this folder, not a subfolder"}, and trust the folder when it asks.`,
};
