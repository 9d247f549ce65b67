#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bytecodeLoader } from "./core/store/bytecode.ts";

/** A surface's `main` returns a name for the sort of work that it did. */
type Surface = { main(args: readonly string[]): Promise<string> };

const NEEDED_NODE = "20.19, 22.3 or later";

function run(args: string[]): void {
  // Hooks run on every prompt, so they have their own bundle, without the command-line parser. The MCP server does too.
  const [first = ""] = args;
  const surface = /^(?:hook|mcp)$/.test(first) && !args.includes("--help") && !args.includes("-h") ? first : "cli";
  const pack = /^(?:hook|search)$/.test(first) ? first : "other";
  const { load, keep, readAll } = bytecodeLoader(join(__dirname, surface), pack, require);
  if (/^(?:mcp|ui|chat)$/.test(first)) readAll();
  (load("./main.cjs") as Surface).main(surface === "cli" ? args : args.slice(1)).then((use) => {
    // These commands run rarely or for a long time, and caching their bytecode would add megabytes to the install.
    if (!/^(?:init|uninstall|import|export|synthesize|learn|chat|ui|check|source|mcp)$/.test(first)) keep(use);
    // A hook's output is complete by now, and Node's own shutdown would add a tenth to its time.
    if (surface === "hook") process.exit(0);
  });
}

/** A hook must not fail, and hosts hide what it writes to standard error, so it tells the person at a session's start. */
function refuseOldNode([first]: string[]): void {
  const message = `memslip needs Node ${NEEDED_NODE}, and this is ${process.version}. Put a newer one on the PATH.`;
  console.error(message);
  if (first !== "hook") process.exitCode = 1;
  else if (readFileSync(0, "utf8").includes('"SessionStart"')) console.log(JSON.stringify({ systemMessage: message }));
}

// All of Node 21, and 22 before 22.3, lack this function too.
const isTooOld = !process.getBuiltinModule || /^20\.(?:\d|1[0-8])\./.test(process.versions.node);
(isTooOld ? refuseOldNode : run)(process.argv.slice(2));
