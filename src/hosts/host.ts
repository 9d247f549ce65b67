export type Env = NodeJS.ProcessEnv;

/** What happened in an agent's session, in words that are the same for every host. File paths are as the host gave them. */
export type Happening =
  | { type: "start"; source: "new" | "resume" | "compaction" }
  | { type: "subagent" }
  /** `text` is empty for a prompt that no person typed. */
  | { type: "prompt"; text: string }
  | { type: "before-edit"; files: string[] }
  /** `shell` is set if the tool ran a command. */
  | { type: "after-tool"; read: string[]; changed: string[]; shell?: { command: string; output: string } | undefined }
  /** `continued`: a hook has already kept this turn going. `busy`: background work is still running. */
  | { type: "stop"; continued: boolean; busy: boolean; answer?: string | undefined }
  | { type: "before-compaction" };

export type HostEvent = Happening & {
  /** The host's own name for the event. */
  name: string;
  session: string;
  /** Set inside a subagent, which has a window of its own. */
  agent: string | undefined;
  /** Where to look for the project, best first. */
  folders: string[];
  transcript: string | undefined;
  windowTokens?: number | undefined;
  /** True only if a person is known to be watching. Headless, continuing a turn would replace its answer. */
  attended: boolean;
};

export interface Reply {
  /** For the model. */
  context?: string | undefined;
  /** Stops the edit that is about to run, with this as the reason. There is never both this and `context`. */
  refusal?: string | undefined;
  /** For the person. */
  notices: string[];
}

export interface WiringOptions {
  /** Let the agent run memslip without asking. */
  allow: boolean;
  /** Nothing leaves the host's own memory as it is. */
  builtinMemory: boolean | undefined;
}

/** memslip's entries in one of a host's files. Both directions leave all other bytes alone. */
export interface FileWiring {
  /** From the project's root. */
  path: string;
  /** What the entries are, for the person. */
  holds: string;
  wire(text: string | undefined, options: WiringOptions): string;
  /** `before` and `after` are the file around `wire`, where they are known. Nothing means that the file can go. */
  unwire(text: string, history?: { before: string | undefined; after: string }): string | undefined;
}

export interface Wiring {
  /** Whether the project or the person shows signs of using this host. */
  isInUse(root: string, env: Env): boolean;
  /** The instruction file that the host reads, or would read once it is written. */
  instructionFile(root: string): string;
  /** Every instruction file that `instructionFile` may ever have named. */
  instructionFiles: readonly string[];
  files: FileWiring[];
  /** How to start a session's hook as the host would: the installed command, and its input. */
  probe(root: string, cwd: string): { command: string; input: string } | undefined;
  /** What the person still has to do. */
  nextStep: string;
}

export interface Host {
  name: string;
  title: string;
  /** Whether this process was started by the host's agent, and if so in which session. */
  sessionOf(env: Env): { id: string | undefined } | undefined;
  /** Nothing for an event that memslip has no use for. Throws on input that is no event at all. */
  readEvent(payload: unknown, env: Env, name?: string): HostEvent | undefined;
  /** What the hook prints. `event` is missing if the input could not be read. */
  writeReply(reply: Reply, event: HostEvent | undefined): string;
  /** The instruction file through which the host loads the project context by itself, if it does. */
  contextLoadedBy(root: string): string | undefined;
  /** Puts a folder on the PATH of the agent's shell, where the host allows it. */
  extendPath?(folder: string, env: Env): void;
  /** Loaded only by `init` and `uninstall`. */
  wiring(): Promise<Wiring>;
}
