import sessions from "./sessions.ts";

export default {
  async weeksLater(project) {
    await project.hook("SessionStart.startup");
    const failure = await project.hook("PostToolUseFailure.Bash", {
      tool_input: { command: "npm test" },
      error: "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432",
    });
    const push = await project.hook("PreToolUse.Bash", { tool_input: { command: "git push origin main --force" } });
    return `${failure.context}\n\n${push.reply.hookSpecificOutput.permissionDecisionReason}`;
  },
  sessionWithoutMemslip: sessions.sessionWithoutMemslip,
};
