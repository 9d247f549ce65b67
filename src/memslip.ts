#!/usr/bin/env node
import { join } from "node:path";
import { bytecodeLoader } from "./core/store/bytecode.ts";

/** A surface's `main` returns a name for the sort of work that it did. */
type Surface = { main(args: readonly string[]): Promise<string> };

// Hooks run on every prompt, so they have their own bundle, without the command-line parser. The MCP server does too.
const args = process.argv.slice(2);
const [first = ""] = args;
const surface = /^(?:hook|mcp)$/.test(first) && !args.includes("--help") && !args.includes("-h") ? first : "cli";
const { load, keep } = bytecodeLoader(
  join(__dirname, surface),
  /^(?:hook|mcp|search|log)$/.test(first) ? first : "other",
  require,
);
(load("./main.cjs") as Surface).main(surface === "cli" ? args : args.slice(1)).then((use) => {
  // These commands run rarely or for a long time, and caching their bytecode would add megabytes to the install.
  if (!/^(?:init|uninstall|import|export|synthesize|chat|ui|check)$/.test(first)) keep(use);
  // A hook's output is complete by now, and Node's own shutdown would add a tenth to its time.
  if (surface === "hook") process.exit(0);
});
