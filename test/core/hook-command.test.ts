// The committed hook command, in each shell that is installed here, and given its input in each way that a host does.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { foldersWith } from "../../src/core/hosts/detect.ts";
import { hookCommand } from "../../src/core/hosts/hook-command.ts";
import { installIn, isPosix, payload, projectAt, tempFolder, tempProject, withoutMemslip } from "../support/project.ts";

const COMMAND = hookCommand("claude");
const RULE = "Größen heißen 尺寸";
const SH = {
  "on standard input": (input) => [["-c", COMMAND], input],
  "as a here-document": (input) => [["-c", `${COMMAND} <<'END'\n${input}\nEND`], ""],
};
const POWERSHELL = ["-NoProfile", "-NonInteractive", "-Command"];
const PS = {
  "on standard input": (input) => [[...POWERSHELL, `${COMMAND}; if ($LASTEXITCODE -ne 0) { exit 3 }`], input],
  "through a pipeline": (input) => [
    [
      ...POWERSHELL,
      `$OutputEncoding = [Text.Encoding]::UTF8; '${input.replaceAll("'", "''")}' | & { $input | ${COMMAND} }`,
    ],
    "",
  ],
};
// On Windows, `bash` can be the door to another system. Git's own shell is also there as `sh`.
const SHELLS = { sh: SH, ...(isPosix && { bash: SH, zsh: SH }), pwsh: PS, powershell: PS };

test("the hook command never changes", () => {
  expect(COMMAND).toMatchInlineSnapshot(
    `"set hook\\'input'; for($up=gi . -Force;$up;$up=$up.Parent){\${env:PATH}+=[IO.Path]::PathSeparator+(Join-Path $up.FullName node_modules/.bin)}; try{if(\${hook\\input}){\${hook\\input}|memslip.cmd hook claude}else{memslip.cmd hook claude}}catch{}; exit 0; {'; { d=$(pwd); p=; while [ -n "$d" ]; do p="$p:$d/node_modules/.bin"; d=\${d%/*}; done; PATH="\${PATH-}$p" memslip hook claude 2>/dev/null || true \\'; }"`,
  );
});

describe.each(Object.entries(SHELLS))("in %s", (shell, ways) => {
  const [folder] = foldersWith(shell, process.env);

  test.runIf(folder).each(Object.keys(ways))(
    "with its input %s, it finds either install, or is silent",
    async (way) => {
      const project = projectAt(join(tempFolder(), "Zoë's shop"));
      project.write("src/a.ts", "");
      project.write(".memory/config.json", tempProject().read(".memory/config.json"));
      await project.memory.rule({ text: RULE });
      const run = (PATH, session_id) => {
        const fields = { cwd: project.root.replaceAll("\\", "/"), session_id, note: "`exit 4` $(exit 5)" };
        const [args, input] = ways[way](JSON.stringify(payload("SessionStart.startup", fields)));
        const options = { cwd: project.path("src"), env: { ...project.env, PATH }, input, encoding: "utf8" };
        const { status, stdout, stderr } = spawnSync(join(folder, shell), args, options);
        expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
        return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
      };
      const bare = withoutMemslip(project.env.PATH);
      expect(run(project.env.PATH, "global")).toContain(RULE);
      expect(run(bare, "none")).toBe("");
      installIn(project.path("node_modules/.bin"));
      expect(run(bare, "local")).toContain(RULE);
    },
  );
});

test("it names no variable that a host would fill in from the environment", () => {
  const names = [...COMMAND.matchAll(/\$(?:(\w+)|\{(\w+)\})/g)].map(([, bare, braced]) => bare ?? braced);
  expect([...new Set(names)]).toEqual(["up", "d", "p"]);
});
