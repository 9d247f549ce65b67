import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mockModel } from "../support/model.ts";
import { BIN, filesUnder, inLongMessage, isPosix, tempFolder, tempProject, titles } from "../support/project.ts";

const RULE = "Queries go through the repository layer";
const FILLER = "The harbour was quiet, and the boats lay still in the grey water. ".repeat(18);
const hasTmux = isPosix && spawnSync("tmux", ["-V"]).status === 0;
const inTurn =
  (...replies) =>
  () =>
    replies.shift();

const isSummaryRequest = ({ messages }) => messages[0].content.startsWith("Summarise");

async function chatting(answer = () => undefined, { api = "openai", settings = {}, model: own = {} } = {}) {
  const project = tempProject();
  const model = await mockModel(answer);
  mkdirSync(project.env.MEMSLIP_HOME, { recursive: true });
  const all = { ...settings, model: { name: "mock", url: model.url, api, windowTokens: 4096, ...own } };
  writeFileSync(join(project.env.MEMSLIP_HOME, "settings.json"), JSON.stringify(all));
  const chat = (lines, ...args) => project.start(["chat", ...args], { input: lines.join("\n") });
  const json = async (lines, ...args) =>
    (await chat(lines, "--json", ...args)).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const sent = (index = -1) => JSON.stringify(model.requests.at(index).body);
  const kept = () => JSON.stringify([filesUnder(project.env.MEMSLIP_HOME)]);
  return { project, model, chat, json, sent, kept };
}

function terminal(project) {
  const socket = join(tempFolder(), "tmux");
  const env = { ...project.env, LANG: "C.UTF-8", SHELL: "/bin/sh" };
  const tmux = (...args) => execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...args], { env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "80", "-y", "40", "-c", project.root, 'memslip chat; echo "status $?"; cat');
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-").replace(/ +$/gm, "").trimEnd();
  const see = (pattern) => vi.waitFor(() => expect(screen()).toMatch(pattern), { timeout: 20_000, interval: 25 });
  const press = (key) => tmux("send-keys", key);
  const type = (text) => tmux("send-keys", "-l", text);
  /** Returns what appeared up to the next prompt. */
  const enter = async (text) => {
    const from = screen().length;
    type(`${text}\r`);
    await see(new RegExp(`^[\\s\\S]{${from}}[\\s\\S]*\\n\\d+ >$`));
    return screen().slice(from);
  };
  return { tmux, screen, see, press, type, enter };
}

