import { oneLine } from "../../records/lines.ts";
import { splitAtHeadings } from "../../records/markdown.ts";

export interface Piece {
  /** Its heading after those that it lies under. The document's title is given only to the text right below it. */
  trail: string[];
  /** Line indexes: its first, the first after its heading, and the one after its last. */
  start: number;
  bodyStart: number;
  end: number;
}

/** A brief of 2,000 tokens has room for a few records of this size. */
export const MAX_SECTION_CHARS = 1500;

/** The top sections from line `from` on, with the long ones split at their subheadings. */
export function topSections(lines: readonly string[], from: number): Piece[] {
  const split = (piece: Piece, isTop: boolean): Piece[] => {
    const inner = lines.slice(piece.bodyStart, piece.end);
    if (!isTop && inner.join("\n").length <= MAX_SECTION_CHARS) return [piece];
    // A heading starts a section unless it lies under an earlier one.
    let level = 6;
    const [lead, ...sections] = splitAtHeadings(inner, (heading) => {
      level = Math.min(level, heading.level);
      return heading.level === level;
    });
    const parts = sections.flatMap(({ heading, start, end }) => {
      const trail = [...(isTop ? [] : piece.trail), oneLine(heading?.text ?? "")];
      const first = piece.bodyStart + start;
      const isTitle = isTop && !piece.trail.length && sections.length === 1 && heading?.level === 1;
      return split({ trail, start: first, bodyStart: first + 1, end: piece.bodyStart + end }, isTitle);
    });
    return [{ ...piece, end: piece.bodyStart + (lead?.end ?? 0) }, ...parts];
  };
  return split({ trail: [], start: from, bodyStart: from, end: lines.length }, true);
}
