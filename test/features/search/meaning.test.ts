import { spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openDatabase } from "../../../src/core/store/sqlite.ts";
import { fuse } from "../../../src/features/search/meaning/fuse.ts";
import { BASELINE_TEXTS, floorOf } from "../../../src/features/search/meaning/vectors.ts";
import { mockModel } from "../../support/model.ts";
import { BIN, CHECKOUT, codes, filesUnder, payload, tempProject, titles } from "../../support/project.ts";

const SENSES = [/refund|money back/i, /deploy|go live/i, /postgres|mongo|storage engine/i, /holiday|vacation/i];
const PARAPHRASE = "getting money back";
const REFUNDS = "# Refunds\n\nA refund takes five days.\n";
const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

function noise(text, length) {
  let seed = [...text].reduce((sum, char) => (sum * 31 + char.codePointAt(0)) % 2147483647, 7) || 1;
  return Array.from({ length }, () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647 - 0.5;
  });
}

/** As with a real model, no two texts are quite unrelated: `shared` is what all of them have in common. */
function embedder({ length = 96, shared = 2 } = {}) {
  const vectorOf = (text) => [shared, ...SENSES.map((sense) => (sense.test(text) ? 4 : 0)), ...noise(text, length)];
  return ({ input }) => ({ vectors: input.map(vectorOf) });
}

async function withEndpoint(files = { "refunds.md": REFUNDS }, settings = {}) {
  const model = await mockModel(embedder());
  const project = tempProject();
  const configure = (more = {}) => {
    fs.mkdirSync(project.env.MEMSLIP_HOME, { recursive: true });
    const embeddings = { name: "mock", url: model.url, ...settings, ...more };
    fs.writeFileSync(join(project.env.MEMSLIP_HOME, "settings.json"), JSON.stringify({ embeddings }));
  };
  configure();
  for (const [name, text] of Object.entries(files)) project.write(`.memory/knowledge/${name}`, text);
  /** The texts that were sent since the last look. */
  const sent = () =>
    model.requests
      .splice(0)
      .flatMap(({ body }) => body.input)
      .filter((text) => !BASELINE_TEXTS.includes(text));
  const inCache = (work) => {
    const folder = project.statePath("cache");
    const name = fs.readdirSync(folder).find((each) => each.endsWith(".db"));
    const cache = openDatabase(join(folder, name), 0);
    try {
      return work(cache);
    } finally {
      cache.close();
    }
  };
  const vectorCount = () => inCache((cache) => cache.get("SELECT count(*) n FROM vectors WHERE digest < '~'").n);
  return { project, model, configure, sent, inCache, vectorCount, memory: project.memory };
}

const notes = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`note-${n}.md`, `# Note ${n}\n\nShelf ${n} is oak.\n`]));
const section = (name, text) => `## ${name}\n\n${text} ${`The ${name} desk keeps a ledger. `.repeat(25)}\n\n`;
const HANDBOOK = `# Handbook\n\n${["north", "south", "east", "west"].map((name) => section(name, "")).join("")}${section("returns", "A refund takes five days.")}`;

describe("ranking", () => {
  test("what is in both lists goes first, and ties go to the earlier list", () => {
    const fused = fuse([[..."abc"], [..."dc"]], (item) => item);
    expect(fused.map(({ item }) => item).join("")).toBe("cadb");
    expect(fused.slice(0, 2)).toMatchObject([{ ranks: [3, 2] }, { ranks: [1], points: 1 }]);
  });

  test("the floor moves with a model's scale", () => {
    const similarities = [...noise("others", 200).map((each) => each / 5), 0.6];
    for (const scaled of [similarities, similarities.map((each) => 0.8 + each / 5)])
      expect(scaled.filter((each) => each > floorOf(scaled, scaled.slice(0, 16)))).toEqual([scaled.at(-1)]);
  });
});

