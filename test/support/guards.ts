import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { tempProject } from "./project.ts";

export const NAMED = {
  text: "Named exports only\n\nWhy: they can be searched for",
  paths: "src/**",
  forbid: "export default",
};
export const NO_FORCE = { text: "Never force a push", forbidCommand: "git push --force" };
export const MIGRATIONS = { text: "Never edit a merged migration", paths: "db/**", forbidEdit: true };
export const TEST_FIRST = { text: "Test before you commit", require: "npm test", before: "git commit" };

/** A file's time can lag the clock by a tick, which no real session is quick enough to notice. */
export const tick = () => sleep(25);

/** Plays Claude Code in a project. Each call gives back the hook's decision and its texts. */
export function agentIn(project, { attended = true, ...common } = {}) {
  const env = { CLAUDE_CODE_SESSION_ATTENDED: attended ? "1" : "0" };
  const fire = async (name, fields) => {
    const { reply, context, notice } = await project.hook(
      name,
      { transcript_path: undefined, ...common, ...fields },
      env,
    );
    const { permissionDecision: decision, permissionDecisionReason: reason } = reply.hookSpecificOutput ?? {};
    return { decision, reason, context, notice };
  };
  const before = (tool_name, tool_input) => fire("PreToolUse.Edit", { tool_name, tool_input });
  const after = (tool_name, tool_input) =>
    fire("PostToolUse.Edit", { tool_name, tool_input, tool_response: { stdout: "" } });
  const atRest = async (name, fields) => {
    await tick();
    const result = await fire(name, fields);
    await tick();
    return result;
  };
  return {
    fire,
    before,
    start: () => atRest("SessionStart.startup"),
    prompt: (prompt = "Go on with the work") => atRest("UserPromptSubmit", { prompt }),
    stop: (fields = {}) => fire("Stop", { last_assistant_message: "Done.", ...fields }),
    tryCommand: (command) => before("Bash", { command }),
    tryWrite: (path, content) => before("Write", { file_path: project.path(path), content }),
    tryEdit: (path, old_string, new_string, more = {}) =>
      before("Edit", { file_path: project.path(path), old_string, new_string, ...more }),
    /** Reports a command as having succeeded, without running it. */
    passed: (command, more = {}) => after("Bash", { command, ...more }),
    async write(path, content) {
      await tick();
      await before("Write", { file_path: project.path(path), content });
      project.write(path, content);
      return after("Write", { file_path: project.path(path), content });
    },
    /** Runs a script for real, between the hooks of a command that hides what it does. */
    async script(source) {
      await before("Bash", { command: "node fix.js" });
      await tick();
      execFileSync(process.execPath, ["-e", source], { cwd: project.root, env: project.env });
      return after("Bash", { command: "node fix.js" });
    },
  };
}

/** A committed project with guards, and an agent that has been given its first prompt. */
export async function guarded(rules, files = {}, options = {}) {
  const project = tempProject();
  const ids = [];
  for (const rule of rules) ids.push((await project.memory.rule(rule)).id);
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.commit();
  const agent = agentIn(project, options);
  await agent.start();
  await agent.prompt();
  return { project, agent, ids, id: ids[0] };
}

export const appending = (path, text) => `fs.appendFileSync(${JSON.stringify(path)}, ${JSON.stringify(text)})`;
