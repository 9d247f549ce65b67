// Rewrites a simple regular expression on a file's path as globs that match the same files.

const MAX_GLOBS = 24;
const MAX_CHARS = 300;
/** An innermost group, and whether it is optional. */
const GROUP = /(?<!\\)\((?:\?:)?([^()]*)\)(\?)?/;
/** A class that only lists letters or digits, or a single character that is optional. */
const CHOICE = /\[(\w+)\]|(\\\W|\w)\?/;

/** Every way through an expression's groups, alternatives and optional parts. */
function spellings(source: string): string[] | undefined {
  const done: string[] = [];
  const pending = [source];
  for (let each = pending.shift(); each !== undefined; each = pending.shift()) {
    if (pending.length + done.length > MAX_GLOBS) return undefined;
    const text = each;
    const [, inner, isOptional] = GROUP.exec(text) ?? [];
    const [, letters, optional] = CHOICE.exec(text) ?? [];
    if (inner !== undefined)
      pending.push(...[...inner.split("|"), ...(isOptional ? [""] : [])].map((way) => text.replace(GROUP, () => way)));
    else if (text.includes("|")) pending.push(...text.split("|"));
    else if (letters ?? optional)
      pending.push(...(letters ? [...letters] : [optional ?? "", ""]).map((way) => text.replace(CHOICE, () => way)));
    else done.push(text);
  }
  return done;
}

/** The expression is tried on an absolute path, so what it matches may start anywhere. */
function globOf(spelling: string): string | undefined {
  const isAtEnd = spelling.endsWith("$");
  const inner = spelling.replace(/^\^?(?:\.[*+])?/, "").replace(/(?:\.[*+])?\$?$/, "");
  if (!/^(?:[\w/@ -]|\\[./-]|\.[*+]?)+$/.test(inner)) return undefined;
  const literal = inner
    .replace(/\/(?<!\\)\.[*+]/g, "/**/*")
    .replace(/(?<!\\)\.[*+]/g, "*")
    .replaceAll("\\", "");
  const start = literal.startsWith("/") || /^\^[^.]/.test(spelling) ? "**/" : "**/*";
  const isClosed = isAtEnd && !/\.[*+]\$$/.test(spelling);
  const openEnd = literal.endsWith("/") ? "**" : "*/**";
  return `${start}${literal.replace(/^\//, "")}${isClosed ? "" : openEnd}`;
}

/** Returns `undefined` for an expression that globs cannot say. */
export function globsOfRegex(source: string): string[] | undefined {
  const globs = source.length > MAX_CHARS ? undefined : spellings(source)?.map(globOf);
  return globs?.every((glob) => glob !== undefined) ? [...new Set(globs)] : undefined;
}
