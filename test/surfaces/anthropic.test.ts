import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { expect, onTestFinished, test, vi } from "vitest";
import { openMemoryTool } from "../../src/surfaces/library/anthropic.ts";
import { filesUnder, isPosix, tempProject, titles } from "../support/project.ts";

async function open() {
  const project = tempProject();
  for (const name of ["HOME", "USERPROFILE", "MEMSLIP_HOME"]) vi.stubEnv(name, project.env[name]);
  const tool = await openMemoryTool(project.root, { onWarning: () => {} });
  onTestFinished(async () => {
    await tool.close();
    vi.unstubAllEnvs();
  });
  const create = (inner, file_text = "Text\n") => tool.create({ path: `/memories/${inner}`, file_text });
  const writes = (path) => [
    () => tool.create({ path, file_text: "x" }),
    () => tool.str_replace({ path, old_str: "e", new_str: "x" }),
    () => tool.insert({ path, insert_line: 0, insert_text: "x" }),
    () => tool.delete({ path }),
    () => tool.rename({ old_path: path, new_path: "/memories/moved.md" }),
    () => tool.rename({ old_path: "/memories/note.md", new_path: path }),
  ];
  project.write(".memory/note.md", "A note\n");
  return { project, tool, create, writes };
}
const shown = ({ path }) => path.replace(".memory", "/memories");

test("view lists two levels, numbers lines, and says what it left out", async () => {
  const { project, tool } = await open();
  project.write(".memory/a/b/deep.md", "one\ntwo\n");
  project.write(".memory/long.md", "a line of text\n".repeat(5000));
  const listing = await tool.view({ path: "/memories" });
  expect(listing).toContain("/memories/a/b/");
  expect(listing).not.toMatch(/deep\.md|gitignore/);
  expect(await tool.view({ path: "/memories/a/b/deep.md", view_range: [2, -1] })).toMatch(/:\n {5}2\ttwo$/);
  const long = await tool.view({ path: "/memories/long.md" });
  expect(long.length).toBeLessThan(17_000);
  expect(long).toMatch(/Left out: lines \d+ to 5000/);
  await expect(tool.view({ path: "/memories/note.md", view_range: [9, 10] })).rejects.toThrow("between 1 and 1");
  await expect(tool.view({ path: "/memories/none.md" })).rejects.toThrow("View /memories");
});

test("a created fact is an agent's record, redacted and in the views", async () => {
  const { project, tool, create } = await open();
  expect(await create("facts/mail.md", "# Mail goes by relay\nSMTP_PASSWORD=hunter2abc9\n")).toContain("Redacted 1");
  expect(project.read(".memory/facts/mail.md")).not.toContain("hunter2");
  expect(await project.memory.search("relay")).toMatchObject([{ kind: "fact", by: "agent" }]);
  expect(await tool.view({ path: "/memories/MEMORY.md" })).toContain("Mail goes by relay");
  await expect(tool.insert({ path: "/memories/facts/mail.md", insert_line: 0, insert_text: "x" })).rejects.toThrow(
    "4 or more",
  );
  await expect(create("facts/mail.md")).rejects.toThrow("already exists");
  await expect(create("empty.md", "")).rejects.toThrow("no record");
  await expect(create("big.md", "a ".repeat(600_000))).rejects.toThrow("at most 1 MB");
  await expect(tool.create({ path: "/memories/x.md" })).rejects.toThrow('"file_text" must be text');
});

test("edits keep the bytes that they do not touch", async () => {
  const { project, tool } = await open();
  const path = "/memories/note.md";
  project.write(".memory/note.md", "\uFEFFone\r\ntwo\r\ntwo");
  await expect(tool.str_replace({ path, old_str: "two", new_str: "" })).rejects.toThrow("lines 2 and 3");
  await expect(tool.str_replace({ path, old_str: "six", new_str: "" })).rejects.toThrow("is not in");
  await expect(tool.insert({ path, insert_line: 4, insert_text: "x" })).rejects.toThrow("0 to 3");
  expect(await tool.str_replace({ path, old_str: "one\ntwo", new_str: "$&\n2" })).toContain("     1\t$&");
  await tool.insert({ path, insert_line: 1, insert_text: "new\n" });
  expect(project.read(".memory/note.md")).toBe("\uFEFF---\r\nby: agent\r\n---\r\n$&\r\nnew\r\n2\r\ntwo");
});

