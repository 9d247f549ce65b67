import { describe, expect, test } from "vitest";
import { readChatGpt } from "./chatgpt.ts";
import { readClaudeAi } from "./claude-ai.ts";

const ROOT = "00000000-0000-4000-8000-000000000000";
const textsOf = ({ messages }) => messages.map(({ text }) => text);

describe("Claude.ai's branches", () => {
  /** Each message is `id<parent`, in order of time. An id that starts with h is the person's. */
  function branchOf(tree, more = {}, order = (list) => list) {
    const messages = tree.split(" ").map((each, second) => {
      const [uuid, parent] = each.split("<");
      return {
        uuid,
        text: uuid === "aEmpty" ? "" : uuid,
        sender: uuid.startsWith("h") ? "human" : "assistant",
        parent_message_uuid: parent === "null" ? null : parent?.replace("root", ROOT),
        created_at: new Date(1e12 + second * 1000).toISOString(),
      };
    });
    return textsOf(readClaudeAi({ chat_messages: order(messages), ...more })).join(" ");
  }

  test.each([
    ["an edited prompt", "h1<root a1<h1 h2<a1 a2<h2 h3<a1 a3<h3", "h1 a1 h3 a3"],
    ["an edited first prompt", "h1<root a1<h1 h2<root a2<h2", "h2 a2"],
    ["the same with null parents", "h1<null a1<h1 h2<null a2<h2", "h2 a2"],
    ["a retry", "h1<root a1<h1 a2<h1", "h1 a2"],
    ["a return to the first branch", "h1<root a1<h1 a2<h1 h2<a1", "h1 a1 h2"],
    ["an empty message", "h1<root aEmpty<h1 h2<aEmpty", "h1 h2"],
    ["no parents", "h1 a1 h2 a2", "h1 a1 h2 a2"],
    ["the root as every parent", "h1<root a1<root h2<root a2<root", "h1 a1 h2 a2"],
    ["parents only on later messages", "h1<null a1<null h2<null a2<null h3<a2 a3<h3", "h1 a1 h2 a2 h3 a3"],
    ["a parent that is missing", "h1<root a1<h1 h2<gone a2<h2", "h1 a1 h2 a2"],
    ["a circle", "h1<a1 a1<h1", "h1 a1"],
  ])("with %s", (_, tree, branch) => {
    expect(branchOf(tree)).toBe(branch);
    expect(branchOf(tree, {}, (list) => list.toReversed())).toBe(branch);
  });

  test("end at the message that the export names, if it is there", () => {
    expect(branchOf("h1<root a1<h1 a2<h1", { current_leaf_message_uuid: "a1" })).toBe("h1 a1");
    expect(branchOf("h1<root a1<h1 a2<h1", { current_leaf_message_uuid: "gone" })).toBe("h1 a2");
  });
});

