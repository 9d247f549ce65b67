// A key that this version does not know is ignored, so that a newer version can add keys. It is still reported, because
// most such keys are typing mistakes.
import { isObject } from "./loose-json.ts";
import type { Problem } from "./record.ts";

function ignoredKeys(given: unknown, parsed: unknown): string[] {
  if (!isObject(given) || !isObject(parsed)) return [];
  return Object.keys(given).flatMap((key) =>
    Object.hasOwn(parsed, key) ? ignoredKeys(given[key], parsed[key]).map((inner) => `${key}.${inner}`) : key,
  );
}

/** The keys of a settings file that parsing left out. */
export function unknownSettings(path: string, text: string, parsed: object): Problem[] {
  return ignoredKeys(JSON.parse(text), parsed).map((key) => ({
    code: "unknown-setting",
    path,
    message: `"${key}" is no setting of this version, and has no effect.`,
    fix: "Correct or remove it, or upgrade memslip.",
  }));
}
