// Breaks lines between words while they stream in. Code and commands are left whole, so that they can be copied.
const MAX_WORD = 30;
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]|\p{Emoji_Presentation}/u;
// biome-ignore lint/suspicious/noControlCharactersInRegex: memslip's own colours take no room
const PIECES = /\x1b\[\d+m|[\s\S]/gu;

/** Returns a function from each piece of a text to what should be written for it. */
export function createLineWrapper(columns: number): (text: string) => string {
  let line = "";
  let word = "";
  let column = 0;
  let wordWidth = 0;
  let isCode = false;
  const next = (piece: string): string => {
    if (piece === "\n") {
      if (/^\s*```/.test(line)) isCode = !isCode;
      line = "";
      word = "";
      column = 0;
      wordWidth = 0;
      return piece;
    }
    word += piece;
    if (piece.startsWith("\x1b") || /\p{M}/u.test(piece)) return piece;
    if (line.length < MAX_WORD) line += piece;
    const width = WIDE.test(piece) ? 2 : 1;
    column += width;
    wordWidth += width;
    if (width > 1 || /\s/.test(piece)) {
      word = "";
      wordWidth = 0;
    }
    if (column > columns) column -= columns;
    if (column < columns || wordWidth > MAX_WORD || isCode || /^(?:fix: memslip| {4}|\t)/.test(line)) return piece;
    if (width > 1 || wordWidth >= column) return piece;
    // The start of the word is already on the screen, so it is erased and written again on the next line.
    const moved = word ? `${"\b".repeat(wordWidth - 1)}\x1b[K\n${word}` : "\n";
    column = wordWidth;
    return moved;
  };
  return (text) => (Number.isFinite(columns) ? text.replace(PIECES, next) : text);
}
