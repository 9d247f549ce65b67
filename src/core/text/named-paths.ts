import { shortened } from "./query.ts";

const MAX_PATHS = 20;

const BETWEEN_WORDS = /\]\(|\$\(|[\s"'`<>|,;=&‘’“”«»—，。、：；？！（）「」『』【】]+/;
const QUOTED = /(["'`])([^"'`\n]{1,200})\1/g;
/** In Thai, Japanese, Chinese and Korean, prose runs into a path with no space. */
const UNSPACED = /[\u0e00-\u0eff\u3040-\ud7a3]+/;
const PATH = /[^/]\/|^\.\w|[\w\u00c0-\ud7a3]\.[A-Za-z]\w{0,11}$|^[A-Z][a-z]+file$/;
const LOOKALIKE = /^(?:e\.g|i\.e|and\/or|(?:node|next|nuxt|nest|vue|react|express|three)\.js)$/i;

/** A word without the markup around it, or the place in the file after it. A route's `[id]` keeps its brackets. */
function bare(word: string): string {
  return word
    .replace(/^[(@[*]+(?![^/]*[)\]]\/)/, "")
    .replace(/^file:\/\/(?:\/(?=\w:))?/, "")
    .replaceAll("\\", "/")
    .replace(/(\.\w+)(?:[:#\u0e00-\u0eff\u3040-\ud7a3]|\(\d)[^/]*$/, "$1")
    .replace(/(\/\([^)/]*\)|\/\[[^\]/]*\]+)?(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)?[.:!?)\]*…]{0,4}$/, "$1");
}

/**
 * What looks like a file or a folder in a prompt or a shell command, without quotes, `@` or a line number.
 * Where a path's ends are unclear, each reading is given, the likeliest first.
 */
export function namedPaths(written: string): string[] {
  const text = shortened(written);
  const words = text.split(BETWEEN_WORDS).flatMap((word) => {
    if (/(?<!file):\/\//.test(word)) return [];
    // An extension that is left over from a name in such a script is no file.
    return UNSPACED.test(word) ? [...word.split(UNSPACED).filter((piece) => !/^\.\w+$/.test(piece)), word] : [word];
  });
  const spaced = [...text.matchAll(QUOTED)].flatMap(([, , quoted = ""]) =>
    /^\S.* .*\.\w+$/.test(quoted) ? [quoted] : [],
  );
  const paths = [...words, ...spaced]
    .map(bare)
    .filter((path) => PATH.test(path) && !LOOKALIKE.test(path) && !path.includes("://") && path.length < 500);
  return [...new Set(paths)].slice(0, MAX_PATHS);
}
