import { join } from "node:path";
import { decode } from "../records/encoding.ts";
import type { Settings } from "../records/settings.ts";
import { bytesIfPresent } from "../store/read-file.ts";
import type { Project } from "./project.ts";

const DEFAULTS: Settings = { keepChats: true, chatDays: 90, receiptDays: 30 };
/** While the person's wishes cannot be read, nothing new is kept and nothing old is deleted. */
const CAUTIOUS: Settings = { keepChats: false, chatDays: Number.POSITIVE_INFINITY, receiptDays: 10_000 };

export async function settingsOf({ places, warn }: Project): Promise<Settings> {
  const path = join(places.home, "settings.json");
  const bytes = bytesIfPresent(path);
  if (!bytes) return DEFAULTS;
  const given = (await import("../records/settings.ts")).parseSettings(decode(bytes)?.text ?? "");
  if (typeof given !== "string") return { ...DEFAULTS, ...given };
  warn({ code: "bad-settings", path, message: given, fix: "Correct the file. Until then no chats are kept." });
  return CAUTIOUS;
}
