// The commands that hosts run for a hook. Each is plain enough to review, and blocks nobody who lacks memslip.

/** `bin` leads to a project's own install, and is empty for one on the PATH. */
export function hookLine(args: string, bin = ""): string {
  return `${bin}memslip hook ${args}`;
}

/** For a host with one field for every system. sh, fish and PowerShell all read this alike. */
export function inAnyShell(line: string): string {
  return `${line}; exit 0`;
}

export function inSh(line: string): string {
  return `${line} 2>/dev/null || true`;
}

/** It names npm's .cmd shim, since Windows' default policy refuses the .ps1. */
export function inPowerShell(line: string): string {
  return `try { ${line.replace("memslip hook", "memslip.cmd hook")} } catch {}; exit 0`;
}

export function isHookCommand(command: unknown): boolean {
  return typeof command === "string" && /(?:^|[\s/])memslip hook \w/.test(command);
}

/** Whether a text holds the command of version 0.1.0, which folded two shells into one line. */
export function hasOldCommand(text: string): boolean {
  return /set hook\\+'input'/.test(text);
}

/** Whether `init` wrote a command as it stands. One that someone has adapted is theirs. */
export function isUnadapted(command: string): boolean {
  const plain =
    /^(?:(?:"[^"]*"\/|[\w./-])*node_modules\/\.bin\/)?memslip hook \w+(?: \w+)?(?:; exit 0| 2>\/dev\/null \|\| true)?$/;
  return plain.test(command) || command.startsWith("set hook\\'input'");
}
