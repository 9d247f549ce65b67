// What a release promises to keep. A change to a snapshot here may only add.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { configSchema } from "../../src/core/records/config.ts";
import { CHECKOUT, isPosix, tempProject } from "../support/project.ts";

test("config.schema.json is what the code checks, and flags a misspelt key", async () => {
  const override = ({ jsonSchema }) =>
    jsonSchema.type === "object" && Object.assign(jsonSchema, { additionalProperties: false });
  const schema = {
    title: ".memory/config.json",
    ...z.toJSONSchema(configSchema, { io: "input", target: "draft-7", override }),
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../config.schema.json");
  const validate = new AjvJsonSchemaValidator().getValidator(
    JSON.parse(readFileSync(join(CHECKOUT, "config.schema.json"), "utf8")),
  );
  const made = JSON.parse(tempProject().read(".memory/config.json"));
  expect(validate({ ...made, $schema: "x", links: ["docs/adr"], budgets: { brief: 3000 } }).valid).toBe(true);
  for (const wrong of [{ budget: {} }, { budgets: { brief: 5 } }, { links: ["../up"] }, { format: 2 }])
    expect(validate({ ...made, ...wrong }).valid).toBe(false);
});

test("settings that have no effect are named, and a doubtful endpoint is never used", () => {
  const project = tempProject();
  project.configure({ $schema: "x", budget: 1, budgets: { recal: 300 } });
  const { problems } = project.json(["check"]);
  expect(problems.map(({ message, severity }) => `${severity} ${message.split('"')[1]}`)).toEqual([
    "advice budget",
    "advice budgets.recal",
  ]);
  const withSettings = (text) => {
    project.write("../own/settings.json", text);
    return project.run(["synthesize"], { env: { MEMSLIP_HOME: project.path("../own") } }).stderr;
  };
  expect(withSettings('\uFEFF{"keepchats": false}')).toContain('"keepchats" is no setting');
  expect(withSettings('{"model": {"name": "m", "baseUrl": "x"}}')).toMatch(/no keys but name, url.*none of it is used/);
  expect(withSettings('{"keepChats": false,}')).toContain("position 20");
  expect(withSettings('{"model": {"key": sk-private}}')).not.toContain("sk-priv");
});

test("the commands and their flags", async () => {
  const project = tempProject();
  const offered = (...words) =>
    project
      .run(["complete", "--", ...words])
      .stdout.split("\n")
      .map((line) => line.split("\t")[0])
      .filter((word) => word && !/^:|^--help$|^help$/.test(word));
  const linesOf = (path) => [
    [...path, ...offered(...path, "--")].join(" "),
    ...(path.length === 0 || ["task", "drafts"].includes(path.join())
      ? offered(...path, "").flatMap((name) => linesOf([...path, name]))
      : []),
  ];
  await expect(`${linesOf([]).join("\n")}\n`).toMatchFileSnapshot("../fixtures/commands.txt");
});

const SHELLS = {
  fish: "memslip completion fish | source; complete -C 'memslip init --host co'",
  bash: `source /usr/share/bash-completion/bash_completion; source <(memslip completion bash)
    COMP_LINE="memslip init --host co" COMP_POINT=22 COMP_WORDS=(memslip init --host co) COMP_CWORD=3
    $(complete -p memslip | grep -o '_[^ ]*memslip[^ ]*'); echo "\${COMPREPLY[@]}"`,
};
const has = (shell) =>
  isPosix && spawnSync(shell, ["-c", "test -r /usr/share/bash-completion/bash_completion"]).status === 0;
for (const [shell, script] of Object.entries(SHELLS))
  test.runIf(has(shell))(`${shell} completes a host's name`, () => {
    const { root, env } = tempProject();
    const { stdout } = spawnSync(shell, ["-c", script], { cwd: root, env, encoding: "utf8" });
    expect(stdout.match(/\w+/g)).toEqual(["codex", "copilot"]);
  });
