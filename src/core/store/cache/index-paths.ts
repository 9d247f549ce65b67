import { citedFile } from "../../records/citations.ts";
import { type CompiledGlob, compileGlob } from "../../records/globs.ts";
import { nameOf } from "../../records/layout.ts";
import type { ParsedRecord } from "../../records/record.ts";
import { LOG_SECTIONS, readSections } from "../../records/sections.ts";
import type { Database } from "../sqlite.ts";

/** Files a record under the paths that should bring it to mind. Of logs, only those with a pitfall have anything to say. */
export function bind(cache: Database, key: number, record: ParsedRecord, instantMs: number): void {
  const standing = record.kind === "rule" || record.kind === "decision";
  const paths = new Set([...record.paths, ...record.cites.map(citedFile)]);
  if (!paths.size || !(standing || (record.kind === "log" && readSections(record.body, LOG_SECTIONS).pitfalls))) return;
  for (const path of paths) {
    const glob = compileGlob(path);
    // A prompt often names a file without its folder.
    const byName: CompiledGlob[] =
      glob.base === path && /\/[^/]+\.\w+$/.test(path) ? [{ base: `/${nameOf(path)}` }] : [];
    for (const { base, pattern = null } of [glob, ...byName]) {
      cache.run("INSERT INTO bindings VALUES (?, ?, ?, ?, ?)", base, Number(standing), instantMs, key, pattern);
    }
  }
}
