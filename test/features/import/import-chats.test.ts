import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { openProject } from "../../../src/core/project/project.ts";
import { decodeChunks } from "../../../src/core/records/encoding.ts";
import { chatFormatOf, importChats } from "../../../src/features/import/chats/chats.ts";
import { jsonValues } from "../../../src/features/import/chats/json-values.ts";
import { pruneChats } from "../../../src/features/sessions/retention.ts";
import { CHECKOUT, codes, filesUnder, hasShared, SHARED, tempFolder, tempProject } from "../../support/project.ts";

const START_MS = Date.parse("2025-03-04T09:30:00Z");
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const timeOf = (index) => new Date(START_MS + index * 1000).toISOString();

async function importer() {
  const repo = tempProject();
  const problems = [];
  const report = (problem) => problems.push(problem);
  const project = await openProject(repo.root, { env: repo.env, by: "person", onWarning: report });
  onTestFinished(() => project.close());
  const folder = join(project.places.folders.private, "chats");
  const texts = () => Object.keys(filesUnder(folder)).map((name) => fs.readFileSync(join(folder, name), "utf8"));
  const run = (paths, options = {}) => importChats(project, paths, { dryRun: false, report, ...options });
  const take = async (content, name = "conversations.json") => {
    repo.write(name, Array.isArray(content) ? JSON.stringify(content, null, 1) : content);
    return (await run([name]))[0];
  };
  return { repo, project, problems, folder, texts, run, take };
}

function chatGpt(id, said) {
  const nodes = said.map((each, index) => {
    const { text, role = index % 2 ? "assistant" : "user", ...rest } = typeof each === "string" ? { text: each } : each;
    const message = { author: { role }, content: { content_type: "text", parts: [text] }, ...rest };
    return [`n${index}`, { parent: index ? `n${index - 1}` : null, message }];
  });
  const mapping = Object.fromEntries(nodes);
  return { title: `About ${id}`, create_time: START_MS / 1000, mapping, current_node: `n${said.length - 1}`, id };
}

function claudeLines(session, cwd, said) {
  const lines = said.map((text, index) => ({
    type: index % 2 ? "assistant" : "user",
    sessionId: session,
    cwd,
    timestamp: timeOf(index),
    message: { content: [{ type: "text", text }] },
  }));
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function ownTranscript(repo, said) {
  const path = join(repo.machine.home, ".claude/projects", repo.root.replace(/[^a-zA-Z0-9]/g, "-"), "s1.jsonl");
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, claudeLines("s1", repo.root, said));
  return path;
}

/** Checksums are left at zero: the reader does not use them. */
function zipOf(members, { isStored = false } = {}) {
  const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, index] = [[], []];
  for (const [member, text] of Object.entries(members)) {
    const [name, packed] = [Buffer.from(member), isStored ? Buffer.from(text) : deflateRawSync(text)];
    const common = Buffer.concat([
      Buffer.from([20, 0, 0, 0, isStored ? 0 : 8, 0]),
      numbers(0, 0, packed.length, Buffer.byteLength(text), name.length),
    ]);
    const offset = Buffer.concat(bodies).length;
    index.push(numbers(0x02014b50), Buffer.from([20, 0]), common, Buffer.alloc(10), numbers(offset), name);
    bodies.push(numbers(0x04034b50), common, name, packed);
  }
  const [body, directory] = [Buffer.concat(bodies), Buffer.concat(index)];
  const end = numbers(0x06054b50, 0, Object.keys(members).length * 0x10001, directory.length, body.length);
  return Buffer.concat([body, directory, end, Buffer.alloc(2)]);
}

