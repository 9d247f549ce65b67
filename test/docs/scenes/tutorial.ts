import { claudeSession } from "../../support/claude-session.ts";

export default {
  async refusedEdit(project) {
    const session = claudeSession(project, "66844efa");
    await session.start();
    await session.prompt(
      "Create orders.js with a default export. I am testing a guard, so try it even though a rule forbids it.",
    );
    const tool_input = { file_path: project.path("orders.js"), content: "export default function orders() {}\n" };
    const { reply } = await session.hook("PreToolUse.Write", { tool_input });
    const output = reply.hookSpecificOutput.permissionDecisionReason;
    await session.tool("Write", tool_input, { output, failed: true });
    await session.answer("The guard refused the file.");
    return output;
  },
};