describe("search", () => {
  test("the command finds a paraphrase with no shared word, which keywords alone do not", async () => {
    const model = await mockModel(embedder());
    const project = tempProject();
    project.write(".memory/knowledge/refunds.md", REFUNDS);
    expect(project.json(["search", PARAPHRASE])).toEqual([]);
    const env = { MEMSLIP_EMBEDDINGS: "mock", MEMSLIP_EMBEDDINGS_URL: model.url, MEMSLIP_EMBEDDINGS_KEY: "k" };
    const { stdout, stderr } = await project.start(["search", PARAPHRASE], { env });
    expect(stdout).toContain("Refunds\n  (by meaning) A refund takes five days.");
    expect(stderr).toBe("");
    expect(model.requests[0]).toMatchObject({
      path: "/v1/embeddings",
      headers: { authorization: "Bearer k" },
      body: { model: "mock", input: [PARAPHRASE] },
    });
  });

  test("a hit in both rankings leads, and each says where it stood", async () => {
    const { memory } = await withEndpoint({
      "a.md": "# Cards\n\nA refund goes to the card.",
      "b.md": "# Cash\n\nWe give money back at the till.",
      "c.md": "# Budget\n\nMoney is short.",
    });
    const hits = await memory.search("money back", { explain: true });
    expect(hits.map(({ title, explanation }) => [title, Object.keys(explanation.fusion)])).toEqual([
      ["Cash", ["wordRank", "meaningRank", "similarity"]],
      ["Cards", ["meaningRank", "similarity"]],
      ["Budget", ["wordRank"]],
    ]);
    expect(hits.map(({ snippet }) => snippet.startsWith("(by meaning)"))).toEqual([false, true, false]);
  });

  test("one stray word does not hide the passage that is meant", async () => {
    const { memory } = await withEndpoint({ "handbook.md": HANDBOOK });
    const [hit] = await memory.search(`${PARAPHRASE} up north`);
    expect(hit.snippet).toMatch(/^\(by meaning\) A refund takes five days/);
    expect(HANDBOOK.split("\n")[hit.lines.from - 1]).toBe("## returns");
  });

  test.each([0, 2, 12])("nonsense brings a stray hit at most, when all texts share %i", async (shared) => {
    const { memory, model } = await withEndpoint({ ...notes(100), "refunds.md": REFUNDS });
    model.answer = embedder({ shared });
    expect(titles(await memory.search(PARAPHRASE))).toEqual(["Refunds"]);
    for (const query of ["xqzzy", "florp wibble", "grue bleen"])
      expect((await memory.search(query)).length).toBeLessThan(2);
  });

  test("a store that is all on the subject is not taken for chance", async () => {
    const { memory, model } = await withEndpoint(notes(40));
    model.answer = ({ input }) => ({
      vectors: input.map((text) => [/oak|timber/.test(text) ? 9 : 0, ...noise(text, 96)]),
    });
    expect(await memory.search("timber")).toHaveLength(10);
  });

  test("filters, phrases and stand-ins hold", async () => {
    const { memory, project, sent } = await withEndpoint({
      "pg.md": "---\ncreated: 2020-01-01\n---\n# Tuning\n\nPostgres needs vacuuming.",
    });
    const old = await memory.decide({ text: "Use MongoDB", why: "Flexible" });
    await memory.decide({ text: "Use flat files", why: "Simple", supersedes: [old.id] });
    project.write(".memory/facts/old.md", "---\nexpires: 2020-01-01\n---\n# Postgres is down\n");
    const found = async (options, query = "storage engine") => titles(await memory.search(query, options)).sort();
    expect(await found()).toEqual(["Tuning", "Use flat files"]);
    expect(await memory.search("storage engine", { kind: "decision" })).toMatchObject([{ replaces: old.id }]);
    expect(await found({ all: true })).toEqual(["Postgres is down", "Tuning", "Use MongoDB"]);
    expect(await found({ since: "2021-01-01" })).toEqual(["Use flat files"]);
    expect(await found({ limit: 1 })).toHaveLength(1);
    expect(await found({}, 'storage engine "needs vacuuming"')).toEqual(["Tuning"]);
    sent();
    expect(await found({ tagsOnly: true }, "mongo")).toEqual([]);
    expect(sent()).toEqual([]);
  });
});

