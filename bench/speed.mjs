// Whole-process CPU time, children included, as a ratio to `node -e 0`, in an empty environment.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { textSource, writeStore } from "./store.mjs";

export const BIN = join(import.meta.dirname, "../dist/bin/memslip.cjs");
const RUNS = 15;
const TARGETS = {
  1000: { hook: 1.7, start: 2.5, command: 3, index: 20, assemble: 2 },
  10000: { hook: 2, start: 4, command: 5, index: 100, assemble: 2 },
  100000: { hook: 3, start: 20, command: 20, index: 1000 },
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

async function measure(folder, count, node) {
  const [root, home] = [join(folder, `store-${count}`), join(folder, `home-${count}`)];
  const place = { node, cwd: root, env: { PATH: "/usr/bin:/bin", HOME: home } };
  const text = textSource();
  mkdirSync(home);
  writeFileSync(
    join(home, ".gitconfig"),
    "[user]\nname=Dev\nemail=dev@example.com\n[gc]\nauto=0\n[maintenance]\nauto=false\n",
  );
  writeStore(root, count, text);
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "."],
    ["commit", "-qm", "Store"],
  ])
    execFileSync("git", args, place);

  const command = (...args) => cpuMs([node, BIN, ...args], place);
  const event = (name, session, fields) =>
    JSON.stringify({ hook_event_name: name, session_id: session, cwd: root, ...fields });
  const hook = (...parts) => cpuMs([node, BIN, "hook", "claude"], { ...place, input: event(...parts) });
  const start = (session) => hook("SessionStart", session, { source: "startup" });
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
  const rows = [
    ["prompt hook", "hook", ratio(RUNS, () => hook("UserPromptSubmit", "long", { prompt: text.prompt() }), place)],
    [
      "tool hook",
      "hook",
      ratio(
        RUNS,
        () => hook("PostToolUse", "long", { tool_name: "Read", tool_input: { file_path: join(root, text.path()) } }),
        place,
      ),
    ],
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
    ["prompt hook, 200 turns in", "hook", late()],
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

export async function speed(folder, counts, node) {
  const table = {};
  for (const count of counts) {
    for (const [name, value] of Object.entries(await measure(folder, count, node)))
      table[name] = { ...table[name], [`${count} records`]: value };
  }
  return table;
}
