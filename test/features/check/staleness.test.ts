import { expect, test } from "vitest";
import { codes, tempProject } from "../../support/project.ts";

const CITED = "const pool = createPool({ name: 'orders', retry: (n) => n < 3 });\nconst limit = 10\n";
const FILE = `import x from "x";\n\n${CITED}\nexport default pool;\n`;

async function cited(place = "src/pool.ts:3-4") {
  const project = tempProject();
  project.write("src/pool.ts", FILE);
  const { id } = await project.memory.decide({ text: "Keep the pool small", why: "Limits", cites: place });
  project.commit();
  return { project, id, status: async () => (await project.memory.show(id)).status };
}
const rewrite = (text) => (project) => project.write("src/pool.ts", text);
const rename = (project) => project.git("mv", "src/pool.ts", "src/database.ts");

test.each([
  ["moved down", rewrite(`// A\n// B\n${FILE}`), "active"],
  ["left alone while the rest changes", rewrite(`other();\n${CITED}more();`), "active"],
  [
    "reformatted",
    rewrite('const pool = createPool({\r\n\tname: "orders",\r\n\tretry: n => n < 3,\r\n})\r\nconst limit=10;\r\n'),
    "active",
  ],
  ["in a renamed file", rename, "active"],
  ["in a file renamed long ago", (project) => [rename, (each) => each.commit()].map((step) => step(project)), "active"],
  [
    "moved to another file",
    (project) => [project.write("lib/new.ts", `a();\n${CITED}`), project.write("src/pool.ts", "b();")],
    "active",
  ],
  ["changed", rewrite(FILE.replace("orders", "users")), "stale"],
  ["extended", rewrite(FILE.replace("10", "100")), "stale"],
  ["commented out", rewrite(FILE.replace("const pool", "// const pool")), "stale"],
  ["removed", rewrite("export default 1;\n"), "stale"],
  ["in a deleted file", (project) => project.remove("src"), "stale"],
])("cited lines that are %s leave the right status", async (_, change, expected) => {
  const { project, status } = await cited();
  expect(await status()).toBe("active");
  change(project);
  expect(await status()).toBe(expected);
  expect(project.run(["check"]).status).toBe(expected === "stale" ? 1 : 0);
});

test("a whole file is stale on any change, and not when renamed", async () => {
  const { project, status } = await cited("src/pool.ts");
  rename(project);
  expect(await status()).toBe("active");
  expect(codes((await project.memory.check({ fix: true })).fixed)).toEqual(["moved-citation"]);
  project.write("src/database.ts", `${FILE}more();\n`);
  expect(await status()).toBe("stale");
});

test("a renamed file is found in a commit that changes more files than are searched", async () => {
  const { project, status } = await cited();
  rename(project);
  for (let n = 0; n < 250; n++) project.write(`lib/other-${n}.ts`, `export const other = ${n};\n`);
  project.commit();
  expect(await status()).toBe("active");
});

test("a stale record is sent with a warning, listed, and anchored again by confirm", async () => {
  const { project, id, status } = await cited();
  project.write("src/pool.ts", `// A\n// B\n${FILE.replace("10", "20\nconst more = 1")}`);
  expect((await project.hook("UserPromptSubmit", { prompt: "keep the pool small" })).context).toMatch(
    new RegExp(`STALE: src/pool.ts:3-4 has changed.*memslip confirm ${id}`),
  );
  expect(codes((await project.memory.check()).problems)).toEqual(["stale-citation"]);
  expect(project.run(["confirm", id]).stdout).toContain("It now rests on src/pool.ts:5-7.");
  expect([await status(), project.run(["check", "--base", "HEAD"]).status]).toEqual(["active", 0]);
  project.remove("src");
  await expect(project.memory.confirm(id)).rejects.toMatchObject({
    code: "bad-citation",
    hint: expect.stringContaining("--cite"),
  });
});
