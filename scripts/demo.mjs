// The main job, on a temporary project, through the real commands and the real hook. No agent or model is needed.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { styleText } from "node:util";

const program = join(import.meta.dirname, "../dist/bin/memslip.cjs");
const base = mkdtempSync(join(tmpdir(), "memslip-demo-"));
const [project, bin] = [join(base, "shop"), join(base, "bin")];
const env = {
  PATH: bin + delimiter + process.env.PATH,
  ...Object.fromEntries(["SystemRoot", "ComSpec", "PATHEXT"].map((name) => [name, process.env[name]])),
  HOME: base,
  USERPROFILE: base,
  MEMSLIP_HOME: join(base, "home"),
  GIT_AUTHOR_NAME: "you",
};

const paint = (style, text) => (process.stdout.isTTY ? styleText(style, text) : text);
const say = (text) => console.log(`\n${paint("bold", text)}`);
const quote = (text) => console.log(text.trimEnd().replace(/^/gm, paint("dim", "  │ ")));
const run = (args, options) =>
  execFileSync(process.execPath, [program, ...args], { cwd: project, env, encoding: "utf8", ...options });

function agentRuns(...args) {
  console.log(paint("cyan", `  $ memslip ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`));
  quote(run(args, { env: { ...env, CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "friday" } }));
}

function hook(session_id, hook_event_name, fields) {
  const output = run(["hook", "claude"], {
    input: JSON.stringify({ session_id, hook_event_name, cwd: project, ...fields }),
  });
  const { additionalContext, permissionDecisionReason } = JSON.parse(output || "{}").hookSpecificOutput ?? {};
  return additionalContext ?? permissionDecisionReason ?? "(nothing)";
}

try {
  for (const folder of [project, bin]) mkdirSync(folder);
  writeFileSync(join(bin, "memslip"), `#!/bin/sh\nexec "${process.execPath}" "${program}" "$@"\n`, { mode: 0o755 });
  writeFileSync(join(bin, "memslip.cmd"), `@"${process.execPath}" "${program}" %*\r\n`);
  execFileSync("git", ["init", "-q", "-b", "main"], { cwd: project, env });
  run(["init", "--host", "claude", "--yes"]);
  writeFileSync(join(project, ".memory/PROJECT_CONTEXT.md"), "# Shop\n\nAn online shop in TypeScript.\n");

  say("Friday. You tell the agent how the project works, and it saves that (its commands are scripted here):");
  hook("friday", "SessionStart", { source: "startup" });
  agentRuns("decide", "Use PostgreSQL, not MongoDB", "--why", "Orders and payments change in one transaction");
  agentRuns("rule", "Queries go through the repository layer");
  agentRuns("task", "add", "Add the orders table", "--priority", "high");
  agentRuns("handoff", "--now", "The connection pool works", "--next", "Write the orders migration");

  say("Monday. A new session starts, knowing nothing. Before your first word, the hook sends it this:");
  quote(hook("monday", "SessionStart", { source: "startup" }));

  say("Tuesday. Early in a long session you type three rules, and nobody saves them:");
  const rules = "Always write dates as UTC. Never use default exports. We use pnpm, not npm.";
  const transcript = join(base, "tuesday.jsonl");
  const note = (line) => appendFileSync(transcript, `${JSON.stringify({ sessionId: "tuesday", ...line })}\n`);
  hook("tuesday", "SessionStart", { source: "startup" });
  for (const prompt of ["Build the orders page", "Add paging", "Sort by date", rules, ...Array(16).fill("Go on")]) {
    if (prompt !== "Go on") hook("tuesday", "UserPromptSubmit", { prompt });
    note({ type: "user", message: { content: prompt } });
    note({ type: "assistant", message: { content: "Done." } });
  }
  quote(rules);
  note({ type: "system", subtype: "compact_boundary" });
  note({ type: "user", isCompactSummary: true, message: { content: "The user is building an orders page." } });

  say("Then the host compacts the conversation. This compaction is scripted, and its summary keeps none of the rules;");
  console.log("a real model's keeps some things. In a folder that has no memslip they are gone, and `why` says so:");
  console.log(paint("cyan", '  $ memslip why "default exports" --transcript tuesday.jsonl'));
  quote(run(["why", "default exports", "--transcript", transcript], { cwd: base }));

  say("With memslip, the brief after the compaction holds them, with no help from the agent:");
  const brief = hook("tuesday", "SessionStart", { source: "compact", transcript_path: transcript });
  quote(
    brief
      .split("\n\n")
      .filter((section) => /^## (?:The user's|Where work)/.test(section))
      .join("\n\n"),
  );

  say("Wednesday. The agent has the rule and still breaks it, so you have it add a guard:");
  agentRuns("rule", "Never use default exports", "--forbid", "export default");
  hook("wednesday", "SessionStart", { source: "startup" });
  hook("wednesday", "UserPromptSubmit", { prompt: "Add the list of orders" });
  const write = (content) =>
    hook("wednesday", "PreToolUse", { tool_name: "Write", tool_input: { file_path: "src/orders.ts", content } });

  say("It tries to write `export default function orders() {}`. The hook refuses before the file is touched:");
  quote(write("export default function orders() {}\n"));

  say("It writes `export function orders() {}` instead, and the hook lets that through with no word:");
  quote(write("export function orders() {}\n"));

  console.log(paint("cyan", '\n  $ memslip why "never use default exports"'));
  quote(run(["why", "never use default exports"]));

  say("To use it in your own project: npm install -g .   then, in that project: memslip init --user");
} finally {
  rmSync(base, { recursive: true, force: true });
}
