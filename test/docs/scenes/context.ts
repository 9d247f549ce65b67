/** Runs one hook in a new session, which has been sent its brief and nothing else. */
async function inNewSession(project, name, fields) {
  const session_id = name;
  await project.hook("SessionStart.startup", { session_id });
  return project.hook(name, { session_id, ...fields });
}

export default {
  shop(project) {
    project.write("db/migrations/001.sql", "create table orders ();\n");
    project.write(".memory/PROJECT_CONTEXT.md", "# Shop\n\nAn online shop in Node and TypeScript.\n");
    project.commit();
  },
  async recall(project) {
    const { context } = await inNewSession(project, "UserPromptSubmit", { prompt: "Add a discount" });
    return context;
  },
  async failure(project) {
    const { context } = await inNewSession(project, "PostToolUseFailure.Bash", {
      tool_input: { command: "npm test" },
      error: "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432",
    });
    return context;
  },
  async rejectedPackage(project) {
    const { reply } = await inNewSession(project, "PreToolUse.Bash", {
      tool_input: { command: "npm install mongodb" },
    });
    return reply.hookSpecificOutput.permissionDecisionReason;
  },
};
