import { loadedFiles } from "./claude/instructions.ts";
import { transcript as claude } from "./claude/transcript.ts";
import { transcript as codex } from "./codex/transcript.ts";
import type { TranscriptFormat } from "./transcript.ts";

export interface TranscriptHost {
  name: string;
  transcript: TranscriptFormat;
  /** The instruction files that it loads at the start, and how much of one. */
  loads(root: string): { files: string[]; maxBytes?: number };
}

export const TRANSCRIPT_HOSTS: readonly TranscriptHost[] = [
  { name: "claude", transcript: claude, loads: (root) => ({ files: loadedFiles(root) }) },
  { name: "codex", transcript: codex, loads: () => ({ files: ["AGENTS.md"], maxBytes: 32_768 }) },
];

export function transcriptHostOf(sessionKey: string): TranscriptHost | undefined {
  return TRANSCRIPT_HOSTS.find(({ name }) => sessionKey.startsWith(`${name}:`));
}
