// Whole-process CPU time, children included, as a ratio to `node -e 0`, in an empty environment.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "./server.mjs";
import { textSource, writeGuards, writeHistory, writeSource, writeStore } from "./store.mjs";

export const BIN = join(import.meta.dirname, "../dist/bin/memslip.cjs");
const RUNS = 15;
const SERVED_EVENTS = 200;
const GUARDS = 30;
const COMMITS = 2000;
const SOURCE_RECORDS = 500;
const TARGETS = {
  1000: { servedTool: 0.15, servedPrompt: 0.25, tool: 1.9, prompt: 2.3 },
  10000: { servedTool: 0.15, servedPrompt: 0.3, tool: 1.9, prompt: 2.5 },
  100000: { servedTool: 0.2, servedPrompt: 0.5, tool: 2.2, prompt: 3.2 },
};

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function cpuMs(argv, { cwd, env, input, mayFail }) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@"';
  const { status, stderr } = spawnSync("/bin/bash", ["--norc", "-c", script, "bash", ...argv], {
    cwd,
    env,
    input,
    encoding: "utf8",
    maxBuffer: 1e9,
  });
  if (status !== 0 && !mayFail) throw new Error(`${argv.join(" ")} failed: ${stderr}`);
  return stderr
    .trim()
    .split("\n")
    .at(-1)
    .split(" ")
    .reduce((sum, seconds) => sum + seconds * 1000, 0);
}

/** Each run is paired with a bare start, so that a machine's changing load cancels out. */
function ratio(runs, timed, place) {
  const pairs = Array.from({ length: runs }, (_, run) => [
    timed(run),
    median([0, 1, 2].slice(runs > 3 ? 2 : 0).map(() => cpuMs([place.node, "-e", "0"], place))),
  ]);
  return Number((median(pairs.map(([ms]) => ms)) / median(pairs.map(([, bare]) => bare))).toFixed(2));
}

/** The mean of a new server's first events, so that its warming up counts. Its start does not. */
async function servedRatio(inputOf, place) {
  const server = await startServer(BIN, place);
  const startMs = server.cpuMs();
  for (let run = 0; run < SERVED_EVENTS; run++) await server.hook(inputOf(run));
  const meanMs = (server.cpuMs() - startMs) / SERVED_EVENTS;
  await server.stop();
  return ratio(RUNS, () => meanMs, place);
}

function peakMegabytes(place, input) {
  const probe = join(place.env.HOME, "peak.cjs");
  writeFileSync(probe, 'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS)));');
  return Math.round(
    spawnSync(place.node, ["-r", probe, BIN, "hook", "claude"], { ...place, input, encoding: "utf8" }).stderr / 1024,
  );
}

function assembleTimes(place) {
  return JSON.parse(execFileSync(place.node, [join(import.meta.dirname, "assemble-turns.mjs")], place));
}

function qmdSearch(place, text) {
  const qmd = spawnSync("/bin/sh", ["-c", "command -v qmd"], { encoding: "utf8" }).stdout.trim();
  if (!qmd) return "not installed";
  const own = { ...place, env: { ...place.env, PATH: `${dirname(place.node)}:${place.env.PATH}` } };
  cpuMs([qmd, "collection", "add", join(place.cwd, ".memory"), "--name", "memory"], own);
  return ratio(5, () => cpuMs([qmd, "search", text.prompt().replace(/^\W+/, "")], own), place);
}