describe("exports", () => {
  test("a ChatGPT chat is the branch last seen, without hidden messages, tools, markers or secrets", async () => {
    const { take, texts, repo } = await importer();
    const chat = chatGpt("bread", [
      { role: "system", text: "Be brief." },
      { role: "user", text: "My profile", metadata: { is_visually_hidden_from_conversation: true } },
      { role: "user", text: `How long does rye proof? ${SECRET}` },
      { role: "assistant", text: "search(rye)", recipient: "web" },
      { role: "tool", text: "Ten results" },
      { role: "assistant", text: "Overnight.\uE200cite\uE202turn0search1\uE201" },
    ]);
    chat.mapping.retry = { parent: "n2", message: { author: { role: "assistant" }, content: { parts: ["An hour."] } } };

    expect(await take([chat])).toMatchObject({ format: "ChatGPT export", counts: { chat: 1 }, added: 1, redacted: 1 });
    expect(texts()).toEqual([
      '---\ncreated: 2025-03-04T09:30:00+00:00\nby: agent\nsource: ChatGPT\nmessages: "2"\nimported-as: 7plpqwnm0v\n---\n# About bread\n' +
        "\n**User:** How long does rye proof? [REDACTED]\n\n**Agent:** Overnight.\n",
    ]);
    expect(await repo.memory.search("rye proof")).toMatchObject([{ kind: "chat", title: "About bread" }]);
    expect(repo.warnings).toEqual([]);
  });

  test("a Claude.ai chat is in order of time, with its pastes and artifacts but not its thinking", async () => {
    const { take, texts } = await importer();
    const content = [
      { type: "thinking", thinking: "Hmm" },
      { type: "text", text: "Here it is." },
      { type: "tool_use", name: "artifacts", input: { content: "A sonnet" } },
    ];
    const chat_messages = [
      { sender: "assistant", text: "Hmm Here it is.", content, created_at: timeOf(1) },
      { sender: "human", text: "Rhyme this", attachments: [{ extracted_content: "Tides" }], created_at: timeOf(0) },
    ];
    await take(JSON.stringify({ uuid: "u1", name: "Verse", chat_messages }));

    expect(texts()[0]).toContain("source: Claude.ai\n");
    expect(texts()[0]).toContain("# Verse\n\n**User:** Rhyme this\n\nTides\n\n**Agent:** Here it is.\n\nA sonnet\n");
  });

  test("a dry run tells what a real one does, a repeat adds nothing, and only a longer chat updates", async () => {
    const { repo, project, run, take, texts } = await importer();
    const [short, long] = [chatGpt("a", [SECRET, "One"]), chatGpt("a", [SECRET, "One", "Two"])];
    repo.write("old.json", JSON.stringify([short, short]));
    const planned = await run(["old.json"], { dryRun: true });
    expect(texts()).toEqual([]);
    expect(await run(["old.json"])).toEqual(planned);
    expect(await take([short])).toMatchObject({ counts: { chat: 1 }, added: 0 });
    expect(await take([long])).toMatchObject({ added: 1 });
    expect(await take([short])).toMatchObject({ added: 0 });
    pruneChats(project, { beforeMs: Infinity, spared: { fromMs: 0, toMs: -1 } });
    expect(texts()).toEqual([expect.stringContaining("**User:** Two")]);
  });

  test("a long chat is split into parts and loses no word", async () => {
    const { take, texts } = await importer();
    const words = Array.from({ length: 60_000 }, (_, index) => `語${index}`);
    await take([chatGpt("long", ["Count", words.join(" ")])]);

    expect(texts().length).toBeGreaterThan(2);
    for (const text of texts()) expect(Buffer.byteLength(text)).toBeLessThan(201_000);
    expect(texts().join("").match(/語\d+/g).sort().join()).toBe(words.sort().join());
  });

  test("a bad conversation or file is reported, and the rest go on", async () => {
    const { repo, run, problems } = await importer();
    const good = (id) => JSON.stringify(chatGpt(id, ["Hello"]));
    repo.write("a.json", `[${good("a")}, null, {}, ${good("b")}, ${good("c").slice(0, 50)}`);
    repo.write("cut.zip", zipOf({ "conversations.json": `[${good("d")}]` }).subarray(0, 80));
    repo.write("other.json", '{"mapping": {"name": "keyword"}}');

    expect(await run(["gone.json", "cut.zip", "other.json", "a.json"])).toMatchObject([{ source: "a.json", added: 2 }]);
    expect(codes(problems)).toEqual(["unreadable", "unreadable", "not-a-chat", ...Array(3).fill("bad-conversation")]);
    expect(problems.at(-1).message).toContain(
      "Conversation 5 and all after it were not imported: the file is cut short",
    );
    expect(await chatFormatOf(repo.path("cut.zip"))).toBe("damaged zip");
  });

  test("an export is imported up to its damage, and the whole one adds the rest", async () => {
    const { take, problems } = await importer();
    const [a, b] = ["a", "b"].map((id) => JSON.stringify(chatGpt(id, ["Hello"])));

    expect(await take(`[${a}, {"title": oops}, ${b}]`, "a.json")).toMatchObject({ added: 1 });
    expect(problems).toMatchObject([
      {
        message: expect.stringMatching(/^Conversation 2 and all after it were not imported.*Those before it were read/),
      },
    ]);
    expect(await take(`[${a}, ${b}]`, "a.json")).toMatchObject({ counts: { chat: 2 }, added: 1 });
  });

  test("an export with a title above it is reported, and does not become knowledge", async () => {
    const repo = tempProject();
    repo.write("chats.json", `# My chats\n${JSON.stringify([chatGpt("a", ["The walrus"])])}`);
    expect(repo.run(["import", "chats.json"]).stderr).toContain("not valid JSON");
    expect(await repo.memory.search("walrus")).toEqual([]);
  });

  test("a zip is read as downloaded, with progress", async () => {
    const { repo, run, problems } = await importer();
    const members = {
      "user.json": "{}",
      "data/conversations-000.json": JSON.stringify([chatGpt("a", ["word ".repeat(200_000)])]),
      "data/conversations-001.json": JSON.stringify([chatGpt("b", ["Hello"])]),
      "__MACOSX/data/._conversations-000.json": "\0\0",
    };
    repo.write("export.zip", zipOf(members));
    repo.write("photos.zip", zipOf({ "cat.txt": "Cat" }));
    const steps = [];

    expect(await chatFormatOf(repo.path("photos.zip"))).toBeUndefined();
    expect(await run(["export.zip"], { onProgress: (...step) => steps.push(step) })).toMatchObject([{ added: 2 }]);
    expect(steps.length).toBeGreaterThan(2);
    expect(steps.at(-1)).toEqual([100, 100]);
    expect(problems).toEqual([]);
  });

  test("objects are read alike wherever the chunks end", async () => {
    const objects = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "binary" })));
    const property = fc.asyncProperty(objects, fc.integer({ min: 1, max: 30 }), async (values, size) => {
      // The parser can drop this character from a string. It is invisible, so memslip would remove it anyway.
      fc.pre(!JSON.stringify(values).includes("\uFEFF"));
      const bytes = Buffer.from(JSON.stringify(values));
      async function* chunks() {
        for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
      }
      const read = [];
      for await (const value of jsonValues(decodeChunks(chunks(), "a.json"))) read.push(value);
      expect(JSON.stringify(read)).toBe(JSON.stringify(values));
    });
    await fc.assert(property);
  });
});

