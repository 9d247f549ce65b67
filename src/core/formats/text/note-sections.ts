import { oneLine } from "../../records/lines.ts";
import { splitAtHeadings } from "../../records/markdown.ts";

export interface NoteSection {
  /**
   * Its heading, preceded by the headings that it lies under. Only the text right below the document's title has that
   * title.
   */
  trail: string[];
  /** Line indexes: its first, the first after its heading, and the one after its last. */
  start: number;
  bodyStart: number;
  end: number;
}

/** A brief of 2,000 tokens has room for a few records of this size. */
export const MAX_SECTION_CHARS = 1500;

/** The top sections from line `from` on, with the long ones split at their subheadings. */
export function topSections(lines: readonly string[], from: number): NoteSection[] {
  const split = (section: NoteSection, isTop: boolean): NoteSection[] => {
    const inner = lines.slice(section.bodyStart, section.end);
    if (!isTop && inner.join("\n").length <= MAX_SECTION_CHARS) return [section];
    // A heading starts a section unless it lies under an earlier one.
    let level = 6;
    const [lead, ...sections] = splitAtHeadings(inner, (heading) => {
      level = Math.min(level, heading.level);
      return heading.level === level;
    });
    const parts = sections.flatMap(({ heading, start, end }) => {
      const trail = [...(isTop ? [] : section.trail), oneLine(heading?.text ?? "")];
      const first = section.bodyStart + start;
      const isTitle = isTop && !section.trail.length && sections.length === 1 && heading?.level === 1;
      return split({ trail, start: first, bodyStart: first + 1, end: section.bodyStart + end }, isTitle);
    });
    return [{ ...section, end: section.bodyStart + (lead?.end ?? 0) }, ...parts];
  };
  return split({ trail: [], start: from, bodyStart: from, end: lines.length }, true);
}