async function measure(folder, count, node, sources) {
  const [root, home] = [join(folder, `store-${count}`), join(folder, `home-${count}`)];
  const place = { node, cwd: root, env: { PATH: "/usr/bin:/bin", HOME: home, MEMSLIP_NO_SYNTHESIS: "1" } };
  const text = textSource();
  mkdirSync(home);
  writeFileSync(
    join(home, ".gitconfig"),
    "[user]\nname=Dev\nemail=dev@example.com\n[gc]\nauto=0\n[maintenance]\nauto=false\n",
  );
  writeStore(root, count, text);
  writeGuards(root, GUARDS);
  execFileSync("git", ["init", "-qb", "main"], place);
  writeHistory(place, COMMITS, text);
  for (const args of [
    ["add", "."],
    ["commit", "-qm", "Store"],
  ])
    execFileSync("git", args, place);

  const command = (...args) => cpuMs([node, BIN, ...args], place);
  const event = (name, session, fields) =>
    JSON.stringify({ hook_event_name: name, session_id: session, cwd: root, ...fields });
  const hook = (...parts) => cpuMs([node, BIN, "hook", "claude"], { ...place, input: event(...parts) });
  const start = (session) => hook("SessionStart", session, { source: "startup" });
  for (let n = 0; n < sources; n++) {
    const source = join(folder, `source-${count}-${n}`);
    writeSource(source, SOURCE_RECORDS, text);
    command("source", "add", source);
  }
  const firstIndex = () => {
    rmSync(join(home, ".local/share/memslip/clones"), { recursive: true, force: true });
    return command("search", "retry");
  };
  const index = ratio(count > 10_000 ? 1 : 3, firstIndex, place);
  await sleep(100);
  start("long");
  // A turn as Claude Code writes it: the prompt, the request again, a tool's result and an answer.
  const transcript_path = join(home, "late.jsonl");
  const lateTurn = (turn) => {
    const prompt = text.prompt();
    const message = {
      content: [{ type: "text", text: text.prose(800) }],
      usage: { input_tokens: 20_000 + turn * 2500 },
    };
    const lines = [
      { type: "user", message: { content: prompt } },
      { type: "api-request", body: "x".repeat(150_000) },
      { type: "user", message: { content: [{ type: "tool_result", content: text.prose(8000) }] } },
      { type: "assistant", message },
    ];
    appendFileSync(transcript_path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    return hook("UserPromptSubmit", "late", { prompt, transcript_path });
  };
  const late = () => {
    start("late");
    for (let turn = 0; turn < 200; turn++) {
      lateTurn(turn);
      if (turn % 50 === 49) hook("Stop", "late", { transcript_path });
    }
    return ratio(RUNS, (run) => lateTurn(200 + run), place);
  };
  const targets = TARGETS[count] ?? {};
  const promptInput = (session_id) => ({
    hook_event_name: "UserPromptSubmit",
    session_id,
    cwd: root,
    prompt: text.prompt(),
  });
  // A read, an edit and a command in turn, each before and after it runs.
  const toolInput = (session_id, run) => {
    const file_path = join(root, text.path());
    const calls = [
      { tool_name: "Read", tool_input: { file_path } },
      { tool_name: "Edit", tool_input: { file_path, old_string: "1", new_string: "let a;" } },
      { tool_name: "Bash", tool_input: { command: "git diff | head -20" }, tool_response: { stdout: text.prose(900) } },
    ];
    return { hook_event_name: run % 2 ? "PostToolUse" : "PreToolUse", session_id, cwd: root, ...calls[(run >> 1) % 3] };
  };
  const asProcess = (input) => cpuMs([node, BIN, "hook", "claude"], { ...place, input: JSON.stringify(input) });
  start("tools");
  start("prompts");
  const rows = [
    ["tool hook, through the server", "servedTool", await servedRatio((run) => toolInput("tools", run), place)],
    ["prompt hook, through the server", "servedPrompt", await servedRatio(() => promptInput("prompts"), place)],
    ["tool hook", "tool", ratio(2 * RUNS, (run) => asProcess(toolInput("long", run)), place)],
    ["prompt hook", "prompt", ratio(RUNS, () => asProcess(promptInput("long")), place)],
    ["session-start hook", "start", ratio(RUNS, (run) => start(`s${run}`), place)],
    ["search", "command", ratio(RUNS, () => command("search", "--", text.prompt()), place)],
    [
      "log",
      "command",
      ratio(
        RUNS,
        () =>
          command(
            "log",
            "--changed",
            text.prose(700),
            "--pitfalls",
            text.prose(500),
            "--tag",
            "retry",
            "--",
            text.title(),
          ),
        place,
      ),
    ],
    ["first index", "index", index],
    ["assemble, a turn", "assemble", ratio(3, () => median(assembleTimes(place).slice(1)), place)],
    ["assemble, a first call", "assemble", ratio(3, () => assembleTimes(place)[0], place)],
    ["prompt hook, 200 turns in", "prompt", late()],
  ].map(([name, target, value]) => [
    name,
    targets[target] ? `${value}x (${value <= targets[target] ? "≤" : "MISSES"} ${targets[target]}x)` : `${value}x`,
  ]);
  const peaks = [
    event("SessionStart", "peak", { source: "startup" }),
    event("UserPromptSubmit", "peak", { prompt: text.prompt() }),
  ];
  const result = {
    ...Object.fromEntries(rows),
    "hook memory, MB": Math.max(...peaks.map((input) => peakMegabytes(place, input))),
  };
  return count === 10_000 ? { ...result, "qmd search": qmdSearch(place, text) } : result;
}

export async function speed(folder, counts, node, sources) {
  const table = {};
  for (const count of counts) {
    for (const [name, value] of Object.entries(await measure(folder, count, node, sources)))
      table[name] = { ...table[name], [`${count} records`]: value };
  }
  return table;
}
