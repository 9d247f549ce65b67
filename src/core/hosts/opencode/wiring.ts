import { objectOf } from "../../records/loose-json.ts";
import { isInUse } from "../detect.ts";
import { type JsonEntry, jsonFile, ownFile, renewHooks, server, setting } from "../file-wirings.ts";
import type { Wiring } from "../host.ts";
import { removeValue, valueAt } from "../json-edits.ts";
import { existingFiles } from "../wired.ts";
import { opencode } from "./host.ts";

const PLUGIN = `// Written by \`memslip init\`. It passes OpenCode's events to memslip, and does nothing where that is not installed.
import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";

// memslip is on the PATH, or installed in the project.
const binsFrom = (folder) => [join(folder, "node_modules/.bin"), ...(dirname(folder) === folder ? [] : binsFrom(dirname(folder)))];
const commandIn = (folder) => {
  const others = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== "PATH");
  return ["memslip hook opencode", { ...Object.fromEntries(others), PATH: [process.env.PATH, ...binsFrom(folder)].join(delimiter) }];
};

export const Memslip = async ({ client, directory }) => {
  // The project and the person can both have this plugin.
  const owners = (globalThis[Symbol.for("memslip")] ??= new Map());
  if (owners.has(directory) && owners.get(directory) !== import.meta.url) return {};
  owners.set(directory, import.meta.url);

  const [briefs, parents, compacted] = [new Map(), new Map(), new Set()];
  let windowTokens;
  // Not async: \`opencode run\` exits without waiting for an event's handler.
  const ask = (event, input, output, more) => {
    try {
      const parent = parents.get(input.sessionID);
      const stdin = JSON.stringify({ event, input, output, directory, parent, windowTokens, ...more });
      const [command, env] = commandIn(directory);
      const { stdout } = spawnSync(command, { shell: true, cwd: directory, env, input: stdin, timeout: 10000, windowsHide: true });
      const reply = JSON.parse(String(stdout) || "{}");
      if (reply.notice) client.tui.showToast({ body: { message: reply.notice, variant: "info" } }).catch(() => {});
      return reply;
    } catch {
      return {};
    }
  };
  // The same text on every request, so that prompt caches hold.
  const briefOf = (sessionID) => {
    const source = compacted.delete(sessionID) ? "compact" : undefined;
    if (source || !briefs.has(sessionID))
      briefs.set(sessionID, ask("experimental.chat.system.transform", { sessionID }, {}, { source }).context);
    return briefs.get(sessionID);
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID, model }, output) => {
      windowTokens = model?.limit?.context;
      const brief = sessionID && briefOf(sessionID);
      if (brief) output.system.push(brief);
    },
    "chat.message": async (input, output) => {
      briefOf(input.sessionID);
      const [first] = output.parts;
      const text = ask("chat.message", input, { parts: output.parts.filter(({ type }) => type === "text") }).context;
      if (text && first)
        output.parts.push({ id: first.id + "m", messageID: first.messageID, sessionID: first.sessionID, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async (input, output) => {
      const { refusal } = /bash|edit|write|patch/.test(input.tool) ? ask("tool.execute.before", input, output) : {};
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (input, output) => {
      const text = ask("tool.execute.after", input, { output: output.output, content: output.content, metadata: { exit: output.metadata?.exit } }).context;
      if (text && Array.isArray(output.content)) output.content.push({ type: "text", text });
      else if (text) output.output += "\\n\\n" + text;
    },
    "experimental.session.compacting": async (input, output) => {
      const { context } = ask("experimental.session.compacting", input);
      if (context) output.context.push(context);
      compacted.add(input.sessionID);
    },
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.MEMSLIP_OPENCODE_SESSION = parents.get(sessionID) ?? sessionID;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.idle") ask(type, { sessionID: properties.sessionID });
    },
  };
};
`;

/** Only these lines change, since someone may have adapted the rest. */
const renew = renewHooks((text) =>
  text
    .replace(
      /^const COMMAND = .*\s+\/\/ On Windows the shell.*/m,
      "// memslip is on the PATH, or installed in the project.",
    )
    .replace(/^ *if \(process.platform !== "win32"\) return \[COMMAND.*\r?\n/m, "")
    .replace("import { dirname, join }", "import { delimiter, dirname, join }")
    .replace('.join(";")', ".join(delimiter)")
    .replace("/edit|write|patch/", "/bash|edit|write|patch/")
    .replace("content: output.content })", "content: output.content, metadata: { exit: output.metadata?.exit } })")
    .replace(
      /async \(input\) => \{(\r?\n {6})(ask\("experimental.session.compacting", input\);)/,
      "async (input, output) => {$1const { context } = $2$1if (context) output.context.push(context);",
    ),
);

const schemaSetting = setting(["$schema"], (_, now) => now ?? "https://opencode.ai/config.json");

/**
 * OpenCode would otherwise write `$schema` into the file itself. It is removed if it is all that is left of a new file.
 */
const schema: JsonEntry = {
  add: schemaSetting.add,
  remove(text, past) {
    const isAlone = Object.keys(objectOf(valueAt(text, []))).join() === "$schema" && !past.wasThere(["$schema"]);
    return isAlone ? removeValue(text, ["$schema"]) : schemaSetting.remove(text, past);
  },
};

export const wiring: Wiring = {
  signs: { project: [".opencode", "opencode.json", "opencode.jsonc"], home: [".config/opencode"], program: "opencode" },
  instructions(root, env) {
    // OpenCode falls back to CONTEXT.md too. Many projects have one for other reasons, so it counts only if OpenCode is
    // in use.
    const fallbacks = ["CLAUDE.md", ...(isInUse(wiring, root, env) ? ["CONTEXT.md"] : [])];
    return { shared: ["AGENTS.md", ...existingFiles(root, fallbacks)], fallbacks };
  },
  files(scope, root, env) {
    const { hooks, mcp } = opencode.settings(root, env);
    return [
      ...ownFile(hooks[scope], "the plugin", PLUGIN).map((file) => ({ ...file, repairs: [renew] })),
      ...jsonFile(mcp[scope], "the MCP server", [
        schema,
        server("mcp", ({ command, args }) => ({ type: "local", command: [command, ...args] })),
      ]),
    ];
  },
  probe: (directory) => ({
    input: { event: "experimental.chat.system.transform", input: { sessionID: "self-check" }, directory },
  }),
  nextStep: () => "Start it anywhere in the project. It has no trust step.",
};
