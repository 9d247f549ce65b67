#!/usr/bin/env node
import { join } from "node:path";
import { bytecodeLoader } from "./core/store/bytecode.ts";

/** A surface's `main` returns a name for the sort of work that it did. */
type Surface = { main(args: readonly string[]): Promise<string> };

// Hooks run on every prompt, so they have a bundle of their own, without the command-line parser. So has the server.
const args = process.argv.slice(2);
const [first = ""] = args;
const surface = /^(?:hook|mcp)$/.test(first) && !args.includes("--help") && !args.includes("-h") ? first : "cli";
const { load, keep } = bytecodeLoader(
  join(__dirname, surface),
  /^(?:hook|mcp|search|log)$/.test(first) ? first : "other",
  require,
);
(load("./main.cjs") as Surface).main(surface === "cli" ? args : args.slice(1)).then((use) => {
  // These are run rarely or for long, and their bytecode would add megabytes to the install.
  if (!/^(?:init|uninstall|import|export|synthesize|chat|ui|check)$/.test(first)) keep(use);
  // A hook has written all that it will, and Node's own tidying up would add a tenth to its time.
  if (surface === "hook") process.exit(0);
});
