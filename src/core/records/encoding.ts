export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

export interface Decoded {
  /** Line ends are as in the file. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

const BOM = "\uFEFF";
// Node 20 decodes windows-1252 as Latin-1, which lacks these at 0x80 to 0x9F.
const WINDOWS_EXTRAS = "€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";

function utf16Order(bytes: Buffer): Encoding | undefined {
  if (bytes.length < 2 || bytes.length % 2) return undefined;
  const zeroAt = (start: number): boolean =>
    [0, 2, 4].every((step) => bytes[start + step] === 0 && Boolean(bytes[1 - start + step]));
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || zeroAt(1)) return "utf-16le";
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || zeroAt(0)) return "utf-16be";
  return undefined;
}

function decodeAny(bytes: Buffer): [string, Encoding] {
  const order = utf16Order(bytes);
  if (order) return [(order === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le"), order];
  const text = bytes.toString("utf8");
  if (!text.includes("\uFFFD") || Buffer.from(text).equals(bytes)) return [text, "utf-8"];
  // Stray bytes are read as Windows would, and the valid UTF-8 around them stays as it is.
  const mended = bytes
    .toString("latin1")
    .replace(/[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[\x80-\x9F]/g, (run) =>
      run.length > 1 ? Buffer.from(run, "latin1").toString() : WINDOWS_EXTRAS.charAt(run.charCodeAt(0) - 0x80),
    );
  return [mended, "windows-1252"];
}

/** Text from a file's bytes, however an editor saved them; nothing for a binary file. */
export function decode(bytes: Buffer): Decoded | undefined {
  const [text, encoding] = decodeAny(bytes);
  if (text.includes("\0")) return undefined;
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

/** The inverse of `decode`; nothing for a file that was not Unicode, whose bytes cannot all be kept. */
export function encode({ text, encoding, bom }: Decoded): Buffer | undefined {
  if (encoding === "windows-1252") return undefined;
  const bytes = Buffer.from((bom ? BOM : "") + text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
