// Everything that a clone's state holds: each topic's shape, how long it is kept, and what a purge does to it.
// State outlives versions, so a field that is added later must be optional. The shapes use valibot because hooks check
// them on every read, and it starts in a sixth of zod's time.

import type { ModelMessage } from "ai";
import {
  array,
  boolean,
  custom,
  type GenericSchema,
  type InferOutput,
  is,
  literal,
  nullable,
  number,
  object,
  optional,
  picklist,
  record,
  string,
  union,
  unknown,
} from "valibot";
import { CAUSES } from "../budget/receipt.ts";
import { type Topic, topic } from "./topic.ts";

const strings = array(string());

const meterShape = object({
  /** Each prompt is one message, and so is the agent's whole reply to it. */
  messages: number(),
  prompts: number(),
  isReplying: boolean(),
  compactions: number(),
  /** The size of the latest request. Absent until there has been one since the last compaction. */
  tokens: optional(number()),
  windowTokens: optional(number()),
  /** Tokens added since the last compaction: those that a request has measured, and an estimate of those after it. */
  measured: number(),
  estimated: number(),
});
/** How far a conversation has come, in messages and tokens. It holds no text. */
export type Meter = InferOutput<typeof meterShape>;

const cursorShape = object({
  offset: number(),
  carry: record(string(), optional(union([string(), number(), boolean()]))),
});

const watchShape = object({
  /** When this turn began, and when the working tree was last searched for breaches. Both go by the files' clock. */
  sinceMs: number(),
  searchedMs: number(),
  /** Where git's log of HEAD stood when the turn began. */
  historyMark: number(),
  isTurnOver: boolean(),
  /** Whether the breaches that the working tree held before this turn's commands are in `known`. */
  hasBaseline: boolean(),
  /** Whether a command that may write files has run in this turn. */
  hasWritten: boolean(),
  /** Set while every tool call of this turn has only read. */
  hasOnlyRead: optional(boolean()),
  /** The keys of breaches: those that need no mention, those that the agent was asked to mend, and those refused. */
  known: strings,
  asked: strings,
  refused: strings,
  /** Those of the latest call, if it was put to the person. */
  questioned: strings,
  /** Those that this turn had made before git last changed the working tree. */
  own: strings,
  /** The key in `guardLists` of the guards that were in force at the latest hook. */
  guardsMark: string(),
  /** Where git's log of HEAD stood then. */
  seenHistoryMark: number(),
});
/** What the guards know of one session. */
export type GuardWatch = InferOutput<typeof watchShape>;

const sessionShape = object({
  worktree: string(),
  branch: string(),
  /** The agent's folder, from which its relative paths start. */
  folder: string(),
  startedMs: number(),
  transcript: optional(string()),
  /** Where the transcript stood when a hook last read it. */
  meter: meterShape,
  cursor: cursorShape,
  /** Counted by the hooks themselves, which also works where there is no transcript. */
  prompts: number(),
  compactions: number(),
  goal: optional(string()),
  files: strings,
  /** When the person last asked for something, or a file changed. */
  workedMs: optional(number()),
  /** True from a prompt until the agent stops. */
  isWorking: optional(boolean()),
  /** When the agent was last asked for a log, and when that was last at a commit, a push or a pull request. */
  askedMs: optional(number()),
  shippedMs: optional(number()),
  /** The ids of the logs that it was last asked to correct, warned that it will have to, and told to commit. */
  askedToCorrect: optional(string()),
  warnedOfLog: optional(string()),
  leftOutLog: optional(string()),
  /** The latest hook inputs, where a host may deliver each one twice. */
  heard: optional(array(object({ digest: string(), atMs: number(), isPlugin: optional(boolean()) }))),
  /** When it was forked from a session whose chat is kept already. */
  forkedMs: optional(number()),
  /** Whether a person is watching, as the latest hook that was told said. */
  isAttended: optional(boolean()),
  /** Hashes of the explicit instructions in the latest prompt, which "forget that" would take back. */
  latestNoted: optional(strings),
  /** Hashes of the person's messages that the summary of a compaction under way quotes. */
  summarised: optional(strings),
  /** Above 0 if the person's earlier messages had no room beside the brief, and no other hook has brought them. */
  wordsOwed: optional(number()),
  /** Whether a fresh session has been suggested. */
  isAdvised: optional(boolean()),
  watch: optional(watchShape),
});
/** What the hooks know of one session. */
export type StoredSession = InferOutput<typeof sessionShape>;

/** Keyed by host and id. An entry's time is that of the session's latest hook. */
export const sessions = topic("sessions", sessionShape, { keptFor: ["receiptDays"], onPurge: "blank" });

