import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { hasConflict } from "../../core/records/config.ts";
import { MEMORY_FOLDER } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import { changeReports } from "../../core/records/tasks/copied-tasks.ts";
import { unknownSettings } from "../../core/records/unknown-keys.ts";
import { allProblems, knownFiles } from "../../core/store/cache/queries.ts";
import { applyChange } from "../../core/store/changes.ts";
import { readConfigText } from "../../core/store/config.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { CONFIG_PATH } from "../../core/store/places.ts";
import { configsBelow } from "../../core/store/relatives.ts";
import { previewBrief } from "../brief/brief.ts";
import { ruleOverflow } from "../brief/layout.ts";
import type { CheckOptions, CheckResult } from "./api.ts";
import { branchFindings } from "./branch.ts";
import { checkFiles } from "./files.ts";
import type { Finding } from "./finding.ts";
import { type Comparison, guardFindings } from "./guards.ts";
import { CHECK_INPUT } from "./input.ts";
import { overflowingPaths } from "./path-rules.ts";
import { citations, forks, RECORD_CHECKS } from "./records.ts";
import { withSeverity } from "./severity.ts";
import { sharingFindings } from "./sharing.ts";
import { editedCopies, outdatedOverrides } from "./sources.ts";
import { harmfulWiring } from "./wiring.ts";

const asAdvice = (problem: Problem): Finding => ({ ...problem, isAdvice: true });

function settingFindings({ places, config }: Project): Finding[] {
  const text = readConfigText(places.root);
  if (!hasConflict(text)) return unknownSettings(CONFIG_PATH, text, config).map(asAdvice);
  const message = "It holds the markers of a merge conflict.";
  return [
    {
      code: "conflict-markers",
      path: CONFIG_PATH,
      message,
      fix: "Finish the merge, and keep the links of both sides.",
    },
  ];
}

async function findAll(project: Project, compared: Comparison): Promise<Finding[]> {
  const { base } = compared;
  await checkAllFiles(project, undefined, configsBelow(project.places));
  const { files, found } = await project.read({ depth: "none", isAsWritten: true }, async (reader) => {
    // Linked files follow their own formats' rules.
    const shared = reader
      .select({ scope: "shared" })
      .filter(({ path, origin }) => !origin && path.startsWith(`${MEMORY_FOLDER}/`));
    const personal = (["private", "global"] as const).flatMap((scope) =>
      reader.select({ scope, kinds: STATEMENT_KINDS, withoutBody: true }),
    );
    const overflow = ruleOverflow(previewBrief(project, reader).receipt) ?? [];
    return {
      files: knownFiles(reader.cache),
      found: [
        allProblems(reader.cache),
        overflow,
        overflowingPaths(project, reader),
        outdatedOverrides(shared, project, reader),
        changeReports(reader.select({ kinds: ["task"], imported: true, order: "written", withoutBody: true })).map(
          asAdvice,
        ),
        guardFindings(project, reader, compared),
        base === undefined ? [] : await branchFindings(project, reader, base),
        ...RECORD_CHECKS.map((each) => each(shared, project, reader)),
        // A person's own records fail nobody's build.
        ...[forks, citations].map((each) => each(personal, project, reader).map(asAdvice)),
      ].flat(),
    };
  });
  const { root } = project.places;
  const all: Finding[] = [
    ...found,
    ...settingFindings(project),
    ...editedCopies(root),
    ...(await checkFiles(project, files)),
    ...(await sharingFindings(project)),
    ...(await harmfulWiring(root, project.caller.env)).map(asAdvice),
  ];
  return withSeverity(project.places, all).sort(
    (a, b) =>
      Number(a.isAdvice ?? false) - Number(b.isAdvice ?? false) || (a.path < b.path ? -1 : Number(a.path > b.path)),
  );
}

function repair({ places }: Project, findings: readonly Finding[]): void {
  // A file is edited before it is moved, and its whole text before one of its fields.
  const order = ({ code, repair: change }: Finding): number => {
    if (change && "move" in change) return 2;
    return code === "moved-citation" ? 1 : 0;
  };
  for (const { repair: change } of findings.toSorted((a, b) => order(a) - order(b))) {
    try {
      if (change) applyChange(places, change);
    } catch (error) {
      // A file that is not Unicode cannot be repaired, so its problem is reported again.
      if (!(error instanceof MemoryError && error.code === "not-unicode")) throw error;
    }
  }
}

const toReported = ({ isAdvice, repair, ...problem }: Finding): CheckResult["problems"][number] => ({
  ...problem,
  severity: isAdvice ? "advice" : "error",
});

export async function check(project: Project, options?: CheckOptions): Promise<CheckResult> {
  const { fix, ...compared } = parseInput("check", CHECK_INPUT, options);
  const before = await findAll(project, compared);
  const repairable = fix ? before.filter((finding) => finding.repair) : [];
  if (!repairable.length) return { problems: before.map(toReported), fixed: [] };
  await withLock(project.places.root, WRITER_WAIT_MS, async () => repair(project, repairable));
  const after = await findAll(project, compared);
  const fixed = repairable.filter(({ code, path }) => !after.some((each) => each.code === code && each.path === path));
  return { problems: after.map(toReported), fixed: fixed.map(toReported) };
}
