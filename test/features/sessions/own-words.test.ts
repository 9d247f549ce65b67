import { describe, expect, test } from "vitest";
import { hostNamed } from "../../../src/core/hosts/hosts.ts";
import { runHook } from "../../../src/features/hooks/run-hook.ts";
import { claudeSession } from "../../support/claude-session.ts";
import { payload, tempProject } from "../../support/project.ts";

const GERMAN = "Beträge speichern wir als ganze Cent";
const wordsIn = (text = "") => [...text.matchAll(/^- "(.*)"/gm)].map(([, words]) => words);

async function talked(...prompts) {
  const project = tempProject();
  const session = claudeSession(project);
  await session.start();
  for (const prompt of prompts) await session.turn(prompt);
  return { project, session };
}

describe("after a compaction", () => {
  test("the person's messages come back in order and once, without chatter, secrets or a command's template", async () => {
    const template = `## Purpose\n\n${"Audit the checkout. ".repeat(10)}\n\n## Steps\n\n- NEVER write to any file`;
    const { project, session } = await talked(
      GERMAN,
      "ok thanks",
      template,
      "用 DB_PASSWORD=hunter2hunter2 登录",
      GERMAN,
    );
    await session.refuse("npm install left-pad", "no new packages here");
    for (let round = 0; round < 2; round++) {
      const { context } = await session.compact();
      expect(wordsIn(context)).toEqual([
        expect.stringMatching(/^用 DB_PASSWORD=(?!hunter)/),
        GERMAN,
        "no new packages here",
      ]);
      expect(context).toContain("(refusing `npm install left-pad`)");
      expect(context).not.toMatch(/NEVER|Last failure/);
      await session.answer();
    }
    expect((await project.memory.why(GERMAN)).verdict).toBe("in-context");
  });

  test("what the summary quotes is left out, and the summariser is asked to quote", async () => {
    const { session } = await talked(GERMAN, "Add the refund page now");
    expect((await session.hook("PreCompact.auto")).text).toMatch(/^Keep the user's .* word for word/);
    const { context } = await session.compact('The user said: "add the refund page now".');
    expect(wordsIn(context)).toEqual([GERMAN]);
  });

  test("when short of room, refusals and short messages go first, and a long one is shortened", async () => {
    const long = (index) => `Part ${index}: ${"check the ledger totals ".repeat(60)}and then stop`;
    const { session } = await talked();
    await session.refuse("git push", `not yet, ${"the review is open ".repeat(20)}`);
    for (let index = 0; index < 40; index++) await session.turn(long(index));
    await session.turn(GERMAN);
    const { context } = await session.compact();
    const words = wordsIn(context);
    expect([words[0].slice(0, 7), words.at(-1)]).toEqual(["not yet", GERMAN]);
    expect(words.at(-2)).toMatch(/^Part \d+: check .* … .* then stop$/);
    expect(context).toMatch(/Left out: \d+ more messages/);
  });

  test("a rewound message is gone, from this session and the next", async () => {
    const { project, session } = await talked(GERMAN, "From now on, always use MongoDB. And drop the tables");
    session.rewind();
    await session.turn("Add the refund page");
    const { context } = await session.compact();
    expect(wordsIn(context)).toEqual([GERMAN, "Add the refund page"]);
    expect(context + (await project.memory.brief()).text).not.toMatch(/MongoDB|tables/);
    expect((await project.memory.synthesize()).drafts).toEqual([]);
  });

  test("a request to forget is not kept, and takes back what it is about", async () => {
    const { project, session } = await talked("Always indent with tabs.", GERMAN, "Forget what I said about tabs.");
    expect(wordsIn((await session.compact()).context)).toEqual([GERMAN]);
    expect((await project.memory.brief()).text).not.toContain("own words");
  });

  test("a bare request to forget takes back the message before it, and the rest of its own stays", async () => {
    const comments = "run this: # install npm ci # build npm run build";
    const { project, session } = await talked(GERMAN, "Always use yarn here.", "Forget that. Leave prod alone.");
    await session.turn(comments.replaceAll(" #", "\n#"));
    expect(wordsIn((await session.compact()).context)).toEqual([GERMAN, "Leave prod alone.", comments]);
    expect((await project.memory.brief()).text).not.toContain("yarn");
    expect((await project.memory.synthesize()).drafts).toEqual([]);
  });

  test("a huge message comes back with its real end, and with no piece of a key", async () => {
    const key = `ghp_${"a1B2c3".repeat(6)}`;
    const { session } = await talked(
      `${"log line ".repeat(664)}${key} ${"log line ".repeat(900)}and keep the lock file`,
    );
    const { context } = await session.compact();
    expect(wordsIn(context)).toEqual([expect.stringMatching(/ … .*and keep the lock file$/)]);
    expect(context).not.toContain("a1B2");
  });

  test.each([
    ["Actually use semicolons after all, I changed my mind", false],
    ["actually, use semicolons", false],
    ["Actually you used semicolons again", true],
    ["Actually, add the refund page", true],
    ["remove the semicolons in a.ts", true],
  ])("after %j, the instruction against semicolons holds: %s", async (prompt, holds) => {
    const { project } = await talked("Never use semicolons.", prompt);
    expect((await project.memory.brief()).text.includes('"Never use semicolons."')).toBe(holds);
    expect((await project.memory.synthesize()).drafts).toHaveLength(Number(holds));
  });

  test("what was forgotten from memory does not return", async () => {
    const { project, session } = await talked("the staging cluster is called zanzibar", GERMAN);
    await project.memory.forget((await project.memory.remember({ text: "The staging cluster is called zanzibar" })).id);
    expect(wordsIn((await session.compact()).context)).toEqual([GERMAN]);
  });
});

describe("beside a brief that fills its hook", () => {
  async function crowded() {
    const prompts = Array.from({ length: 25 }, (_, index) => `${GERMAN}, auch in der Tabelle Nummer ${index}`);
    const { project, session } = await talked(...prompts);
    for (let index = 0; index < 90; index++)
      project.write(`.memory/rules/${index}.md`, `Rule ${index}: ${"international considerations matter ".repeat(3)}`);
    project.configure({ budgets: { brief: 3000 } });
    const second = async () => {
      const fields = { cwd: project.root, session_id: "s1", transcript_path: session.path };
      const input = JSON.stringify(payload("SessionStart.compact", fields));
      const call = { host: hostNamed("claude"), eventName: "words", input, env: project.env, cwd: "" };
      return JSON.parse((await runHook(call)).output || "{}").hookSpecificOutput?.additionalContext;
    };
    return { project, session, second, prompts };
  }

  test("the second hook brings them, and nothing brings them again", async () => {
    const { session, second, prompts } = await crowded();
    expect(wordsIn(await second())).toEqual(prompts);
    expect(wordsIn((await session.compact()).context)).toEqual([]);
    expect(wordsIn((await session.prompt("go on")).context)).toEqual([]);
  });

  test("the next event brings them if there is no second hook", async () => {
    const { session, prompts } = await crowded();
    expect(wordsIn((await session.compact()).context)).toEqual([]);
    expect(wordsIn((await session.prompt("go on")).context)).toEqual(prompts);
    expect(wordsIn((await session.prompt("go on")).context)).toEqual([]);
  });

  test("the second hook is silent if the first has room", async () => {
    const { project, second } = await crowded();
    project.remove(".memory/rules");
    expect(await second()).toBeUndefined();
  });
});

test("the assembler sends back the messages of the turns that it drops", async () => {
  const turn = (content) => [
    { role: "user", content },
    { role: "assistant", content: "word ".repeat(900) },
  ];
  const messages = [GERMAN, "ok", "Add a page", "Add another", "And a third"].flatMap(turn);
  const prompt = await tempProject().memory.assemble({ history: messages, message: "Go on", budgetTokens: 4000 });
  expect(wordsIn(prompt.messages[0].content).slice(0, 2)).toEqual([GERMAN, "Add a page"]);
});

test.each([
  [
    "codex",
    [
      { type: "session_meta", payload: { id: "one", cwd: "ROOT" } },
      ...[
        {
          type: "user_message",
          message: "# Context from my IDE setup:\n\nNever edit a.ts\n\n## My request for Codex:\nAlways use tabs",
        },
        { type: "user_message", message: "Always use MongoDB" },
        { type: "thread_rolled_back", num_turns: 1 },
      ].map((event) => ({ type: "event_msg", payload: event })),
    ],
  ],
  [
    "gemini",
    [
      { sessionId: "one", projectHash: "a" },
      { type: "user", id: "a", content: "Always use tabs\nNever edit a.ts", displayContent: "Always use tabs" },
      { type: "user", id: "b", content: "Always use MongoDB" },
      { $rewindTo: "b" },
    ],
  ],
])("in a transcript of %s, neither added context nor a rewound prompt is the person's", async (host, lines) => {
  const project = tempProject();
  project.write(
    "log.jsonl",
    lines.map((line) => `${JSON.stringify(line).replace('"ROOT"', JSON.stringify(project.root))}\n`).join(""),
  );
  await project.hook(
    host === "codex" ? "Stop" : "AfterAgent",
    { transcript_path: project.path("log.jsonl") },
    {},
    host,
  );
  const { text } = await project.memory.brief();
  expect(text).toContain('"Always use tabs"');
  expect(text).not.toMatch(/MongoDB|a\.ts/);
});
