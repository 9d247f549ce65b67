import { spliceLines, splitLines } from "./lines.ts";
import { type Heading, headingOf, scanBlocks, splitAtHeadings } from "./markdown.ts";

/** The fixed sections of logs and hand-offs: the flag that fills each, and its heading. */
export const LOG_SECTIONS = {
  request: "Request",
  changed: "What changed",
  why: "Why",
  pitfalls: "Pitfalls",
  unclear: "Still unclear",
} as const;

export const HANDOFF_SECTIONS = {
  now: "Current work",
  changed: "Recent changes",
  problems: "Active problems",
  findings: "Findings",
  next: "Next steps",
} as const;

type Headings = Readonly<Record<string, string>>;
type Texts<Names extends Headings> = { [Name in keyof Names]?: string | undefined };

export function sectionName(headings: Headings, heading: Heading | undefined): string | undefined {
  const text = heading?.text.toLowerCase().replace(/:$/, "");
  return Object.keys(headings).find((name) => headings[name]?.toLowerCase() === text);
}

/** Returns the text under each fixed heading. `lead` is the text before the first of them. */
export function readSections<Names extends Headings>(body: string, headings: Names): Texts<Names> & { lead: string } {
  const texts: Record<string, string> = {};
  for (const { heading, text } of splitAtHeadings(body.split("\n"), (each) => !!sectionName(headings, each))) {
    const name = sectionName(headings, heading) ?? "lead";
    texts[name] = [texts[name], text].filter(Boolean).join("\n");
  }
  return texts as Texts<Names> & { lead: string };
}

/** One section's lines, and none for an empty one. Its text cannot start another section, or swallow the next in an open fence. */
function sectionLines(headings: Headings, name: string, text = ""): string[] {
  const lines = text ? splitLines(text) : [];
  const { literal, unclosed } = scanBlocks(lines);
  const safe = lines.map((line, index) =>
    !literal[index] && sectionName(headings, headingOf(line)) ? `\\${line.trimStart()}` : line,
  );
  return text ? [`## ${headings[name]}`, ...safe, ...(unclosed ? [unclosed] : []), ""] : [];
}

export function renderSections<Names extends Headings>(headings: Names, texts: Texts<Names>): string {
  return Object.keys(headings)
    .flatMap((name) => sectionLines(headings, name, texts[name]))
    .join("\n")
    .trimEnd();
}

/** Replaces the sections that `texts` names in a file's text, and leaves every other line alone. */
export function replaceSections<Names extends Headings>(file: string, headings: Names, texts: Texts<Names>): string {
  return Object.keys(headings).reduce((text, name) => {
    if (texts[name] === undefined) return text;
    const lines = splitLines(text);
    const sections = splitAtHeadings(lines, (heading) => heading.level <= 2 && !!sectionName(headings, heading));
    const old = sections.find(({ heading }) => sectionName(headings, heading) === name);
    const added = sectionLines(headings, name, texts[name]);
    if (!old) return added.length ? spliceLines(text, lines.length, 0, ["", ...added.slice(0, -1)]) : text;
    return spliceLines(text, old.start, old.end - old.start, old.end === lines.length ? added.slice(0, -1) : added);
  }, file);
}

/** Sections from a Markdown text and from separate values together. Text before any heading goes to `leadTo`. */
export function mergeSections<Names extends Headings>(
  headings: Names,
  markdown: string,
  leadTo: keyof Names,
  given: Texts<Names>,
): Texts<Names> {
  const read = readSections(markdown, headings);
  const merged = Object.keys(headings).map((name) => {
    const parts = [name === leadTo ? read.lead || undefined : undefined, read[name], given[name]].filter(
      (part) => part !== undefined,
    );
    return [name, parts.length ? parts.filter(Boolean).join("\n\n") : undefined];
  });
  return Object.fromEntries(merged);
}

/** All the headings with nothing under them, for a person to fill in. */
export function emptySections(headings: Headings): string {
  return Object.values(headings)
    .map((heading) => `## ${heading}`)
    .join("\n\n");
}
