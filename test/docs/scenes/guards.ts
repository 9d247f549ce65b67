export default {
  shop(project) {
    project.write("src/cart.ts", "export const cart = [];\n");
    project.write("db/migrations/001.sql", "create table orders ();\n");
    project.commit();
  },
  async refusedEdit(project) {
    const tool_input = { file_path: project.path("src/orders.ts"), content: "export default function orders() {}\n" };
    const { reply } = await project.hook("PreToolUse.Write", { tool_input });
    return reply.hookSpecificOutput.permissionDecisionReason;
  },
};
