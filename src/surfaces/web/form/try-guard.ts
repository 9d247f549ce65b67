// Tries a guard while it is being written: on the project, and on an example that the person types.

import * as z from "zod/mini";
import { parseInput } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { compileGlobs } from "../../../core/records/globs.ts";
import { checkedGuard, isGuard, quotedPattern } from "../../../core/records/guard.ts";
import { splitLines } from "../../../core/records/lines.ts";
import type { Hint } from "../../../core/records/written.ts";
import type { Guard } from "../../../core/store/cache/guards.ts";
import { commandList } from "../../../features/guards/breach.ts";
import { matchCommands } from "../../../features/guards/judge-commands.ts";
import { guardsFor } from "../../../features/guards/judge-files.ts";
import { judgeReply } from "../../../features/guards/judge-reply.ts";
import { createMatcher } from "../../../features/guards/matcher.ts";
import { parseShell } from "../../../features/guards/shell/parse.ts";
import { tryGuard } from "../../../features/guards/trial.ts";
import { fromRoot } from "../../../features/save/labels.ts";
import { listIn } from "./fields.ts";
import { FORM } from "./save.ts";

/** It runs at each pause in the typing, so it has less time than the trial of a saved guard. */
const PREVIEW_MS = 100;

interface Trial {
  /** What is wrong with its patterns. */
  faults: string[];
  hints: Hint[];
  /** Each way in which the example would be refused. */
  refusals: string[];
}

function refusalsOf(guard: Guard, example: string): string[] {
  const { forbid = [], forbidCommand = [], forbidEdit, require = [], before } = guard;
  const matcher = createMatcher();
  const { commands } = parseShell(example);
  const matchesCommand = (pattern: string): boolean => matchCommands([pattern], commands, matcher).size > 0;
  const inFile = [...matcher.find(forbid, splitLines(example)).keys()];
  const inReply = judgeReply(example, [guard], matcher).flatMap((each) => (each.sort === "reply" ? each.pattern : []));
  return [
    ...inFile.map((pattern) => `Refused in a file: it holds ${quotedPattern(pattern)}.`),
    ...forbidCommand.filter(matchesCommand).map((each) => `Refused as a command: it matches ${quotedPattern(each)}.`),
    ...inReply.map((pattern) => `Refused in an answer: it holds ${quotedPattern(pattern)}.`),
    ...(forbidEdit && guardsFor([guard], example.trim()).length ? ["Protected as a path, once it is committed."] : []),
    ...(before && matchesCommand(before) ? [`Refused as a command until ${commandList(require)} has passed.`] : []),
  ];
}

export async function tryFormGuard(project: Project, input: unknown): Promise<Trial> {
  const { form, example } = parseInput("ui", { form: FORM, example: z.string() }, input);
  const paths = listIn(form, "paths").map((glob) => fromRoot(project, glob));
  const given = {
    forbid: listIn(form, "forbid"),
    forbidCommand: listIn(form, "forbidCommand"),
    forbidReply: listIn(form, "forbidReply"),
    forbidEdit: form.forbidEdit !== "",
    require: listIn(form, "require"),
    before: form.before.trim(),
  };
  const { guard: keys, faults } = checkedGuard(given, paths);
  const guard: Guard = { ...keys, id: "", globs: compileGlobs(paths) };
  return {
    faults: faults.map(({ message, fix }) => `${message} ${fix}`),
    hints: isGuard(keys) ? await tryGuard(project, { ...guard, paths }, PREVIEW_MS) : [],
    refusals: example.trim() ? refusalsOf(guard, example) : [],
  };
}