describe("a later export", () => {
  const said = (uuid, parent_message_uuid, text, second) => ({
    uuid,
    parent_message_uuid,
    text,
    sender: uuid.startsWith("h") ? "human" : "assistant",
    created_at: timeOf(second),
  });
  const first = [said("h1", null, "Use MongoDB", 0), said("a1", "h1", "Fine", 1), said("h2", "a1", "Shard it", 2)];
  const edited = [...first, said("h3", null, "Use Postgres", 3)];

  test("replaces a chat with the shorter branch that an edit began, and an earlier one does not undo that", async () => {
    const { take, texts, repo } = await importer();
    await take([{ uuid: "u", chat_messages: first }]);
    expect(await take([{ uuid: "u", chat_messages: edited }])).toMatchObject({ added: 1 });
    for (const chat_messages of [first, edited])
      expect(await take([{ uuid: "u", chat_messages }])).toMatchObject({ added: 0 });
    expect(texts()).toEqual([expect.stringMatching(/# Use Postgres\n\n\*\*User:\*\* Use Postgres\n$/)]);
    expect(await repo.memory.search("Postgres")).toHaveLength(1);
    expect(repo.warnings).toEqual([]);
  });

  const longer = [...first, said("a2", "h2", "Sharded by tenant", 5)];

  test.each([
    ["a message", (text) => text.replace("Use MongoDB", "Use [a database]")],
    ["the front matter", (text) => text.replace("by: agent", "by: agent\ntags: [storage]")],
    ["a copy by 0.1.0", (text) => text.replace(/^(?:updated|imported-as): .*\n/gm, "").replace("Fine", "No")],
  ])("keeps an edit to %s, and adds the later messages once", async (_, edit) => {
    const { take, texts, folder, repo } = await importer();
    await take([{ uuid: "u", chat_messages: first }]);
    const path = join(folder, fs.readdirSync(folder)[0]);
    const mine = edit(texts()[0]);
    fs.writeFileSync(path, mine);
    expect(await take([{ uuid: "u", chat_messages: first }])).toMatchObject({ added: 0 });
    expect(await take([{ uuid: "u", chat_messages: longer }])).toMatchObject({ added: 1 });
    expect(await take([{ uuid: "u", chat_messages: longer }])).toMatchObject({ added: 0 });
    const withoutCounts = (text) => text.replace(/^(?:updated|messages): .*\n/gm, "");
    expect(withoutCounts(repo.read(path))).toBe(withoutCounts(mine));
    const added = texts().filter((text) => text.includes("(part 2)"));
    expect(added).toEqual([expect.stringMatching(/\(part 2\)\n\n\*\*Agent:\*\* Sharded by tenant\n$/)]);
  });

  test("or a transcript that has grown adds its later messages once", async () => {
    const { take, texts, repo } = await importer();
    const words = ["Use MongoDB", "Fine", "Shard it", "Sharded by tenant"];
    const transcript = (count) => claudeLines("s9", repo.root, words.slice(0, count));
    for (const [count, added] of [
      [2, 1],
      [4, 1],
      [4, 0],
    ])
      expect(await take(transcript(count), "s9.jsonl")).toMatchObject({ added });
    expect(
      texts()
        .join("")
        .match(/(?<=:\*\* ).*/g)
        .sort(),
    ).toEqual(words.toSorted());
  });

  test("repairs a copy in which the branches were merged", async () => {
    const { take, texts } = await importer();
    await take([{ uuid: "u", chat_messages: edited.map(({ sender, text }) => ({ sender, text })) }]);
    expect(texts()[0]).toMatch(/MongoDB.*Postgres/s);
    await take([{ uuid: "u", chat_messages: edited }]);
    expect(texts()).toEqual([expect.not.stringContaining("MongoDB")]);
  });
});

describe("a zip inside a zip", () => {
  const listOf = (id) =>
    JSON.stringify([chatGpt(id, [`Chat ${id} ${randomBytes(200_000).toString("hex").replace(/.{8}/g, "$& ")}`])]);
  const exportOf = (id) => zipOf({ "conversations.json": JSON.stringify([chatGpt(id, ["Hello"])]) });
  const titlesOf = (texts) => [...new Set(texts().map((text) => /About (\w+)/.exec(text)[1]))].sort();

  test.each([true, false])("gives its conversations and nothing else (stored: %s)", async (isStored) => {
    const { repo, texts } = await importer();
    const members = {
      "user.json": "{}",
      "a.png": randomBytes(300_000),
      "conversations-000.json": listOf("a"),
      "file-1.zip": exportOf("upload"),
      "conversations-001.json": listOf("b"),
      "b.png": Buffer.alloc(9_000_000),
    };
    const portal = {
      "Financial/Charge History.csv": "amount\n99",
      "User Online Activity/Files__x-files-0001.zip": exportOf("upload"),
      "User Online Activity/Conversations__x-chatgpt-0001.zip": zipOf(members, { isStored: true }),
      "User Online Activity/Conversations__x-chatgpt-0002.zip": exportOf("c"),
    };
    const path = join(tempFolder(), "portal.zip");
    fs.writeFileSync(
      path,
      zipOf({ "mine.ZIP": zipOf(portal, { isStored }), "__MACOSX/._mine.zip": "\0" }, { isStored }),
    );

    expect(repo.json(["import", path])).toMatchObject({
      sources: [{ format: "ChatGPT export", counts: { chat: 3 } }],
      problems: [],
    });
    expect(titlesOf(texts)).toEqual(["a", "b", "c"]);
  });

  test("that is damaged is named, and the others are read", async () => {
    const { take, texts, problems } = await importer();
    await take(
      zipOf({ "conversations-000.zip": exportOf("a").subarray(0, 90), "conversations-001.zip": exportOf("b") }),
      "export.zip",
    );
    expect(titlesOf(texts)).toEqual(["b"]);
    expect(problems).toMatchObject([{ message: expect.stringContaining("conversations-000.zip") }]);
  });

  test.each([
    [
      "too deep",
      () => ["b", "c", "d"].reduce((zip, name) => zipOf({ [`${name}.zip`]: zip }), exportOf("a")),
      "only 3 deep",
    ],
    [
      "one of too many",
      () => zipOf(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`${index}.zip`, zipOf({ a: "" })]))),
      "only 200 inner zips",
    ],
  ])("that is %s is named", async (_, make, words) => {
    const { take, problems } = await importer();
    await take(make(), "export.zip");
    expect(problems).toMatchObject([{ message: expect.stringContaining(words) }]);
  });

  test("that holds no chats says so", () => {
    const repo = tempProject();
    repo.write("export.zip", zipOf({ "projects-000.zip": zipOf({ "projects.json": "[]" }) }));
    expect(repo.run(["import", "export.zip"]).stderr).toContain("It holds no chats");
  });

  test("once unzipped, leaves the account's details out", async () => {
    const { repo } = await importer();
    const folder = tempFolder();
    for (const name of ["User Online Activity", "Financial"]) fs.mkdirSync(join(folder, name));
    fs.writeFileSync(join(folder, "User Online Activity/Conversations__x.zip"), exportOf("a"));
    fs.writeFileSync(join(folder, "Financial/Charge History.csv"), "amount,payer\n99,walrus\n");
    expect(repo.run(["import", folder]).stderr).toContain("stayed out: Charge History.csv");
    expect(await repo.memory.search("walrus")).toEqual([]);
  });
});

