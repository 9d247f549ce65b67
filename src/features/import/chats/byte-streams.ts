// A file's bytes, or those of the conversations in a zip, without unpacking anything to disk.
import { closeSync, createReadStream, openSync, readSync, statSync } from "node:fs";
import type { Entry, ZipFile } from "yauzl";

const CONVERSATIONS = /(?:^|\/)conversations(?:[-_]\d+)?\.json$/i;
/** OpenAI's privacy portal has `User Online Activity/Conversations__….zip`, and Claude.ai `conversations-000.zip`. */
const CONVERSATIONS_ZIP = /(?:^|\/)conversations[^/]*\.zip$/i;
/** macOS adds a `._` file beside each that it zips. */
const ANY_ZIP = /(?:^|\/)(?!\._)[^/]+\.zip$/i;
/** This allows for an export that has zips inside, and was then zipped again. */
const MAX_DEPTH = 3;
const MAX_INNER_ZIPS = 200;
// Names are never used as paths, so an odd one need not stop the reading.
const OPTIONS = { autoClose: false, decodeStrings: false };

export interface ByteStream {
  /** Its path inside the zip, through any inner zips. */
  member: string | undefined;
  bytes: number;
  /** The stream is valid only until the next one is requested. */
  open(): Promise<AsyncIterable<Buffer>>;
}

export function readFirstBytes(path: string, bytes: number): Buffer {
  const file = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(bytes);
    return buffer.subarray(0, readSync(file, buffer, 0, bytes, 0));
  } finally {
    closeSync(file);
  }
}

export function isZip(path: string): boolean {
  return readFirstBytes(path, 4).toString("latin1") === "PK\x03\x04";
}

interface Member {
  name: string;
  entry: Entry;
}

/** The members to read, in the order of their bytes. Other zips in an export are the person's uploads, and stay closed. */
async function wantedMembers(zip: ZipFile): Promise<Member[]> {
  const named: Member[] = [];
  const otherZips: Member[] = [];
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString().replaceAll("\\", "/");
    if (CONVERSATIONS.test(name) || CONVERSATIONS_ZIP.test(name)) named.push({ name, entry });
    else if (ANY_ZIP.test(name) && otherZips.length <= MAX_INNER_ZIPS) otherZips.push({ name, entry });
  }
  const offsetOf = ({ entry }: Member): number => entry.relativeOffsetOfLocalHeader;
  return (named.length ? named : otherZips).sort((a, b) => offsetOf(a) - offsetOf(b));
}

/** Closes `zip` at the end. An inner zip that cannot be read becomes a stream that fails, so that the others are still read. */
async function* streamsIn(zip: ZipFile, outerNames: string[], opened: { zips: number }): AsyncGenerator<ByteStream> {
  try {
    for (const { name, entry } of await wantedMembers(zip)) {
      const names = [...outerNames, name];
      const member = names.join("/");
      if (CONVERSATIONS.test(name)) {
        yield { member, bytes: entry.uncompressedSize, open: () => zip.openReadStreamPromise(entry) };
        continue;
      }
      if (opened.zips > MAX_INNER_ZIPS) return;
      try {
        if (++opened.zips > MAX_INNER_ZIPS)
          throw new Error(`only ${MAX_INNER_ZIPS} inner zips are opened, so unzip the outer one`);
        if (names.length >= MAX_DEPTH)
          throw new Error(`zips are opened only ${MAX_DEPTH} deep, so unzip the outer one`);
        const { openInnerZip } = await import("./inner-zip.ts");
        yield* streamsIn(await openInnerZip(zip, entry, OPTIONS), names, opened);
      } catch (error) {
        yield { member, bytes: 0, open: () => Promise.reject(error) };
      }
    }
  } finally {
    zip.close();
  }
}

/** The file itself, or if it is a zip, the lists of conversations in it and in the zips that it holds. */
export async function* byteStreams(path: string): AsyncGenerator<ByteStream> {
  if (!isZip(path))
    return yield { member: undefined, bytes: statSync(path).size, open: async () => createReadStream(path) };
  yield* streamsIn(await (await import("yauzl")).openPromise(path, OPTIONS), [], { zips: 0 });
}
