import { claudeSession } from "../../support/claude-session.ts";

export default {
  async pastSessions(project) {
    const session = claudeSession(project, "66844efa", { hooks: false });
    await session.prompt("Add zod to the project");
    await session.refuse("npm install zod", "no, packages go in with pnpm here");
    await session.answer();
  },
};
