import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { guardLines } from "../../../../core/records/guard.ts";
import { isLive, kindName, type MemoryRecord } from "../../../../core/records/record.ts";
import { shownId } from "../../../../core/records/tasks/tracker-ids.ts";
import { shortTime } from "../../../../core/records/times.ts";
import { isFormKind } from "../../form/fields.ts";
import { Editor, fileKey, type TypedFile } from "../forms/file-editor.tsx";
import { UnsavedLinks } from "../forms/form-parts.tsx";
import { editKey, RecordForm } from "../forms/record-form.tsx";
import { unsavedText } from "../forms/use-form.ts";
import { Markdown } from "../shared/markdown.tsx";
import { capitalise, Empty, Loading, RecordLink, StatusBadges, Words } from "../shared/parts.tsx";
import { link, memoryLink, route } from "../shared/route.ts";
import { type CallResult, call, useAnswer } from "../shared/server.ts";
import { StillHolds } from "../shared/still-holds.tsx";
import { TaskDetail } from "../tasks/task.tsx";
import { ConfirmRemoval, type Removal } from "./forget.tsx";
import { RecordUse } from "./usage.tsx";

type DetailProps = { detail: CallResult<"story"> };

function Actions({ detail: { record, isEditable, isLinked, isUnsaved } }: DetailProps): JSX.Element {
  const { id, kind, status, conflictsWith = [] } = record;
  const [removal, setRemoval] = useState<Removal>();
  const isOwn = !isLinked && !record.origin;
  if (removal) return <ConfirmRemoval record={record} removal={removal} onKeep={() => setRemoval(undefined)} />;
  return (
    <div class="actions">
      {status === "stale" && <StillHolds record={record} />}
      {isUnsaved && (
        <a class="button primary" href={memoryLink("new", { as: "rule", text: record.title, scope: record.scope })}>
          Save as a rule
        </a>
      )}
      {isEditable && !(isFormKind(kind) && record.supersededBy) && (
        <a class="button" href={memoryLink(id, { edit: "1" })}>
          Edit
        </a>
      )}
      {isFormKind(kind) && status !== "superseded" && record.path.endsWith(".md") && (
        <a class="button" href={memoryLink("new", { as: kind, supersedes: [id, ...conflictsWith].join(",") })}>
          Supersede
        </a>
      )}
      {["rule", "fact", "log", "chat"].includes(kind) && isOwn && (
        <button type="button" class="quiet" onClick={() => setRemoval("forget")}>
          Forget
        </button>
      )}
      {isOwn && (
        <button type="button" class="quiet" onClick={() => setRemoval("purge")}>
          Purge
        </button>
      )}
    </div>
  );
}

