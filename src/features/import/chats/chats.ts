// Past chats: the hosts' transcripts, and exports from ChatGPT and Claude.ai. They are always copied, and private.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { allForgotten } from "../../../core/project/forgotten/notes.ts";
import type { Project } from "../../../core/project/project.ts";
import { settingsOf } from "../../../core/project/settings.ts";
import { NOT_TEXT } from "../../../core/records/encoding.ts";
import { codeOf, MemoryError, messageOf } from "../../../core/records/memory-error.ts";
import type { Problem } from "../../../core/records/record.ts";
import { statIfPresent } from "../../../core/store/files/read-file.ts";
import { pathInside } from "../../../core/store/places.ts";
import { transcriptsOf } from "../../sessions/whereabouts.ts";
import type { Found } from "../api.ts";
import { isZip } from "./byte-streams.ts";
import type { ChatImport } from "./copy.ts";
import { exportFormatOf, importExport } from "./exports.ts";
import { importTranscript, TRANSCRIPT_HOSTS, type TranscriptHost, transcriptHostOf } from "./transcripts.ts";

interface ChatImportOptions {
  dryRun: boolean;
  report: (problem: Problem) => void;
  /** Progress is counted in hundredths of a file, since one export can be the whole of a long import. */
  onProgress?: ((done: number, total: number) => void) | undefined;
}

interface Recognised {
  format: string;
  /** Absent for an export. */
  host?: TranscriptHost | undefined;
}

interface ChatFile extends Recognised {
  path: string;
  shown: string;
  found: Found;
}

async function recognise(path: string): Promise<Recognised | undefined> {
  const early = transcriptHostOf(path, false);
  const format = early ? undefined : await exportFormatOf(path);
  if (format) return { format };
  const host = early ?? transcriptHostOf(path, true);
  return host && { format: host.label, host };
}

/** The name of a file's format, if it holds past chats. */
export async function chatFormatOf(path: string): Promise<string | undefined> {
  let isArchive = false;
  try {
    if (!statIfPresent(path)?.isFile()) return undefined;
    isArchive = /\.zip$/i.test(path) && isZip(path);
    return (await recognise(path))?.format;
  } catch {
    // A damaged zip, such as an unfinished download, is treated as chats, so that its import reports the cause.
    return isArchive ? "damaged zip" : undefined;
  }
}

function emptySummary(source: string, format: string): Found {
  return { source, format, how: "copied", private: true, counts: {}, added: 0, redacted: 0 };
}

/**
 * Runs `work` and reports its errors as problems. Only a failure to write ends the import, since it would hit every
 * chat.
 */
async function runReportingErrors({ report }: ChatImport, path: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof MemoryError && error.code === "write-failed") throw error;
    if (codeOf(error) === NOT_TEXT.code) return report({ ...NOT_TEXT, path });
    const message = `It could not be read (${messageOf(error).replace(/\.$/, "")}).`;
    report({ code: "unreadable", path, message, fix: "Check that it is whole and that you may read it." });
  }
}

async function ownTranscripts(run: ChatImport): Promise<ChatFile[]> {
  const { places, caller } = run.project;
  const chatFiles: ChatFile[] = [];
  for (const host of TRANSCRIPT_HOSTS) {
    const found = emptySummary(`${host.label}s`, host.label);
    await runReportingErrors(run, found.source, async () => {
      for (const path of transcriptsOf(host.format, places.root, caller.env))
        chatFiles.push({ path, shown: path, format: host.label, host, found });
    });
  }
  return chatFiles;
}

async function namedFiles(run: ChatImport, paths: readonly string[]): Promise<ChatFile[]> {
  const chatFiles: ChatFile[] = [];
  for (const given of paths) {
    const path = resolve(run.project.cwd, given);
    const shown = pathInside(run.project.places.root, path) || given;
    await runReportingErrors(run, shown, async () => {
      const recognised = statSync(path).isFile() ? await recognise(path) : undefined;
      if (recognised) chatFiles.push({ ...recognised, path, shown, found: emptySummary(shown, recognised.format) });
      else
        run.report({
          code: "not-a-chat",
          path: shown,
          message: "It holds no chats that memslip can read.",
          fix: "Give a host's transcript, or an export from ChatGPT or Claude.ai. Unzip any other archive first.",
        });
    });
  }
  return chatFiles;
}

/** With no paths, takes this project's transcripts. A chat counts once, however many parts it has. */
export async function importChats(
  project: Project,
  paths: readonly string[] | undefined,
  { dryRun, report, onProgress }: ChatImportOptions,
): Promise<Found[]> {
  if (!(await settingsOf(project)).keepChats) {
    const fix = `Set "keepChats" to true in ${join(project.places.home, "settings.json")}, then import it again.`;
    for (const path of paths ?? [])
      report({ code: "chats-off", path, message: "It was not imported, since your settings keep no chats.", fix });
    return [];
  }
  const run: ChatImport = {
    project,
    dryRun,
    report,
    copied: new Map(),
    forgotten: allForgotten(project),
    isNamed: Boolean(paths),
  };
  const chatFiles = await (paths ? namedFiles(run, paths) : ownTranscripts(run));
  let reported = 0;
  const advance = (files: number): void => {
    const done = Math.floor(files * 100);
    if (done > reported) onProgress?.(done, chatFiles.length * 100);
    reported = Math.max(reported, done);
  };
  for (const [index, chatFile] of chatFiles.entries()) {
    const { host, path, shown, found } = chatFile;
    await runReportingErrors(run, shown, () =>
      host
        ? importTranscript(run, host, chatFile, found)
        : importExport(run, path, found, (share) => advance(index + Math.min(share, 1))),
    );
    advance(index + 1);
  }
  return [...new Set(chatFiles.map(({ found }) => found))].filter(({ counts }) => paths || counts.chat);
}
