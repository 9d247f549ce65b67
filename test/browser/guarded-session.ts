// A session in which a guard refuses one command, and two others fail. One of those recalls a pitfall.
import { claudeSession } from "../support/claude-session.ts";

const REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432 in marmotdb";

export async function guardedSession(project) {
  const guard = await project.memory.rule({ text: "Never force-push", forbidCommand: "git push --force" });
  const session = claudeSession(project, "guarded");
  await session.start();
  await project.memory.log({
    title: "Run the migrations locally",
    changed: "Added a script.",
    pitfalls: "If it fails with connect ECONNREFUSED in marmotdb, start the marmot container.",
    when: "connect ECONNREFUSED",
  });
  let calls = 0;

  async function run(command, error = "") {
    const id = `call-${++calls}`;
    const call = { tool_input: { command }, tool_use_id: id };
    const say = (role, block) => session.write({ type: role, message: { role, content: [block] } });
    const finish = (content) =>
      say("user", { type: "tool_result", tool_use_id: id, content, is_error: Boolean(content) });
    say("assistant", { type: "tool_use", id, name: "Bash", input: { command } });
    const refusal = (await session.hook("PreToolUse.Bash", call)).reply.hookSpecificOutput?.permissionDecisionReason;
    if (refusal || !error) finish(refusal ?? "");
    else await session.hook("PostToolUseFailure.Bash", { ...call, error }, () => finish(error));
    return refusal ? "refused" : "ran";
  }

  await session.prompt("Ship the release");
  await run("git push --force");
  await run("npm run migrate", `Exit code 1\n${REFUSED}`);
  await run("ls nowhere", "Exit code 2\nls: cannot access 'nowhere': No such file or directory");
  await session.answer();
  return { guard, run };
}