describe("Claude.ai's artifacts", () => {
  const call = (name, input, id = null) => ({ type: "tool_use", id, name, input });
  const result = (is_error, tool_use_id = null) => ({
    type: "tool_result",
    tool_use_id,
    is_error,
    content: [{ text: "Output" }],
  });
  const read = (...contents) =>
    textsOf(readClaudeAi({ chat_messages: contents.map((content) => ({ sender: "assistant", content })) }));
  const path = "/mnt/user-data/outputs/plan.md";
  const create = call("create_file", { path, file_text: "Ship on Monday." });
  const edit = call("str_replace", { path, old_str: "Monday", new_str: "$& Friday" });

  test.each([
    [create, edit],
    [
      call("artifacts", { id: "p", command: "create", title: "plan.md", content: "Ship on Monday." }),
      call("artifacts", { id: "p", command: "update", old_str: "Monday", new_str: "$& Friday" }),
    ],
    [
      call("Write", { file_path: path, content: "Ship on Monday." }),
      call("Edit", { file_path: path, old_string: "Monday", new_string: "$& Friday", replace_all: true }),
    ],
  ])("are kept once, as last edited: $name", (write, change) => {
    const text = "[plan.md]\n\nShip on $& Friday.";
    expect(read([write, change])).toEqual([text]);
    expect(read([write], [change])).toEqual(["[Wrote plan.md. Its text is below, as it was last edited.]", text]);
  });

  test("are not changed by a call that failed, and other tools leave nothing", () => {
    const bash = call("bash_tool", { command: "ls" });
    const kept = ["[plan.md]\n\nShip on Monday."];
    expect(read([create, result(false), bash, result(false), edit, result(true)])).toEqual(kept);
    expect(read([{ ...create, id: "a" }, { ...edit, id: "b" }, result(true, "b"), result(false, "a")])).toEqual(kept);
  });

  test("keep an edit to a file that the export lacks", () => {
    expect(read([edit])).toEqual(["[An edit to plan.md]\n\n$& Friday"]);
  });

  test("include drafts of messages", () => {
    const variants = [{ label: "Firm", subject: "Rent", body: "Pay up." }];
    expect(read([call("message_compose_v1", { variants })])).toEqual(["[Firm]\n\nRent\n\nPay up."]);
  });

  test("are taken out of the oldest form's tags", () => {
    const text =
      '<antThinking>Hmm</antThinking>\n\n<antArtifact identifier="a" title="Ode">\nO tide\n</antArtifact>\n\n' +
      "```\nThis block is not supported on your current device yet.\n```\n\nEnjoy.";
    expect(read([{ type: "text", text }])).toEqual(["[Ode]\n\nO tide\n\nEnjoy."]);
  });
});

describe("ChatGPT's canvas", () => {
  const call = (tool, input) => ({
    author: { role: "assistant" },
    recipient: `canmore.${tool}_textdoc`,
    content: { content_type: "code", text: JSON.stringify(input) },
  });
  const reply = (textdoc_id) => ({
    author: { role: "tool" },
    content: { parts: ["Done"] },
    metadata: { canvas: { textdoc_id } },
  });
  const create = (name, content) => call("create", { name, type: "document", content });
  const update = (pattern, replacement, multiple = false) =>
    call("update", { updates: [{ pattern, replacement, multiple }] });
  function read(...messages) {
    const mapping = Object.fromEntries(
      messages.map((message, index) => [`n${index}`, { parent: `n${index - 1}`, message }]),
    );
    return textsOf(readChatGpt({ mapping }));
  }

  test.each([
    [update("cat", "dog"), "a dog\na cat"],
    [update("cat", "$1", true), "a $1\na $1"],
    [update("(?i)\\A(A) (?P<pet>CAT)", "\\g<pet>\\n\\1"), "cat\na\na cat"],
    [update("cat.*cat", "dog"), "a dog"],
    [update(".*", 'print("\\n")', true), 'print("\\n")'],
  ])("is kept as last edited: %#", (change, text) => {
    expect(read(create("Pets", "a cat\na cat"), reply("1"), change, reply("1")).at(-1)).toBe(`[Pets]\n\n${text}`);
  });

  test("takes an update in the document that the tool's reply names, or else in the latest", () => {
    const both = [create("A", "x"), reply("1"), create("B", "x"), reply("2"), update("x", "y")];
    expect(read(...both, reply("1")).slice(1)).toEqual(["[B]\n\nx", "[A]\n\ny"]);
    expect(read(...both).at(-1)).toBe("[B]\n\ny");
  });

  test.each(["not there", "(", "(a+)+b"])("keeps the new text of an update with the pattern %s", (pattern) => {
    const text = "a".repeat(50);
    expect(read(create("A", text), update(pattern, "new"))).toEqual([`[A]\n\n${text}`, "[An edit to A]\n\nnew"]);
  });

  test("in the form of a writing block loses its fences", () => {
    const parts = ['Here:\n\n:::writing{variant="email" id="1" subject="Rent"}\nPay up.\n:::\n\nSend it.'];
    expect(read({ author: { role: "assistant" }, content: { parts } })).toEqual([
      "Here:\n\n[Rent]\n\nPay up.\n\nSend it.",
    ]);
  });
});