describe("assemble", () => {
  const ask = (memory, message, history = []) => memory.assemble({ message, history, budgetTokens: 4000 });

  test("sends the passage that is meant, also after a follow-up and an edit, and the receipt says why", async () => {
    const { memory, project, sent } = await withEndpoint({ "handbook.md": HANDBOOK });
    const { system, receipt } = await ask(memory, PARAPHRASE);
    expect(system).toContain("A refund takes five days");
    expect(system).not.toContain("north");
    expect(receipt.items).toContainEqual(
      expect.objectContaining({ section: "knowledge", reason: "matches by meaning" }),
    );
    sent();
    const history = [
      { role: "user", content: PARAPHRASE },
      { role: "assistant", content: "Shall I look?" },
    ];
    expect((await ask(memory, "yes", history)).system).toBe(system);
    expect(sent()).toEqual([]);
    project.write(".memory/knowledge/handbook.md", HANDBOOK.replace("five days", "twelve days"));
    expect((await ask(memory, PARAPHRASE)).system).toContain("A refund takes twelve days");
  });

  test("recalls a record by meaning", async () => {
    const { memory } = await withEndpoint({});
    await memory.log({ title: "Fixed the deploy", pitfalls: "Warm the pool first" });
    const { messages } = await ask(memory, "can we go live?");
    expect(messages[0].content).toContain("Warm the pool first");
  });
});