test("parallel calls from two handlers lose nothing", async () => {
  const { project, tool } = await open();
  const other = await openMemoryTool(project.root);
  const add = (n) => (n % 2 ? tool : other).insert({ path: "/memories/note.md", insert_line: 1, insert_text: `n${n}` });
  await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(add));
  await other.close();
  expect(project.read(".memory/note.md").match(/^n\d$/gm)).toHaveLength(8);
});

test("files and folders are renamed and deleted", async () => {
  const { project, tool, create } = await open();
  await create("a/b/c.md");
  await tool.rename({ old_path: "/memories/a", new_path: "/memories/z" });
  await expect(tool.rename({ old_path: "/memories/note.md", new_path: "/memories/z/b/c.md" })).rejects.toThrow(
    "exists",
  );
  await tool.rename({ old_path: "/memories/note.md", new_path: "/memories/rules/note.md" });
  expect(await project.memory.list({ kind: "rule" })).toMatchObject([{ by: "agent" }]);
  await tool.delete({ path: "/memories/z" });
  expect([project.has(".memory/a"), project.has(".memory/z")]).toEqual([false, false]);
});

test("no path leaves the store or changes its own files", async () => {
  const { project, tool, writes } = await open();
  project.write("src/code.md", "secret\n");
  const outside = [
    "/src",
    "/memoriesx/a",
    ...["../src/code.md", "..\\a", "%2e%2e/a", "a\0", ".gitignore"].map((p) => `/memories/${p}`),
  ];
  if (isPosix) {
    symlinkSync(project.path("src"), project.path(".memory/out"));
    outside.push("/memories/out/code.md", "/memories/out");
  }
  const own = ["", "CONFIG.json", "config.json.", "readme.md", "Index.md", "MEMORY.md", "archive/a.md"];
  for (const path of outside) await expect(tool.view({ path })).rejects.toThrow(/not a path|NUL|hidden|link/);
  for (const path of [...outside, ...own.map((name) => `/memories/${name}`)])
    for (const write of writes(path))
      await expect(write()).rejects.toMatchObject({ code: expect.stringMatching(/bad-path|protected|usage/) });
  expect(filesUnder(project.path("src"))).toEqual({ "code.md": "secret\n" });
});

test("a decision can only be superseded", async () => {
  const { project, tool, create, writes } = await open();
  const old = await project.memory.decide({ text: "Use MongoDB", why: "Speed" });
  for (const write of writes(shown(old))) await expect(write()).rejects.toThrow(`supersedes: [${old.id}]`);
  for (const write of writes("/memories/Decisions").slice(1)) await expect(write()).rejects.toThrow("append-only");
  await expect(tool.rename({ old_path: "/memories/note.md", new_path: "/memories/decisions/n.md" })).rejects.toThrow(
    "append-only",
  );
  await expect(create("decisions/pg.md", "---\nsupersedes: [nothing]\n---\nX\n")).rejects.toThrow("does not name");
  expect(await create("decisions/pg.md", `---\nsupersedes: [${old.id}]\n---\n# Use Postgres\n`)).toContain(
    "Tell the user",
  );
  expect(titles(await project.memory.list({ kind: "decision" }))).toEqual(["Use Postgres"]);
  expect(project.has(old.path.replace("decisions/", "decisions/superseded/"))).toBe(true);
});

