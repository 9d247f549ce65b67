// Programs that run another command, and how to find that command among their arguments.

/** Each wrapper, with its options that take a value. Some are a program and its first argument. */
const WRAPPERS = new Map<string, string>(
  Object.entries({
    builtin: "",
    command: "",
    doas: "-u -C",
    env: "-u -C --unset --chdir",
    exec: "-a",
    ionice: "-c -n",
    nice: "-n --adjustment",
    nohup: "",
    setsid: "",
    stdbuf: "-i -o -e",
    sudo: "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    time: "-f -o",
    timeout: "-k -s --kill-after --signal",
    gtimeout: "-k -s --kill-after --signal",
    xargs: "-a -d -E -I -L -n -P -s",
    bunx: "-p --package",
    npx: "-p --package",
    "cross-env": "",
    "bundle exec": "",
    "npm exec": "-p -w --package --workspace",
    "pnpm dlx": "--package",
    "pnpm exec": "",
    "poetry run": "",
    "python -m": "",
    "python3 -m": "",
    "uv run": "-p --python --with --group --extra --project --directory",
    "yarn dlx": "-p --package",
  }),
);

/** Programs that run a command in a container, whose name comes first. */
const IN_CONTAINER = /^(?:docker|podman)(?:-compose)?$/;
const CONTAINER_OPTIONS = /^(?:-[efpuvw]|--(?:env|env-file|file|name|user|volume|workdir|entrypoint))$/;

const SHELL = /^(?:sh|bash|zsh|dash|ksh|fish|su|pwsh|powershell|cmd)$/i;
const SCRIPT_OPTION = /^(?:-[a-z]{0,3}c[a-z]{0,3}|--?command|\/c)$/i;
const FIND_ACTION = /^-(?:exec|ok)(?:dir)?$/;

/** A program's name, without its folder or the ending that it has on Windows. */
export function programName(written: string): string {
  return written.replace(/^.*[\\/]/, "").replace(/\.(?:exe|cmd|bat)$/i, "");
}

export function isShell(program: string): boolean {
  return SHELL.test(program);
}

/** The script that a command hands to a shell, as `bash -c` and `eval` do. */
export function scriptIn(program: string, args: readonly string[]): string | undefined {
  if (program === "eval") return args.join(" ");
  const option = isShell(program) ? args.findIndex((arg) => SCRIPT_OPTION.test(arg)) : -1;
  if (option < 0) return undefined;
  const rest = args.slice(option + 1);
  // A Unix shell takes one argument as the script, and the others as its parameters.
  return /^(?:pwsh|powershell|cmd)$/i.test(program) ? rest.join(" ") : rest.find((arg) => !arg.startsWith("-"));
}

function commandInContainer(args: readonly string[]): number | undefined {
  let at = args.findIndex((arg) => arg === "exec" || arg === "run") + 1;
  if (!at) return undefined;
  while (args[at]?.startsWith("-")) at += CONTAINER_OPTIONS.test(args[at] ?? "") ? 2 : 1;
  return at + 1 < args.length ? at + 1 : undefined;
}

/** Where among a wrapper's arguments the command that it runs starts, or `undefined` if it runs none. */
export function wrappedAt(program: string, args: readonly string[]): number | undefined {
  if (program === "find") return args.findIndex((arg) => FIND_ACTION.test(arg)) + 1 || undefined;
  if (IN_CONTAINER.test(program)) return commandInContainer(args);
  const withVerb = WRAPPERS.get(`${program} ${args[0]}`);
  const valued = (withVerb ?? WRAPPERS.get(program))?.split(" ");
  // `command -v` only looks a program up.
  if (!valued || (program === "command" && /^-[vV]$/.test(args[0] ?? ""))) return undefined;
  let at = withVerb === undefined ? 0 : 1;
  while (/^-|^\w+=/.test(args[at] ?? "")) at += valued.includes(args[at] ?? "") ? 2 : 1;
  if (program.endsWith("timeout")) at++;
  return at < args.length ? at : undefined;
}
