// Looks for the subject outside this branch's memory: on other branches, and in instruction files.

import { join } from "node:path";
import { instructionPlaceOf, isLocalFile } from "../../../core/formats/instruction-paths.ts";
import { readSource } from "../../../core/formats/read-source.ts";
import type { Env, Host } from "../../../core/hosts/host.ts";
import { HOSTS } from "../../../core/hosts/hosts.ts";
import { allInstructions } from "../../../core/hosts/instructions/all-instructions.ts";
import type { LoadedFile } from "../../../core/hosts/instructions/loading.ts";
import { filesFoundIn, instructionText, withIncluded } from "../../../core/hosts/instructions/loading.ts";
import { kindOf, MEMORY_FOLDER } from "../../../core/records/layout.ts";
import { STATEMENT_KINDS } from "../../../core/records/record.ts";
import { sourceAt } from "../../../core/store/cache/linked.ts";
import { statIfPresent } from "../../../core/store/files/read-file.ts";
import { findGit, runGit, unshareable } from "../../../core/store/git.ts";
import { pathInside, realInside, realPath } from "../../../core/store/places.ts";
import type { Subject } from "../../../core/text/subject.ts";
import { mentionIn } from "../history.ts";
import type { Observations } from "./judgement.ts";

/** A command that names a file from the top of the repository works in any folder. */
const fromTop = (root: string, path: string): string =>
  pathInside(findGit(root)?.top ?? root, join(root, path)) ?? path;

/** The newest commit that is not in this branch and adds the subject to memory. */
export function onOtherBranch(root: string, subject: Subject): Observations["onOtherBranch"] {
  const args = [
    "-c",
    "core.quotePath=false",
    "log",
    "--branches",
    "--remotes",
    "--not",
    "HEAD",
    "--source",
    "--format=%x01%S",
  ];
  const patch = [
    "-p",
    "-U0",
    "-n500",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-prefix",
    "--relative",
    "--diff-filter=AM",
  ];
  for (const commit of (runGit(root, [...args, ...patch, "--", MEMORY_FOLDER]) ?? "").split("\x01")) {
    const [ref = "", ...files] = commit.split(/\n+diff --git .*/);
    for (const file of files) {
      const path = /^\+\+\+ (.+?)\t?$/m.exec(file)?.[1] ?? "";
      const added = file.split("\n").flatMap((line) => (/^\+(?!\+\+ )/.test(line) ? [line.slice(1)] : []));
      // As in this branch, a short record may say it across its title and its reason.
      const isStatement = STATEMENT_KINDS.includes(kindOf(path.slice(MEMORY_FOLDER.length + 1)));
      const text = added.join("\n");
      const titleLine = added.find((line) => line.startsWith("# ")) ?? text;
      if (
        !path.endsWith("README.md") &&
        (isStatement ? subject.shareIn(text) && !subject.differsFrom(titleLine, text) : mentionIn(subject, text))
      )
        return { ref: ref.trim().replace(/^refs\/(?:heads|remotes)\//, ""), path, topPath: fromTop(root, path) };
    }
  }
  return undefined;
}

/** The real paths of the project's files that a host loads as a session starts. */
function loadedAtStart(root: string, env: Env, host: Host): string[] {
  const isSentAlways = ({ path, real }: LoadedFile): boolean => {
    const source = sourceAt(
      real,
      pathInside(root, path) ?? "",
      instructionText(real),
      () => 0,
      () => undefined,
    );
    const isRuleFile = instructionPlaceOf(source.path)?.rules !== undefined;
    return !isRuleFile || readSource(source).records.some(({ kind, paths }) => kind === "rule" && !paths?.length);
  };
  const loading = host.loads(root, env);
  return withIncluded(loading, root, filesFoundIn(loading, root, root).filter(isSentAlways)).map(({ real }) => real);
}

/** Finds an instruction file that says the subject, preferring one that the host loaded. */
export function findInInstructionFiles(
  { root, env }: { root: string; env: Env },
  subject: Subject,
  host: Host | undefined,
  loadedPaths: readonly string[],
): Observations["inFile"] {
  const maxBytes = host?.loads(root, env).maxBytes;
  const byHost = (host ? [host] : HOSTS).map((each) => ({ title: each.title, files: loadedAtStart(root, env, each) }));
  const found = allInstructions(root, env).flatMap(({ path, real, text }) => {
    const quote = mentionIn(subject, text);
    if (!quote) return [];
    const isCut = maxBytes && Buffer.byteLength(text.slice(0, Math.max(0, text.indexOf(quote))) + quote) > maxBytes;
    const loaders = byHost.filter(({ files }) => files.includes(join(root, real))).map(({ title }) => title);
    const isLoaded = loaders.length > 0 || loadedPaths.map(realPath).includes(join(root, real));
    return [{ path, quote, isLoaded, loadedBy: host ? undefined : loaders, cutAtBytes: isCut ? maxBytes : undefined }];
  });
  const best = found.find(({ isLoaded }) => isLoaded) ?? found[0];
  return (
    best && {
      ...best,
      isPrivate: isPersonal(root, best.path),
      changedMs: statIfPresent(join(root, best.path))?.mtimeMs ?? 0,
    }
  );
}

function isPersonal(root: string, path: string): boolean {
  const target = pathInside(root, realInside(root, path) ?? root) ?? path;
  return isLocalFile(path) || unshareable({ root, git: findGit(root) }, [path, target]).length > 0;
}

/** Whether a record that is gone was ever in the repository, on any branch. */
export function wasCommitted(root: string, id: string): boolean {
  return Boolean(runGit(root, ["log", "--all", "-1", "--format=%h", "--", `${MEMORY_FOLDER}/*--${id}.md`]));
}
