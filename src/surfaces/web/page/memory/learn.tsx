// The drafts, to deal with many at a time, and `learn`'s report.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { fewOf } from "../../../../core/budget/entries.ts";
import { plural, withThousands } from "../../../../core/records/lines.ts";
import type { Hint } from "../../../../core/records/written.ts";
import type { Draft, Evidence } from "../../../../features/learn/api.ts";
import { DraftRow, draftName } from "../shared/drafts.tsx";
import { ActionButton, ExpandableList, Loading, More } from "../shared/parts.tsx";
import { memoryLink } from "../shared/route.ts";
import { type CallResult, call, type Failure, type Loaded, useAnswer } from "../shared/server.ts";

const PAGE = 30;

interface Outcome {
  done: Draft[];
  hints: Hint[];
}

/** One draft's failure does not stop the others. It rejects only if all of them fail. */
async function withEach(drafts: readonly Draft[], work: (id: string) => Promise<object>): Promise<Outcome> {
  const outcome: Outcome = { done: [], hints: [] };
  for (const draft of drafts) {
    try {
      const { hints = [] }: { hints?: Hint[] } = await work(draft.id);
      outcome.done.push(draft);
      for (const { code, message } of hints)
        if (code !== "kept-private") outcome.hints.push({ code, message: `${draftName(draft)}: ${message}` });
    } catch (error) {
      const { code, message } = error as Failure;
      outcome.hints.push({ code, message: `${draftName(draft)} is as it was: ${message}` });
    }
  }
  if (outcome.done.length) return outcome;
  const hint = outcome.hints.map(({ message }) => message).join(" ");
  throw { code: "failed", message: "Nothing was changed.", hint } satisfies Failure;
}

function audienceOf(drafts: readonly Draft[]): string {
  const own = drafts.filter((draft) => draft.private).length;
  const shared = drafts.length - own;
  return [own > 0 && `${own} for you alone`, shared > 0 && `${shared} for the team`].filter(Boolean).join(" and ");
}

function ManyActions({ drafts, after }: { drafts: readonly Draft[]; after: () => void }): JSX.Element {
  const names = ({ done }: Outcome): string => fewOf(done.map(draftName), 3);
  const undo = {
    undone: (outcome: Outcome) => `Waiting again: ${names(outcome)}.`,
    run: ({ done }: Outcome) => withEach(done, (id) => call("restoreDraft", { id })),
  };
  return (
    <>
      <ActionButton
        run={() => withEach(drafts, (id) => call("accept", { id }))}
        done={(outcome) => `Saved ${audienceOf(outcome.done)}: ${names(outcome)}.`}
        undo={undo}
        after={after}
        look="primary"
      >
        Accept {audienceOf(drafts)}
      </ActionButton>
      {drafts.some((draft) => draft.private) && (
        <ActionButton
          run={() => withEach(drafts, (id) => call("accept", { id, share: true }))}
          done={(outcome) => `Saved in the repository: ${names(outcome)}.`}
          undo={undo}
          after={after}
        >
          Share {drafts.length} with the team
        </ActionButton>
      )}
      <ActionButton
        run={() => withEach(drafts, (id) => call("reject", { id }))}
        done={(outcome) => `Rejected ${names(outcome)}.`}
        undo={undo}
        after={after}
      >
        Reject {drafts.length}
      </ActionButton>
    </>
  );
}