/** By session: the roots of the other projects of its repository that it has reached into. */
export const visitedProjects = topic("visited-projects", strings, { keptFor: ["receiptDays"], onPurge: "keep" });

/** What the guards know of each session that began in another project of the repository. */
export const visitorWatches = topic("visitor-watches", watchShape, { keptFor: ["receiptDays"], onPurge: "blank" });

const sentShape = object({
  outcome: picklist(["whole", "line", "fragment"]),
  moment: string(),
  /** The record's digest at the time. */
  digest: string(),
  path: string(),
  /** For a long document, the first line of each passage that was sent. */
  parts: optional(array(number())),
  /** Set while a stash holds its file. */
  isStashed: optional(boolean()),
  /** How many tokens the window held when it was sent, or last named. */
  position: optional(number()),
});
export type Sent = InferOutput<typeof sentShape>;

const windowShape = object({
  records: record(string(), sentShape),
  /** The key in `inForceLists` of the rules and decisions that were in force when this agent was last sent any. */
  inForce: optional(string()),
  /** The latest stash then. */
  stash: optional(string()),
  /** Text that is waiting to be sent, because the event that produced it could not carry text. */
  held: optional(string()),
  /** Where in the conversation the rules were last sent, or made ready if they are still in `held`. */
  rulesAt: optional(object({ compactions: number(), position: number(), isHeld: optional(boolean()) })),
  /**
   * For each path whose records were looked up, the records that had no room. They are not tried again for that path.
   */
  passedOver: record(string(), strings),
  /** Set from an edit's refusal until the agent is known to have read it. */
  hold: optional(
    object({
      /** The records that it carried, and a hash of each edit that was held. */
      ids: strings,
      edits: strings,
      /** How the refusal starts, whether the transcript has shown it, and the size of the latest request there. */
      lead: string(),
      isShown: boolean(),
      tokens: optional(number()),
    }),
  ),
  /** Set from a rewind until an event that can carry text has made up for it. */
  isRewound: optional(boolean()),
  /** The rejected packages that a call has been held for. */
  heldPackages: optional(strings),
  /** The ids of other branches' lessons that it was sent, and a hash of the unreviewed changes that it was told of. */
  unmerged: optional(strings),
  unreviewed: optional(string()),
});
/** What one agent has been sent since its last compaction. */
export type SentWindow = InferOutput<typeof windowShape>;

/** Keyed by session and agent. */
export const windows = topic("windows", windowShape, { keptFor: ["receiptDays"], onPurge: "blank" });

/** Lists of the rules and decisions in force, by their hash. Sessions share them, since a list can be long. */
export const inForceLists = topic("in-force", string(), { keptFor: ["receiptDays"], onPurge: "blank" });

/** By id: the records that were lately recalled, looked up or named by an agent. A crowded brief prefers them. */
export const usedRecords = topic("used", literal(true), { keptFor: ["receiptDays"], onPurge: "blank" });

/** Lists of the guards in force, by their hash: for each id, its title and a hash of each thing that it checks and each path. */
export const guardLists = topic(
  "guard-lists",
  record(string(), object({ title: string(), checks: strings, paths: strings, except: optional(strings) })),
  {
    keptFor: ["receiptDays"],
    onPurge: "blank",
  },
);

/** By worktree and path: the latest edit of each file for which a guard requires a command. */
export const guardedEdits = topic(
  "guarded-edits",
  object({ path: string(), editedMs: number(), isDeleted: optional(boolean()) }),
  {
    keptFor: ["receiptDays"],
    onPurge: "blank",
  },
);

/** By worktree, a hash of its pattern and its package: when a required command last succeeded, by the files' clock. */
export const passedCommands = topic("passed-commands", number(), { keptFor: ["receiptDays"], onPurge: "keep" });

const stashedShape = object({
  /** The stashes that have been looked at. */
  seen: strings,
  /** `commit` is the stash's commit that has the file. `stamp` is that of what it left in the file's place, if anything. */
  files: array(object({ path: string(), stash: string(), commit: string(), stamp: optional(number()) })),
  /** By path: the stamp of each file that the guards in force depend on. */
  watched: record(string(), number()),
});
export type Stashed = InferOutput<typeof stashedShape>;

/** By worktree: the guards' files that stashes have taken from it. */
export const stashedGuards = topic("stashed-guards", stashedShape, { keptFor: [], onPurge: "blank" });

/** By a guard's id: when its waiver ends. The entry's own time is when it began. */
export const waivers = topic("waivers", number(), { keptFor: ["receiptDays"], onPurge: "keep" });

