// Whether the memory and its wiring will reach the team through git. `init`, `status` and `check` all ask here.

import { resolve } from "node:path";
import { fewOf } from "../../core/budget/entries.ts";
import type { Env } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import { allInstructionFiles } from "../../core/hosts/instructions/instruction-files.ts";
import type { Project } from "../../core/project/project.ts";
import { ARCHIVE_FOLDER, isIgnored, isMarkdown, MEMORY_FOLDER, VIEW_FILES } from "../../core/records/layout.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import { applyChange, type Change } from "../../core/store/changes.ts";
import { lossyTextIfPlain } from "../../core/store/files/read-file.ts";
import { gitFailure, runGit } from "../../core/store/git.ts";
import { WRITER_WAIT_MS, withLock } from "../../core/store/lock.ts";
import { pathInside, realPath } from "../../core/store/places.ts";
import type { Finding } from "./finding.ts";
import { REPAIR } from "./finding.ts";
import {
  accidentalRule,
  type Checkout,
  hasOwnLines,
  IGNORE_FILE,
  type IgnoreRule,
  ignoredFiles,
  ignoreFileChange,
  ignoringRules,
  isAboutMemory,
  isAccidental,
  isOwnRule,
  readIgnoreFile,
} from "./ignore-rules.ts";

const ruleText = ({ pattern, file, line }: IgnoreRule): string => `\`${pattern}\` on line ${line} of ${file}`;

interface IgnoredGroup {
  rule: IgnoreRule;
  paths: string[];
}

function groupByRule(checkout: Checkout, ignored: readonly string[]): IgnoredGroup[] {
  const groups = new Map<string, IgnoredGroup>();
  for (const [path, rule] of ignoringRules(checkout, ignored)) {
    const group = groups.get(ruleText(rule)) ?? { rule, paths: [] };
    group.paths.push(path);
    groups.set(ruleText(rule), group);
  }
  return [...groups.values()];
}

function ignoredMessage({ rule, paths }: IgnoredGroup, effect: string): string {
  const others = paths.length > 1 ? ` and ${paths.length - 1} more` : "";
  return `Git ignores this file${others}, by ${ruleText(rule)}, so ${effect}.`;
}

/** The files of the memory that git ignores, other than generated ones and leftovers. */
function ignoredRecords(checkout: Checkout): IgnoredGroup[] {
  const isKept = (path: string): boolean =>
    path === IGNORE_FILE ||
    path
      .split("/")
      .slice(1)
      .every((name) => !isIgnored(name, false));
  const files = ignoredFiles(checkout, [MEMORY_FOLDER]).filter((path) => isKept(path) && !isGenerated(path));
  return groupByRule(checkout, files).filter(({ rule }) => !isOwnRule(rule));
}

function isGenerated(path: string): boolean {
  const inner = path.slice(MEMORY_FOLDER.length + 1);
  return [...Object.values(VIEW_FILES), ".lock"].includes(inner) || inner.startsWith(`${ARCHIVE_FOLDER}/INDEX-`);
}

function recordFinding(group: IgnoredGroup, repair: Change | undefined): Finding {
  const { rule, paths } = group;
  const path = paths[0] ?? MEMORY_FOLDER;
  const found = { code: "ignored-record", path, message: ignoredMessage(group, "no other clone gets that memory") };
  if (rule.file === IGNORE_FILE)
    return { ...found, code: "kept-local", isAdvice: true, fix: "If that is not meant, remove the line." };
  if (isAboutMemory(rule))
    return { ...found, fix: `Remove that line. If it is meant, say it at the end of ${IGNORE_FILE} instead.` };
  if (repair)
    return {
      ...found,
      repair,
      fix: "Run `memslip check --fix`, then commit .memory/.",
      plain: "Have memslip mend the ignore rules, and commit .memory/.",
      action: REPAIR,
    };
  return {
    ...found,
    // Anything else may be no record at all, but a file that was dropped here and is rightly ignored.
    isAdvice: !paths.some(isMarkdown),
    fix: `To share it: git add --force. To keep it to yourself, name it at the end of ${IGNORE_FILE}.`,
  };
}

function trackedViews({ root }: Checkout): Finding[] {
  const tracked = (runGit(root, ["ls-files", "-z", "--", MEMORY_FOLDER]) ?? "").split("\0").filter(isGenerated);
  const [path] = tracked;
  if (!path) return [];
  return [
    {
      code: "tracked-view",
      path,
      isAdvice: true,
      message: `Git tracks ${fewOf(tracked, 3)}, which memslip generates. Every save will change that, and branches will conflict.`,
      fix: `Run \`git rm --cached ${tracked.filter((file) => /^[\w./-]+$/.test(file)).join(" ")}\`, then commit.`,
    },
  ];
}

