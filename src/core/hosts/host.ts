// The interface that every host (an agent program, such as Claude Code) implements.

import type { Payload } from "../records/loose-json.ts";
import type { Git } from "../store/git.ts";
import type { FileEdit } from "./file-edits.ts";
import type { Loading } from "./instructions/loading.ts";
import type { TranscriptFormat } from "./transcript.ts";

export type Env = NodeJS.ProcessEnv;

/** `running` is a command that was left in the background. */
export type CommandOutcome = "passed" | "failed" | "running";

export interface ShellRun {
  command: string;
  output: string;
  /** This is `undefined` where only the transcript says how the command ended. */
  outcome: CommandOutcome | undefined;
}

/** What a host tells of the session that was forked: its id, or how long ago its last reply was. */
export interface Fork {
  parent?: string | undefined;
  idleMs?: number | undefined;
}

/** What happened in an agent's session, in words that are the same for every host. File paths are as the host gave them. */
export type EventDetails =
  /** `isSecond` marks the run of a second hook on the same event, which brings what the first had no room for. */
  | { type: "start"; source: "new" | "resume" | "compaction"; isSecond?: boolean; fork?: Fork }
  /** The summary of a compaction that is under way, from a host whose transcript does not have it yet. */
  | { type: "summary"; text: string }
  | { type: "subagent" }
  /** `text` is empty for a prompt that no person typed. */
  | { type: "prompt"; text: string }
  | { type: "before-edit"; files: string[]; edits: FileEdit[] }
  | { type: "before-command"; command: string }
  /** `shell` is set if the tool ran a command. */
  | { type: "after-tool"; read: string[]; changed: string[]; shell?: ShellRun | undefined }
  /** `continued`: a hook has already kept this turn going. `busy`: background work is still running. */
  | { type: "stop"; continued: boolean; busy: boolean; answer?: string | undefined }
  /** `isFinal`: the host will fire nothing once the compaction is over. */
  | { type: "before-compaction"; isFinal?: boolean };

export type HostEvent = EventDetails & {
  /** The host's own name for the event. */
  name: string;
  session: string;
  /** Set inside a subagent, which has a window of its own. */
  agent: string | undefined;
  /** Where to look for the project, best first. */
  folders: string[];
  transcript: string | undefined;
  /** The id by which the transcript knows this tool call. */
  callId?: string | undefined;
  windowTokens?: number | undefined;
  /** True only if a person is known to be watching. Headless, continuing a turn would replace its answer. */
  attended?: boolean | undefined;
  /** Set if text from this event would not reach the model. It is then held for the next event that can carry it. */
  isMute?: boolean;
};

export interface Reply {
  /** For the model. */
  context?: string | undefined;
  /** Stops the call that is about to run, with this as the reason. There is never both this and `context`. */
  refusal?: string | undefined;
  /** Has the person decide whether the call runs, with this as the question. There is never a `refusal` too. */
  question?: string | undefined;
  /** For the person. */
  notices: string[];
}

/** Mends what an earlier version wrote in a file. */
export interface Repair {
  /** `before` is the file as it was before memslip, where that is known. */
  apply(text: string, before: string | undefined): string;
  /** For the person: the words that follow "An earlier `init`", and a sentence on what holds after the repair. */
  harm: string;
  result: string;
}

export interface WiringOptions {
  /** True lets the agent read and add to memory without asking, false revokes that, and `undefined` changes nothing. */
  allow: boolean | undefined;
  /** Switches the host's own memory on or off. `undefined` leaves it as it is. */
  builtinMemory: boolean | undefined;
  /** How a host starts the MCP server. */
  server: { command: string; args: string[] };
  /** Set if the plugin brings the hooks and the server, so that the settings are to have neither. */
  hasPlugin?: boolean;
}

/** memslip's entries in one of a host's files. Both directions leave all other bytes alone. */
export interface FileWiring {
  /** The path is relative to the project's root, or absolute for one of the person's own files. */
  path: string;
  /** What the entries are, for the person. */
  holds: string;
  isProgram?: boolean;
  /** `undefined` means a missing file, as input and as output. */
  wire(text: string | undefined, options: WiringOptions): string | undefined;
  repairs?: readonly Repair[];
  /**
   * `before` and `after` are the file's text before and after `wire`, if known. Returns `undefined` to delete the file.
   */
  unwire(text: string, history?: { before?: string | undefined; after: string }): string | undefined;
}

/** Where a host looks for one sort of setting: in the project, in the person's home, or both. */
export interface Locations {
  project?: string;
  user?: string;
}

export type WiringScope = keyof Locations;

