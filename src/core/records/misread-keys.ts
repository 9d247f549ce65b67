// Front matter that its writer meant to have an effect, and that would otherwise have none and say nothing.

import { isSet } from "./decision-status/standing.ts";
import type { Fields } from "./front-matter.ts";
import { GUARD_KEYS } from "./guard.ts";
import { type Kind, kindName, type Report, type Scope, STATEMENT_KINDS } from "./record.ts";

const RULES: readonly Kind[] = ["rule", "decision"];

/** Each key that changes when a record is sent: the kinds that take it, and other names that people give it. */
const KEYS: Readonly<Record<string, { kinds: readonly Kind[]; otherNames: string }>> = {
  paths: { kinds: [...STATEMENT_KINDS, "log"], otherNames: "path glob globs file files applyto appliesto" },
  tags: { kinds: [...STATEMENT_KINDS, "log"], otherNames: "tag" },
  cites: { kinds: [...STATEMENT_KINDS, "log"], otherNames: "cite citation citations" },
  when: { kinds: [...STATEMENT_KINDS, "log"], otherNames: "trigger triggers" },
  supersedes: { kinds: [...STATEMENT_KINDS, "log"], otherNames: "supersede supercede supercedes superseeds replaces" },
  amends: { kinds: STATEMENT_KINDS, otherNames: "amend" },
  expires: { kinds: ["fact"], otherNames: "expire expiry expiration expiresat expireson expirydate until validuntil" },
  pin: { kinds: RULES, otherNames: "pinned" },
  ...Object.fromEntries(
    Object.values(GUARD_KEYS).map((key) => [key, { kinds: RULES, otherNames: `${bare(key)} ${bare(key)}s` }]),
  ),
};

function bare(key: string): string {
  return key.replace(/[-_ ]/g, "");
}

const MEANT = new Map(
  Object.entries(KEYS).flatMap(([key, { otherNames }]) => [key, ...otherNames.split(" ")].map((name) => [name, key])),
);

function reportKey(kind: Kind, key: string, report: Report): void {
  const meant = MEANT.get(key) ?? MEANT.get(bare(key));
  const code = /^(?:forbid|require|before)/.test(key) ? "bad-guard" : "misread-key";
  const kinds = KEYS[meant ?? ""]?.kinds;
  if (kinds && !kinds.includes(kind))
    report(
      code,
      `A ${kindName(kind)} cannot have "${key}", so it has no effect.`,
      `Remove it, or move the file to the folder of ${kinds[0]}s.`,
    );
  else if (meant && meant !== key) report(code, `"${key}" is not read, so it has no effect.`, `Write "${meant}".`);
  else if (!meant && code === "bad-guard" && key.startsWith("forbid"))
    report(code, `"${key}" is no key of a guard.`, `Write one of ${Object.values(GUARD_KEYS).join(", ")}.`);
}

export const CALLS_ITSELF_PRIVATE = "It calls itself private, but all that is in this folder is shared through git.";

export function reportMisreadKeys(kind: Kind, scope: Scope, fields: Fields, report: Report): void {
  const isPrivate = isSet(fields.private) || /^(?:private|personal)$/i.test(`${fields.scope ?? fields.visibility}`);
  if (isPrivate && scope === "shared")
    report(
      "misread-key",
      CALLS_ITSELF_PRIVATE,
      "Save its text with `memslip remember --private`, and delete the file.",
    );
  if (!STATEMENT_KINDS.includes(kind) && kind !== "log") return;
  for (const [key, value] of Object.entries(fields)) if (isSet(value)) reportKey(kind, key, report);
}
