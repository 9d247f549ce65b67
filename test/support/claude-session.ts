import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * Plays a Claude Code session: writes its transcript where the host would, runs the real hooks at the host's moments,
 * and records their text as the host does. With `hooks: false` it is a session that memslip knows nothing of.
 */
export function claudeSession(project, id = "s1", { hooks = true, deliver = (text) => text } = {}) {
  const path = join(project.env.HOME, ".claude/projects", project.root.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  let [serial, tokens] = [0, 20_000];
  let last = null;
  let beforePrompt = null;
  const write = (line) => {
    const timestamp = new Date(Date.now() + project.clock.aheadMs).toISOString();
    const own = { parentUuid: last, uuid: `u${++serial}`, sessionId: id, cwd: project.root, timestamp };
    appendFileSync(path, `${JSON.stringify({ ...line, ...own })}\n`);
    last = own.uuid;
  };
  const user = (content, fields = {}) => write({ type: "user", message: { role: "user", content }, ...fields });
  const agent = (block) =>
    write({
      type: "assistant",
      message: { id: `m${serial}`, content: [block], usage: { input_tokens: 5, cache_read_input_tokens: tokens } },
    });
  async function hook(name, fields = {}, before = () => {}) {
    const result = hooks ? await project.hook(name, { session_id: id, transcript_path: path, ...fields }) : {};
    before();
    const text = result.context && deliver(result.context);
    if (text) write({ type: "attachment", attachment: { type: "hook_additional_context", content: [text] } });
    return result;
  }
  const session = {
    path,
    write,
    start: () => hook("SessionStart.startup"),
    prompt(prompt) {
      beforePrompt = last;
      return hook("UserPromptSubmit", { prompt }, () => user(prompt, { promptSource: "typed" }));
    },
    /** Takes back the latest prompt. As in the host, this writes nothing. */
    rewind() {
      last = beforePrompt;
    },
    refuse(command, reason) {
      const output = `The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:\n${reason}`;
      return session.tool("Bash", { command }, { output, failed: true });
    },
    hook,
    tool(name, input, { output = "ok", failed = false } = {}) {
      const call = `t${serial}`;
      agent({ type: "tool_use", id: call, name, input });
      tokens += Math.ceil(output.length / 4);
      const result = () => user([{ type: "tool_result", tool_use_id: call, content: output, is_error: failed }]);
      return failed ? result() : hook("PostToolUse.Read", { tool_name: name, tool_input: input }, result);
    },
    edit: (file) => session.tool("Edit", { file_path: project.path(file) }),
    /** Reads a file of so many tokens. */
    fill: (count) => session.tool("Read", { file_path: project.path("big.txt") }, { output: "abc ".repeat(count) }),
    answer(text = "Done.") {
      agent({ type: "text", text });
      return hook("Stop", { last_assistant_message: text });
    },
    async turn(prompt, answer) {
      const result = await session.prompt(prompt);
      await session.answer(answer);
      return result;
    },
    async compact(summary = "The user is building a shop.") {
      await hook("PreCompact.auto");
      await hook("SubagentStop.compaction", { last_assistant_message: summary });
      tokens = 20_000;
      return hook("SessionStart.compact", {}, () => {
        write({ type: "system", subtype: "compact_boundary" });
        user(summary, { isCompactSummary: true });
      });
    },
  };
  return session;
}
