import { homedir } from "node:os";
import { resolve } from "node:path";
import { MAX_KNOWLEDGE_BYTES, megabytes } from "../../../core/records/limits.ts";
import { withThousands } from "../../../core/records/lines.ts";
import { codeOf, MemoryError } from "../../../core/records/memory-error.ts";
import { requireTextIfPlain, statIfPresent } from "../../../core/store/files/read-file.ts";
import { estimate } from "../../../features/assembler/counter.ts";
import { type Chat, updateSaved } from "./chat.ts";
import type { Attachment } from "./messages.ts";
import { withoutSecrets } from "./saved.ts";

/**
 * The most of the window that attachments may take. The rest is for the rules, the tools, the conversation and the
 * reply.
 */
const MAX_SHARE = 0.45;

export async function setAttachments(chat: Chat, attachments: Attachment[]): Promise<void> {
  Object.assign(chat, { attachments, isWindowStale: true });
  const clean = await withoutSecrets(attachments);
  updateSaved(chat, (log) => Object.assign(log, { attachments: clean }));
}

async function readAttachment({ project, memory }: Chat, ref: string): Promise<Attachment> {
  // A file that is dragged into a terminal comes quoted, or with its spaces escaped.
  const names = [ref, ref.replace(/^(["'])(.*)\1$/, "$2"), ref.replace(/\\(.)/g, "$1")];
  const resolveName = (name: string): string =>
    resolve(
      project.cwd,
      name.replace(/^~(?=[\\/])/, () => homedir()),
    );
  const name = names.find((each) => statIfPresent(resolveName(each)));
  if (name) {
    const text = requireTextIfPlain(resolveName(name));
    if (text !== undefined) return { name, text };
    throw new MemoryError("not-text", `${name} cannot be read as text.`, {
      hint: `Attach a text file of at most ${megabytes(MAX_KNOWLEDGE_BYTES)}.`,
    });
  }
  try {
    const { id, title, body } = await memory.show(ref);
    return { name: id, text: `# ${title}\n\n${body}` };
  } catch (error) {
    if (codeOf(error) !== "not-found") throw error;
    throw new MemoryError("not-found", `There is no file or record "${ref}".`, {
      hint: `A path starts from ${project.cwd}.`,
    });
  }
}

/** Sends a file or a record whole from now on, as it is at this moment. */
export async function attach(chat: Chat, ref: string): Promise<{ name: string; tokens: number }> {
  const file = await readAttachment(chat, ref);
  const others = chat.attachments.filter(({ name }) => name !== file.name);
  const tokens = estimate(file.text);
  const roomTokens = others.reduce((left, { text }) => left - estimate(text), chat.endpoint.windowTokens * MAX_SHARE);
  if (tokens > roomTokens)
    throw new MemoryError(
      "over-budget",
      `${file.name} takes ${withThousands(tokens)} tokens, and attachments have room for ${withThousands(Math.max(0, roomTokens))}.`,
      {
        hint: "Copy it into .memory/knowledge/, and the passages that match each message are sent.",
      },
    );
  await setAttachments(chat, [...others, file]);
  return { name: file.name, tokens };
}

/** Detaches the named attachment, or all of them if `name` is empty. Returns the names that were detached. */
export async function detach(chat: Chat, name: string): Promise<string[]> {
  const names = chat.attachments.map((each) => each.name);
  const gone = names.filter((each) => !name || each === name);
  if (!gone.length)
    throw new MemoryError("not-found", name ? `"${name}" is not attached.` : "Nothing is attached.", {
      hint: names.length ? `Give one of ${names.join(", ")}.` : "/attach FILE adds a file.",
    });
  await setAttachments(
    chat,
    chat.attachments.filter((each) => !gone.includes(each.name)),
  );
  return gone;
}
