// Opens a zip that is a member of another. It may be gigabytes long and holds private files, so it is neither held in
// memory nor written to disk.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader, type ZipFile } from "yauzl";

/** A zip's list of members is at its end, and is read in many small pieces. This much holds about 50,000 entries. */
const TAIL_BYTES = 8_000_000;

/** A place in a member's bytes. `pending` is what has been read from the stream and not yet used, and starts at `position`. */
interface Cursor {
  chunks: AsyncIterator<Buffer>;
  pending: Buffer;
  position: number;
}

/**
 * Reads any range of a member. A compressed one can only be read from its start, so the last read's cursor is kept, and
 * reads that move forward cost one pass in all.
 */
class MemberReader extends RandomAccessReader {
  readonly #zip: ZipFile;
  readonly #entry: Entry;
  #idle: Cursor | undefined;
  #tail: { start: number; bytes: Buffer } | undefined;

  constructor(zip: ZipFile, entry: Entry) {
    super();
    this.#zip = zip;
    this.#entry = entry;
  }

  async loadTail(): Promise<void> {
    const end = this.#entry.uncompressedSize;
    const start = Math.max(0, end - TAIL_BYTES);
    this.#tail = { start, bytes: await buffer(this.#range(start, end)) };
  }

  #inTail(start: number, end: number): Buffer | undefined {
    const tail = this.#tail;
    return tail && start >= tail.start ? tail.bytes.subarray(start - tail.start, end - tail.start) : undefined;
  }

  #keep(cursor: Cursor | undefined): void {
    void this.#idle?.chunks.return?.();
    this.#idle = cursor;
  }

  async #cursorUpTo(start: number): Promise<Cursor> {
    const idle = this.#idle;
    if (idle && idle.position <= start) {
      this.#idle = undefined;
      return idle;
    }
    this.#keep(undefined);
    const stream = await this.#zip.openReadStreamPromise(this.#entry);
    return { chunks: stream[Symbol.asyncIterator](), pending: Buffer.of(), position: 0 };
  }

  async *#range(start: number, end: number): AsyncGenerator<Buffer> {
    if (!this.#entry.isCompressed()) return yield* await this.#zip.openReadStreamPromise(this.#entry, { start, end });
    const cursor = await this.#cursorUpTo(start);
    try {
      while (cursor.position < end) {
        if (!cursor.pending.length) {
          const { done, value } = await cursor.chunks.next();
          if (done) return;
          cursor.pending = value;
        }
        const used = cursor.pending.subarray(0, end - cursor.position);
        const wanted = used.subarray(Math.max(0, start - cursor.position));
        cursor.pending = cursor.pending.subarray(used.length);
        cursor.position += used.length;
        if (wanted.length) yield wanted;
      }
    } finally {
      this.#keep(cursor);
    }
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#inTail(start, end) ?? this.#range(start, end), { objectMode: false });
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    callback: (error: Error | null, bytesRead?: number) => void,
  ): void {
    const bytes = this.#inTail(position, position + length);
    if (bytes) setImmediate(callback, null, bytes.copy(target, offset));
    else super.read(target, offset, length, position, callback);
  }

  override close(callback: (error: Error | null) => void): void {
    this.#keep(undefined);
    setImmediate(callback, null);
  }
}

export async function openInnerZip(
  zip: ZipFile,
  entry: Entry,
  options: { autoClose: boolean; decodeStrings: boolean },
): Promise<ZipFile> {
  const reader = new MemberReader(zip, entry);
  await reader.loadTail();
  return fromRandomAccessReaderPromise(reader, entry.uncompressedSize, options);
}
