// Tries a guard on the project's files and on recent sessions, so that a wrong one shows at once.

import { fewOf } from "../../core/budget/entries.ts";
import { OLD_HOOKS } from "../../core/hosts/file-wirings.ts";
import { HOSTS, hostOf } from "../../core/hosts/hosts.ts";
import type { Step } from "../../core/hosts/steps.ts";
import { readSteps, type TranscriptFormat, transcriptExtent } from "../../core/hosts/transcript.ts";
import { repairsDue } from "../../core/hosts/wired.ts";
import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { forgottenFilter } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { commandOf } from "../../core/records/action.ts";
import { compileGlobs } from "../../core/records/globs.ts";
import { isRegex } from "../../core/records/guard.ts";
import { stemOf } from "../../core/records/layout.ts";
import { clip, plural, splitLines } from "../../core/records/lines.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import type { Hint } from "../../core/records/written.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import { projectFiles, runGit } from "../../core/store/git.ts";
import { sessions } from "../../core/store/topics.ts";
import { projectTest, transcriptsOf } from "../sessions/whereabouts.ts";
import { commandList } from "./breach.ts";
import { guardsFor } from "./judge-files.ts";
import { textOnDisk } from "./made-changes.ts";
import { createMatcher } from "./matcher.ts";
import { judgeStep } from "./past-steps.ts";

const RECENT_SESSIONS = 20;
/** The time for the files, and again for the sessions. */
const TRIAL_MS = 2000;
const EXAMPLES = 3;

type TriedGuard = Omit<Guard, "globs"> & { paths: string[] };

function tryOnFiles({ places: { root } }: Project, guard: Guard, limitMs: number): string {
  const files = projectFiles(root).filter((path) => guardsFor([guard], path).length);
  if (!files.length) return "No file is under its paths yet, so it matches 0 lines today.";
  const matcher = createMatcher();
  const deadlineMs = Date.now() + limitMs;
  const places: string[] = [];
  let tried = 0;
  let matching = 0;
  for (const path of files) {
    if (Date.now() > deadlineMs) break;
    tried++;
    const found = matcher.find(guard.forbid ?? [], splitLines(textOnDisk(root, path)));
    const lines = new Set([...found.values()].flatMap((matches) => [...matches.keys()]));
    for (const index of lines) places.push(`${path}:${index + 1}`);
    if (lines.size) matching++;
  }
  const searched = `${tried < files.length ? `the first ${tried} of ` : ""}${plural(files.length, "file")}`;
  if (matcher.slow.size) return `Its pattern ran out of time on ${searched}, and hooks will skip it. Simplify it.`;
  if (!places.length) return `It matches 0 lines today, in ${searched}.`;
  return `It matches ${plural(places.length, "line")} today, in ${matching} of ${searched}: ${fewOf(places, EXAMPLES)}. Those may stay; only new ones are refused.`;
}

function tryOnCommitted({ places: { root } }: Project, guard: Guard): string {
  const committed = runGit(root, ["ls-tree", "-r", "-z", "--name-only", "HEAD"])?.split("\0") ?? [];
  const files = committed.filter((path) => path && guardsFor([guard], path).length);
  return `It protects ${plural(files.length, "committed file")} today${files.length ? `: ${fewOf(files, EXAMPLES)}` : ""}.`;
}

interface Transcript {
  format: TranscriptFormat;
  session: string;
}

/** By path, newest first. */
function recentTranscripts(project: Project): [string, Transcript][] {
  const found = new Map<string, Transcript>();
  for (const { name, transcript: format } of HOSTS) {
    let left = RECENT_SESSIONS;
    for (const path of format ? transcriptsOf(format, project.places.root, project.caller.env) : []) {
      if (!format || left-- <= 0) break;
      found.set(path, { format, session: `${name}:${stemOf(path)}` });
    }
  }
  for (const { key, value } of project.withState((state) => sessions.latest(state, RECENT_SESSIONS, project.nowMs()))) {
    const format = hostOf(key)?.transcript;
    if (format && value.transcript) found.set(value.transcript, { format, session: key });
  }
  const timeOf = ([path, { format }]: [string, Transcript]): number => transcriptExtent(format, path)?.mtimeMs ?? 0;
  return [...found].sort((a, b) => timeOf(b) - timeOf(a)).slice(0, RECENT_SESSIONS);
}

/** The steps of recent sessions that were taken in this project and have not been forgotten. */
function* recentSteps(project: Project, limitMs: number): Generator<Step> {
  const deadlineMs = Date.now() + limitMs;
  const forgottenNotes = allForgotten(project);
  for (const [path, { format, session }] of recentTranscripts(project)) {
    const isHere = projectTest(project.places.root);
    const forgotten = forgottenFilter(forgottenNotes, session, project.nowMs());
    for (const step of readSteps(format, path, undefined, () => Date.now() > deadlineMs))
      if (isHere(step) && !forgotten.isForgotten(step)) yield forgotten.blankStep(step);
  }
}

