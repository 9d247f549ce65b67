import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { MemoryError, usageError } from "../memory-error.ts";
import { parsePlace, renderCitation } from "../records/citations.ts";
import { decode } from "../records/encoding.ts";
import { MAX_KNOWLEDGE_BYTES } from "../records/limits.ts";
import { plural, splitLines } from "../records/lines.ts";
import { cleanTags } from "../records/tags.ts";
import { pathInside, realPath } from "../store/places.ts";
import type { Project } from "./project.ts";

export type LabelFields = Record<"tags" | "paths" | "cites", string[]>;

/** A path or glob as stored, from the project's root. It starts at the current folder if it names something there. */
function fromRoot({ cwd, places }: Project, written: string): string {
  const glob = process.platform === "win32" ? written.replaceAll("\\", "/") : written;
  const fixed = /^(?:[^/*?{]*(?:\/|$))*/.exec(glob)?.[0] ?? "";
  const isLocal = /^\.\.?(?:\/|$)/.test(glob) || (fixed !== "" && existsSync(resolve(cwd, fixed)));
  const base = resolve(isLocal ? cwd : places.root, fixed);
  const inner = pathInside(places.root, isAbsolute(glob) ? realPath(base) : base);
  if (inner === undefined) throw usageError(`${written} is outside the project.`, `Give a path under ${places.root}.`);
  return [inner, glob.slice(fixed.length)].filter(Boolean).join("/") || "**";
}

function cite(project: Project, written: string): string {
  const { file: given, range } = parsePlace(written);
  const file = fromRoot(project, given);
  const path = realPath(resolve(project.places.root, file));
  const stats =
    pathInside(project.places.root, path) === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  const text = stats?.isFile() && stats.size <= MAX_KNOWLEDGE_BYTES ? decode(readFileSync(path))?.text : undefined;
  const refuse = (reason: string): MemoryError =>
    new MemoryError("bad-citation", `Cannot cite ${written}: ${reason}. Nothing was saved.`, {
      hint: "Give FILE or FILE:FROM-TO.",
    });
  if (text === undefined) throw refuse("it is not a text file in this project");
  const lines = splitLines(text.replace(/\r?\n$/, ""));
  const [from, to] = range ?? [1, lines.length];
  if (from < 1 || to < from || to > lines.length) throw refuse(`the file has ${plural(lines.length, "line")}`);
  return renderCitation({ file, range }, lines.slice(from - 1, to).join("\n"));
}

/** Tags, paths and citations as they go into front matter. */
export function labelFields(project: Project, { tags, paths, cites }: LabelFields): LabelFields {
  return {
    tags: cleanTags(tags),
    paths: [...new Set(paths.map((glob) => fromRoot(project, glob)))],
    cites: cites.map((place) => cite(project, place)),
  };
}