async function ignoredWiring(checkout: Checkout, env: Env): Promise<Finding[]> {
  const { root } = checkout;
  const wirings = await Promise.all(HOSTS.map((host) => host.wiring()));
  const paths = [
    ...allInstructionFiles(wirings, root, env).shared,
    ...wirings.flatMap((wiring) => wiring.files("project", root, env).map(({ path }) => path)),
  ];
  const wired = paths
    .map((path) => realPath(resolve(root, path)))
    .filter((file) => /memslip(?: hook |:start|"\s*:)/.test(lossyTextIfPlain(file) ?? ""))
    .flatMap((file) => pathInside(root, file) ?? []);
  return groupByRule(checkout, ignoredFiles(checkout, wired)).map((group) => ({
    code: "ignored-wiring",
    path: group.paths[0] ?? "",
    isAdvice: true,
    message: ignoredMessage(group, "agents in other clones and worktrees are not wired to the memory"),
    fix: `Run \`git add --force ${group.paths.join(" ")}\`. If that holds personal settings, have each person run \`memslip init --user\` instead.`,
  }));
}

function ignoredFolder(checkout: Checkout): Finding | undefined {
  const { root, git } = checkout;
  const rules = ignoringRules(checkout, root === git?.top ? [MEMORY_FOLDER] : [MEMORY_FOLDER, "."]);
  const rule = rules.get(MEMORY_FOLDER);
  if (!rule) return undefined;
  const found = { code: "ignored-memory", path: MEMORY_FOLDER };
  if (rules.has(".") && !runGit(root, ["ls-files", "--", "."]))
    return {
      ...found,
      isAdvice: true,
      message: `The repository at ${git?.top} ignores this whole project, by ${ruleText(rule)}, so its memory is in no repository.`,
      fix: "To share the memory, run `git init` here.",
    };
  return {
    ...found,
    message: `Git ignores this folder, by ${ruleText(rule)}, so new records reach no other clone and go when a worktree is removed.`,
    fix: `Add the line \`!/${MEMORY_FOLDER}/\` at the end of the project's .gitignore.`,
  };
}

/** Advice on a `.memory/.gitignore` that is missing, or that will let git ignore a record. */
function ignoreFileAdvice(checkout: Checkout, repair: Change | undefined): Finding[] {
  if (!repair) return [];
  const advice = {
    path: IGNORE_FILE,
    isAdvice: true,
    fix: "Run `memslip check --fix`, then commit it.",
    plain: "Have memslip mend it, and commit it.",
    action: REPAIR,
    repair,
  };
  if (readIgnoreFile(checkout.root) === undefined) {
    const message = "It is missing, so generated views could be committed, and records ignored.";
    return [{ ...advice, code: "no-gitignore", message }];
  }
  const rule = accidentalRule(checkout);
  if (!rule) return [];
  const message = `It lacks the lines that keep records committed, so ${ruleText(rule)} will make git ignore some.`;
  return [{ ...advice, code: "old-gitignore", message }];
}

function memoryFindings(checkout: Checkout): Finding[] {
  const repair = ignoreFileChange(checkout);
  const findings = ignoredRecords(checkout).map((group) => recordFinding(group, repair));
  return findings.some((finding) => finding.repair) ? findings : [...findings, ...ignoreFileAdvice(checkout, repair)];
}

export async function sharingFindings({ places, caller }: Project): Promise<Finding[]> {
  if (!places.git) return [];
  const failure = gitFailure(places);
  if (failure) return [failure];
  const folder = ignoredFolder(places);
  // Where the whole project is outside the repository, so is its wiring.
  if (folder?.isAdvice) return [folder];
  return [
    ...(folder ? [folder] : memoryFindings(places)),
    ...trackedViews(places),
    ...(await ignoredWiring(places, caller.env)),
  ];
}

/** Returns the sharing problems for `init` and `status`, without the files that `.memory/.gitignore` ignores on purpose. */
export async function sharingProblems(project: Project): Promise<Problem[]> {
  return (await sharingFindings(project))
    .filter(({ code }) => code !== "kept-local")
    .map(({ code, path, message, fix }) => ({ code, path, message, fix }));
}

/**
 * Runs after a save. A store from before memslip's lines existed gets them once git is seen to ignore a record, so
 * that the change is committed along with the record.
 */
export async function keepRecordsShared(project: Project): Promise<void> {
  const { places } = project;
  if (hasOwnLines(places.root)) return;
  const group = ignoredRecords(places).find(({ rule }) => isAccidental(rule));
  const change = group && !ignoredFolder(places) && ignoreFileChange(places);
  if (!change) return;
  try {
    await withLock(places.root, WRITER_WAIT_MS, async () => applyChange(places, change));
    project.warn({
      code: "gitignore-updated",
      path: IGNORE_FILE,
      message: `Git was ignoring records, by ${ruleText(group.rule)}, so memslip updated this file.`,
      fix: "Commit it, and the records that `git status` now shows.",
    });
  } catch (error) {
    // The record is saved, so the save must not seem to have failed.
    if (!(error instanceof MemoryError)) throw error;
    project.warn({ code: "ignored-record", path: IGNORE_FILE, message: error.message, fix: error.hint });
  }
}
