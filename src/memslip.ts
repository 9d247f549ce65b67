#!/usr/bin/env node
import { join } from "node:path";
import { bytecodeLoader } from "./store/bytecode.ts";

/** A surface's `main` returns a name for the sort of work that it did. */
type Surface = { main(args: readonly string[]): Promise<string> };

// Hooks run on every prompt, so they have a bundle of their own, without the command-line parser.
const args = process.argv.slice(2);
const isHook = args[0] === "hook" && !args.includes("--help") && !args.includes("-h");
const command = /^(?:hook|search|log)$/.test(args[0] ?? "") ? args[0] : "other";
const { load, keep } = bytecodeLoader(join(__dirname, isHook ? "hook" : "cli"), `${command}`, require);
(load("./main.cjs") as Surface).main(isHook ? args.slice(1) : args).then((use) => {
  keep(use);
  // A hook has written all that it will, and Node's own tidying up would add a tenth to its time.
  if (isHook) process.exit(0);
});