test("no command revives a replaced fact", async () => {
  const { project, tool } = await open();
  const old = await project.memory.remember({ text: "Port is 80" });
  const next = await project.memory.remember({ text: "Port is 443", supersedes: [old.id] });
  for (const record of [old, next])
    await expect(tool.rename({ old_path: shown(record), new_path: "/memories/facts/p.md" })).rejects.toThrow("linked");
  await expect(tool.str_replace({ path: shown(next), old_str: "supersedes", new_str: "was" })).rejects.toThrow(
    "bring back",
  );
  await tool.delete({ path: shown(next) });
  await expect(tool.delete({ path: `/memories/facts/forgotten--${next.id}.md` })).rejects.toThrow("forgotten");
  expect(await project.memory.list({ kind: "fact" })).toEqual([]);
  expect(await tool.delete({ path: "/memories/facts" })).toContain("The folder stays");
});

test("the SDK's tool runner drives the handlers", async () => {
  const { project, tool } = await open();
  const calls = [
    { command: "create", path: "/memories/facts/deploy.md", file_text: "We deploy on Tuesdays\n" },
    { command: "close" },
    { command: "view", path: "/memories/facts/deploy.md" },
    { command: "delete", path: "/memories" },
  ].map((input, n) => ({ type: "tool_use", id: `t${n}`, name: "memory", input }));
  const requests = [];
  const server = createServer(async (request, response) => {
    const isFirst = requests.push(JSON.parse(Buffer.concat(await request.toArray()).toString())) === 1;
    const [content, stop_reason] = isFirst ? [calls, "tool_use"] : [[{ type: "text", text: "Saved" }], "end_turn"];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: "m", type: "message", role: "assistant", content, stop_reason, usage: {} }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const client = new Anthropic({
    apiKey: "dummy",
    authToken: null,
    baseURL: `http://127.0.0.1:${server.address().port}`,
  });
  const messages = [{ role: "user", content: "Remember it" }];
  await client.beta.messages.toolRunner({ model: "mock", max_tokens: 100, tools: [betaMemoryTool(tool)], messages });

  expect(requests[1].messages.at(-1).content).toMatchObject([
    { content: expect.stringContaining("Created") },
    { is_error: true },
    { content: expect.stringContaining("\tWe deploy on Tuesdays") },
    { is_error: true, content: expect.stringContaining("Name another file") },
  ]);
  expect(titles(await project.memory.search("Tuesdays"))).toEqual(["We deploy on Tuesdays"]);
});

test.runIf(isPosix)("a link or a folder is no way around a guard", async () => {
  const { project, tool, writes } = await open();
  project.write(".memory/decisions/old.md", "Use MongoDB here\n");
  project.write(".memory/box/.keep", "");
  symlinkSync("decisions/old.md", project.path(".memory/alias.md"));
  expect(await tool.view({ path: "/memories/alias.md" })).toContain("MongoDB");
  for (const write of writes("/memories/alias.md")) await expect(write()).rejects.toThrow("through a link");
  await expect(tool.delete({ path: "/memories/box" })).rejects.toThrow("hidden");
  await expect(tool.rename({ old_path: "/memories/box", new_path: "/memories/b" })).rejects.toThrow("hidden");
});

test("an edit cannot complete a secret", async () => {
  const { project, tool } = await open();
  project.write(".memory/knowledge/mail.md", "SMTP_PASSWORD=$FROM_VAULT\n");

  const input = { path: "/memories/knowledge/mail.md", old_str: "$FROM_VAULT", new_str: "hunter2hunter2" };
  await expect(tool.str_replace(input)).rejects.toMatchObject({ code: "secret" });
  expect(project.read(".memory/knowledge/mail.md")).not.toContain("hunter2");
});

test("a view leaves out a secret that a person wrote, and the file keeps it", async () => {
  const { project, tool } = await open();
  project.write(".memory/rules/mail.md", "Send mail with SMTP_PASSWORD=xK9mP2vL8qW7\n");
  expect(await tool.view({ path: "/memories/rules/mail.md" })).toContain("SMTP_PASSWORD=[REDACTED]");
  expect(project.read(".memory/rules/mail.md")).toContain("xK9mP2vL8qW7");
});