function DraftList({ drafts }: { drafts: readonly Draft[] }): JSX.Element {
  const [limit, setLimit] = useState(PAGE);
  const [ids, setIds] = useState<readonly string[]>([]);
  const shown = drafts.slice(0, limit);
  const chosen = shown.filter(({ id }) => ids.includes(id));
  const isAll = chosen.length === shown.length;
  if (!drafts.length) return <p class="soft">No drafts wait.</p>;
  return (
    <>
      <div class="actions many">
        <label>
          <input
            type="checkbox"
            checked={isAll}
            indeterminate={chosen.length > 0 && !isAll}
            onChange={() => setIds(isAll ? [] : shown.map(({ id }) => id))}
          />
          Select {shown.length < drafts.length ? `these ${shown.length}` : "all"}
        </label>
        {chosen.length > 0 && <ManyActions drafts={chosen} after={() => setIds([])} />}
      </div>
      <ul class="attention drafts">
        {shown.map((draft) => (
          <DraftRow key={draft.id} draft={draft}>
            <input
              type="checkbox"
              aria-label={`Select: ${draft.title}`}
              checked={ids.includes(draft.id)}
              onChange={({ currentTarget }) =>
                setIds(currentTarget.checked ? [...ids, draft.id] : ids.filter((id) => id !== draft.id))
              }
            />
          </DraftRow>
        ))}
      </ul>
      {drafts.length > limit && <More left={drafts.length - limit} onClick={() => setLimit(limit + PAGE)} />}
    </>
  );
}

function EvidenceRow({ evidence, hasChat }: { evidence: Evidence; hasChat: boolean }): JSX.Element {
  const { source, sort, quote, sessions, command } = evidence;
  return (
    <li>
      <span class="number soft">{sort === "revert" ? source.slice(0, 7) : plural(sessions, "session")}</span>
      <div>
        {sort === "error" ? <code>{quote}</code> : quote} {hasChat && <a href={memoryLink(source)}>chat</a>}
        {command && (
          <small>
            {sort === "error" ? "From" : "Refusing"} <code>{command}</code>
          </small>
        )}
      </div>
    </li>
  );
}

function ReportParts({ parts, read, titles }: CallResult<"report">): JSX.Element {
  return (
    <>
      <p class="soft">
        Read {plural(read.sessions, "session")} and {plural(read.commits, "commit")}.{" "}
        {parts.length
          ? "Tell your agent “Run memslip learn”, and it will draft rules from this."
          : "Nothing recurs in them that a record or a draft does not cover."}
      </p>
      {parts.map(({ heading, items }) => (
        <div key={heading}>
          <h3>
            {heading} <span class="soft">{withThousands(items.length)}</span>
          </h3>
          <ul class="evidence">
            <ExpandableList of={items}>
              {(each) => (
                <EvidenceRow key={each.source + each.quote} evidence={each} hasChat={Boolean(titles[each.source])} />
              )}
            </ExpandableList>
          </ul>
        </div>
      ))}
      {read.dropped > 0 && (
        <p class="callout">
          {plural(read.compactions, "compaction")} dropped {withThousands(read.dropped)} of your messages.
        </p>
      )}
    </>
  );
}

/** It reads every transcript, so it is made on opening and on request, and not with each change to memory. */
function Report(): JSX.Element {
  const [loaded, setLoaded] = useState<Loaded<CallResult<"report">>>({});
  const read = (): void => {
    setLoaded({});
    call("report", {}).then(
      (value) => setLoaded({ value }),
      (failure: Failure) => setLoaded({ failure }),
    );
  };
  useEffect(read, []);
  return (
    <section class="card" aria-labelledby="report">
      <div class="heading">
        <h2 id="report" class="title">
          What keeps coming up
        </h2>
        <button type="button" class="quiet" onClick={read}>
          Read again
        </button>
      </div>
      <Loading of={loaded}>{(report) => <ReportParts {...report} />}</Loading>
    </section>
  );
}

export function Learn(): JSX.Element {
  const loaded = useAnswer("drafts", {});
  return (
    <>
      <section class="card" aria-labelledby="drafts" data-steady>
        <h2 id="drafts" class="title">
          Drafts
        </h2>
        <p class="soft">What was said and never saved, each beside the words that it rests on.</p>
        <Loading of={loaded}>{(drafts) => <DraftList drafts={drafts} />}</Loading>
      </section>
      <Report />
    </>
  );
}
