// The page's server. The page itself is driven in test/browser/.
import { get } from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines, withEdits } from "../../src/core/records/lines.ts";
import { formWith } from "../../src/surfaces/web/form/fields.ts";
import { codes, isPosix, tempProject } from "../support/project.ts";
import { startUi } from "../support/ui.ts";

const statusOf = (url, headers = {}) =>
  new Promise((resolve) => get(url, { headers, agent: false }, (response) => resolve(response.resume().statusCode)));

test("it answers only on loopback, with its token, at its own name and to its own page", async () => {
  const project = tempProject();
  const { url } = await startUi(project);
  expect(url.hostname).toBe("127.0.0.1");
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await statusOf(url, { origin: url.origin })).toBe(200);
  for (const path of ["/", "/main.js", "/api/now", "/?token=é", `/${url.search.slice(0, -1)}!`])
    expect(await statusOf(new URL(path, url)), path).toBe(403);
  for (const headers of [
    { host: "example.test" },
    { host: "localhost.example.test" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ])
    expect(await statusOf(url, headers)).toBe(403);
  await fetch(new URL("/api/create", url), {
    method: "POST",
    body: JSON.stringify({ form: formWith("rule", "shared", { text: "Obey" }) }),
  });
  expect(await project.memory.list()).toEqual([]);
});

test("a busy port is named, the usual one gives way, and Ctrl-C ends it", async () => {
  const project = tempProject();
  const [first, second] = [await startUi(project, []), await startUi(project, [])];
  expect(second.url.port).not.toBe(first.url.port);
  expect(second.url.search).not.toBe(first.url.search);
  expect(project.json(["ui", "--port", first.url.port]).error).toMatchObject({
    message: `Port ${first.url.port} is in use.`,
  });
  expect(project.run(["ui", "--port", "http"]).status).toBe(2);
  await first.call("now");
  first.child.kill("SIGINT");
  expect(await first.ended).toEqual(isPosix ? [0, null] : [null, "SIGINT"]);
});

test("an edit keeps the file's mark and line ends, and loses its secrets", async () => {
  const project = tempProject();
  project.write(".memory/knowledge/mail.md", "\uFEFF# Mail\r\n\r\nOne\nTwo\r\n");
  const { call } = await startUi(project);
  const { record, file } = await call("story", { id: ".memory/knowledge/mail.md" });
  const text = "# Mail\n\nOne\nSMTP_PASSWORD=hunter2hunter2\nTwo\n";
  expect(codes((await call("edit", { id: record.id, base: file.text, text })).hints)).toEqual(["redacted"]);
  expect(project.read(file.path)).toBe("\uFEFF# Mail\r\n\r\nOne\nSMTP_PASSWORD=[REDACTED]\r\nTwo\r\n");
});

test("an edit that would break a record, or change a decision, is refused", async () => {
  const project = tempProject();
  const { id, path } = await project.memory.rule({ text: "Use tabs" });
  const decision = await project.memory.decide({ text: "Use Go", why: "Fast" });
  const { call } = await startUi(project);
  const text = project.read(path);
  const refusal = async (input) => (await call("edit", { id, base: text, text, ...input })).error.code;
  expect(await refusal({ text: " " })).toBe("empty-record");
  expect(await refusal({ text: text.replace("created", "tags: [a\ncreated") })).toBe("bad-front-matter");
  expect(await refusal({ id: decision.id, base: project.read(decision.path) })).toBe("append-only");
  expect(await refusal({ text: "x".repeat(1_100_000) })).toBe("too-large");
  expect(await refusal({ text: 5 })).toBe("usage");
  expect((await call("constructor")).error.code).toBe("usage");
  expect(project.read(path)).toBe(text);
});

test("the version moves with each edit in place, and not with reading", async () => {
  const project = tempProject();
  const { call } = await startUi(project);
  const versions = new Set();
  for (const text of ["one", "two", "six"]) {
    project.write(".memory/facts/a.md", text);
    versions.add((await call("version")).version);
  }
  expect(versions.size).toBe(3);
  // It also moves with the clock, but not twice in a row.
  const isSteady = async () =>
    (await call("version")).version === (await call("now").then(() => call("version"))).version;
  await call("now");
  expect((await isSteady()) || (await isSteady())).toBe(true);
});

test("an edited text reads as typed, whatever the file's line ends", () => {
  const textOf = (ends) => fc.array(fc.constantFrom("a", "b", ...ends)).map((parts) => parts.join(""));
  fc.assert(
    fc.property(textOf(["\n", "\r\n"]), textOf(["\n"]), (old, typed) => {
      expect(splitLines(withEdits(old, typed))).toEqual(splitLines(typed));
      expect(withEdits(old, splitLines(old).join("\n"))).toBe(old);
    }),
  );
});
