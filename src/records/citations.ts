import { derivedId } from "./hash.ts";

export interface Citation {
  file: string;
  /** Lines from 1, inclusive. Absent for a whole file. */
  range?: [number, number];
}

/** Reads `FILE`, `FILE:LINE` or `FILE:FROM-TO`. */
export function parsePlace(written: string): Citation {
  const match = /^(.+):(\d+)(?:-(\d+))?$/.exec(written);
  return match?.[1] ? { file: match[1], range: [Number(match[2]), Number(match[3] ?? match[2])] } : { file: written };
}

/** A place and a fingerprint of its text. Layout, quote style and trailing punctuation do not count. */
export function renderCitation({ file, range }: Citation, text: string): string {
  const essence = text.replace(/[\s,;]+/g, "").replace(/['`]/g, '"');
  const fingerprint = derivedId(essence);
  return `${file}${range ? `:${range[0]}-${range[1]}` : ""} ${fingerprint}`;
}

/** The file of a stored citation. */
export function citedFile(stored: string): string {
  return parsePlace(stored.replace(/ [0-9a-z]{10}$/, "")).file;
}
