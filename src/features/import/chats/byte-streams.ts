// A file's bytes, or those of some of a zip's members, without unpacking anything to disk.
import { closeSync, createReadStream, openSync, readSync, statSync } from "node:fs";

export interface ByteStream {
  /** Its path inside the zip. */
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

/** The file itself, or if it is a zip, the members whose paths match. */
export async function* byteStreams(path: string, members: RegExp): AsyncGenerator<ByteStream> {
  if (!isZip(path))
    return yield { member: undefined, bytes: statSync(path).size, open: async () => createReadStream(path) };
  // Names are never used as paths, so an odd one need not stop the reading.
  const zip = await (await import("yauzl")).openPromise(path, { autoClose: false, decodeStrings: false });
  try {
    for await (const entry of zip.eachEntry()) {
      const member = entry.fileNameRaw.toString().replaceAll("\\", "/");
      if (members.test(member))
        yield { member, bytes: entry.uncompressedSize, open: () => zip.openReadStreamPromise(entry) };
    }
  } finally {
    zip.close();
  }
}