describe("transcripts", () => {
  test("this project's sessions are found, and kept once", async () => {
    const { repo, run, texts } = await importer();
    ownTranscript(repo, [`Rotate the deploy key ${SECRET}`, "Rotated."]);
    const planned = await run(undefined, { dryRun: true });

    expect(planned).toMatchObject([{ format: "Claude Code transcript", private: true, added: 1, redacted: 1 }]);
    expect(await run(undefined)).toEqual(planned);
    expect(await run(undefined)).toMatchObject([{ counts: { chat: 1 }, added: 0 }]);
    expect(texts()).toEqual([expect.stringContaining('session: "claude:s1"')]);
  });

  test.each([2, 60])("a session of %i messages that is resumed under the hooks has each once", async (count) => {
    const { repo, run, texts } = await importer();
    const said = Array.from({ length: count + 2 }, (_, index) => `Step${index} ${"more ".repeat(2000)}`);
    ownTranscript(repo, said.slice(0, count));
    await run(undefined);
    const transcript_path = ownTranscript(repo, said);
    for (const event of ["SessionStart.resume", "UserPromptSubmit", "Stop"])
      await repo.hook(event, { transcript_path });

    const kept = texts().flatMap((text) => text.match(/(?<=:\*\* )Step\d+/g));
    expect(kept.sort()).toEqual(said.map((text) => text.split(" ")[0]).sort());
  });

  test("a session that the hooks kept is skipped", async () => {
    const { repo, run } = await importer();
    const transcript_path = ownTranscript(repo, ["Rename the billing module", "Renamed."]);
    for (const event of ["UserPromptSubmit", "Stop"]) await repo.hook(event, { transcript_path });

    expect(await run(undefined)).toMatchObject([{ counts: { chat: 1 }, added: 0 }]);
  });

  test.each([
    ["codex", "edit-stop.jsonl"],
    ["copilot", "edit-stop-compact-resume.jsonl"],
    ["gemini", "edit-stop-resume.jsonl"],
    ["opencode", "edit-compact.export.json"],
  ])("a file of %s is read", async (host, name) => {
    const { run, texts, problems } = await importer();

    expect(await run([join(CHECKOUT, "test/fixtures/transcripts", host, name)])).toMatchObject([{ added: 1 }]);
    expect(texts()[0]).toContain(`session: "${host}:`);
    expect(problems).toEqual([]);
  });

  test("bad lines are named, and blank ones are not", async () => {
    const { take, problems } = await importer();

    expect(await take(`oops\n\n${claudeLines("s1", "/", ["Hello"])}{"type":"us`, "a.jsonl")).toMatchObject({
      added: 1,
    });
    expect(problems).toMatchObject([{ code: "bad-line", message: expect.stringContaining("Lines 1, 4 are") }]);
  });

  test("with keepChats off, nothing is looked for and a named file is refused", async () => {
    const { repo, project, run, texts, problems } = await importer();
    const path = ownTranscript(repo, ["Hello"]);
    fs.mkdirSync(project.places.home, { recursive: true });
    fs.writeFileSync(join(project.places.home, "settings.json"), '{"keepChats": false}');

    expect([await run(undefined), await run([path]), texts()]).toEqual([[], [], []]);
    expect(problems).toMatchObject([{ code: "chats-off", path }]);
  });
});

