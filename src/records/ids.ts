import { createHash } from "node:crypto";
import { SUPERSEDED_FOLDER } from "./layout.ts";
import type { Scope } from "./record.ts";

const ID_LENGTH = 10;

/** Ten characters of `[0-9a-z]` from the first eight of some bytes. */
export function idFromBytes(bytes: Buffer): string {
  return bytes.readBigUInt64BE().toString(36).padStart(ID_LENGTH, "0").slice(-ID_LENGTH);
}

/** The same text gives the same id on every machine. Stored ids depend on this, so it never changes. */
export function derivedId(text: string): string {
  return idFromBytes(createHash("sha256").update(text).digest());
}

/** The id in a file's name, else one derived from its path inside the memory folder. */
export function fileId(inner: string, scope: Scope): string {
  const named = /--([0-9a-z]{10})\.md$/.exec(inner)?.[1];
  if (named) return named;
  const place = inner.replace(`/${SUPERSEDED_FOLDER}/`, "/").normalize("NFC");
  return derivedId(scope === "shared" ? place : `${scope}:${place}`);
}