const guardEventShape = object({
  id: string(),
  session: string(),
  outcome: picklist(["stopped", "asked", "waived", "excused", "slipped"]),
  /** The message of the conversation. */
  message: number(),
  /** The host's id of the tool call. */
  call: optional(string()),
  /** What the breach was, with its file and line or its command. */
  breach: string(),
});
export type GuardEvent = InferOutput<typeof guardEventShape>;

/** Each breach of a guard and what became of it. Keys start with the session. */
export const guardEvents = topic("guard-events", guardEventShape, { keptFor: ["receiptDays"], onPurge: "blank" });

/**
 * The notices that the person has been shown, keyed by session and message. It also serves as the log of hooks'
 * failures.
 */
export const shownNotices = topic("told", literal(true), { keptFor: ["receiptDays"], onPurge: "blank" });

/** Messages for the person, held until a hook can show them. */
export const waitingNotices = topic("notices", string(), { keptFor: ["receiptDays"], onPurge: "blank" });

const workShape = object({
  /** The session's first request, and its latest if that is another. */
  goal: optional(string()),
  latest: optional(string()),
  files: strings,
  failure: optional(object({ command: string(), output: string() })),
  answer: optional(string()),
});
/** What a session has been doing. */
export type Work = InferOutput<typeof workShape>;

const progressShape = object({
  cursor: cursorShape,
  work: workShape,
  chatPart: number(),
  /** The time of the transcript's first step, which is earlier than the session's own entry if that was lost. */
  startedMs: optional(number()),
  /** Set until a reading from the transcript's start reaches its end. The chat may hold those messages already. */
  isReread: optional(boolean()),
  /**
   * The count of prompts when a stop event gave the answer. Until the next prompt, the transcript does not replace that
   * answer.
   */
  keptAtPrompt: optional(number()),
  /** The time of the session's latest hook, as of this reading. */
  hookMs: number(),
});
export type Progress = InferOutput<typeof progressShape>;

/** Keyed by session: how much of its transcript has gone into the checkpoint and the past chat. */
export const progress = topic("progress", progressShape, { keptFor: ["receiptDays"], onPurge: "blank" });

const checkpointShape = object({
  session: string(),
  atMs: number(),
  /** Set if the session had not stopped. */
  isCutOff: boolean(),
  work: workShape,
});
export type StoredCheckpoint = InferOutput<typeof checkpointShape>;

/**
 * Keyed by branch: the newest checkpoint, and the newest that changed files, so that a quick question does not hide
 * real work.
 */
export const checkpoints = topic("checkpoints", array(checkpointShape), { keptFor: ["receiptDays"], onPurge: "blank" });

const instructionShape = object({
  session: string(),
  /** Absent once it is saved or forgotten. The entry stays, or the transcript would bring it back. */
  text: optional(string()),
  /** The later sessions whose briefs have shown it. */
  shownTo: strings,
});
export type NotedInstruction = InferOutput<typeof instructionShape>;

/** The person's own standing instructions, word for word, until someone saves them. */
export const notedInstructions = topic("instructions", instructionShape, {
  keptFor: ["receiptDays"],
  onPurge: "delete",
});

/** By worktree and path: the files that agents' edit tools changed and no log covers yet, with the branch and the file's time then. */
export const unloggedEdits = topic("edits", union([literal(true), string()]), {
  keptFor: ["receiptDays"],
  onPurge: "blank",
});

const writtenLogShape = object({ files: record(string(), string()) });
export type WrittenLog = InferOutput<typeof writtenLogShape>;

/** By worktree and id: a fingerprint of each file that a log describes. An entry's time is the log's, to the millisecond. */
export const writtenLogs = topic("written-logs", writtenLogShape, { keptFor: ["receiptDays"], onPurge: "blank" });

const leaseShape = object({
  worktree: string(),
  branch: string(),
  session: optional(string()),
  holder: string(),
  /** The task is finished there. Such a lease does not lapse after an hour, but ends with the branch. */
  finished: optional(boolean()),
});
export type Lease = InferOutput<typeof leaseShape>;

/** Who holds each task, keyed by the task's id. */
export const leases = topic("leases", leaseShape, { keptFor: ["receiptDays"], onPurge: "blank" });

const taskChangeShape = object({
  /** The task's id before the change. It is absent if the change added the task. */
  formerId: optional(string()),
  /** In the order in which they were made. */
  files: array(
    union([
      object({ edit: string(), before: string(), after: string() }),
      object({ move: string(), to: string() }),
      object({ create: string(), text: string() }),
    ]),
  ),
  leaseBefore: optional(object({ value: leaseShape, atMs: number() })),
  leaseAfter: optional(leaseShape),
});
export type LastTaskChange = InferOutput<typeof taskChangeShape>;

