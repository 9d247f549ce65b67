import { claudeSession } from "../../support/claude-session.ts";

export default {
  async sessionWithoutMemslip(project) {
    const session = claudeSession(project, "66844efa", { hooks: false });
    await session.turn("Build the order page");
    await session.turn("Never use default exports");
    await session.turn("Add a cart");
    await session.compact();
    await session.turn("Add a checkout");
  },
  async compaction(project) {
    const session = claudeSession(project, "27cdd049");
    await session.start();
    await session.turn("Add a coupon field to the checkout");
    await session.turn("The coupon has to apply before tax, and shipping stays full price");
    const { context } = await session.compact();
    return context;
  },
  async instruction(project) {
    const session = claudeSession(project, "7bad7606");
    await session.start();
    const { context } = await session.prompt("From now on, use pnpm");
    return context;
  },
};
