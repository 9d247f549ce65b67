import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { installedCommand } from "../../core/hosts/file-wirings.ts";
import { hookLine } from "../../core/hosts/hook-command.ts";
import type { Env, Host, Wiring } from "../../core/hosts/host.ts";
import { installedBin } from "../../core/hosts/own-install.ts";
import { newId } from "../../core/project/new-file.ts";
import { decode } from "../../core/records/encoding.ts";
import type { Problem } from "../../core/records/record.ts";
import { bytesIfPresent } from "../../core/store/files/read-file.ts";
import { removeTree, writeWhole } from "../../core/store/files/write-file.ts";
import { scaffold } from "./scaffold.ts";

/** The variables that a shell needs. Any others could make the check look like an agent's session. */
const SHELL_VARIABLES = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SystemRoot", "ComSpec", "PATHEXT"];

/** The shell that every machine of this system has. */
function shell(env: Env): [program: string, ...flags: string[]] {
  if (process.platform !== "win32") return ["/bin/sh", "-c"];
  const program = join(env.SystemRoot ?? "C:/Windows", "System32/WindowsPowerShell/v1.0/powershell.exe");
  return [program, "-NoProfile", "-NonInteractive", "-Command"];
}

/**
 * Runs the installed hook command from the project, as its host would, against a scratch memory that holds a live
 * rule and a retired one. With no `hookFile`, it runs the memslip that a plugin would. Returns what went wrong, if anything.
 */
export function selfCheck(
  root: string,
  { host, wiring, hookFile }: { host: Host; wiring: Wiring; hookFile: string | undefined },
  env: Env,
): Omit<Problem, "path"> | undefined {
  const scratch = mkdtempSync(join(tmpdir(), "memslip-check-"));
  const failure = (message: string, fix: string): Omit<Problem, "path"> => ({ code: "self-check", message, fix });
  try {
    const retired = newId();
    const live = newId();
    scaffold(scratch, { timezone: "UTC" });
    writeWhole(join(scratch, `.memory/rules/old--${retired}.md`), `Retired rule ${retired}\n`);
    writeWhole(
      join(scratch, `.memory/rules/new--${live}.md`),
      `---\nsupersedes: [${retired}]\n---\nLive rule ${live}\n`,
    );
    const probe = wiring.probe?.(scratch);
    const command = hookFile
      ? installedCommand(decode(bytesIfPresent(resolve(root, hookFile)) ?? Buffer.of())?.text ?? "", probe?.event)
      : hookLine(`${host.name} ${probe?.event ?? ""}`);
    if (!probe || !command) return failure("The hook is not installed.", "Run `memslip init` again.");
    // What npx put on the PATH for this one run will not be there for the agent. OpenCode's plugin adds the project's programs.
    const folders = (env.PATH ?? "").split(delimiter).filter((folder) => !/[\\/]node_modules[\\/]\.bin/.test(folder));
    const ownFolders = host.name === "opencode" ? [installedBin(root) ?? []].flat() : [];
    const PATH = [...folders, ...ownFolders].join(delimiter);
    const kept = SHELL_VARIABLES.map((name) => [name, env[name]]);
    const [program, ...flags] = shell(env);
    const { stdout } = spawnSync(program, [...flags, command], {
      cwd: root,
      env: {
        ...Object.fromEntries(kept),
        PATH,
        [host.projectVariable ?? "PWD"]: root,
        MEMSLIP_HOME: join(scratch, "home"),
      },
      input: JSON.stringify(probe.input),
      encoding: "utf8",
      timeout: 30_000,
      windowsHide: true,
    });
    if (!stdout) {
      return failure(
        "The hook command finds no memslip to run.",
        hookFile && !isAbsolute(hookFile)
          ? "Install memslip globally, or as a dependency of this project, and run `memslip init` again."
          : "Install memslip globally, with `npm install -g memslip`.",
      );
    }
    if (stdout.includes(`Live rule ${live}`) && !stdout.includes(`Retired rule ${retired}`)) return undefined;
    return failure(
      `The hook answered wrongly: ${stdout.slice(0, 300)}`,
      "Check that `memslip` on your PATH is this version.",
    );
  } finally {
    removeTree(scratch);
  }
}
