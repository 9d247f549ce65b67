// A source's address, name and ref. They may come with a clone, so none may become an option, a command or a path.

import { clip } from "../../core/records/lines.ts";
import { usageError } from "../../core/records/memory-error.ts";

const URL_FORM = /^(?:https?|ssh|git|file):\/\/[^-\s]/;
const SSH_FORM = /^(?:\w[\w.-]*@)?\w[\w.-]+:(?![:-]|\/\/)\S/;

/** Whether an address is for git, rather than a folder. */
export function isUrl(address: string): boolean {
  if (URL_FORM.test(address) || SSH_FORM.test(address)) return true;
  if (!/^[\w+.-]{2,}:|^-/.test(address)) return false;
  throw usageError(
    `"${clip(withoutCredentials(address), 80)}" is not an address that memslip reads.`,
    "Give a folder, or a git URL that starts with https://, ssh://, git://, file:// or USER@HOST:.",
  );
}

/** Over HTTP a token may stand as the user's name or in the query, so those go too. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(https?:\/\/)(?:[^/\s]*@)?([^?\s]*)(?:\?[^\s']*)?/gi, "$1$2")
    .replace(/(:\/\/[^/:@\s]*):[^/\s]*@/g, "$1@");
}

export function lastPartOf(address: string): string {
  const parts = address.split(/[\\/:]/).filter((part) => part && part !== ".git" && part !== ".memory");
  return parts.at(-1)?.replace(/\.git$/, "") ?? "";
}

export function defaultName(address: string): string {
  return (
    lastPartOf(address)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 40) ?? "source"
  );
}

export function checkedName(name: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,39}$/.test(name) && !/^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(name)) return name;
  throw usageError(`"${clip(name, 60)}" cannot be a source's name.`, "Use up to 40 small letters, digits and hyphens.");
}

export function checkedRef(ref = "HEAD"): string {
  if (/^\w[\w./@+-]*$/.test(ref)) return ref;
  throw usageError(`"${clip(ref, 60)}" is not a ref.`, "Give a branch, a tag or a whole commit hash.");
}
