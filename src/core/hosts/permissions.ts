// What an agent may do unasked once the person has allowed it: read the memory, and add to it.
// Hosts match the start of a command, so only commands that are harmless with any arguments are listed. That leaves
// out `forget`, which takes `--purge`, and `check`, which takes `--fix`. A command that is added later is not allowed.

export const ALLOWED_COMMANDS = [
  ...["brief", "search", "show", "list", "why", "sessions", "status", "diff"],
  ...["rule", "remember", "decide", "log", "handoff", "task", "confirm"],
  ...["learn", "drafts add"],
].map((name) => `memslip ${name}`);

/** Allowed only with no further arguments. */
export const ALLOWED_WHOLE_COMMANDS = ["memslip check", "memslip drafts", "memslip --help"];

export const ALLOWED_TOOLS = ["brief", "search", "show", "remember", "log", "handoff", "task", "confirm"];
