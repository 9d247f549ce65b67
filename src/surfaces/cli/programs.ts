// Hands text to the person's own editor or pager.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requireText } from "../../core/records/encoding.ts";
import { nameOf } from "../../core/records/layout.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";

const isWindows = process.platform === "win32";

/** Opens a copy of a file in the editor, and passes what was saved to `save`. If that fails, the copy is kept and named. */
export async function inEditor<Result>(
  { path, text }: { path: string; text: string },
  save: (edited: string) => Promise<Result>,
): Promise<Result> {
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? "notepad" : "vi");
  const folder = mkdtempSync(join(tmpdir(), "memslip-"));
  const copy = join(folder, nameOf(path).replace(/[^\w.-]/g, "-"));
  writeFileSync(copy, text);
  try {
    // The variable may hold arguments, so a shell reads it. The file's name goes through the environment.
    const command = `${editor} ${isWindows ? '"%MEMSLIP_FILE%"' : '"$MEMSLIP_FILE"'}`;
    const { status } = spawnSync(command, {
      shell: true,
      stdio: "inherit",
      env: { ...process.env, MEMSLIP_FILE: copy },
    });
    if (status !== 0)
      throw new MemoryError("editor-failed", `The editor "${editor}" failed. Nothing was saved.`, {
        hint: "Set $EDITOR to one that works and waits, such as `code --wait`.",
      });
    const result = await save(requireText(readFileSync(copy), copy));
    rmSync(folder, { recursive: true });
    return result;
  } catch (error) {
    const { code = "failed", hint = "" } = error instanceof MemoryError ? error : {};
    throw new MemoryError(code, messageOf(error), { hint: `${hint} Your text is in ${copy}.`.trim() });
  }
}

/** Returns false if no pager could be started. As in git, an empty $PAGER turns paging off. */
export function inPager(text: string): boolean {
  const pager = process.env.PAGER ?? (isWindows ? "more" : "less");
  if (!pager) return false;
  const env = { LESS: "FRX", ...process.env };
  const { status } = spawnSync(pager, { shell: true, input: text, stdio: ["pipe", "inherit", "ignore"], env });
  // A shell gives 126 or 127 for a program that it cannot run.
  return status !== 126 && status !== 127;
}
