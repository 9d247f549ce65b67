// The objects of a JSON array, one at a time, so that memory follows the largest of them and not the file.
import { decode } from "../../../core/records/encoding.ts";

const MAX_OBJECT_MB = 100;
const [QUOTE, BACKSLASH, OPEN, CLOSE, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]');
const BETWEEN = new Set(Buffer.from(" \t\r\n,\uFEFF"));

/** A fault ends the sentence "It ...". */
export type Item = { value: unknown } | { fault: string };

/** The order of the bytes, if a file that starts so is in UTF-16. */
export function utf16Of(start: Buffer): "utf-16le" | "utf-16be" | undefined {
  const encoding = decode(start.subarray(0, 6))?.encoding;
  return encoding === "utf-16le" || encoding === "utf-16be" ? encoding : undefined;
}

export async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for await (const chunk of chunks) {
    if (!convert) {
      const order = utf16Of(chunk);
      const decoder = order && new TextDecoder(order);
      convert = (bytes) => (decoder ? Buffer.from(decoder.decode(bytes, { stream: true })) : bytes);
    }
    yield convert(chunk);
  }
}

function parse(pieces: readonly Buffer[]): Item {
  try {
    return { value: JSON.parse(decode(Buffer.concat(pieces))?.text ?? "") };
  } catch {
    return { fault: "is not valid JSON" };
  }
}

/** Objects that stand alone, or one after another, are read too. */
export async function* jsonObjects(chunks: AsyncIterable<Buffer>): AsyncGenerator<Item> {
  let pieces: Buffer[] = [];
  let [depth, lists, bytes] = [0, 0, 0];
  let [isQuoted, isEscaped, isStray] = [false, false, false];
  const fits = (): boolean => bytes <= MAX_OBJECT_MB * 1e6;

  function itemsIn(chunk: Buffer): Item[] {
    const items: Item[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (isEscaped) isEscaped = false;
      else if (isQuoted) {
        if (byte === BACKSLASH) isEscaped = true;
        else if (byte === QUOTE) isQuoted = false;
      } else if (byte === OPEN) {
        if (depth++ === 0) [start, isStray] = [at, false];
      } else if (depth) {
        if (byte === QUOTE) isQuoted = true;
        else if (byte === CLOSE && --depth === 0) {
          pieces.push(chunk.subarray(start, at + 1));
          items.push(fits() ? parse(pieces) : { fault: `is larger than ${MAX_OBJECT_MB} MB` });
          [pieces, bytes] = [[], 0];
        }
      } else if (byte === OPEN_LIST) lists++;
      else if (byte === CLOSE_LIST) lists--;
      else if (!BETWEEN.has(byte)) {
        if (!isStray) items.push({ fault: "is not a JSON object" });
        [isStray, isQuoted] = [true, byte === QUOTE];
      }
    }
    if (depth) {
      bytes += chunk.length - start;
      if (fits()) pieces.push(chunk.subarray(start));
      else pieces = [];
    }
    return items;
  }

  for await (const chunk of asUtf8(chunks)) yield* itemsIn(chunk);
  if (depth || lists > 0) yield { fault: "is cut short or damaged, and nothing after it could be read" };
}
