/**
 * The command that hosts run. It finds a global install or a project's, and is silent where there is none.
 * Never change it: some hosts disable a hook whose command has changed. (Gemini substitutes `$PATH` early, hence `p`.)
 */
export function hookCommand(host: string, event?: string): string {
  const search = 'd="$PWD"; p=; while [ -n "$d" ]; do p="$p:$d/node_modules/.bin"; d=$'.concat("{d%/*}; done;");
  return `${search} PATH="$PATH$p" memslip hook ${host}${event ? ` ${event}` : ""} 2>/dev/null || true`;
}

export function isHookCommand(command: unknown): boolean {
  return typeof command === "string" && /(?:^|\s)memslip hook \w/.test(command);
}
