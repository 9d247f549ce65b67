// The hook command has a half for sh and a half for PowerShell. Each finds memslip on the PATH or in a
// `node_modules/.bin` at or above the current folder, and is silent if there is none. Gemini CLI replaces a plain
// `$PATH` or `$env` before any shell sees it, so variables have braces or names of their own.

function inSh(args: string): string {
  const search = `d=$(pwd); p=; while [ -n "$d" ]; do p="$p:$d/node_modules/.bin"; d=\${d%/*}; done`;
  return `${search}; PATH="\${PATH-}$p" memslip ${args} 2>/dev/null || true`;
}

/** This half must contain no quotes. It names npm's .cmd shim, since Windows' default policy refuses the .ps1. */
function inPowerShell(args: string, piped: string): string {
  const add = `\${env:PATH}+=[IO.Path]::PathSeparator+(Join-Path $up.FullName node_modules/.bin)`;
  const run = `memslip.cmd ${args}`;
  return `for($up=gi . -Force;$up;$up=$up.Parent){${add}}; try{if(${piped}){${piped}|${run}}else{${run}}}catch{}; exit 0`;
}

/**
 * The command that hosts run. Never change it: some hosts disable a hook whose command has changed.
 *
 * A team commits one line, and its hosts give that to sh or, on Windows, to PowerShell. `\'` is a plain character to sh
 * and a quote to PowerShell, so each shell takes the other's half for a string.
 *
 * Cursor pipes its input into the first command under PowerShell, where `set` keeps it, and appends it as a
 * here-document under sh, where the braces take it.
 */
export function hookCommand(host: string, event?: string): string {
  const args = `hook ${host}${event ? ` ${event}` : ""}`;
  return `set hook\\'input'; ${inPowerShell(args, `\${hook\\input}`)}; {'; { ${inSh(args)} \\'; }`;
}

export function isHookCommand(command: unknown): boolean {
  return typeof command === "string" && /(?:^|\s)memslip hook \w/.test(command);
}
