import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { connect, servedHook } from "../support/mcp.ts";
import { isPosix, payload, tempProject } from "../support/project.ts";

test.runIf(isPosix)("the server's memory is flat over 10,000 events", async () => {
  const project = tempProject();
  await project.memory.rule({ text: "Never force a push", forbidCommand: "git push --force" });
  await project.memory.log({ title: "Retry webhooks", pitfalls: "Events arrive twice" });
  project.commit();
  const { client } = await connect(project, { args: ["--plugin"] });
  const megabytes = [];
  for (let n = 1; n <= 10_000; n++) {
    const name = n % 100 ? ["UserPromptSubmit", "PreToolUse.Bash", "PostToolUse.Read"][n % 3] : "Stop";
    const fields = { prompt: `retry webhook${n}`, session_id: `s${Math.floor(n / 500)}`, transcript_path: undefined };
    await servedHook(client, "claude", payload(name, { ...fields, cwd: project.root }));
    if (n % 250 === 0) megabytes.push(execFileSync("ps", ["-o", "rss=", "-p", `${client.transport.pid}`]) / 1024);
  }
  // The heap takes the first events to reach its working size.
  const growth = Math.max(...megabytes.slice(30)) - Math.max(...megabytes.slice(0, 20));
  expect(growth, megabytes.map(Math.round).join(" ")).toBeLessThan(15);
});