/** What it takes to undo the last change to a task, keyed by worktree, writer and the task's id. */
export const lastTaskChanges = topic("task-changes", taskChangeShape, { keptFor: ["receiptDays"], onPurge: "delete" });

/** Each worktree's new decisions, keyed by id, so that other worktrees learn of them without reading its files. */
export const announcedDecisions = topic("announced", object({ title: string(), branch: string(), file: string() }), {
  keptFor: ["receiptDays"],
  onPurge: "blank",
});

const branchLessonShape = object({
  branch: string(),
  id: string(),
  kind: picklist(["decision", "fact", "log"]),
  title: string(),
  /** Of a log, only the pitfalls. */
  body: string(),
  created: nullable(string()),
  by: picklist(["person", "agent"]),
  tags: strings,
  paths: strings,
  when: strings,
  supersedes: strings,
});
export type BranchLesson = InferOutput<typeof branchLessonShape>;

/** By branch and id: the records that a local branch has added. */
export const branchLessons = topic("branch-lessons", branchLessonShape, { keptFor: ["chatDays"], onPurge: "delete" });

/** By name and commit: the branches whose lessons have been read. */
export const readBranches = topic("read-branches", literal(true), { keptFor: ["chatDays"], onPurge: "keep" });

const receiptFields = {
  moment: string(),
  budgetTokens: number(),
  usedTokens: number(),
  byteLimit: optional(object({ maxBytes: number(), usedBytes: number() })),
  items: array(
    object({
      id: string(),
      outcome: picklist(["whole", "line", "fragment", "dropped"]),
      tokens: number(),
      /** Version 0.1.0 gave only the reason. */
      cause: optional(picklist(CAUSES)),
      reason: string(),
      section: string(),
      text: optional(string()),
      digest: optional(string()),
    }),
  ),
  sections: array(object({ name: string(), tokens: number(), leftOut: number() })),
  indexIncomplete: optional(literal(true)),
};

/** Receipts have a table of their own. They are kept for `receiptDays`, and a purge blanks them. */
export const receiptShape = object({
  ...receiptFields,
  /** The subagent that it was for. */
  agent: optional(string()),
  /** The host's id of the tool call that it answers. */
  call: optional(string()),
  /** How its text starts; empty if nothing was said. */
  lead: string(),
  /** The message at which it was emitted, and how many compactions the hooks had seen by then. */
  message: number(),
  compactions: number(),
});
export type StoredReceipt = InferOutput<typeof receiptShape>;

const conversationShape = object({
  worktree: string(),
  startedMs: number(),
  digest: string(),
  /** For the list of sessions: its first words, and its length as `why` counts messages. */
  goal: optional(string()),
  length: optional(number()),
  /** Each message's tokens as it was sent, and 0 for one that was not. */
  sizes: array(number()),
  /** Where the sent messages start. */
  cut: number(),
  summary: optional(object({ cut: number(), digest: string(), text: string() })),
  earlyDigest: string(),
  late: string(),
  receipt: object(receiptFields),
});
export type StoredConversation = InferOutput<typeof conversationShape>;

/** The latest request of each conversation that went through `assemble`. */
export const conversations = topic("conversations", conversationShape, { keptFor: ["receiptDays"], onPurge: "blank" });

const storedMessageShape = object({ role: string(), text: string() });
export type StoredMessage = InferOutput<typeof storedMessageShape>;

/** Those conversations' messages, in pages so that a turn rewrites only the last. */
export const conversationPages = topic("conversation-sayings", array(storedMessageShape), {
  keptFor: ["receiptDays"],
  onPurge: "blank",
});

/** The texts that are sent before each of those conversations. The text with no name is memslip's own. */
export const conversationTexts = topic("conversation-memory", array(object({ name: string(), text: string() })), {
  keptFor: ["receiptDays"],
  onPurge: "blank",
});

/** The titles for the list of chats that `memslip chat` can resume. */
export const chatHeads = topic("chat-heads", object({ worktree: string(), title: string() }), {
  keptFor: ["receiptDays", "chatDays"],
  onPurge: "blank",
});

const chatLogShape = object({
  /** In the AI SDK's form, which the SDK checks before it sends them. */
  messages: array(custom<ModelMessage>((message) => is(object({ role: string(), content: unknown() }), message))),
  attachments: array(object({ name: string(), text: string() })),
  /** How many of the messages the past chat has. */
  filed: number(),
  /** The numbers of the messages that the latest turn dropped. */
  reported: array(number()),
});
export type ChatLog = InferOutput<typeof chatLogShape>;

