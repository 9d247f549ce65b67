import * as z from "zod/mini";
import { type CompiledGlob, compileGlob } from "./globs.ts";
import { MIN_BUDGET_TOKENS } from "./limits.ts";
import { objectOf } from "./loose-json.ts";
import { MemoryError, messageOf } from "./memory-error.ts";

export const FORMAT = 1;

const about = <Type extends z.ZodMiniType>(description: string, type: Type): Type =>
  type.check(z.describe(description));
const budget = (description: string, tokens: number) => {
  const error = `a whole number of tokens, at least ${MIN_BUDGET_TOKENS}`;
  return about(description, z._default(z.int({ error }).check(z.gte(MIN_BUDGET_TOKENS, { error })), tokens));
};
const name = (pattern: RegExp, error: string) => z.string({ error }).check(z.regex(pattern, { error }));

/**
 * Matches a path inside the project. It has no root, drive, backslash, `.` or `..`, and is not in `.git` or `.memory`.
 */
const PATH_INSIDE_PROJECT =
  /^(?!\.memory(?:\/|$))(?!(?:.*\/)?(?:\.{1,2}|\.git)(?:\/|$))(?![a-zA-Z]:)[^/\\\0]+(?:\/[^/\\\0]+)*\/?$/i;

const projectPath = name(PATH_INSIDE_PROJECT, "a path inside the project, such as docs/adr");

/** config.schema.json is made from this. */
export const configSchema = z.object({
  $schema: z.optional(z.string({ error: "a path" })),
  format: about("The version of the file format.", z.literal(FORMAT, { error: String(FORMAT) })),
  // It names a folder under the person's home, so it can hold no path.
  projectId: about(
    "With the git remote, finds each person's private records for this project.",
    name(/^[\w-]{1,64}$/, "up to 64 letters, digits, - or _"),
  ),
  timezone: about(
    "Times are written in it.",
    z._default(name(/^[\w/+-]+$/, "a timezone such as Europe/Berlin"), "UTC"),
  ),
  budgets: about(
    "Tokens for each moment.",
    z.prefault(
      z.object(
        {
          brief: budget("At a session's start, and after a compaction.", 2000),
          words: budget("The user's earlier messages, after a compaction.", 1000),
          subagent: budget("When a subagent starts.", 600),
          recall: budget("With each prompt.", 500),
          lookBack: budget("When a file is named, read or changed.", 400),
        },
        { error: "an object" },
      ),
      {},
    ),
  ),
  links: about(
    "Files and folders of the project that are read in place.",
    z._default(z.array(projectPath, { error: "a list of paths" }), []),
  ),
  included: about(
    "Linked files that an instruction file takes in with an @ line, each with that file. They are read as its rules.",
    z._default(z.record(z.string(), projectPath, { error: "an object of paths" }), {}),
  ),
  allHosts: about(
    "Rule files and folders that are sent even to hosts with instructions of their own.",
    z._default(z.array(projectPath, { error: "a list of paths" }), []),
  ),
  refuseEdits: about(
    "Hold an edit once for its unsent rules, and a rejected package for its decision.",
    z._default(z.boolean({ error: "true or false" }), true),
  ),
  gitHistory: about(
    "Search the branch's commits, and send the lessons in their messages.",
    z._default(z.boolean({ error: "true or false" }), true),
  ),
  tasksInBrief: about("List the open tasks in the brief.", z._default(z.boolean({ error: "true or false" }), true)),
  ownTasks: about(
    "Put new tasks in .memory/tasks, although the project has a tracker or a linked task list.",
    z._default(z.boolean({ error: "true or false" }), false),
  ),
  lookBack: about(
    "Globs of the paths whose past pitfalls are sent. With none, those of every path are.",
    z._default(z.array(z.string({ error: "a glob" }), { error: "a list of globs" }), []),
  ),
});

export type Config = Omit<z.infer<typeof configSchema>, "lookBack"> & { lookBack: CompiledGlob[] };

function badConfig(path: string, reason: string): MemoryError {
  return new MemoryError("bad-config", `${path}: ${reason}`, { hint: "Correct the file, or restore it from git." });
}

const CONFLICT = /^<{7}.*\r?\n([\s\S]*?)^(?:\|{7}[\s\S]*?^)?={7}\r?\n([\s\S]*?)^>{7}.*/gm;

export const hasConflict = (text: string): boolean => text.search(CONFLICT) >= 0;

/** Until a merge is finished, this branch's settings hold, with the links of both. */
function bothSides(text: string): object {
  const [ours, theirs] = ["$1", "$2"].map((side) => objectOf(JSON.parse(text.replace(CONFLICT, side))));
  return { ...theirs, ...ours, links: [...new Set([ours?.links ?? [], theirs?.links ?? []].flat())] };
}

export function parseConfig(text: string, path: string, isTimezone: (name: string) => boolean): Config {
  let json: unknown;
  try {
    json = hasConflict(text) ? bothSides(text) : JSON.parse(text);
  } catch (error) {
    throw badConfig(path, `not valid JSON (${messageOf(error)}).`);
  }
  const format = json && typeof json === "object" && "format" in json ? Number(json.format) : Number.NaN;
  if (format > FORMAT) {
    throw new MemoryError(
      "newer-format",
      `${path} is format ${format}, and this memslip reads up to format ${FORMAT}.`,
      {
        hint: "Upgrade memslip. Nothing was read or changed.",
      },
    );
  }
  if (format !== FORMAT) throw badConfig(path, `"format" must be ${FORMAT}.`);
  const { data, error } = configSchema.safeParse(json);
  if (data && !isTimezone(data.timezone))
    throw badConfig(path, `"${data.timezone}" is not a timezone such as Europe/Berlin.`);
  if (data)
    return {
      ...data,
      links: data.links.map((link) => link.replace(/\/$/, "")),
      allHosts: data.allHosts.map((path) => path.replace(/\/$/, "")),
      lookBack: data.lookBack.map((glob) => compileGlob(glob.replace(/^\.?\//, ""))),
    };
  throw badConfig(path, error.issues.map((issue) => `"${issue.path.join(".")}" must be ${issue.message}.`).join(" "));
}
