// Every host's transcript is read into this one shape. Subagents' lines are left out: they have windows of their own.

export type Step = {
  atMs?: number | undefined;
  /** The agent's working folder at the time, if the host says. */
  folder?: string | undefined;
} & (
  | { type: "opening"; session: string | undefined }
  /**
   * `isCommand` marks a slash command, which starts a turn but is not the person's own wording. `isRefusal` marks what
   * was typed while refusing a tool call, which starts no turn.
   */
  | {
      type: "person";
      text: string;
      id?: string | undefined;
      isCommand?: boolean;
      isRefusal?: boolean;
    }
  /** Takes back the prompt whose id is `to` and all after it, or else the latest `prompts`. `to` may name no prompt. */
  | { type: "rewind"; to?: string; prompts?: number }
  /** Steps with one `id` are parts of one message. */
  | { type: "agent"; text: string; id?: string | undefined }
  | { type: "tool"; id?: string | undefined; command?: string | undefined; read: string[]; changed: string[] }
  /** `isRefused` marks a call that the person did not let run, and `isStopped` one that memslip did not. */
  | { type: "result"; id?: string | undefined; text: string; failed: boolean; isRefused?: boolean; isStopped?: boolean }
  /** A hook's text as it arrived, which is not always as it was emitted. */
  | { type: "injected"; text: string; isCut: boolean }
  /** The host says that one of memslip's hooks got no answer. */
  | { type: "unanswered" }
  /** An instruction file that the host loaded by itself. */
  | { type: "instructions"; path: string; text: string }
  /** The size of a request, and of the window if the host says. */
  | { type: "usage"; tokens: number; windowTokens?: number | undefined }
  /** The messages that survive it whole are named by their ids or given by their texts. */
  | { type: "compaction"; keptIds?: string[]; keptTexts?: string[] }
  | { type: "summary"; text: string }
);

/** What a reader has to remember from line to line. It is kept between hooks, so it holds no text. */
export type ReaderState = Record<string, string | number | boolean | undefined>;

/** How far a transcript has been read. */
export interface TranscriptCursor {
  offset: number;
  carry: ReaderState;
}
