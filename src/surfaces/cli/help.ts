// The text of `memslip --help`: the few commands that most people need, then the rest by name.

import type { Command } from "commander";

const MAIN_COMMANDS = ["init", "learn", "rule", "decide", "search", "brief", "why"];

const OTHER_COMMANDS = {
  "Save more": ["remember", "log", "handoff", "task"],
  "Browse memory": ["list", "show", "ui", "chat"],
  "Correct memory": ["edit", "confirm", "forget", "waive"],
  "Review lessons": ["drafts", "synthesize"],
  Diagnose: ["status", "sessions", "check", "diff"],
  "Move and share": ["import", "export", "source", "join"],
  "Set up": ["uninstall", "completion", "mcp", "hook"],
};

const EXAMPLES = `Examples:
  memslip init
  memslip decide "Use PostgreSQL, not MongoDB" --why "Orders need transactions"
  memslip brief`;

const FOOTER = `\`memslip COMMAND --help\` describes any command, with its options and examples.
--json prints a command's result as JSON. --version prints memslip's version.`;

function section(heading: string, rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([term]) => term.length));
  return [heading, ...rows.map(([term, text]) => `  ${term.padEnd(width)}  ${text}`)].join("\n");
}

export function programHelp(program: Command): string {
  const summaryOf = (name: string): string =>
    program.commands.find((command) => command.name() === name)?.description() ?? "";
  const main = MAIN_COMMANDS.map((name) => [name, summaryOf(name)] as const);
  const others = Object.entries(OTHER_COMMANDS).map(([purpose, names]) => [`${purpose}:`, names.join(", ")] as const);
  const parts = [
    `Usage: ${program.name()} <command> [options]`,
    program.description(),
    section("Main commands:", main),
    section("Other commands:", others),
    EXAMPLES,
    FOOTER,
  ];
  return `${parts.join("\n\n")}\n`;
}
