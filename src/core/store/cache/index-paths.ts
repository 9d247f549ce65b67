import { citedFile } from "../../records/citations.ts";
import { type CompiledGlob, compileGlobs } from "../../records/globs.ts";
import { nameOf } from "../../records/layout.ts";
import type { ParsedRecord } from "../../records/record.ts";
import { isBinding } from "../../records/record.ts";
import { LOG_SECTIONS, readSections } from "../../records/sections.ts";
import type { Database } from "../sqlite.ts";

/** Indexes a rule or a decision under the paths that it is about. A log is indexed only if it has a pitfall. */
export function indexPaths(cache: Database, key: number, record: ParsedRecord, instantMs: number): void {
  const isRuleOrDecision = isBinding(record);
  const paths = new Set([...record.paths, ...record.cites.map(citedFile)]);
  if (!paths.size || !(isRuleOrDecision || (record.kind === "log" && readSections(record.body, LOG_SECTIONS).pitfalls)))
    return;
  for (const glob of compileGlobs([...paths])) {
    // A prompt often names a file without its folder.
    const isFile = paths.has(glob.base) && /\/[^/]+\.\w+$/.test(glob.base);
    const byName: CompiledGlob[] = isFile ? [{ base: `/${nameOf(glob.base)}` }] : [];
    for (const { base, pattern = null } of [glob, ...byName]) {
      cache.run("INSERT INTO bindings VALUES (?, ?, ?, ?, ?)", base, Number(isRuleOrDecision), instantMs, key, pattern);
    }
  }
}
