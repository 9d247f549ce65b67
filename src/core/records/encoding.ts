// Bytes to text and back. A byte-order mark says which encoding a file has, and a file without one is UTF-8.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { codeOf, MemoryError } from "./memory-error.ts";

export interface Decoded {
  /** Line ends are as in the file. */
  text: string;
  encoding: "utf-8" | "utf-16le" | "utf-16be";
  bom: boolean;
}

const NOT_TEXT_CAUSE = "is not text in UTF-8, or in UTF-16 with a byte-order mark";

/** The problem of a file that `decode` refuses. */
export const NOT_TEXT = {
  code: "not-text",
  message: `It ${NOT_TEXT_CAUSE}, and was not read.`,
  fix: "Unless it is binary, convert it to UTF-8: in an editor, or with `iconv -f GBK -t UTF-8` and its own encoding in place of GBK.",
};

export function notTextError(name: string): MemoryError {
  return new MemoryError(NOT_TEXT.code, `${name} ${NOT_TEXT_CAUSE}.`, { hint: NOT_TEXT.fix });
}

export function encodingOf(bytes: Uint8Array): Decoded["encoding"] {
  return getBOMEncoding(bytes) ?? "utf-8";
}

function isInvalidData(error: unknown): boolean {
  return codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
}

/** Returns `undefined` for a binary file, and for text in any other encoding. */
export function decode(bytes: Uint8Array): Decoded | undefined {
  const encoding = encodingOf(bytes);
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : { text, encoding, bom: getBOMEncoding(bytes) !== null };
  } catch (error) {
    if (isInvalidData(error)) return undefined;
    throw error;
  }
}

/** Like `decode`, but throws an error that names the source where `decode` returns `undefined`. */
export function requireText(bytes: Uint8Array, name: string): string {
  const decoded = decode(bytes);
  if (!decoded) throw notTextError(name);
  return decoded.text;
}

/** Like `requireText`, for a stream. The text before the first invalid chunk is still yielded. */
export async function* decodeChunks(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of chunks) {
      decoder ??= new TextDecoder(encodingOf(chunk), { fatal: true });
      const text = decoder.decode(chunk, { stream: true });
      if (text.includes("\0")) throw notTextError(name);
      yield text;
    }
    // This throws if the stream ended in the middle of a character.
    decoder?.decode();
  } catch (error) {
    throw isInvalidData(error) ? notTextError(name) : error;
  }
}

/** Invalid bytes become U+FFFD, so the result is only for looking something up. It must never be sent or saved. */
export function decodeLossily(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** The inverse of `decode`. */
export function encode({ text, encoding, bom }: Decoded): Buffer {
  const bytes = Buffer.from(bom ? `\uFEFF${text}` : text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
