// Checks of the files' own text, which a person may have written with anything.

import { allInstructions } from "../../core/hosts/instructions/all-instructions.ts";
import type { Project } from "../../core/project/project.ts";
import { placeholder } from "../../core/records/action.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { splitLines, visible } from "../../core/records/lines.ts";
import type { Problem } from "../../core/records/record.ts";
import type { SecretMatch } from "../../core/records/secrets/match.ts";
import { findSecrets, redact } from "../../core/records/secrets/secrets.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf, realInside, scopeOf } from "../../core/store/places.ts";
import { driftFindings } from "./drift.ts";
import type { Finding } from "./finding.ts";
import { REPAIR } from "./finding.ts";
import { passingState } from "./placement.ts";

/** The most secrets of each grade that are reported for one file. */
const MAX_SHOWN = 50;

function firstDifference(a: string, b: string): number {
  const others = splitLines(b);
  return splitLines(a).findIndex((line, index) => line !== others[index]) + 1;
}

const lineOf = (text: string, { start }: SecretMatch): number => splitLines(text.slice(0, start)).length;

/** A linked file is its owner's to edit, so a secret in it is reported and not redacted. `file` is where it is on disk. */
export async function secretsInLinked(path: string, file: string): Promise<Problem[]> {
  const text = visible(textIfPlain(file) ?? "");
  const sure = (await findSecrets(text)).filter(({ grade }) => grade === "sure");
  return sure.slice(0, MAX_SHOWN).map((match) => ({
    code: "possible-secret",
    path,
    message: `Line ${lineOf(text, match)} seems to hold a ${match.sort}. Hooks and tools leave it out, but an agent with a shell can read the file.`,
    fix: "If it is a real one, take it out and name where it is kept.",
  }));
}

async function checkText(path: string, text: string): Promise<Finding[]> {
  const seen = visible(text);
  const secrets = await findSecrets(seen);
  const sure = secrets.filter(({ grade }) => grade === "sure");
  const doubtful = secrets.filter(({ grade }) => grade === "doubtful");
  const clean = sure.length ? (await redact(seen, "sure")).text : seen;
  const repair = { edit: path, apply: (now: string) => (now === text ? clean : now) };
  const findings: Finding[] = [];
  if (seen !== text)
    findings.push({
      code: "invisible-characters",
      path,
      message: `Line ${firstDifference(text, seen)} has characters that a reviewer cannot see, and a model can.`,
      fix: "memslip check --fix removes them.",
      plain: "Have memslip remove them.",
      action: REPAIR,
      repair,
    });
  for (const match of sure.slice(0, MAX_SHOWN))
    findings.push({
      code: "secret",
      path,
      message: `Line ${lineOf(seen, match)} seems to hold a ${match.sort}.`,
      fix: "memslip check --fix redacts it. If it was committed, git history still holds it: replace the secret.",
      plain: "If it was committed, git history still holds it: replace the secret. Have memslip redact it here.",
      action: REPAIR,
      repair,
    });
  for (const match of doubtful.slice(0, MAX_SHOWN))
    findings.push({
      code: "possible-secret",
      path,
      message: `Line ${lineOf(seen, match)} may hold a ${match.sort}.`,
      fix: "If it is a real one, take it out and name where it is kept. memslip check --fix leaves it alone.",
      plain: "If it is a real one, take it out and name where it is kept.",
      isAdvice: true,
    });
  return findings;
}

/** Of all the files that the cache knows, it reads this project's shared ones and those that are linked. */
export async function checkFiles({ places, caller }: Project, paths: readonly string[]): Promise<Finding[]> {
  const { root } = places;
  const findings: Finding[] = [];
  for (const path of paths) {
    if (path.startsWith(`${MEMORY_FOLDER}/`))
      findings.push(...(await checkText(path, textIfPlain(realInside(root, path)) ?? "")));
    else if (scopeOf(places, path).isLinked)
      for (const problem of await secretsInLinked(path, placeOf(places, path)))
        findings.push({ ...problem, isAdvice: true });
  }
  const instructions = allInstructions(root, caller.env);
  findings.push(...driftFindings(instructions));
  for (const { path, text } of instructions.filter(({ includedBy }) => !includedBy)) {
    const passing = passingState(text);
    if (!passing) continue;
    const message = `Line ${passing.line} tells how things stand for now, and every session will read it long after: "${passing.text}"`;
    findings.push({
      code: "passing-state",
      path,
      message,
      isAdvice: true,
      fix: "Move it to a hand-off, a task, or a fact with --expires.",
      plain: "Move it to a hand-off, a task, or a fact that expires.",
      action: { operation: "remember", input: { text: placeholder("TEXT"), expires: placeholder("DATE") } },
    });
  }
  return findings;
}