/** The instruction files that a host reads. */
export interface InstructionFiles {
  /**
   * The team's files, best first. The block goes in the first that exists, or else in the first that can be created
   * without hiding another.
   */
  shared: string[];
  /** One person's files, which the host reads in place of a shared one. Those that exist get the block too. */
  personal?: string[];
  /** Files that the host reads only if there is no AGENTS.md. */
  fallbacks?: string[];
}

export interface Plugin {
  /** By their paths in the plugin's folder. */
  files: Record<string, object>;
  /** The folder of its skills, for a host that does not put the plugin's name before a skill's. */
  ownSkills?: string;
  /** Set if it is installed from its folder, and not through a marketplace. */
  isExtension?: boolean;
  /** The arguments of each run of the host's program. */
  install(folder: string): string[][];
  uninstall: string[][];
  /** For a host that works from a copy. */
  update?: string[][];
  /** What the person still has to do. */
  nextStep: string;
}

export interface Wiring {
  plugin?: Plugin;
  /** The folder in which the host finds skills, in a project and in the person's home. The default is `.agents/skills`. */
  skills?: string;
  /** Names that show, in the project or in the home folder, that this host is in use; and its program. */
  signs: { project: string[]; home: string[]; program: string };
  instructions(root: string, env: Env): InstructionFiles;
  files(scope: WiringScope, root: string, env: Env): FileWiring[];
  /** The event that delivers a new session's brief: the name that its command is given, if any, and its input. */
  probe?(cwd: string): { event?: string; input: object };
  /** What the person still has to do, such as trusting the hooks. */
  nextStep(scope: WiringScope): string;
  /** For a host that also needs the other scope: the `init` command that wires it. Only `init` shows this. */
  otherScopeStep?(scope: WiringScope): string | undefined;
}

export interface Host {
  name: string;
  title: string;
  /** Whether this process was started by the host's agent, and if so in which session. */
  sessionOf(env: Env): { id: string | undefined } | undefined;
  /** Returns `undefined` for an event that memslip has no use for. Throws if the input is not an event at all. */
  readEvent(payload: Payload, env: Env, name?: string): HostEvent | undefined;
  /** What the hook prints. `event` is missing if the input could not be read. */
  writeReply(reply: Reply, event: HostEvent | undefined): string;
  /** Whether an input that was sent to Claude Code's hook came from this host, which runs those too. */
  borrowed?(payload: Payload, env: Env): boolean;
  /**
   * Set if the host may fire no event at the start or after a compaction, so that any event may have to send the brief.
   */
  isBriefedLate?: boolean;
  /** Set if the host takes a hook's text of any length. */
  isUncapped?: boolean;
  /** Set if refusing a call may end the agent's whole task, so that only a breach of a guard is worth it. */
  refusalEndsTask?: boolean;
  /** Set if a hook can have the person decide on a call, and the call is refused where nobody is there to ask. */
  canAsk?: boolean;
  /** Set if a hook can continue a turn at its stop. It says what a headless run then prints. */
  continuedStop?: "replaces-answer" | "adds-answer";
  /** Set if the text of a hook before a compaction goes to the summariser. */
  steersSummary?: boolean;
  /** Set if a hook cannot show the person a message. */
  hidesNotices?: boolean;
  /** How it finds and reads instruction files. */
  loads(root: string, env: Env): Loading;
  settings(root: string, env: Env): { hooks: Locations; mcp: Locations };
  /** What the model sees before the name of each of memslip's MCP tools. */
  toolPrefix: string;
  /** What the model sees there if the server is the plugin's, where that differs. */
  pluginToolPrefix?: string;
  /** The file that shows memslip's plugin to be installed, and how. */
  pluginSign?(env: Env): { file: string; mark: RegExp };
  /** For a host that does not retry a plugin's server for a while after a failure: ends that. Returns whether it had to. */
  forgetServerFailure?(env: Env): boolean;
  /** For a host whose hooks a server can answer: the input that a hook's command would have got, from the tool's. */
  hookInputOf?(args: Payload, meta: Payload): Payload;
  /** The share of its window at which the host compacts, if it does so just after a hook and tells none of it. */
  compactsAt?(root: string, env: Env): number;
  /** The session that an MCP call's `_meta` names, where the host's servers cannot tell by their environment. */
  sessionOfCall?(meta: Payload): string | undefined;
  /** The folder that the host was started in, where it starts a plugin's server in another. */
  launchFolder?(env: Env): string | undefined;
  /** The environment variable in which the host gives an MCP server the project's folder. */
  projectVariable?: string;
  transcript?: TranscriptFormat;
  /** Where the host keeps its own memory of a project. */
  memoryFolder?(checkout: { root: string; git: Git | undefined }, env: Env): string;
  /** Puts a folder on the PATH of the agent's shell, where the host allows it. */
  extendPath?(folder: string, env: Env): void;
  /** Loaded only by `init` and `uninstall`. */
  wiring(): Promise<Wiring>;
}
