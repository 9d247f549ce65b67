// npm run bench [-- quality|learn|staleness|secrets|scaling|page|meaning|lessons|failures|sessions|session-cpu|guards|speed]
//   [--records 1000,10000] [--node PATH] [--baseline PROGRAM] [--keep FOLDER] [--sources 10]
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { hasSets } from "./sets.mjs";

if (!hasSets) {
  console.log("Skipped: the benchmark reads its texts from ../shared/recall, which is absent.");
} else if (Number.parseInt(process.versions.node, 10) < 24) {
  // The benchmarks import the TypeScript source, but what they time still runs on this Node.
  const node = join(import.meta.dirname, "../.ci/node24/bin/node");
  const [script, ...args] = process.argv.slice(1);
  if (!existsSync(node)) console.error("The benchmarks need Node 24. Use that, or let .ci/run install it.");
  process.exitCode = spawnSync(node, [script, "--node", process.execPath, ...args], { stdio: "inherit" }).status ?? 1;
} else {
  const text = { type: "string" };
  const options = {
    records: { ...text, default: "1000,10000,100000" },
    node: { ...text, default: process.execPath },
    baseline: text,
    keep: text,
    sources: { ...text, default: "0" },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const wants = (part) => !positionals.length || positionals.includes(part);
  const folder = values.keep ?? mkdtempSync(join(tmpdir(), "memslip-bench-"));
  mkdirSync(folder, { recursive: true });
  try {
    if (wants("quality")) console.table(await (await import("./quality.mjs")).quality(folder));
    if (wants("learn")) console.table(await (await import("./learn.mjs")).learn(folder, values.node));
    if (wants("staleness")) console.table((await import("./staleness.mjs")).staleness(folder));
    if (wants("secrets")) console.table(await (await import("./secrets.mjs")).secrets());
    if (wants("scaling")) console.table((await import("./scaling.mjs")).scaling(folder, values.node));
    if (wants("page")) console.table(await (await import("./page.mjs")).page(folder, values.node));
    if (wants("meaning")) console.table(await (await import("./meaning.mjs")).meaning(folder, values.node));
    if (wants("lessons")) console.table(await (await import("./lessons.mjs")).lessons(folder));
    if (wants("failures")) console.table(await (await import("./sessions.mjs")).failures(folder));
    if (wants("sessions")) console.table(await (await import("./sessions.mjs")).sessions(folder));
    if (wants("session-cpu")) console.table(await (await import("./session-cpu.mjs")).sessionCpu(folder, values.node));
    if (wants("guards"))
      console.table(await (await import("./guards.mjs")).guardsSpeed(folder, values.node, values.baseline));
    if (wants("speed")) {
      const version = spawnSync(values.node, ["-v"], { encoding: "utf8" }).stdout.trim();
      console.log(`CPU time as a ratio to node -e 0: Node ${version}, ${cpus()[0]?.model}`);
      console.table(
        await (await import("./speed.mjs")).speed(
          folder,
          values.records.split(",").map(Number),
          values.node,
          Number(values.sources),
        ),
      );
    }
  } finally {
    if (!values.keep) rmSync(folder, { recursive: true, force: true });
  }
}
