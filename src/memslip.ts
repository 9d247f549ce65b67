#!/usr/bin/env node
// Hooks run on every prompt, so they skip the command-line parser and everything that it loads.
const args = process.argv.slice(2);
if (args[0] === "hook" && !args.includes("--help") && !args.includes("-h")) {
  import("./hook/main.ts").then(({ hook }) => hook(args.slice(1)));
} else {
  import("./cli/main.ts").then(({ main }) => main(args));
}
