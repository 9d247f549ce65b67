import picomatch from "picomatch";

/** A glob, ready to be looked up by path and matched with no parser. */
export interface CompiledGlob {
  /** The folder or file under which every match lies; "" for the whole project. */
  base: string;
  /** A regular expression's source. Absent if everything under `base` matches. */
  pattern?: string;
}

// Matching can take time that grows as a power of the number of stars, and globs come with a clone.
const MAX_STARS = 6;
const MAX_CHARS = 1000;
/** Stars that alternate with braces in one name, as in `*{a,b}*{a,b}*{a,b}*`. */
const STARS_BETWEEN_BRACES = /(?:\}[^/*}]*\*[^/}]*){3}/;
/** In picomatch's expression: a star, and the text between it and the name's next star. */
const INNER_STAR = /\[\^\/\]\*\?((?:\\[^/]|\[\^\/\](?!\*)|[^\\()[\]|/*?^$])+)(?=\[\^\/\]\*\?)/g;
const NOT_TOO_DEEP = "^(?!(?:[^/]*/){32})";

/** A star with another after it need try only the first place at which its text fits. */
function withoutBacktracking(source: string): string {
  return source.replace(INNER_STAR, "(?:(?!$1)[^/])*$1");
}

/**
 * As in .gitignore, a glob with no slash matches at any depth and a folder covers what is in it.
 * Brackets and parentheses are literal, because route folders such as `[id]` and `(shop)` use them.
 */
export function compileGlob(written: string): CompiledGlob {
  if (written.length > MAX_CHARS) return { base: written.slice(0, MAX_CHARS) };
  const whole = written.normalize("NFC");
  const glob = whole.replace(/(?:\/\*\*(?:\/\*)?|\/)+$/, "").replace(/^\*\*$/, "");
  const magic = glob.search(/[*?{]/);
  if (magic < 0) return { base: glob };
  const base = glob.slice(0, Math.max(0, glob.lastIndexOf("/", magic)));
  if ((glob.match(/\*+/g)?.length ?? 0) > MAX_STARS || STARS_BETWEEN_BRACES.test(glob)) return { base };
  const escaped = (written.includes("/") ? glob : `**/${glob}`).replace(/[[\]()]/g, "\\$&");
  const sourceOf = (each: string): string =>
    (glob.split("**").length > 3 ? NOT_TOO_DEEP : "") +
    withoutBacktracking(picomatch.makeRe(each, { dot: true, noextglob: true, nonegate: true, windows: false }).source);
  // `src/*` means the entries of src, and no deeper.
  const isDeep = glob !== whole || !glob.endsWith("*");
  return { base, pattern: isDeep ? `${sourceOf(escaped)}|${sourceOf(`${escaped}/**`)}` : sourceOf(escaped) };
}

function sourceOfGlob({ base, pattern }: CompiledGlob): string {
  return pattern ?? (base ? `${base.replace(/[^\w/]/g, "\\$&")}(?:/|$)` : "");
}

/** Compiles a record's paths. One that starts with `!` takes files away from the others, or from the whole project. */
export function compileGlobs(paths: readonly string[]): CompiledGlob[] {
  const included = paths.filter((path) => !path.startsWith("!")).map(compileGlob);
  const excluded = paths.filter((path) => path.startsWith("!")).map((path) => compileGlob(path.slice(1)));
  if (!excluded.length) return included;
  const notExcluded = `^(?!${excluded.map(sourceOfGlob).join("|")})`;
  return (included.length ? included : [{ base: "" }]).map(({ base, pattern = "" }: CompiledGlob) => ({
    base,
    pattern: `${notExcluded}(?:${pattern})`,
  }));
}
