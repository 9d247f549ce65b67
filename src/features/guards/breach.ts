// A breach of a guard, and how it is put in words.

import { quotedPattern } from "../../core/records/guard.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip, printable } from "../../core/records/lines.ts";

export type Breach = { id: string } & (
  | {
      sort: "text";
      pattern: string;
      path: string;
      /** From 1. It is unknown if the edit could not be placed in its file. */
      line: number | undefined;
      text: string;
      /** `excused` has a `memslip-allow` comment. `kept` is a changed line that held the text before. */
      standing: "added" | "excused" | "kept";
    }
  | { sort: "file"; path: string; isDeleted: boolean }
  | { sort: "command"; pattern: string; command: string }
  | { sort: "reply"; pattern: string; text: string }
  /** `command` is the one that has to wait. Without one, the end of the turn does. */
  | { sort: "required"; missing: string[]; command: string | undefined; path: string; editedMs: number }
);

export const ALLOW_COMMENT = "memslip-allow";

const QUOTE_CHARS = 200;

const quoted = (text: string): string => clip(printable(text.slice(0, 2000).trim()), QUOTE_CHARS);

export function isExcused(breach: Breach): boolean {
  return breach.sort === "text" && breach.standing === "excused";
}

export function isBroken(breach: Breach): boolean {
  return breach.sort !== "text" || breach.standing === "added";
}

export function whereIn({ path, line }: { path: string; line?: number | undefined }): string {
  return line ? `${path}:${line}` : path;
}

export function commandList(commands: readonly string[]): string {
  return commands.map((command) => `\`${command}\``).join(" and ");
}

export function describe(breach: Breach): string {
  switch (breach.sort) {
    case "text":
      return `${whereIn(breach)} adds ${quotedPattern(breach.pattern)}: ${quoted(breach.text)}`;
    case "file":
      return `this ${breach.isDeleted ? "moves or deletes" : "changes"} ${breach.path}, which is committed`;
    case "command":
      return `the command matches ${quotedPattern(breach.pattern)}: ${quoted(breach.command)}`;
    case "reply":
      return `the answer holds ${quotedPattern(breach.pattern)}: ${quoted(breach.text)}`;
    case "required": {
      const waiting = breach.command ? `\`${quoted(breach.command)}\`` : "the end of the turn";
      return `${commandList(breach.missing)} must pass before ${waiting}, since ${breach.path} has changed`;
    }
  }
}

function identityOf(breach: Breach): unknown[] {
  switch (breach.sort) {
    case "text":
      return [breach.path, breach.text.replace(/[\s!-/:-@[-`{-~]/g, ""), isExcused(breach)];
    case "file":
      return [breach.path];
    case "command":
      return [breach.command];
    case "reply":
      return [breach.text];
    case "required":
      return [breach.editedMs];
  }
}

/** The same for the same breach whenever it is found, even if its line has been moved or formatted. It holds none of the text. */
export function keyOf(breach: Breach): string {
  return derivedId([breach.id, breach.sort, ...identityOf(breach)].join("\n"));
}
