import type { Written } from "../../core/records/written.ts";
import type { RuleInput } from "../save/api.ts";
import type { DraftKind } from "./claim.ts";

export interface Draft {
  id: string;
  kind: DraftKind;
  title: string;
  why?: string;
  quote: string;
  saidBy: "person" | "agent";
  /** The id of the chat or log that the quote is from. */
  source: string;
  sourceKind: "chat" | "log";
  date: string | null;
  /** Its source is a past chat or a private log, so it is saved privately unless a person shares it. */
  private: boolean;
}

export interface AcceptOptions extends Pick<RuleInput, "supersedes"> {
  /** Other words than the draft's. */
  text?: string | undefined;
  /** Keep it out of the repository, although its source is shared. */
  private?: boolean | undefined;
  /** Save a private draft in the repository. Only a person may. */
  share?: boolean | undefined;
}

export interface Drafts {
  /** Lists the drafts that are waiting, newest first. */
  (): Promise<Draft[]>;
  /** Saves a draft as a record by the caller, in the scope of its source. */
  accept(id: string, options?: AcceptOptions): Promise<Written>;
  reject(id: string): Promise<Draft>;
}

export interface SynthesizeOptions {
  /** False for plain cues, even if a model is set. */
  model?: boolean | undefined;
}

export interface Synthesis {
  /** How many chats and logs had something new. */
  read: number;
  /** `discarded`: claims that their sources do not bear out. `unread`: chats and logs that wait for its next run. */
  model: { name: string; tokens: number; discarded: number; unread: number } | null;
  /** The drafts that this run added. */
  drafts: Draft[];
  summary: {
    path: string;
    /** `withheld` says why a line is not sent. */
    lines: { text: string; sources: string[]; edited: boolean; withheld: string | null }[];
  };
}