describe.runIf(hasTmux)("in a terminal", () => {
  test("a long chat overflows its window, keeps its rules and explains a dropped turn", async () => {
    const { project, model, sent } = await chatting((body) => ({
      text: isSummaryRequest(body) ? "Harbours were described." : FILLER,
    }));
    await project.memory.rule({ text: RULE });
    const { see, enter, press } = terminal(project);
    await see(/1 >$/);
    expect(await enter("The staging box is called marmot.")).toMatch(/\d+% of 4,096 tokens · nothing dropped/);
    await enter("From now on, never use default exports.");
    let shown = "";
    for (let turn = 1; turn <= 12; turn++) shown += await enter(`Describe harbour ${turn}.`);
    expect(shown).toMatch(/dropped messages 1-\d+ \(summarised\)\n {2}dropped 1: "The staging box is called marmot."/);
    expect(sent()).toMatch(/The user said this in them.*marmot/);
    for (const [index, { body }] of model.requests.entries()) {
      expect(encode(sent(index)).length + body.max_tokens).toBeLessThan(4096);
      if (isSummaryRequest(body)) continue;
      expect(body.messages[0].content).toContain(RULE);
      if (index) expect(sent(index)).toContain("never use default exports");
    }
    expect(shown).toContain("in the grey water. The harbour\nwas quiet,");
    const why = (await enter("/why staging box marmot")).replace(/\s+/g, " ");
    expect(why).toContain("you said this in message 1, and the full window dropped that message");
    expect(why).toContain('memslip rule "The staging box is called marmot"');
    expect(await enter("/why repository layer")).toContain("in-context: memslip put rule");
    expect(await enter("/why")).toMatch(/Still sent: 1 rule, and .*And this summary: Harbours were described/s);
    expect(await enter("/context")).toMatch(/\d+ {2}rules[\s\S]*\d+ {2}conversation +dropped messages 1-/);
    press("C-d");
    await see(/memslip chat --resume \w{10}\nstatus 0/);
  }, 90_000);

  test("Ctrl-C stops a reply and keeps the chat, and a paste is one message", async () => {
    const { project, model } = await chatting(inTurn({ text: "Half an answer", stall: true }));
    const { tmux, see, press, type, enter } = terminal(project);
    await see(/1 >$/);
    type("Hello\r");
    await see("Half an answer");
    press("C-c");
    await see(/Stopped[\s\S]*3 >$/);
    for (const [index, flags] of [["-p"], []].entries()) {
      tmux("set-buffer", "one\n\ttwo\n/exit");
      tmux("paste-buffer", ...flags);
      await see(`[paste ${index + 1}: 3 lines]`);
      await enter(" and more");
    }
    const pasted = ["one\n\ttwo\n/exit and more", "ok"];
    expect(
      model.requests
        .at(-1)
        .body.messages.slice(1)
        .map(({ content }) => content),
    ).toEqual(["Hello", "Half an answer", ...pasted, pasted[0]]);
    type("/exit\r");
    await see("status 0");
  }, 60_000);
});

test("with no model, it says how to set one, whatever the repository says", () => {
  const project = tempProject();
  project.write(".memory/settings.json", '{"model": {"name": "mock", "url": "http://model.invalid"}}');
  expect(project.json(["chat"], { input: "" }).error).toMatchObject({
    code: "no-model",
    hint: expect.stringMatching(/MEMSLIP_MODEL_URL[\s\S]*settings\.json/),
  });
});

