import { resolve } from "node:path";
import { parse } from "smol-toml";
import { lineEndOf } from "../../records/lines.ts";
import { listOf, objectOf, type Payload } from "../../records/loose-json.ts";
import { messageOf } from "../../records/memory-error.ts";
import { textIfPlain } from "../../store/files/read-file.ts";
import { hookGroups, jsonFile, SHELL_UNWATCHED, withMatcher } from "../file-wirings.ts";
import type { Env, FileWiring, Repair, Wiring, WiringOptions } from "../host.ts";
import { addBlock, removeBlock } from "../marked-block.ts";
import { existingFiles } from "../wired.ts";
import { codex } from "./host.ts";

const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: "Bash|Edit|Write",
  PostToolUse: "",
  PreCompact: "",
  Stop: "",
};

const watchShell: Repair = {
  harm: SHELL_UNWATCHED.harm,
  result: `${SHELL_UNWATCHED.result} Codex skips that hook until each person accepts it under "Hooks need review".`,
  apply: (text) => withMatcher(text, "PreToolUse", { from: "Edit|Write", to: MATCHERS.PreToolUse }),
};

const MARKS = { start: "# memslip:start", end: "# memslip:end" };

const FALLBACK_KEY = "project_doc_fallback_filenames";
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
}

/** `readsClaudeFile` has Codex read CLAUDE.md, which holds the block in a project that has no AGENTS.md. */
function config(path: string, readsClaudeFile: boolean): FileWiring {
  return {
    path,
    holds: readsClaudeFile ? "the MCP server, and reading CLAUDE.md" : "the MCP server",
    wire(text = "", { server }) {
      const wired = withServer(text, server);
      // In TOML, a top-level key has to come before the first table.
      return readsClaudeFile && !(FALLBACK_KEY in parseConfig(wired))
        ? FALLBACK_LINE + lineEndOf(wired) + wired
        : wired;
    },
    unwire(text) {
      // Codex adds its own tables before a trailing comment, so one of them can end up between memslip's marks.
      const foreign = (inside: string): string => /^\[(?!mcp_servers\.memslip)[\s\S]*/m.exec(inside)?.[0] ?? "";
      return removeBlock(text.replace(FALLBACK_LINE + lineEndOf(text), ""), MARKS, foreign);
    },
  };
}

/** The project's files that the project's settings, or this person's, tell Codex to read where there is no AGENTS.md. */
function fallbackFiles(root: string, env: Env): string[] {
  const names = Object.values(codex.settings(root, env).mcp).flatMap((path) => {
    try {
      return listOf(parse(textIfPlain(resolve(root, path)) ?? "")[FALLBACK_KEY]).map(String);
    } catch {
      // Codex cannot read such a file either, and wiring it reports the fault.
      return [];
    }
  });
  // The settings come with the clone, so they must not lead the block into just any file.
  const documents = names.filter((name) => /^[\w.-]+\.md$/i.test(name));
  return existingFiles(root, documents);
}

export const wiring: Wiring = {
  signs: { project: [".codex"], home: [".codex"], program: "codex" },
  instructions(root, env) {
    const fallbacks = fallbackFiles(root, env);
    const shared = ["AGENTS.md", ...fallbacks, ...existingFiles(root, ["CLAUDE.md"])];
    return { shared, personal: ["AGENTS.override.md"], fallbacks };
  },
  files(scope, root, env) {
    const { hooks, mcp } = codex.settings(root, env);
    const [instructionFile] = existingFiles(root, wiring.instructions(root, env).shared);
    return [
      ...jsonFile(hooks[scope], "hooks", [hookGroups("codex", MATCHERS, { timeout: 10 })], [watchShell]),
      config(mcp[scope] ?? "", scope === "project" && instructionFile === "CLAUDE.md"),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: () =>
    'Start it once in a terminal, trust the folder, and accept the hooks under "Hooks need review". Until then it skips them without a word.',
};
