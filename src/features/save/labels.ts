import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Project } from "../../core/project/project.ts";
import { placeholder } from "../../core/records/action.ts";
import { fingerprintOf, parsePlace, placeText, renderCitation } from "../../core/records/citations.ts";
import { MAX_CITED_BYTES, megabytes } from "../../core/records/limits.ts";
import { plural, splitLines } from "../../core/records/lines.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import type { Scope } from "../../core/records/record.ts";
import { cleanTags } from "../../core/records/tags.ts";
import { lossyTextIfPlain } from "../../core/store/files/read-file.ts";
import { unshareable } from "../../core/store/git.ts";
import { pathInside, realInside, realPath } from "../../core/store/places.ts";

export type LabelFields = Record<"tags" | "paths" | "cites", string[]>;

/** A path or glob as stored, from the project's root. It starts at the current folder if it names something there. */
export function fromRoot(project: Project, written: string): string {
  if (/^![^!]/.test(written)) return `!${fromRoot(project, written.slice(1))}`;
  const { cwd, places } = project;
  const glob = process.platform === "win32" ? written.replaceAll("\\", "/") : written;
  const fixed = /^(?:[^/*?{]*(?:\/|$))*/.exec(glob)?.[0] ?? "";
  const isLocal = /^\.\.?(?:\/|$)/.test(glob) || (fixed !== "" && existsSync(resolve(cwd, fixed)));
  const base = resolve(isLocal ? cwd : places.root, fixed);
  const inner = pathInside(places.root, isAbsolute(glob) ? realPath(base) : base);
  if (inner === undefined) throw usageError(`${written} is outside the project.`, `Give a path under ${places.root}.`);
  return [inner, glob.slice(fixed.length)].filter(Boolean).join("/") || "**";
}

export function cite(project: Project, written: string, scope: Scope): string {
  const { file: given, range } = parsePlace(written);
  const file = fromRoot(project, given);
  const text = lossyTextIfPlain(realInside(project.places.root, file), MAX_CITED_BYTES);
  const refuse = (reason: string): MemoryError =>
    new MemoryError("bad-citation", `Cannot cite ${placeText({ file, range })}: ${reason}. Nothing was saved.`, {
      hint: "Give --cite FILE or --cite FILE:FROM-TO.",
      plain: "Cite a text file of this project, or lines of one.",
      action: { operation: "again", input: { cites: [placeholder("FILE:FROM-TO")] } },
    });
  if (text === undefined) throw refuse(`it is not a text file of up to ${megabytes(MAX_CITED_BYTES)} in this project`);
  if (scope === "shared" && unshareable(project.places, [file]).length)
    throw new MemoryError(
      "bad-citation",
      `Cannot cite ${file}: git does not share it, so no other clone has it. Nothing was saved.`,
      {
        hint: "Leave the citation out, or save a private record.",
      },
    );
  const lines = splitLines(text.replace(/\r?\n$/, ""));
  const [from, to] = range ?? [1, lines.length];
  if (from < 1 || to < from || to > lines.length) throw refuse(`the file has ${plural(lines.length, "line")}`);
  const cited = lines.slice(from - 1, to).join("\n");
  if (!/[^\s,;]/.test(cited)) throw refuse("there is nothing on those lines");
  return renderCitation({ file, range, fingerprint: fingerprintOf(cited) });
}

/** Tags, paths and citations as they go into front matter. */
export function labelFields(
  project: Project,
  { tags, paths, cites }: LabelFields,
  scope: Scope = "shared",
): LabelFields {
  return {
    tags: cleanTags(tags),
    paths: [...new Set(paths.map((glob) => fromRoot(project, glob)))],
    cites: cites.map((place) => cite(project, place, scope)),
  };
}
