// Keeps the person's copy of the plugins at the version of the installed memslip.

import { join } from "node:path";
import type { Env } from "../../core/hosts/host.ts";
import { PLUGIN } from "../../core/hosts/plugin.ts";
import { pluginFolder } from "../../core/hosts/wired.ts";
import { objectIn } from "../../core/records/loose-json.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";

export async function followUpgrade(env: Env): Promise<void> {
  const manifest = objectIn(textIfPlain(join(pluginFolder(env), ".claude-plugin/plugin.json")) ?? "");
  if (manifest && manifest.version !== PLUGIN.version) await (await import("./plugin.ts")).writePluginFolder(env);
}
