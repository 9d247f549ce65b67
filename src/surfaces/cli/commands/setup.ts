import { sep } from "node:path";
import { type Command, Option } from "commander";
import { fewOf } from "../../../core/budget/entries.ts";
import { HOSTS } from "../../../core/hosts/hosts.ts";
import { printable } from "../../../core/records/lines.ts";
import { usageError } from "../../../core/records/memory-error.ts";
import { userHome } from "../../../core/store/home.ts";
import type { Memory } from "../../../features/api.ts";
import type { InitOptions, InitResult } from "../../../features/setup/init.ts";
import type { Outcomes } from "../../../features/setup/wire.ts";
import { collect, defineCommand, output, run, terminalCaller } from "../command.ts";
import { print, printWarning, style } from "../terminal.ts";
import { runImport } from "./import.ts";
import { runLearn } from "./learn.ts";

interface InitFlags {
  host?: string[];
  timezone?: string;
  lookBack?: string[];
  builtinMemory?: "on" | "off";
  allow?: boolean;
  user?: boolean;
  here?: boolean;
  yes?: boolean;
  json?: boolean;
}

function fileRows({ files }: Outcomes): string[] {
  const home = `${userHome(process.env)}${sep}`;
  // The skills of one folder share a row.
  const withFolder = files.map((file) => ({
    ...file,
    path: (file.path.startsWith(home) ? `~${sep}${file.path.slice(home.length)}` : file.path).replace(
      /memslip-\w+\/SKILL\.md$/,
      "memslip-*",
    ),
  }));
  const rows = [...new Map(withFolder.map((file) => [`${file.action} ${file.path}`, file])).values()];
  const width = Math.max(...rows.map(({ path }) => path.length));
  return rows.map(
    ({ action, path, holds }) =>
      `  ${(action === "unchanged" ? style.dim : style.green)(action.padEnd(9))}  ${path.padEnd(width)}  ${style.dim(holds)}`,
  );
}

function initText(result: InitResult, notes: readonly (string | false)[], isUser = false): string {
  const titles = (outcome: string): string =>
    result.hosts
      .filter(({ selfCheck }) => selfCheck === outcome)
      .map(({ title }) => title)
      .join(", ");
  const checks = [
    titles("passed") &&
      `${style.green("Self-check passed")} for ${titles("passed")}: the hook delivered a planted rule, and not a retired one.`,
    titles("failed") && `${style.red("Self-check failed")} for ${titles("failed")}.`,
  ].filter(Boolean);
  const unplugged = isUser ? [] : result.hosts.filter(({ lacksPlugin }) => lacksPlugin).map(({ title }) => title);
  const advice = `Recommended: memslip init --user. That installs the plugin for ${unplugged.join(", ")}, which works from any subfolder.`;
  const steps = [
    ...(result.root ? [] : ["Run it in each project too, to create its .memory/."]),
    ...(result.root && (!isUser || result.files[0]?.action !== "unchanged")
      ? ["Commit the project's new files, so that every clone has the memory."]
      : []),
    ...result.hosts.map(({ title, nextStep }) => `${title}: ${nextStep}`),
    ...(unplugged.length ? [advice] : []),
    ...(result.root ? ['Save something: memslip rule "Run the tests before you commit"'] : []),
  ];
  const isNews = result.files.some(({ action }) => action !== "unchanged");
  return [
    result.root ? `memslip in ${result.root} (timezone ${result.timezone})` : "memslip for all your projects",
    ...fileRows(result),
    ...checks,
    ...notes.filter(Boolean),
    ...result.notes.map(
      ({ path, message, fix }) => `${style.yellow("Note:")} ${printable(`${path}: ${message} ${fix}`)}`,
    ),
    ...(isNews ? ["", style.bold("Next"), ...steps.map((step) => `  ${step}`)] : []),
  ].join("\n");
}

function finish<Result extends Outcomes>(command: Command, result: Result, asText: (result: Result) => string): void {
  output(command, result, asText);
  for (const problem of result.problems) printWarning(problem);
  if (result.problems.length) process.exitCode = 1;
}

/** Names the notes that the project already has, and on a terminal asks whether to import them. */
async function offerImport(asks: boolean, command: Command): Promise<void> {
  let names: string[] = [];
  const look = async (memory: Memory): Promise<void> => {
    names = (await memory.import({ dryRun: true })).sources.filter(({ added }) => added).map(({ source }) => source);
  };
  await run(command, look, () => "");
  if (!names.length) return;
  const found = `This project already has ${printable(fewOf(names, 4))}.`;
  if (!asks) print(`  ${found} To import: memslip import`);
  else if (await (await import("../init-questions.ts")).askImport(found)) await runImport({}, command);
}

/** Where the project has past sessions, says so, and on a terminal asks whether to show what they teach. */
async function offerLearn(asks: boolean, command: Command): Promise<void> {
  const { transcriptFiles, workspaceOf } = await import("../../../features/sessions/transcripts.ts");
  if (!transcriptFiles(workspaceOf({ folder: process.cwd(), env: process.env }), 1).length) return;
  if (!asks) print("  To see what you keep repeating in past sessions: memslip learn");
  else if (await (await import("../init-questions.ts")).askLearn()) await runLearn({}, command);
}

