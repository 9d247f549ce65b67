// A key that this version does not know is ignored, so that a newer one can add keys. Most are slips of the pen.
import { decode } from "../../records/encoding.ts";
import { parseSettings } from "../../records/settings.ts";
import { readConfigText } from "../../store/config.ts";
import { bytesIfPresent } from "../../store/files/read-file.ts";
import { CONFIG_PATH } from "../../store/places.ts";
import type { Project } from "../project/project.ts";
import { settingsPath } from "../project/settings.ts";
import type { Finding } from "./finding.ts";

const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The keys that were given and that parsing left out. */
function ignoredKeys(given: unknown, parsed: unknown): string[] {
  if (!isPlain(given) || !isPlain(parsed)) return [];
  return Object.keys(given).flatMap((key) =>
    Object.hasOwn(parsed, key) ? ignoredKeys(given[key], parsed[key]).map((inner) => `${key}.${inner}`) : key,
  );
}

function unknownSettings(path: string, text: string, parsed: object): Finding[] {
  return ignoredKeys(JSON.parse(text), parsed).map((key) => ({
    code: "unknown-setting",
    path,
    isAdvice: true,
    message: `"${key}" is no setting of this version, and has no effect.`,
    fix: "Correct or remove it, or upgrade memslip.",
  }));
}

export function checkSettings(project: Project): Finding[] {
  const path = settingsPath(project);
  const bytes = bytesIfPresent(path);
  const text = bytes ? (decode(bytes)?.text ?? "") : "{}";
  const own = parseSettings(text);
  return [
    ...unknownSettings(CONFIG_PATH, readConfigText(project.places.root), project.config),
    ...(typeof own === "string"
      ? [{ code: "bad-settings", path, isAdvice: true, message: own, fix: "Correct the file." }]
      : unknownSettings(path, text, own)),
  ];
}
