/** Blanks memslip's own block in an instruction file. Its line ends stay, so that other lines keep their numbers. */
export function blankOwnBlock(text: string): string {
  return text.replace(/<!-- memslip:start -->[\s\S]{0,5000}?<!-- memslip:end -->/, (block) =>
    block.replace(/[^\r\n]/g, ""),
  );
}