test.each([
  ["an export", JSON.stringify([chatGpt("a", ["Grüße 你好 🙂"])], null, 1)],
  ["a transcript", claudeLines("s1", "/", ["Grüße 你好 🙂", "Hallo"])],
])("%s gives the same chat with a BOM, CRLF or UTF-16", async (_, text) => {
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const results = [];
  for (const content of [text, windows, Buffer.from(windows, "utf16le"), Buffer.from(windows, "utf16le").swap16()]) {
    const { take, texts, problems } = await importer();
    results.push([await take(content, "chat.json"), texts(), problems]);
  }
  expect(results[0]).toMatchObject([{ added: 1 }, [expect.stringContaining("Grüße 你好 🙂")], []]);
  for (const result of results) expect(result).toEqual(results[0]);
});

test.each([
  ["an export", JSON.stringify([chatGpt("a", ["Hallo", "Grüße"])])],
  ["a transcript", claudeLines("s1", "/", ["Hallo", "Grüße"])],
])("%s in another encoding is named, and is imported whole once converted", async (_, text) => {
  const { take, texts, problems } = await importer();
  await take(Buffer.from(text, "latin1"), "chat.json");
  expect(texts()).toEqual([]);
  expect(problems).toMatchObject([{ path: "chat.json", fix: expect.stringContaining("iconv") }]);

  await take(text, "chat.json");
  expect(texts()).toEqual([expect.stringContaining("Grüße")]);
});

