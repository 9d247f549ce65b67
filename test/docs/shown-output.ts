// Compares a command's real output with what a page shows for it.

/** An id as the manual writes one: ten characters, with a letter and a digit. */
const SHOWN_ID = /\b(?=[a-z]*\d)(?=\d*[a-z])[0-9a-z]{10}\b/g;
const DATE = /\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)?)?)?/g;

/** Ids are random, so each id on a page stands for the real one that was first printed in its place. */
export function pageIds() {
  const real = new Map();
  const withRealIds = (text) => text.replace(SHOWN_ID, (id) => real.get(id) ?? id);

  /** Any date matches any other. `…` stands for any text within a line, or for any lines if it is alone on one. */
  function isShownAs(output, shown) {
    const expected = withRealIds(shown);
    const newIds = [];
    const linePattern = (line) =>
      line
        .replace(DATE, "\0")
        .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
        .replace(SHOWN_ID, (id) => {
          if ([...real.values()].includes(id)) return id;
          if (newIds.includes(id)) return `\\k<id${id}>`;
          newIds.push(id);
          return `(?<id${id}>[0-9a-z]{10})`;
        })
        .replaceAll("\0", DATE.source)
        .replaceAll("…", ".*");
    const pattern = linesOf(expected).map((line) => (line.trim() === "…" ? "(?:.*\n)*?" : `${linePattern(line)}\n`));
    const lines = linesOf(output).map((line) => `${line}\n`);
    const match = new RegExp(`^${pattern.join("")}$`).exec(lines.join(""));
    if (match) for (const id of newIds) real.set(id, match.groups[`id${id}`]);
    return match !== null;
  }
  return { withRealIds, isShownAs };
}

function linesOf(text) {
  const lines = text.trimEnd().split("\n");
  return text.trim() ? lines.map((line) => line.trimEnd()) : [];
}
