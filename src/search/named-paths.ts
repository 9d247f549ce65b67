import { shortened } from "./query.ts";

const MAX_PATHS = 20;

/** What looks like a file or a folder in a prompt or a shell command, without quotes, `@` or a line number. */
export function namedPaths(text: string): string[] {
  const words = shortened(text).split(/[\s"'`<>|,;=，。、：；？！“”（）]+/);
  const paths = words.flatMap((word) => {
    const path = word
      .replace(/^[(@[*]+(?![^/]*[)\]]\/)/, "")
      .replace(/(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)?[.:!?)\]*]{0,4}$/, "")
      .replaceAll("\\", "/");
    const isPath =
      /[^/]\/|^\.\w|\w\.[A-Za-z]\w{0,11}$|^[A-Z][a-z]+file$/.test(path) && !path.includes("://") && path.length < 500;
    return isPath ? [path] : [];
  });
  return [...new Set(paths)].slice(0, MAX_PATHS);
}