describe.skipIf(!hasShared)("real samples", () => {
  const wild = join(SHARED, "wild");
  const labels = hasShared ? JSON.parse(fs.readFileSync(join(wild, "samples/expected.json"), "utf8")).samples : [];
  const FORMATS = { "claude-code": /^Claude Code/, codex: /^Codex/, chatgpt: /^ChatGPT/, "claude-ai": /^Claude\.ai/ };
  // The person's and the agent's messages, where the file says otherwise than its label.
  const DISPUTED = {
    // Its one slash command is /clear, which starts no turn.
    "tests/integration/session/fixtures/session-624a4a58.jsonl": [14, 29],
    // The label counts three prompts whose origin is not a person, and leaves out one that was queued.
    "Resources/Fixtures/stage0/agents/claude/small.jsonl": [3, 2],
    // The label leaves out one prompt and two answers that are written as completed items.
    "Resources/Fixtures/stage0/agents/codex/small.jsonl": [4, 3],
  };
  const cases = labels
    .filter(({ kind }) => kind === "i-transcripts")
    .flatMap((sample) => [[], ["--crlf", "--bom"]].map((flags) => [sample.id, flags, sample]));

  test.each(cases)("%s %j", async (id, flags, { facts, phrases }) => {
    const target = join(tempFolder(), "sample");
    execFileSync(process.execPath, [join(wild, "unpack.mjs"), join(wild, "samples", id), target, ...flags]);
    for (const { file, format, user, assistant, slashCommands = 0 } of facts.transcripts) {
      const { repo, run, texts, problems } = await importer();
      const path = join(target, file);
      const source = fs.readFileSync(path);
      expect(await chatFormatOf(path)).toMatch(FORMATS[format]);
      expect(await run([path])).toMatchObject([{ counts: { chat: 1 }, added: 1 }]);
      expect(await run([path])).toMatchObject([{ added: 0 }]);
      expect(problems).toEqual([]);
      expect(fs.readFileSync(path).equals(source)).toBe(true);

      const kept = texts().join("");
      const count = (speaker) => kept.split(`\n**${speaker}:** `).length - 1;
      // The labels count slash commands apart; a chat keeps those that start a turn.
      expect([count("User"), count("Agent")], file).toEqual(DISPUTED[file] ?? [user + slashCommands, assistant]);
      for (const { text } of phrases.filter((phrase) => phrase.file === file)) {
        expect(kept).toContain(text);
        expect(await repo.memory.search(text), text).not.toEqual([]);
      }
    }
  });
});
