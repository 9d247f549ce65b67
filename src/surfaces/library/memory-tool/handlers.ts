import * as z from "zod/mini";
import type { Project } from "../../../core/project/project.ts";
import { codeOf, MemoryError, messageOf, usageError } from "../../../core/records/memory-error.ts";
import { withoutSureSecrets } from "../../../core/records/secrets/scrubbed.ts";
import type { OpenOptions } from "../../../features/api.ts";
import { openForLibrary } from "../open-for-library.ts";
import type { MemoryTool } from "./api.ts";
import { create } from "./create.ts";
import { insert, replace } from "./edit.ts";
import { remove, rename } from "./move.ts";
import { view } from "./view.ts";

const text = z.string({ error: "must be text" }).check(z.refine((value) => !value.includes("\0"), "holds a NUL"));
const line = z.int({ error: "must be a whole number" });
const range = z.nullish(z.tuple([line, line], { error: "must be [from, to]" }));

function parse<Shape extends z.core.$ZodLooseShape>(shape: Shape, input: unknown): z.output<z.ZodMiniObject<Shape>> {
  const { data, error } = z.object(shape).safeParse(input ?? {});
  if (!error) return data;
  const reasons = error.issues.map(({ path, message }) => `"${path.join(".")}" ${message}`);
  throw usageError(`${reasons.join("; ")}.`, `Call it again with ${Object.keys(shape).join(", ")}.`);
}

/** The SDK shows the model an error's message alone, so the hint has to be in it. */
function forModel(error: unknown): MemoryError {
  const hint = error instanceof MemoryError ? (error.plain ?? error.hint) : "Check the path with view, then try again.";
  return new MemoryError(codeOf(error) ?? "failed", `${messageOf(error)} ${hint}`, { hint, cause: error });
}

function handlersOf(project: Project): MemoryTool {
  // The SDK starts a turn's calls together, and a model expects them to happen in the order that it gave.
  let last: Promise<unknown> = Promise.resolve();
  const queued =
    <Shape extends z.core.$ZodLooseShape>(
      shape: Shape,
      run: (input: z.output<z.ZodMiniObject<Shape>>) => Promise<string>,
    ) =>
    (input: unknown): Promise<string> => {
      const turn = last
        .then(() => run(parse(shape, input)))
        .then(withoutSureSecrets)
        .catch((error: unknown) => Promise.reject(forModel(error)));
      last = turn.catch(() => undefined);
      return turn;
    };
  return {
    view: queued({ path: text, view_range: range }, (input) =>
      view(project, input.path, input.view_range ?? undefined),
    ),
    create: queued({ path: text, file_text: text }, (input) => create(project, input.path, input.file_text)),
    str_replace: queued({ path: text, old_str: text, new_str: z.optional(text) }, (input) =>
      replace(project, input.path, input.old_str, input.new_str ?? ""),
    ),
    insert: queued({ path: text, insert_line: line, insert_text: text }, (input) =>
      insert(project, input.path, input.insert_line, input.insert_text),
    ),
    delete: queued({ path: text }, (input) => remove(project, input.path)),
    rename: queued({ old_path: text, new_path: text }, (input) => rename(project, input.old_path, input.new_path)),
    async close(...args: unknown[]): Promise<void> {
      // The SDK looks a handler up by whatever command the model names, and passes it the model's input.
      if (z.object({ command: z.string() }).safeParse(args[0]).success)
        throw forModel(
          usageError("close is not a command.", "Use view, create, str_replace, insert, delete or rename."),
        );
      await last;
      await project.close();
    },
  };
}

export async function openHandlers(folder: string, options: OpenOptions): Promise<MemoryTool> {
  return handlersOf(await openForLibrary("openMemoryTool", folder, options));
}
