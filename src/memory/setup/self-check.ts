import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { installedCommand } from "../../hosts/file-wirings.ts";
import type { Env, Wiring } from "../../hosts/host.ts";
import { decode } from "../../records/encoding.ts";
import type { Problem } from "../../records/record.ts";
import { bytesIfPresent } from "../../store/files/read-file.ts";
import { writeWhole } from "../../store/files/write-file.ts";
import { runGit } from "../../store/git.ts";
import { newId } from "../save/new-file.ts";
import { scaffold } from "./scaffold.ts";

/** Hosts run hooks with a POSIX shell. On Windows that is the one that comes with git. */
function shell(root: string): string {
  if (process.platform !== "win32") return "/bin/sh";
  const bash = resolve(runGit(root, ["--exec-path"])?.trim() ?? "", "../../../bin/bash.exe");
  return existsSync(bash) ? bash : "bash";
}

/**
 * Runs the installed hook command from the project, as its host would, against a scratch memory that holds a live
 * rule and a retired one. Returns what went wrong, if anything.
 */
export function selfCheck(root: string, hookFile: string, wiring: Wiring, env: Env): Omit<Problem, "path"> | undefined {
  const scratch = mkdtempSync(join(tmpdir(), "memslip-check-"));
  const failure = (message: string, fix: string): Omit<Problem, "path"> => ({ code: "self-check", message, fix });
  try {
    const [retired, live] = [newId(), newId()];
    scaffold(scratch, { timezone: "UTC" });
    writeWhole(join(scratch, `.memory/rules/old--${retired}.md`), `Retired rule ${retired}\n`);
    writeWhole(
      join(scratch, `.memory/rules/new--${live}.md`),
      `---\nsupersedes: [${retired}]\n---\nLive rule ${live}\n`,
    );
    const probe = wiring.probe?.(scratch);
    const command = installedCommand(
      decode(bytesIfPresent(resolve(root, hookFile)) ?? Buffer.of())?.text ?? "",
      probe?.event,
    );
    if (!probe || !command) return failure("The hook is not installed.", "Run `memslip init` again.");
    // A copy that npx fetched for this one run will not be there for the agent.
    const PATH = (env.PATH ?? "")
      .split(delimiter)
      .filter((folder) => !/[\\/]_npx[\\/]/.test(folder))
      .join(delimiter);
    const kept = ["HOME", "SystemRoot", "USERPROFILE"].map((name) => [name, env[name]]);
    const { stdout } = spawnSync(shell(root), ["-c", command], {
      cwd: root,
      env: { ...Object.fromEntries(kept), PATH, MEMSLIP_HOME: join(scratch, "home") },
      input: JSON.stringify(probe.input),
      encoding: "utf8",
      timeout: 30_000,
    });
    if (!stdout) {
      return failure(
        "The hook command finds no memslip to run.",
        "Install memslip globally, or as a dependency of this project, and run `memslip init` again.",
      );
    }
    if (stdout.includes(`Live rule ${live}`) && !stdout.includes(`Retired rule ${retired}`)) return undefined;
    return failure(
      `The hook answered wrongly: ${stdout.slice(0, 300)}`,
      "Check that `memslip` on your PATH is this version.",
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
