import { closeSync, openSync, readSync } from "node:fs";
import { decode } from "../../records/encoding.ts";

const CHUNK_BYTES = 256 * 1024;
/** A longer line holds an image or a dump, and parsing it would take several times its size in memory. */
const MAX_LINE_BYTES = 12 * 1024 * 1024;
const HEAD_BYTES = 120;

interface Parsed {
  value: unknown;
  /** Set for a line that is not UTF-8. */
  isNotText?: boolean;
}

function parse(bytes: Buffer, skips: (head: string) => boolean): Parsed {
  if (skips(bytes.toString("latin1", 0, HEAD_BYTES))) return { value: null };
  // A crash can leave a run of zero bytes in a file, which is damage and not another encoding.
  if (bytes.includes(0)) return { value: undefined };
  const text = decode(bytes)?.text;
  if (text === undefined) return { value: undefined, isNotText: true };
  try {
    return { value: JSON.parse(text.trim()) };
  } catch {
    return { value: undefined };
  }
}

/**
 * A file's lines from a byte offset on, as a stream, each with the offset after it. `value` is null or undefined for a line
 * that is skipped or is not JSON. A last line that is still being written is left for next time.
 */
export function* jsonLines(
  path: string,
  offset: number,
  skips: (head: string) => boolean = () => false,
): Generator<Parsed & { end: number }> {
  const file = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let pieces: Buffer[] = [];
    let position = offset;
    let lineStart = offset;
    for (let size = 1; size > 0; position += size) {
      size = readSync(file, buffer, 0, CHUNK_BYTES, position);
      const chunk = buffer.subarray(0, size);
      let start = 0;
      for (let stop = chunk.indexOf(10); stop >= 0; stop = chunk.indexOf(10, start)) {
        const last = chunk.subarray(start, stop);
        const fits = position + stop - lineStart <= MAX_LINE_BYTES;
        const line = fits ? parse(pieces.length ? Buffer.concat([...pieces, last]) : last, skips) : { value: null };
        pieces = [];
        start = stop + 1;
        lineStart = position + start;
        yield { ...line, end: lineStart };
      }
      if (position + size - lineStart > MAX_LINE_BYTES) pieces = [];
      else if (start < size) pieces.push(Buffer.from(chunk.subarray(start)));
    }
    const value = pieces.length ? parse(Buffer.concat(pieces), () => false).value : undefined;
    if (value && typeof value === "object") yield { value, end: position };
  } finally {
    closeSync(file);
  }
}
