import { join } from "node:path";
import { decode, NOT_TEXT } from "../records/encoding.ts";
import type { Settings } from "../records/settings.ts";
import { unknownSettings } from "../records/unknown-keys.ts";
import { bytesIfPresent } from "../store/files/read-file.ts";
import type { Project } from "./project.ts";

const DEFAULTS: Settings = {
  keepChats: true,
  chatDays: 90,
  receiptDays: 30,
  model: {},
  embeddings: {},
  autoSynthesis: "cues",
  synthesisTokens: 30_000,
};
/** These apply while the settings file cannot be read, so that nothing new is kept and nothing old is deleted. */
const WHILE_UNREADABLE: Settings = {
  ...DEFAULTS,
  autoSynthesis: "off",
  keepChats: false,
  chatDays: Number.POSITIVE_INFINITY,
  receiptDays: 10_000,
};
const UNTIL_THEN = "Until then none of it is used, and no chats are kept.";

export function settingsPath({ places }: Project): string {
  return join(places.home, "settings.json");
}

export async function settingsOf(project: Project): Promise<Settings> {
  const path = settingsPath(project);
  const bytes = bytesIfPresent(path);
  if (!bytes) return DEFAULTS;
  const text = decode(bytes)?.text;
  if (text === undefined) {
    project.warn({ ...NOT_TEXT, code: "bad-settings", path, fix: `${NOT_TEXT.fix} ${UNTIL_THEN}` });
    return WHILE_UNREADABLE;
  }
  const given = (await import("../records/settings.ts")).parseSettings(text);
  if (typeof given !== "string") {
    for (const problem of unknownSettings(path, text, given)) project.warn(problem);
    return { ...DEFAULTS, ...given };
  }
  project.warn({
    code: "bad-settings",
    path,
    message: given,
    fix: `Correct the file. ${UNTIL_THEN}`,
  });
  return WHILE_UNREADABLE;
}
