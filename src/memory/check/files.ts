// Checks of the files' own text, which a person may have written with anything.
import { MEMORY_FOLDER } from "../../records/layout.ts";
import { splitLines, visible } from "../../records/lines.ts";
import { passingState } from "../../records/placement.ts";
import { redact } from "../../records/secrets.ts";
import { GITIGNORE } from "../../records/templates.ts";
import { statIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { realInside } from "../../store/places.ts";
import { instructionFiles } from "../diagnose/elsewhere.ts";
import type { Project } from "../project/project.ts";
import type { Finding } from "./finding.ts";

function firstDifference(a: string, b: string): number {
  const others = splitLines(b);
  return splitLines(a).findIndex((line, index) => line !== others[index]) + 1;
}

async function checkText(path: string, text: string): Promise<Finding[]> {
  const seen = visible(text);
  const { text: clean, found } = await redact(seen);
  const repair = { edit: path, apply: (now: string) => (now === text ? clean : now) };
  const findings: (Finding | false)[] = [
    seen !== text && {
      ...{ code: "invisible-characters", path, repair, fix: "memslip check --fix removes them." },
      message: `Line ${firstDifference(text, seen)} has characters that a reviewer cannot see, and a model can.`,
    },
    found.length > 0 && {
      ...{ code: "secret", path, repair, message: `Line ${firstDifference(seen, clean)} seems to hold a ${found[0]}.` },
      fix: "memslip check --fix redacts it. If it was committed, git history still holds it: replace the secret.",
    },
  ];
  return findings.filter((finding) => finding !== false);
}

export async function checkFiles({ places: { root, git } }: Project, paths: readonly string[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const path of paths) findings.push(...(await checkText(path, textIfPlain(realInside(root, path)) ?? "")));
  for (const { path, text } of instructionFiles(root)) {
    const passing = passingState(text);
    if (!passing) continue;
    const message = `Line ${passing.line} tells how things stand for now, and every session will read it long after: "${passing.text}"`;
    findings.push({
      code: "passing-state",
      path,
      message,
      isAdvice: true,
      fix: "Move it to a hand-off, a task, or a fact with --expires.",
    });
  }
  const path = `${MEMORY_FOLDER}/.gitignore`;
  if (git && !statIfPresent(`${root}/${path}`))
    findings.push({
      code: "no-gitignore",
      path,
      isAdvice: true,
      message: "It is missing, so generated views would be committed, and conflict.",
      fix: "memslip check --fix",
      repair: { create: path, text: GITIGNORE },
    });
  return findings;
}
