import { modelEndpoint } from "../../core/models/endpoint.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { writeFailure } from "../../core/store/files/write-file.ts";
import { catchUp } from "../sessions/catch-up.ts";
import { isEnded } from "../sessions/instructions.ts";
import { pruneState } from "../sessions/retention.ts";
import type { Synthesis, SynthesizeOptions } from "./api.ts";
import type { Claim } from "./claim.ts";
import { cuedClaims } from "./cues.ts";
import { draftAdder, waitingDrafts } from "./drafts.ts";
import { noteRun } from "./due.ts";
import { SYNTHESIZE_INPUT } from "./input.ts";
import { noveltyTest } from "./known.ts";
import { MAX_SUMMARY_LINES, noteRemovedLines, reviseSummary } from "./revise-summary.ts";
import { summaryEntries } from "./summary.ts";
import { parseSummary } from "./summary-file.ts";
import { type Excerpt, markRead, unreadOf, unreadSources } from "./unread.ts";

/** Hooks wait for the state, so it is held for only a few sources at a time. */
const SOURCES_AT_ONCE = 20;
const CATCH_UP_MS = 10_000;

/** Keeps the claims that are news, and returns the ids of the new drafts. `excerpts` are marked as read. */
function keepClaims(project: Project, claims: readonly Claim[], excerpts?: readonly Excerpt[]): Promise<string[]> {
  return project.read({ depth: "none" }, (reader) =>
    project.withState((state) => {
      noteRemovedLines(project, state);
      const summary = parseSummary(textIfPlain(project.places.summaryFile) ?? "").map(({ text }) => text);
      const sessionOf = (id: string): string => excerpts?.find(({ source }) => source.id === id)?.source.session ?? "";
      // The chat still has an instruction that was rewound or taken back.
      const standing = claims.filter(({ quote, remark }) => !isEnded(state, sessionOf(remark.source), quote));
      const news = standing.filter(noveltyTest(project, reader, state, summary));
      const addDraft = draftAdder(project, state, excerpts === undefined);
      const added = news.flatMap(({ kind, ...claim }) => (kind !== "summary" && addDraft({ ...claim, kind })) || []);
      const lines = news.filter(({ kind }) => kind === "summary");
      if (lines.length) reviseSummary(project, reader, state, lines);
      for (const excerpt of excerpts ?? []) markRead(state, excerpt, reader.nowMs);
      return added;
    }),
  );
}

type Keep = (claims: Claim[], sources: string[], excerpts?: Excerpt[]) => Promise<void>;

async function readByCues(project: Project, keep: Keep): Promise<void> {
  const ids = await project.read({ depth: "none" }, (reader) =>
    project.withState((state) => unreadSources(reader, state)),
  );
  let lines = 0;
  for (let start = 0; start < ids.length; start += SOURCES_AT_ONCE) {
    const excerpts = await project.read({ depth: "none" }, (reader) =>
      project.withState((state) =>
        ids.slice(start, start + SOURCES_AT_ONCE).flatMap((id) => unreadOf(reader, state, id) ?? []),
      ),
    );
    const claims: Claim[] = [];
    for (const claim of excerpts.flatMap(({ remarks }) => cuedClaims(remarks))) {
      // The newest come first, so by now the summary has more than it can hold.
      if (claim.kind === "summary" && ++lines > 5 * MAX_SUMMARY_LINES) continue;
      // A log may have been written by hand.
      const title = await scrubbed(claim.title);
      const quote = await scrubbed(claim.quote);
      claims.push({ ...claim, title, quote });
    }
    await keep(
      claims,
      excerpts.map(({ source }) => source.id),
      excerpts,
    );
  }
}

export async function synthesize(project: Project, options?: SynthesizeOptions): Promise<Synthesis> {
  const { model: wantsModel = true } = parseInput("synthesize", SYNTHESIZE_INPUT, options);
  const settings = await settingsOf(project);
  const endpoint = wantsModel ? modelEndpoint(settings, project.caller.env) : undefined;
  project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(project.places.stateDir, "it is read-only here");
    noteRun(state, project.nowMs());
  });
  pruneState(project, settings);
  await catchUp(project, undefined, { settings, deadlineMs: Date.now() + CATCH_UP_MS });
  await readFresh(project, (reader) =>
    project.withState((state) => {
      noteRemovedLines(project, state);
      reviseSummary(project, reader, state, []);
    }),
  );

  const read = new Set<string>();
  const added = new Set<string>();
  const keep: Keep = async (claims, sources, excerpts) => {
    for (const id of await keepClaims(project, claims, excerpts)) added.add(id);
    for (const id of sources) read.add(id);
  };
  const asked =
    endpoint && (await (await import("./by-model.ts")).readByModel(project, endpoint, settings.synthesisTokens, keep));
  if (asked?.failure) {
    const { code, message, hint } = asked.failure;
    project.warn({
      code,
      path: "synthesis",
      message: `${message} Plain cues were used, and the model will be asked next time.`,
      fix: hint,
    });
  }
  await readByCues(project, keep);

  return project.read({ depth: "none" }, (reader) => ({
    read: read.size,
    model: asked?.tally ?? null,
    drafts: project.withState((state) => waitingDrafts(reader, state)).filter(({ id }) => added.has(id)),
    summary: {
      path: project.places.summaryFile,
      lines: summaryEntries(project, reader).map(({ text, sources, isEdited, withheld }) => ({
        text,
        sources,
        edited: isEdited,
        withheld: withheld ?? null,
      })),
    },
  }));
}