async function runInit(flags: InitFlags, command: Command): Promise<void> {
  const { init, initDefaults } = await import("../../../features/setup/init.ts");
  const defaults = await initDefaults(process.cwd(), process.env, flags);
  const given: Partial<InitOptions> = {
    // A later run is about the agents that were chosen, not all that can be found.
    hosts: flags.host ?? (defaults.wired.length ? defaults.wired.map(({ name }) => name) : undefined),
    timezone: flags.timezone,
    lookBack: flags.lookBack,
    builtinMemory: flags.builtinMemory && flags.builtinMemory === "on",
    allow: flags.allow ?? flags.yes,
  };
  const asks =
    (defaults.isNew || flags.user) && !flags.yes && !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  const fallback = defaults.detected.length ? defaults.detected : HOSTS.slice(0, 1);
  const options = asks
    ? await (await import("../init-questions.ts")).askInit(given, defaults)
    : { ...given, hosts: given.hosts ?? fallback.map(({ name }) => name) };
  const isUnasked = !asks && defaults.isNew;
  const passedOver = flags.host ? [] : defaults.detected.filter(({ name }) => !options.hosts.includes(name));
  const notes = [
    !asks &&
      passedOver.length > 0 &&
      `Found but not wired: ${passedOver.map(({ title }) => title).join(", ")}. To add: memslip init${flags.user ? " --user" : ""}${passedOver.map(({ name }) => ` --host ${name}`).join("")}`,
    isUnasked &&
      !given.hosts &&
      !defaults.detected.length &&
      `No agent was found, so ${fallback[0]?.title} was wired. Choose with --host.`,
    isUnasked &&
      given.allow === undefined &&
      `The agent will ask before each memslip command or tool. To allow reading and adding: memslip init${flags.user ? " --user" : ""} --allow`,
    (flags.allow || (isUnasked && given.allow === true)) &&
      "The agent may read the memory and add to it without asking.",
  ];
  finish(
    command,
    await init(process.cwd(), terminalCaller(), { ...options, user: flags.user, here: flags.here }),
    (result) => initText(result, notes, flags.user),
  );
  if (defaults.isNew && !flags.json && (await initDefaults(process.cwd(), process.env)).isNew === false) {
    await offerImport(Boolean(asks), command);
    await offerLearn(Boolean(asks), command);
  }
}

/** `mcp` and `hook` have their own entry points, so they get here only if something stood before their name. */
function refuseLeadingFlag(command: string): never {
  throw usageError(`${command} must be the first argument.`, `Leave out what comes before it: memslip ${command}`);
}

export function addSetupCommands(program: Command): void {
  defineCommand(program, "init", "Set up memory in this project, and connect your agents to it", [
    "memslip init",
    'memslip init --host claude --timezone Europe/Berlin --look-back "src/db/**" --yes',
  ])
    .addOption(
      new Option(
        "--host <name>",
        "an agent to connect (repeatable; default: those already connected, or else those found)",
      )
        .choices(HOSTS.map(({ name }) => name))
        .argParser(collect),
    )
    .option("--timezone <tz>", "the project's timezone (default: this machine's)")
    .option(
      "--look-back <glob>",
      "warn the agent of past pitfalls only for these paths (repeatable; default: all)",
      collect,
    )
    .addOption(
      new Option(
        "--builtin-memory <setting>",
        "turn the agent's own memory feature on or off (default: leave it as it is)",
      ).choices(["on", "off"]),
    )
    .option(
      "--user",
      "connect your agents for all your projects and their subfolders, by plugin or in your user settings",
    )
    .option("--here", "give this folder a memory of its own, as for a package of a monorepo")
    .option("--allow", "let the agent read memory and add to it without a permission prompt")
    .option("--no-allow", "keep the permission prompts, even with --yes, and undo an earlier --allow")
    .option("-y, --yes", "ask no questions: use the defaults and --allow")
    .action(runInit);

  defineCommand(program, "uninstall", "Disconnect your agents from memslip, and keep the memory", [
    "memslip uninstall",
    "memslip uninstall --user",
  ])
    .option("--user", "undo `init --user`")
    .action(async ({ user }: { user?: boolean }, command: Command) => {
      const { uninstall } = await import("../../../features/setup/init.ts");
      finish(command, await uninstall(process.cwd(), process.env, user), (result) =>
        result.files.length
          ? ["Removed memslip's wiring. The memory in .memory/ is kept.", ...fileRows(result)].join("\n")
          : "No wiring was removed.",
      );
    });

  program
    .command("mcp [folder]")
    .description("Serve memory to an MCP client over standard input and output; `init` sets this up")
    .option("--create", "make a memory in the folder if it has none")
    .addHelpText("after", "\nExamples:\n  memslip mcp ~/notes --create")
    .action(() => refuseLeadingFlag("mcp"));

  program
    .command("hook <host> [event]")
    .description("Answer an agent's hook; `init` sets this up")
    .addHelpText(
      "after",
      `\nIt reads the host's JSON from standard input, and always exits with 0.\n\nExamples:\n  echo '{"hook_event_name":"SessionStart"}' | memslip hook claude`,
    )
    .action(() => refuseLeadingFlag("hook"));
}