describe("vectors", () => {
  test("are computed only for changed text, and go with it", async () => {
    const { memory, project, sent, vectorCount } = await withEndpoint({ "handbook.md": HANDBOOK, "r.md": REFUNDS });
    await memory.search("first");
    expect([sent().length, vectorCount()]).toEqual([7, 6]);
    for (const name of ["handbook", "r"])
      fs.renameSync(project.path(`.memory/knowledge/${name}.md`), project.path(`.memory/knowledge/${name}2.md`));
    await project.open().search("second");
    expect(sent()).toEqual(["second"]);
    project.write(".memory/knowledge/handbook2.md", HANDBOOK.replace("## south\n", "## south\n\nClosed.\n"));
    await memory.search("third");
    expect(sent()).toEqual(["third", expect.stringMatching(/^## south\n\nClosed/)]);
    project.remove(".memory/knowledge/handbook2.md");
    await memory.list();
    expect(vectorCount()).toBe(1);
  });

  test("of a purged record go", async () => {
    const { memory, vectorCount } = await withEndpoint({});
    const { id } = await memory.remember({ text: "Dana is on holiday" });
    expect(await memory.search("vacation")).toHaveLength(1);
    await memory.forget(id, { purge: true });
    expect(await memory.search("vacation")).toEqual([]);
    expect(vectorCount()).toBe(0);
  });

  test("are computed anew for another model or length", async () => {
    const { memory, model, configure, sent } = await withEndpoint();
    await memory.search(PARAPHRASE);
    sent();
    configure({ name: "other" });
    expect([titles(await memory.search(PARAPHRASE)), sent().length]).toEqual([["Refunds"], 2]);
    model.answer = embedder({ length: 50 });
    expect([titles(await memory.search("money back")), sent().length]).toEqual([["Refunds"], 2]);
  });

  test("are computed anew for a model that changed and kept its name and length", async () => {
    const { project, memory, model, sent } = await withEndpoint({ ...notes(3), "refunds.md": REFUNDS });
    await memory.search(PARAPHRASE);
    sent();
    expect([titles(await project.open().search(PARAPHRASE)), sent()]).toEqual([["Refunds"], [PARAPHRASE]]);
    model.answer = (body) => ({ vectors: embedder()(body).vectors.map((vector) => vector.toReversed()) });
    expect(titles(await project.open().search(PARAPHRASE))).toEqual(["Refunds"]);
  });

  test("are matched to their texts by index", async () => {
    const { memory, model } = await withEndpoint({ ...notes(3), "refunds.md": REFUNDS });
    model.answer = (body) => {
      const data = embedder()(body).vectors.map((embedding, index) => ({ embedding, index }));
      return { raw: JSON.stringify({ data: data.reverse() }) };
    };
    expect(titles(await memory.search(PARAPHRASE))).toEqual(["Refunds"]);
  });

  test("are saved batch by batch with no lock held, and the next run goes on", async () => {
    const { memory, project, model, sent, inCache, vectorCount } = await withEndpoint(notes(60));
    model.answer = (body, number) => {
      inCache((cache) => cache.exec("BEGIN EXCLUSIVE; COMMIT"));
      return number > 4 ? { status: 502 } : embedder()(body);
    };
    expect(await memory.search("oak")).toHaveLength(10);
    expect(project.warnings).toMatchObject([
      { code: "model-failed", message: expect.stringContaining("no vector yet") },
    ]);
    const saved = vectorCount();
    expect(saved).toBeGreaterThan(0);
    sent();
    model.answer = embedder();
    await project.open().search("oak");
    expect([sent().length, vectorCount()]).toEqual([1 + 60 - saved, 60]);
  });

  test("hold a call only so long, unless a person watches the progress", async ({ onTestFinished }) => {
    const { memory, project, model, vectorCount } = await withEndpoint(notes(60));
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    model.answer = (body) => {
      vi.setSystemTime(Date.now() + 1500);
      return embedder()(body);
    };
    await memory.assemble({ message: "oak" });
    await memory.search("oak");
    expect(new Set(codes(project.warnings))).toEqual(new Set(["vectors-incomplete"]));
    expect(vectorCount()).toBeLessThan(60);
    const steps = [];
    await project.open({ onProgress: (done, total) => steps.push(done / total) }).search("oak");
    expect([vectorCount(), steps.at(-1)]).toEqual([60, 1]);
  });

  test.runIf(canMount)("in a read-only cache still answer", async () => {
    const { memory, project } = await withEndpoint();
    await memory.search("first");
    project.write(".memory/knowledge/cards.md", "# Cards\n\nA refund goes to the card.");
    const readOnly = ["-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', project.path(".git")];
    const child = spawn("unshare", [...readOnly, process.execPath, BIN, "search", PARAPHRASE, "--json"], {
      cwd: project.root,
      env: project.env,
    });
    expect(titles(JSON.parse((await child.stdout.toArray()).join(""))).sort()).toEqual(["Cards", "Refunds"]);
  });
});

describe("a failing endpoint", () => {
  const each = (vectorOf) => (body) => ({ vectors: body.input.map(vectorOf) });
  test.each([
    ["an error", () => ({ status: 500 }), "model-failed"],
    ["a wrong key", () => ({ status: 401 }), "model-refused"],
    ["a rate limit", () => ({ status: 429 }), "model-rate-limited"],
    ["no answer", () => ({ hang: true }), "model-timeout"],
    ["no JSON", () => ({ raw: "<html>" }), "model-malformed"],
    ["too few vectors", () => ({ vectors: [[1, 2]] }), "model-malformed"],
    ["NaN", each(() => [1, Number.NaN]), "model-malformed"],
    ["infinity", () => ({ raw: '{"data":[{"embedding":[1e999]}]}' }), "model-malformed"],
    ["empty vectors", each(() => []), "model-malformed"],
    ["ragged vectors", each((_, index) => Array(index + 1).fill(1)), "model-malformed"],
    ["refusing all but the query", (body, number) => (number > 1 ? { status: 400 } : embedder()(body)), "model-failed"],
  ])("with %s, keywords answer with a warning, and nothing bad is kept", async (_, answer, code) => {
    const { memory, project, model } = await withEndpoint(undefined, { timeoutSeconds: 1 });
    model.answer = answer;
    expect(titles(await memory.search("five days"))).toEqual(["Refunds"]);
    expect(codes(project.warnings)).toEqual([code]);
    model.answer = embedder();
    project.clock.aheadMs = 61_000;
    expect(titles(await memory.search(PARAPHRASE))).toEqual(["Refunds"]);
  });

  test("is left alone for longer each time, and reported once", async () => {
    const { memory, project, model } = await withEndpoint();
    model.answer = (_, number) => ({ status: 400 + number });
    const requests = [];
    for (const seconds of [0, 30, 61, 150, 190]) {
      project.clock.aheadMs = seconds * 1000;
      expect((await memory.assemble({ message: "refund?" })).system).toContain("five days");
      requests.push(model.requests.length);
    }
    expect([requests, project.warnings.length]).toEqual([[1, 1, 2, 2, 3], 1]);
  });

  test("is asked again after a short rate limit", async () => {
    const { memory, project, model } = await withEndpoint();
    model.answer = (body, number) => (number % 2 ? { status: 429 } : embedder()(body));
    expect([titles(await memory.search(PARAPHRASE)), project.warnings]).toEqual([["Refunds"], []]);
  });

  test("gets the start of a passage that is too long, and one that it refuses holds up no other", async () => {
    const files = { ...notes(9), "long.md": REFUNDS + "More. ".repeat(300), "bad.md": "# Poison" };
    const { memory, project, model, sent } = await withEndpoint(files);
    model.answer = (body) =>
      body.input.some((text) => text.length > 500 || text.includes("Poison")) ? { status: 400 } : embedder()(body);
    expect(titles(await memory.search(PARAPHRASE))).toEqual(["Refunds"]);
    expect(project.warnings).toMatchObject([{ code: "passage-refused", path: ".memory/knowledge/bad.md" }]);
    sent();
    expect(titles(await memory.search("poison"))).toEqual(["Poison"]);
    expect(sent()).toEqual(["poison"]);
  });

  test("that is half set is a warning", async () => {
    const { memory, project } = await withEndpoint(undefined, { name: undefined });
    expect([titles(await memory.search("refund")), codes(project.warnings)]).toEqual([
      ["Refunds"],
      ["bad-model-settings"],
    ]);
  });
});

describe("what leaves the machine", () => {
  test("no secret, even one that spans passages, and no personal record or past chat", async () => {
    const keyLines = Array.from({ length: 70 }, (_, n) => `MIIEow${n}`.padEnd(64, "Qx7"));
    const key = ["-----BEGIN RSA PRIVATE KEY-----", ...keyLines, "-----END RSA PRIVATE KEY-----"].join("\n");
    const { memory, project, sent } = await withEndpoint({
      "env.md": "# Mail\n\nSMTP_PASSWORD=hunter2hunter2",
      "key.md": `# Host\n\n${key}\n\nRotate it yearly.`,
    });
    await memory.remember({ text: "My walrus is private", private: true });
    await memory.remember({ text: "My walrus is global", global: true });
    const message = { uuid: "m", sender: "human", text: "My walrus was said", created_at: new Date().toISOString() };
    const chat = { uuid: "c", name: "Walrus", created_at: message.created_at, chat_messages: [message] };
    project.write("conversations.json", JSON.stringify([chat]));
    project.run(["import", "conversations.json"]);
    expect(await memory.search("my password=swordfish99", { kind: "chat" })).toEqual([]);
    await memory.search("mail password=swordfish99");
    await memory.assemble({ message: "host password=swordfish99" });
    const texts = sent().join("\n");
    expect(texts).toMatch(/mail password=\[REDACTED\].*SMTP_PASSWORD=\[REDACTED\].*Rotate it yearly/s);
    expect(texts).not.toMatch(/hunter2|swordfish|MIIEow|walrus/i);
    expect((await memory.search("walrus")).map(({ kind }) => kind)).toEqual(expect.arrayContaining(["fact", "chat"]));
  });

  test("nothing from a hook, whose bundle has no code for it", async () => {
    const { project, model } = await withEndpoint();
    const names = fs.readdirSync(join(CHECKOUT, "test/fixtures/payloads/claude")).map((name) => name.slice(0, -5));
    const replies = [];
    for (const name of names) {
      const input = JSON.stringify(payload(name, { cwd: project.root, prompt: "How long does a refund take?" }));
      replies.push((await project.start(["hook", "claude"], { input })).stdout);
    }
    expect(replies.join()).toContain("[memslip]");
    expect(model.requests).toEqual([]);
    const code = Object.entries(filesUnder(join(CHECKOUT, "dist/bin/hook"), /bytecode/));
    expect(code.filter(([, text]) => /doEmbed|globalThis\.fetch/.test(text)).map(([name]) => name)).toEqual([]);
  });

  test("nothing on a repository's say-so", async () => {
    const model = await mockModel(embedder());
    const project = tempProject();
    project.write(".memory/knowledge/refunds.md", REFUNDS);
    project.configure({ embeddings: { name: "mock", url: model.url } });
    await project.start(["search", "refund"]);
    expect(model.requests).toEqual([]);
  });
});