/** All that was said in each of those chats. */
export const chatLogs = topic("chat-logs", chatLogShape, { keptFor: ["receiptDays", "chatDays"], onPurge: "blank" });

const draftShape = object({
  id: string(),
  kind: picklist(["rule", "decision", "fact"]),
  title: string(),
  why: optional(string()),
  quote: string(),
  saidBy: picklist(["person", "agent"]),
  source: string(),
  sourceKind: picklist(["chat", "session", "log", "commit", "branch"]),
  /** The other keys of a draft that an agent proposed. They are checked when it is added, and again when it is accepted. */
  keys: optional(custom<object>((value) => typeof value === "object" && value !== null)),
  date: nullable(string()),
  /** An accepted draft stays until it expires, so that the command can be run again with `--supersedes` or `--share`. */
  isAccepted: optional(literal(true)),
  savedAs: optional(string()),
});
export type StoredDraft = InferOutput<typeof draftShape>;

export const drafts = topic("drafts", draftShape, { keptFor: ["chatDays"], onPurge: "delete" });

const settledDraftShape = object({
  /** As it was while it waited. */
  draft: draftShape,
  /** The unsaved instructions that were ended with it. */
  instructions: array(object({ key: string(), value: instructionShape })),
  /** The record that accepting it created. */
  saved: optional(object({ id: string(), fileHash: string() })),
});
export type SettledDraft = InferOutput<typeof settledDraftShape>;

/** What it takes to undo a draft's rejection or acceptance. An entry has the draft's own time, so it expires as that would. */
export const settledDrafts = topic("settled-drafts", settledDraftShape, { keptFor: ["chatDays"], onPurge: "delete" });

/** The time of the last synthesis, under the key "last". */
export const synthesisRuns = topic("synthesis", number(), { keptFor: [], onPurge: "keep" });

/** By reader and hash: the evidence that `learn` or a synthesis has handed out. */
export const givenEvidence = topic("evidence", literal(true), { keptFor: ["chatDays"], onPurge: "keep" });

/** Has an entry once `learn` has had the agent see to the project's context. The brief then no longer asks for it. */
export const contextOffers = topic("context-offers", literal(true), { keptFor: [], onPurge: "keep" });

/** How many statements of each chat or log plain cues have read. */
export const synthesisProgress = topic(
  "synthesized",
  object({ digest: string(), count: number(), isChat: boolean() }),
  { keptFor: [], onPurge: "keep" },
);

/** Hashes of a statement's words. */
const maskedShape: GenericSchema<{ terms: string[]; denied: string[] }> = object({ terms: strings, denied: strings });

/** The summary lines as memslip last wrote them. If one is missing later, the person must have removed it. */
export const writtenSummaryLines = topic("summary-lines", maskedShape, { keptFor: [], onPurge: "keep" });

/** Only version 0.1.0 wrote these two: what was forgotten, and the drafts and summary lines that were dealt with. */
export const oldForgotten = topic("forgotten", object({ kind: string(), hashes: strings }), {
  keptFor: [],
  onPurge: "keep",
});
export const oldSettledClaims = topic("settled-claims", array(maskedShape), { keptFor: [], onPurge: "keep" });

const wiringShape = object({ before: optional(string()), after: string() });
export type WiringHistory = InferOutput<typeof wiringShape>;

/** By worktree and path: a host's file as `init` found it and as it left it, for `uninstall` to give back. */
export const wiringHistories = topic("wiring", wiringShape, { keptFor: [], onPurge: "keep" });

export const ALL_TOPICS: readonly Pick<Topic<unknown>, "name" | "keptFor" | "onPurge">[] = [
  sessions,
  visitedProjects,
  visitorWatches,
  windows,
  inForceLists,
  usedRecords,
  guardLists,
  guardedEdits,
  passedCommands,
  stashedGuards,
  waivers,
  guardEvents,
  shownNotices,
  waitingNotices,
  progress,
  checkpoints,
  notedInstructions,
  unloggedEdits,
  writtenLogs,
  leases,
  lastTaskChanges,
  announcedDecisions,
  branchLessons,
  readBranches,
  conversations,
  conversationPages,
  conversationTexts,
  chatHeads,
  chatLogs,
  drafts,
  settledDrafts,
  synthesisRuns,
  givenEvidence,
  contextOffers,
  synthesisProgress,
  writtenSummaryLines,
  oldForgotten,
  oldSettledClaims,
  wiringHistories,
];
