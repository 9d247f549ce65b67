import { expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { tempProject } from "../../support/project.ts";

async function started() {
  const project = tempProject();
  await project.memory.rule({ text: "Indent with tabs" });
  await project.memory.rule({ text: "Never edit a merged migration", paths: "db/**" });
  await project.memory.log({ title: "Move the cart to PostgreSQL", pitfalls: "Old carts hold prices as floats." });
  for (const title of ["Add a banner", "Tune the mailer", "Rename the logo", "Speed up the login"]) {
    project.clock.aheadMs += 60_000;
    await project.memory.log({ title });
  }
  const session = claudeSession(project);
  await session.start();
  await session.turn("Build the order page");
  return { project, session };
}

test("what a rewind took out of the window is sent again, once", async () => {
  const { project, session } = await started();
  const read = async () => (await session.tool("Read", { file_path: project.path("db/1.sql") })).context ?? "";
  await project.memory.rule({ text: "Money is whole cents" });
  const prompt = "Do old carts hold prices as floats?";
  const first = `${(await session.prompt(prompt)).context}${await read()}`;
  await session.answer();
  session.rewind();
  const second = `${(await session.prompt(prompt)).context}${await read()}`;
  for (const words of ["whole cents", "merged migration", "prices as floats"])
    expect([first, second]).toEqual([expect.stringContaining(words), expect.stringContaining(words)]);
  expect(second).not.toContain("Indent with tabs");
  expect(await read()).toBe("");
});

test("a rewind that shows only at a stop is made up for at the next prompt", async () => {
  const { project, session } = await started();
  await project.memory.rule({ text: "Money is whole cents" });
  await session.turn("Add a coupon field");
  session.rewind();
  await session.turn("Add a voucher field");
  expect((await session.prompt("Go on")).context).toContain("whole cents");
});
