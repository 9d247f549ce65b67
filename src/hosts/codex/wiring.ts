import { parse } from "smol-toml";
import { messageOf } from "../../memory-error.ts";
import { hookGroups, jsonFile } from "../file-wirings.ts";
import type { FileWiring, Wiring } from "../host.ts";
import { addBlock, removeBlock } from "../marked-block.ts";
import { objectOf } from "../payload.ts";
import { codex } from "./host.ts";

const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: "Edit|Write",
  PostToolUse: "",
  PreCompact: "",
  Stop: "",
};
const MARKS = { start: "# memslip:start", end: "# memslip:end" };

function hasServer(text: string): boolean {
  try {
    return "memslip" in objectOf(parse(text).mcp_servers);
  } catch (error) {
    throw new Error(messageOf(error).split("\n")[0]);
  }
}

function config(path: string): FileWiring {
  return {
    path,
    holds: "the MCP server",
    wire(text = "", { server: { command, args } }) {
      if (hasServer(text)) return text;
      // Codex gives a server almost no environment unless it is told to.
      const fields = Object.entries({ command, args, env_vars: ["MEMSLIP_HOME", "XDG_DATA_HOME"] });
      const wired = addBlock(
        text,
        MARKS,
        ["[mcp_servers.memslip]", ...fields.map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n"),
      );
      if (!hasServer(wired)) throw new Error("its memslip block holds no server");
      return wired;
    },
    // Codex adds its own tables before a last comment, so one of them can stand inside the marks.
    unwire: (text) =>
      removeBlock(text, MARKS, (inside) => /^\[(?!mcp_servers\.memslip)[\s\S]*/m.exec(inside)?.[0] ?? ""),
  };
}

export const wiring: Wiring = {
  signs: { project: [".codex"], home: [".codex"], program: "codex" },
  instructionFile: () => "AGENTS.md",
  files(scope, root, env) {
    const { hooks, mcp } = codex.settings(root, env);
    return [
      ...jsonFile(hooks[scope], "hooks", [hookGroups("codex", MATCHERS, { timeout: 10 })]),
      config(mcp[scope] ?? ""),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: () =>
    'Start it once in a terminal, trust the folder, and accept the hooks under "Hooks need review". Until then it skips them without a word.',
};