describe.each(["openai", "anthropic"])("over the %s API", (api) => {
  test("the model searches, loads, remembers and forgets, in plain sight", async () => {
    const { project, model, chat, sent } = await chatting(undefined, { api });
    const { id } = await project.memory.remember({ text: "The staging box is marmot" });
    project.write(".memory/knowledge/big.md", `# Harbours\n\n${`${FILLER}\n\n`.repeat(40)}`);
    model.answer = inTurn(
      { tool: "search", input: { query: "staging" } },
      { tool: "show", input: { id: ".memory/knowledge/big.md" } },
      { tool: "remember", input: { kind: "rule", text: "Answer in French" } },
      { tool: "forget", input: { id } },
      { tool: "launch", input: "now" },
      { text: "Voilà\x1b]0;title\x07\x1b[2J\x9b." },
    );
    const { status, stdout, stderr } = await chat(["Tidy up"]);
    expect([status, stdout]).toEqual([0, "Voilà]0;title[2J.\n"]);
    expect(stderr).toMatch(
      /Searched for "staging": 1 found\n• Read .*Harbours.*\n• Saved rule \w+: Answer in French\n• Forgot fact \w+: The staging box is marmot \(\/undo.*\n• launch failed/,
    );
    expect(sent(2)).toMatch(/Call again with offset \d+/);
    expect(await project.memory.list({ kind: "rule" })).toMatchObject([{ title: "Answer in French", by: "agent" }]);
    expect(await project.memory.list({ kind: "fact" })).toEqual([]);
  });

  test("time-outs, rate limits and malformed replies lose nothing", async () => {
    const limited = Array(3).fill({ status: 429 });
    const failures = [
      { hang: true },
      { text: "Half", stall: true },
      { text: "Half", cut: true },
      { raw: "<html>" },
      { text: "" },
    ];
    const answer = inTurn({ text: "Hello" }, ...limited, ...failures, { status: 429 }, { text: "At last" });
    const { json, model, sent } = await chatting(answer, { api, model: { timeoutSeconds: 2 } });
    const turns = await json(["Hi", "Where is the walrus?", ...Array(6).fill("/retry")]);
    expect(turns.map(({ error, text }) => error?.code ?? text)).toEqual([
      ...["Hello", "model-rate-limited", "model-timeout", "model-timeout"],
      ...["model-malformed", "model-malformed", "model-malformed", "At last"],
    ]);
    expect(turns[3].text).toBe("Half");
    expect(model.requests.at(-1).body.messages).toEqual(model.requests[1].body.messages);
    expect(sent()).toContain("Where is the walrus?");
  }, 30_000);
});

test("a model that rejects tools is asked without them, and roles alternate after a failure", async () => {
  const refusal = { status: 400, message: "library/mock does not support tools" };
  const answer = (body, number) => (body.tools ? refusal : number === 2 ? { status: 401 } : undefined);
  const { chat, model } = await chatting(answer);
  const { status, stdout, stderr } = await chat(["One", "Two\\", "lines"]);
  expect([status, stdout]).toEqual([1, "ok\n"]);
  expect(stderr).toMatch(/takes no tools[\s\S]*refused the key[\s\S]*Your message is kept/);
  expect(model.requests.at(-1).body.messages.slice(1)).toEqual([{ role: "user", content: "One\n\nTwo\nlines" }]);
});

test("a chat that is killed in a reply resumes with its attachment, and becomes a past chat", async () => {
  const { project, model, chat, sent, kept } = await chatting(inTurn({ text: "Noted" }, { text: "Half", stall: true }));
  project.write("a file.txt", "A refund takes five days.\nAPI_TOKEN=abcd1234abcd1234");
  project.commit();
  const child = spawn(process.execPath, [BIN, "chat"], { cwd: project.root, env: project.env });
  onTestFinished(() => void child.kill());
  child.stdin.write("/attach 'a file.txt'\nThe walrus has SMTP_PASSWORD=hunter2hunter2\nAnd the otter?\n");
  await vi.waitFor(() => expect(model.requests).toHaveLength(2), { timeout: 20_000 });
  child.kill("SIGKILL");
  await once(child, "close");
  expect(project.git("status", "--porcelain")).toBe("");
  project.remove("a file.txt");

  expect((await chat(["/retry"], "--resume")).stdout).toBe("ok\n");
  expect(sent()).toMatch(/five days.*walrus.*Noted.*And the otter\?/);
  expect(kept()).not.toMatch(/hunter2|abcd1234/);
  const [past] = await project.memory.search("otter");
  expect((await project.memory.show(past.id)).body.match(/User|Agent/g)).toEqual(["User", "Agent", "User", "Agent"]);
  expect((await chat([], "--resume", "nope")).stderr).toMatch(
    /No chat has the id "nope"[\s\S]*\w{10} .* The walrus has/,
  );
});

test("a resumed chat quotes only the messages that it drops anew", async () => {
  const { chat } = await chatting(() => ({ text: FILLER }));
  const questions = Array.from({ length: 16 }, (_, index) => `Question ${index}`);
  expect((await chat(questions)).stderr).toMatch(/dropped (?:1: |\d+ earlier)/);
  const { stderr } = await chat(["And?"], "--resume");
  expect(stderr).toContain("dropped messages 1-");
  expect(stderr).not.toMatch(/dropped (?:1: |\d+ earlier)/);
});

describe("the summary of dropped turns", () => {
  const questions = Array.from({ length: 24 }, (_, index) => `Question ${index}.`);
  const summarising = (body, number) => ({ text: isSummaryRequest(body) ? `Summary ${number}.` : FILLER });
  const summaryRequests = (model) => model.requests.map(({ body }) => body).filter(isSummaryRequest);

  test.each([true, false])("reads each message once, and is sent (keepChats: %s)", async (keepChats) => {
    const { json, model, sent } = await chatting(summarising, { settings: { keepChats } });
    const turns = await json([...questions, "/context"]);
    const { dropped, summary } = turns[questions.length - 1];
    const read = summaryRequests(model).map(({ messages }) => messages[1].content);

    expect(read.join("").match(/Question \d+\./g)).toEqual(questions.slice(0, dropped.length / 2));
    expect(read.at(-1)).toMatch(/^\{"summary":"Summary \d+\."\}/);
    expect(summary.upTo).toBe(dropped.length);
    expect(sent()).toContain(summary.text);
  });

  test("is made in requests that fit, when a long chat is resumed with a smaller window", async () => {
    const { project, chat, model, sent } = await chatting(summarising, { model: { windowTokens: 50_000 } });
    await chat([FILLER.repeat(30), ...questions]);
    await project.start(["chat", "--resume"], { input: "And?", env: { MEMSLIP_MODEL_WINDOW: "4096" } });

    expect(summaryRequests(model).length).toBeGreaterThan(3);
    for (const body of summaryRequests(model))
      expect(encode(JSON.stringify(body)).length + body.max_tokens).toBeLessThan(4096);
    expect(sent()).toContain(`Summary ${model.requests.length - 1}.`);
  });

  test("that fails is reported, costs no answer, and is made up for later", async () => {
    const { chat, model, sent } = await chatting((body) =>
      isSummaryRequest(body) ? { status: 400 } : { text: FILLER },
    );
    const { status, stderr } = await chat(questions.slice(0, 14));
    expect([status, stderr]).toEqual([0, expect.stringMatching(/The summariser failed.*dropped messages 1-\d+\n/s)]);

    model.answer = summarising;
    model.requests.length = 0;
    await chat(["And?"], "--resume");
    expect(sent(0)).toMatch(/Summarise.*Question 0/);
    expect(sent()).toMatch(/Summary \d+/);
    const requests = model.requests.length;
    expect((await chat(["/why"], "--resume")).stdout).toMatch(/And this summary: Summary \d+/);
    expect(model.requests).toHaveLength(requests);
  });
});

describe("a reply that is cut short", () => {
  const HALF = "Half an answer";

  test.each(
    ["openai", "anthropic"].flatMap((api) => [
      [api, { isTooLong: true }, "cut at its limit of 1,024 tokens"],
      [api, { cut: true }, "broke off its reply"],
      [api, { breaksWith: "Overloaded" }, "broke off its reply (Overloaded)"],
    ]),
  )("over the %s API by %j is kept, and the model is told", async (api, ending, words) => {
    const { project, chat, sent } = await chatting(inTurn({ text: HALF, ...ending }), { api });
    const { stderr } = await chat(["Hi"]);
    expect(stderr).toContain(words);
    expect(stderr).toContain("What arrived is kept");

    await chat(["Go on", "Thanks"], "--resume");
    expect(sent(1)).toMatch(new RegExp(`last reply was cut short.*${HALF}`));
    expect(sent(2)).not.toMatch(/cut short|isCut/);
    expect(await project.memory.search(HALF)).toMatchObject([{ kind: "chat" }]);
  });

  test.runIf(isPosix).each([
    ["SIGINT", 130],
    ["SIGHUP", 129],
  ])("by %s is kept", async (signal, status) => {
    const { project, chat, sent } = await chatting(inTurn({ text: HALF, stall: true }));
    const child = spawn(process.execPath, [BIN, "chat"], { cwd: project.root, env: project.env });
    onTestFinished(() => void child.kill());
    child.stdin.write("Hi\n");
    await once(child.stdout, "data");
    child.kill(signal);
    expect(await once(child, "close")).toEqual([status, null]);

    await chat(["Go on"], "--resume");
    expect(sent()).toMatch(/"assistant","content":"Half/);
  });

  test("does not take the place of a whole one", async () => {
    const { chat, sent } = await chatting(inTurn({ text: "A whole one" }, { text: HALF, cut: true }));
    expect((await chat(["Hi", "/retry"])).stderr).toContain("The answer from before /retry is kept");
    await chat(["And?"], "--resume");
    expect(sent()).toContain("A whole one");
    expect(sent()).not.toContain(HALF);
  });

  test("runs none of its tool calls", async () => {
    const input = { kind: "rule", text: "Never deploy" };
    const { project, json } = await chatting(inTurn({ text: "Saving.", tool: "remember", input, isTooLong: true }));
    expect(await json(["Never deploy on Fridays"])).toMatchObject([{ text: "Saving.", end: "length", actions: [] }]);
    expect(await project.memory.list({ kind: "rule" })).toEqual([]);
  });
});

test("a purge, forgetting the past chat and pruning reach the copy to resume from", async () => {
  const { project, chat, sent, kept } = await chatting();
  const { id } = await project.memory.remember({ text: "The walrus lives in Oslo" });
  await chat(["The walrus lives in Oslo, I hear"]);
  await project.memory.forget(id, { purge: true });
  await chat(["And?"], "--resume");
  expect(sent()).toContain("[purged], I hear");
  expect(kept()).not.toContain("Oslo");
  const [past] = await project.memory.list({ kind: "chat" });
  await project.memory.forget(past.id);
  expect((await chat([], "--resume")).stderr).toContain("There is no chat to resume");

  await chat(["The otter"]);
  for (const day of [31, 32, 33]) {
    project.clock.aheadMs = day * 86_400_000;
    await project.memory.assemble({ message: "Hi", session: `day${day}` });
  }
  expect((await chat([], "--resume")).stderr).toContain("There is no chat to resume");
});

test("a /retry that fails keeps the answer that it was to replace", async () => {
  const { project, chat, sent } = await chatting(inTurn({ text: "First answer" }, { status: 400 }));
  await chat(["Hi", "/retry"]);
  await chat(["And?"], "--resume");
  expect(sent()).toContain("First answer");
  const [past] = await project.memory.list({ kind: "chat" });
  expect((await project.memory.show(past.id)).body.match(/First answer/g)).toHaveLength(1);
  expect(await project.memory.sessions()).toMatchObject([{ title: "Hi", messages: 3 }]);
});

test("with keepChats off, nothing is kept", async () => {
  const { json, kept } = await chatting(undefined, { settings: { keepChats: false } });
  expect(await json(["The walrus", "/why walrus", "/why"])).toMatchObject([
    { text: "ok" },
    { error: { code: "usage" } },
    { dropped: [] },
  ]);
  expect(kept()).not.toContain("walrus");
});

test("what does not fit or cannot be read is refused, and the chat goes on", async () => {
  const { project, json, sent } = await chatting();
  project.write("big.txt", FILLER.repeat(20));
  project.write("small.txt", "A refund takes five days.");
  const lines = [
    "/attach big.txt",
    "/attach none.txt",
    "/attach .memory",
    "/nope",
    FILLER.repeat(20),
    "/attach small.txt",
    "/detach",
    "/etc/hosts is what?",
  ];
  expect((await json(lines)).map(({ error }) => error?.code)).toEqual([
    "over-budget",
    "not-found",
    "not-text",
    "usage",
    "over-budget",
    undefined,
    undefined,
    undefined,
  ]);
  expect(sent()).toContain("/etc/hosts is what?");
  expect(sent()).not.toContain("refund");
});

test.each([
  [
    "the model's",
    { text: `## Current work\n${FILLER.repeat(2)}\n\n## Next steps\nFeed the otter.` },
    "Feed the otter.",
  ],
  ["a plain", { status: 400 }, "The user first asked: Plan the walrus migration"],
])("/fresh starts a clean chat from %s hand-off", async (_, reply, words) => {
  const { project, model, json, sent } = await chatting(inTurn({ text: "Planned" }, { text: "Fine" }, reply));
  const [first, , , next] = await json([
    "Plan the walrus migration",
    "From now on, never use default exports.",
    "/fresh",
    "Go on",
  ]);
  expect(next.chat).not.toBe(first.chat);
  expect(model.requests.at(-1).body.messages.map(({ role }) => role)).toEqual(["system", "user"]);
  for (const text of [words, "never use default exports"]) expect(sent()).toContain(text);
  expect(await project.memory.list({ kind: "handoff" })).toMatchObject([{ by: "agent" }]);
  expect(titles(await project.memory.list({ kind: "chat" })).sort()).toEqual(["Go on", "Plan the walrus migration"]);
});

test("/fresh carries every instruction on, however often it is run, and puts none in the repository", async () => {
  const { project, json, sent } = await chatting(() => ({ text: "## Next steps\nFeed the otter." }));
  const instructions = Array.from({ length: 12 }, (_, index) => `Never touch server ${index + 100}.`);
  await json([instructions.join(" "), "/fresh", "Go on", "/fresh", "And on"]);
  for (const text of instructions) expect(sent()).toContain(text);
  expect(Object.values(filesUnder(project.root)).join()).not.toContain("Never touch");
  expect((await project.memory.brief()).text).toContain("Never touch server 111");
});

test("/undo brings back a private record that the model forgot", async () => {
  const { project, model, json } = await chatting();
  const { id } = await project.memory.rule({ text: "Answer in French", private: true });
  model.answer = inTurn({ tool: "forget", input: { id } }, { text: "Gone" });
  expect(await json(["Tidy up", "/undo", "/undo"])).toMatchObject([
    {},
    { restored: { id } },
    { error: { code: "usage" } },
  ]);
  expect(titles(await project.memory.list({ kind: "rule" }))).toEqual(["Answer in French"]);
});

test("why and sessions do not speak of hooks, hosts or compactions for an assembled conversation", async () => {
  const project = tempProject();
  project.write("AGENTS.md", "Indent every file with tabs.\n");
  const said = [
    inLongMessage("The staging box is called marmot."),
    "From now on, never use default exports.",
    ...Array(20).fill(FILLER),
  ];
  const history = said.flatMap((content) => [
    { role: "user", content },
    { role: "assistant", content: "ok" },
  ]);
  const attachments = [{ name: "a.txt", text: "A refund takes five days." }];
  await project.memory.assemble({ history, attachments, message: "Hi", budgetTokens: 4096, session: "long" });
  project.clock.aheadMs = 5000;
  await project.memory.remember({ text: "The otter eats at noon" });
  const asked = [
    "staging box marmot",
    "never use default exports",
    "refund five days",
    "otter eats at noon",
    "indent with tabs",
  ];
  const answers = await Promise.all(asked.map((text) => project.memory.why(text)));
  expect(answers.map(({ verdict }) => verdict)).toEqual([
    "compacted",
    "in-context",
    "in-context",
    "not-matched",
    "not-matched",
  ]);
  const words = [
    ...answers.flatMap(({ evidence, fix }) => [...evidence, fix]),
    project.run(["sessions", "long"]).stdout,
  ];
  expect(words.join("\n")).not.toMatch(/hook|host|compaction|transcript/);
});

test("a question about last time gets the chat before, not this one", async () => {
  const { chat, model } = await chatting();
  await chat(["The ferry timetable is half done."]);
  await chat(["Good morning to you.", "Where did we leave off last time?"]);
  const { content } = model.requests.at(-1).body.messages[0];
  expect(content).toContain("ferry timetable");
  expect(content).not.toContain("Good morning");
});

test("leaving a chat starts a synthesis that is due", async () => {
  const { project } = await chatting();
  await project.start(["chat"], { input: "Never deploy on Fridays.", env: { MEMSLIP_NO_SYNTHESIS: "" } });
  const hear = async () =>
    expect((await project.hook("UserPromptSubmit", { prompt: "ok" })).notice).toContain("drafts");
  await vi.waitFor(hear, { timeout: 60_000, interval: 200 });
  expect(titles(await project.memory.drafts())).toEqual(["Never deploy on Fridays"]);
});
