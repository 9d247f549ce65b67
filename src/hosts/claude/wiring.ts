import { join } from "node:path";
import { decode } from "../../records/encoding.ts";
import { userHome } from "../../store/home.ts";
import { bytesIfPresent } from "../../store/read-file.ts";
import { anyExists, isOnPath } from "../detect.ts";
import { hookCommand } from "../hook-command.ts";
import { addHooks, installedCommand, removeHooks } from "../hook-groups.ts";
import type { FileWiring, Wiring } from "../host.ts";
import { appendItem, EMPTY_JSON, removeValue, setValue, valueAt } from "../json-edits.ts";
import { listOf } from "../payload.ts";
import { instructionFile, OWN_FILES } from "./instructions.ts";
import { EDIT_TOOLS } from "./tools.ts";

const SETTINGS = ".claude/settings.json";
const ALLOW = ["permissions", "allow"];
const PERMISSION = "Bash(memslip:*)";
const BUILTIN_MEMORY = ["autoMemoryEnabled"];
const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: EDIT_TOOLS.join("|"),
  PostToolUse: ["Read", "Bash", ...EDIT_TOOLS].join("|"),
  PreCompact: "",
  Stop: "",
};

const permissionIndex = (text: string): number => listOf(valueAt(text, ALLOW)).indexOf(PERMISSION);

const settings: FileWiring = {
  path: SETTINGS,
  holds: "hooks",
  wire(original, { allow, builtinMemory }) {
    let text = addHooks(original?.trim() ? original : EMPTY_JSON, MATCHERS, {
      type: "command",
      command: hookCommand("claude"),
      timeout: 10,
    });
    if (allow && permissionIndex(text) < 0) text = appendItem(text, ALLOW, PERMISSION);
    return builtinMemory === undefined ? text : setValue(text, BUILTIN_MEMORY, builtinMemory);
  },
  unwire(wired, history) {
    const before = history?.before?.trim() ? history.before : EMPTY_JSON;
    const wasThere = (path: readonly (string | number)[]): boolean => valueAt(before, path) !== undefined;
    let text = wired;
    const [old, ours] = [valueAt(before, BUILTIN_MEMORY), history && valueAt(history.after, BUILTIN_MEMORY)];
    if (ours !== old && valueAt(text, BUILTIN_MEMORY) === ours) {
      text = old === undefined ? removeValue(text, BUILTIN_MEMORY) : setValue(text, BUILTIN_MEMORY, old);
    }
    if (permissionIndex(text) >= 0 && permissionIndex(before) < 0)
      text = removeValue(text, [...ALLOW, permissionIndex(text)], wasThere);
    text = removeHooks(text, wasThere);
    return text !== wired && text.trim() === "{}" && history?.before === undefined ? undefined : text;
  },
};

export const wiring: Wiring = {
  isInUse: (root, env) =>
    Boolean(env.CLAUDECODE) ||
    anyExists(root, [".claude", "CLAUDE.md"]) ||
    anyExists(userHome(env), [".claude", ".claude.json"]) ||
    isOnPath("claude", env),
  instructionFile,
  instructionFiles: OWN_FILES,
  files: [settings],
  probe(root, cwd) {
    const command = installedCommand(
      decode(bytesIfPresent(join(root, SETTINGS)) ?? Buffer.of())?.text || EMPTY_JSON,
      "SessionStart",
    );
    const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd });
    return command ? { command, input } : undefined;
  },
  nextStep: "Start Claude Code in this folder, not a subfolder, and trust the folder when it asks.",
};