function Fields({ record }: { record: MemoryRecord }): JSX.Element {
  const codes = (values: readonly string[]): JSX.Element[] => values.map((value) => <code key={value}>{value}</code>);
  const fields: Record<string, ComponentChildren[]> = {
    Tags: record.tags.map((tag) => (
      <a key={tag} href={link("memory", record.id, { tag })}>
        {tag}
      </a>
    )),
    "Comes up for": codes(record.when ?? []),
    Paths: codes(record.paths),
    Cites: codes(record.cites.map((place) => place.replace(/ \w{10}$/, ""))),
    Pinned: record.pin ? ["Sent whole before anything else"] : [],
    Guard: codes(guardLines(record)),
    Expires: record.expires ? [record.expires] : [],
    Branch: record.branch ? [record.branch] : [],
    From: record.origin ? [record.origin] : [],
    Source: codes(record.source && record.source !== record.path ? [record.source] : []),
    File: codes([record.line ? `${record.path}:${record.line}` : record.path]),
  };
  return (
    <dl>
      {Object.entries(fields).map(
        ([name, values]) =>
          values.length > 0 && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{values}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function LinkedRecords({
  title,
  records,
  own,
}: {
  title: string;
  records: readonly MemoryRecord[];
  own: string;
}): JSX.Element | null {
  return records.length ? (
    <section>
      <h3>{title}</h3>
      <ol class="trail">
        {records.map((record) => (
          <li key={record.id} class={isLive(record.status) ? "live" : ""}>
            {record.id === own ? (
              <strong>
                <Words text={record.title} />
              </strong>
            ) : (
              <RecordLink record={record} />
            )}{" "}
            <StatusBadges record={record} />
            <small>
              {[record.created?.slice(0, 10), record.amends.length > 0 && "an amendment"].filter(Boolean).join(" · ")}
            </small>
          </li>
        ))}
      </ol>
    </section>
  ) : null;
}

function RecordBody({ detail, onWhole }: DetailProps & { onWhole(): void }): JSX.Element {
  const { record, cut, links, isUnsaved, chain, related, commits } = detail;
  const rest = (part: (typeof cut)[number], label: string): JSX.Element | false =>
    cut.includes(part) && (
      <div class="actions">
        <button type="button" class="quiet" onClick={onWhole}>
          {label}
        </button>
      </div>
    );
  return (
    <>
      {record.staleCites && (
        <p class="callout warn">
          <code>{record.staleCites.join(", ")}</code> has changed since this was written.
        </p>
      )}
      {isUnsaved && <p class="callout">You said this in a session. Unless it is saved, only the next few are told.</p>}
      {record.supersededBy && <UnsavedLinks id={record.id} />}
      <Markdown text={record.body} links={links} />
      {rest("body", "Show the rest of its text")}
      {record.kind === "task" && <TaskDetail id={record.id} />}
      <Actions detail={detail} />
      {!isUnsaved && <Fields record={record} />}
      {!isUnsaved && <RecordUse record={record} />}
      <LinkedRecords title="Chain" records={chain} own={record.id} />
      {rest("chain", "Show the whole chain")}
      <LinkedRecords
        title={record.kind === "log" ? "Decisions made in this work" : "Its log"}
        records={related}
        own={record.id}
      />
      {record.scope === "shared" && (
        <section>
          <h3>Git history</h3>
          {!commits.length && <p class="soft">Not committed yet.</p>}
          <ol class="trail">
            {commits.map(({ hash, date, author, subject }) => (
              <li key={hash}>
                {subject}
                <small>
                  {shortTime(date)} · {author} · <code>{hash}</code>
                </small>
              </li>
            ))}
          </ol>
          {rest("commits", "Show earlier commits")}
        </section>
      )}
    </>
  );
}

export function RecordView({ id }: { id: string }): JSX.Element {
  const { edit } = route.value.params;
  const [whole, setWhole] = useState(false);
  const loaded = useAnswer("story", { id, whole });
  const editorOf = (file: { path: string; text: string }): JSX.Element => (
    <Editor id={id} file={file} save={(edit) => call("edit", { id, ...edit })} back={memoryLink(id)} />
  );
  // An open form stays on the page even if its record has gone, so that what was typed is not lost.
  if (edit && (isFormKind(loaded.value?.record.kind) || unsavedText(editKey(id)))) return <RecordForm id={id} />;
  const typedFile = edit && loaded.failure && !loaded.value && unsavedText<TypedFile>(fileKey(id));
  if (typedFile) return <div class="card">{editorOf(typedFile)}</div>;
  if (loaded.failure?.code === "not-found" && !(edit && loaded.value))
    return (
      <>
        <Empty title="This record is not here">It may have been forgotten or reworded, or be on another branch.</Empty>
        <UnsavedLinks id={id} />
      </>
    );
  return (
    <Loading of={loaded}>
      {(detail) => {
        const { record, file } = detail;
        const about = [
          detail.isUnsaved ? "Unsaved instruction" : capitalise(kindName(record.kind)),
          record.type,
          record.created && shortTime(record.created),
          `by ${record.author ?? (record.by === "agent" ? "an agent" : "a person")}`,
          shownId(record),
        ];
        return (
          <article class="card" aria-labelledby="record">
            <p class="soft">
              {about.filter(Boolean).join(" · ")} <StatusBadges record={record} />
            </p>
            <h2 id="record" class="title">
              <Words text={record.title} />
            </h2>
            {edit && file ? editorOf(file) : <RecordBody detail={detail} onWhole={() => setWhole(true)} />}
          </article>
        );
      }}
    </Loading>
  );
}
