import { derivedId } from "./hash.ts";
import { SUPERSEDED_FOLDER } from "./layout.ts";
import type { Scope } from "./record.ts";

const ID_IN_NAME = /--([0-9a-z]{10})\.md$/;

/** Whether memslip named a file. */
export function hasIdInName(path: string): boolean {
  return ID_IN_NAME.test(path);
}

/** The id in a file's name, else one derived from its path inside the memory folder. */
export function fileId(inner: string, scope: Scope): string {
  const named = ID_IN_NAME.exec(inner)?.[1];
  if (named) return named;
  const place = inner.replace(`/${SUPERSEDED_FOLDER}/`, "/").normalize("NFC");
  return derivedId(scope === "shared" ? place : `${scope}:${place}`);
}

/**
 * Makes keys for the entries of one file. A key is the entry's name and how often that name came before, so adding
 * other entries does not change it. Ids are derived from these keys.
 */
export function keyMaker(): (name: string) => string {
  const seen = new Map<string, number>();
  return (name) => {
    const count = seen.get(name) ?? 0;
    seen.set(name, count + 1);
    return `${name}\n${count}`;
  };
}

const MAX_IDS = 100;

/** The words of a text that have the shape of an id. */
export function idsIn(text: string): string[] {
  return [...new Set(text.match(/\b[0-9a-z]{10}\b/g))].slice(0, MAX_IDS);
}

/** A record of a project above or below keeps this much of its id. */
export const KEPT_ID_CHARS = 6;

/** The id, or the start of one, that a link gives by itself or in a file's name. It is "" if the link has neither. */
export function idInLink(target: string): string {
  return /^(?:.*--)?([0-9a-z]{4,10})(?:\.md)?$/.exec(target)?.[1] ?? "";
}
