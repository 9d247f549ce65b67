// Finds files that have more rules than one message can carry, so that an edit of them is held several times.

import { candidateOf } from "../../core/budget/entries.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { plural } from "../../core/records/lines.ts";
import { boundTo } from "../../core/store/cache/queries.ts";
import { projectFiles } from "../../core/store/git.ts";
import { MAX_PATH_RULE_BYTES } from "../brief/gather.ts";
import type { Finding } from "./finding.ts";

export function overflowingPaths({ places }: Project, reader: Reader): Finding[] {
  const rules = reader.select({ kinds: ["rule"], liveAtMs: reader.nowMs, bound: true });
  const sizes = new Map(rules.map((rule) => [rule.key, Buffer.byteLength(candidateOf(rule, "").whole?.() ?? "")]));
  const bytesOf = (keys: readonly number[]): number => keys.reduce((sum, key) => sum + (sizes.get(key) ?? 0), 0);
  if (bytesOf([...sizes.keys()]) <= MAX_PATH_RULE_BYTES) return [];

  // Files that have the same rules are reported together.
  const groups = new Map<string, { keys: number[]; files: string[] }>();
  for (const file of projectFiles(places.root)) {
    if (file.startsWith(`${MEMORY_FOLDER}/`)) continue;
    const keys = boundTo(reader.cache, file, true, false).filter((key) => sizes.has(key));
    if (bytesOf(keys) <= MAX_PATH_RULE_BYTES) continue;
    const group = groups.get(keys.join()) ?? { keys, files: [] };
    group.files.push(file);
    groups.set(keys.join(), group);
  }
  return [...groups.values()].map(({ keys, files: [first = "", ...others] }) => ({
    code: "path-rules-overflow",
    path: first,
    isAdvice: true,
    message: `The ${plural(keys.length, "rule")} for it${others.length ? ` and ${plural(others.length, "other file")}` : ""} come to ${bytesOf(keys)} bytes, and one message holds ${MAX_PATH_RULE_BYTES}. So an edit is held more than once, and a single rule that is longer is cut.`,
    fix: "Shorten or retire some of these rules, or bind them to fewer paths.",
  }));
}