function sessionsVerdict(noun: "command" | "answer", tried: number, stopped: readonly string[]): string {
  if (!tried) return `There are no recent ${noun}s to try it on.`;
  const examples = [...new Set(stopped)].map((text) => `\`${clip(text, 80)}\``);
  const lead = `It would have stopped ${stopped.length} of ${plural(tried, `recent ${noun}`)}`;
  return stopped.length ? `${lead}: ${fewOf(examples, EXAMPLES)}.` : `${lead}.`;
}

async function tryOnSessions(project: Project, guard: Guard, limitMs: number): Promise<string[]> {
  const matcher = createMatcher();
  const tried = { commands: 0, answers: 0 };
  const stopped = { commands: [] as string[], answers: [] as string[] };
  for (const step of recentSteps(project, limitMs)) {
    if (step.type === "agent") tried.answers++;
    if (step.type === "tool" && step.command) tried.commands++;
    const [breach] = judgeStep(step, guard, matcher);
    if (breach?.sort === "command") stopped.commands.push(await scrubbed(breach.command));
    if (breach?.sort === "reply") stopped.answers.push(await scrubbed(breach.text));
  }
  return [
    ...(guard.forbidCommand ? [sessionsVerdict("command", tried.commands, stopped.commands)] : []),
    ...(guard.forbidReply ? [sessionsVerdict("answer", tried.answers, stopped.answers)] : []),
  ];
}

function requirementText({ require = [], before, paths }: TriedGuard): string {
  const edit = paths.length ? `an edit of ${fewOf(paths, EXAMPLES)}` : "any edit";
  return `After ${edit}, ${commandList(require)} must pass before ${before ? `\`${before}\`` : "the turn ends"}.`;
}

/** A guard on commands does nothing in a host whose hooks were wired without one before the shell. */
async function wiringHints({ places: { root }, caller }: Project): Promise<Hint[]> {
  const wirings = await Promise.all(HOSTS.map((host) => host.wiring()));
  return (["project", "user"] as const).flatMap((scope) => {
    const paths = wirings
      .flatMap((wiring) => wiring.files(scope, root, caller.env))
      .filter((file) => repairsDue(root, file).some(({ harm }) => harm === OLD_HOOKS))
      .map(({ path }) => path);
    if (!paths.length) return [];
    const action = { operation: "init", input: { user: scope === "user" } } as const;
    const cause = `No hook runs before shell commands yet (${fewOf(paths, EXAMPLES)}), so this guard stops none.`;
    const message = `${cause} Run \`${commandOf(action)}\` to add one.`;
    return { code: "old-wiring", message, plain: `${cause} Wire the agents again.`, action };
  });
}

/** An escape such as `\.` or `\b`, or a wildcard: rare in the text that a guard forbids, and common in an expression. */
const REGEX_SYNTAX = /\\[.()[\]bdsw]|\.[*+]./;

/**
 * `/tmp/` is easily meant as plain text, `console\.log` as an expression, and a command's expression as a search of all
 * that it is given.
 */
function regexNotes({ forbid = [], forbidReply = [], forbidCommand = [] }: Guard): string[] {
  const plainLooking = [...forbid, ...forbidReply].find((pattern) => /^\/[\w/-]+\/$/.test(pattern));
  const regexLooking = [...forbid, ...forbidReply, ...forbidCommand].filter(
    (pattern) => !isRegex(pattern) && REGEX_SYNTAX.test(pattern),
  );
  return [
    ...regexLooking.map(
      (pattern) => `"${pattern}" is matched as plain text. A regular expression needs slashes: /${pattern}/`,
    ),
    ...(plainLooking ? [`${plainLooking} is a regular expression, so it matches without its outer slashes.`] : []),
    ...(forbidCommand.some(isRegex) ? ["It does not look inside a quoted phrase, such as a query or a message."] : []),
  ];
}

export async function tryGuard(project: Project, record: TriedGuard, limitMs = TRIAL_MS): Promise<Hint[]> {
  const guard: Guard = { ...record, globs: compileGlobs(record.paths) };
  const messages = [
    ...(guard.forbid ? [tryOnFiles(project, guard, limitMs)] : []),
    ...(guard.forbidEdit ? [tryOnCommitted(project, guard)] : []),
    ...(guard.forbidCommand || guard.forbidReply ? await tryOnSessions(project, guard, limitMs) : []),
    ...(guard.require ? [requirementText(record)] : []),
    ...regexNotes(guard),
  ];
  const tried = messages.map((message) => ({ code: "guard-tried", message }));
  return guard.forbidCommand || guard.before ? [...tried, ...(await wiringHints(project))] : tried;
}
