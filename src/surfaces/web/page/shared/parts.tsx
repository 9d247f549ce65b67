// The small pieces that several views share.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { withThousands } from "../../../../core/records/lines.ts";
import type { MemoryRecord } from "../../../../core/records/record.ts";
import { inlineMarkdown } from "./markdown.tsx";
import { type Offers, runAction } from "./notice.tsx";
import { memoryLink } from "./route.ts";
import { type Failure, type Loaded, outage } from "./server.ts";

type Children = { children: ComponentChildren };

export const capitalise = (text: string): string => text.replace(/^(?!memslip)./, (letter) => letter.toUpperCase());

/** A title or a message, with its code and emphasis. */
export function Words({ text }: { text: string }): JSX.Element {
  return <>{inlineMarkdown(text)}</>;
}

export function Failed({ failure, children }: { failure: Failure } & Partial<Children>): JSX.Element {
  return (
    <div class="callout bad" role="alert">
      <p>
        <strong>
          <Words text={failure.message} />
        </strong>{" "}
        <Words text={failure.hint} />
      </p>
      {children}
    </div>
  );
}

export function Loading<Value>({
  of,
  children,
}: {
  of: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}): JSX.Element {
  const { value, failure } = of;
  const isAlreadyShown = outage.value?.message === failure?.message;
  return (
    <>
      {failure && failure.code !== "stopped" && !isAlreadyShown && <Failed failure={failure} />}
      {value === undefined ? !failure && <p class="loading">Loading…</p> : children(value)}
    </>
  );
}

export function PageHeading({
  title,
  lead,
  children,
}: { title: string; lead: string } & Partial<Children>): JSX.Element {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p class="soft">{lead}</p>
      </div>
      {children && <div class="actions">{children}</div>}
    </header>
  );
}

export function Empty({ title, children }: { title: string } & Children): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Badge({ tone = "", children }: { tone?: string | undefined } & Children): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const TONES: Readonly<Record<string, string>> = { stale: "warn", blocked: "bad", "in-progress": "good" };

/** Shows badges for a record's status, forks and scope, where they differ from the usual. */
export function StatusBadges({ record: { status, scope, conflictsWith } }: { record: MemoryRecord }): JSX.Element {
  return (
    <>
      {status !== "active" && status !== "open" && <Badge tone={TONES[status]}>{status.replace("-", " ")}</Badge>}
      {conflictsWith && <Badge tone="bad">fork</Badge>}
      {scope !== "shared" && <Badge>{scope}</Badge>}
    </>
  );
}

export function RecordLink({ record: { id, title } }: { record: Pick<MemoryRecord, "id" | "title"> }): JSX.Element {
  return (
    <a href={memoryLink(id)}>
      <Words text={title} />
    </a>
  );
}

export function RecordList({
  records,
  after,
}: {
  records: readonly MemoryRecord[];
  after?: ((record: MemoryRecord) => JSX.Element) | undefined;
}): JSX.Element {
  return (
    <ul>
      {records.map((record) => (
        <li key={record.id}>
          <RecordLink record={record} /> {after?.(record)}
        </li>
      ))}
    </ul>
  );
}

interface ActionProps<Result> extends Children, Offers<Result> {
  run: () => Promise<Result>;
  done: string | ((result: Result) => string);
  after?: () => void;
  label?: string;
  look?: string;
}

/** A button that changes the memory. It is not disabled meanwhile, since that would drop the keyboard's focus. */
export function ActionButton<Result extends object>({
  run,
  done,
  after,
  label,
  look,
  children,
  ...offers
}: ActionProps<Result>): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  const click = async (): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    if (await runAction(done, run(), offers)) after?.();
    setBusy(false);
  };
  return (
    <button type="button" class={look} aria-label={label} aria-disabled={isBusy} onClick={click}>
      {children}
    </button>
  );
}

/** The first few of a list, and the rest on request. */
export function ExpandableList<Item>({
  of,
  children,
}: {
  of: readonly Item[];
  children: (item: Item) => JSX.Element;
}): JSX.Element {
  const [most, setMost] = useState(3);
  return (
    <>
      {of.slice(0, most).map(children)}
      {of.length > most && (
        <li>
          <More left={of.length - most} onClick={() => setMost(most + 20)} />
        </li>
      )}
    </>
  );
}

export function More({ left, onClick }: { left: number; onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="quiet" onClick={onClick}>
      Show more ({withThousands(left)} left)
    </button>
  );
}
