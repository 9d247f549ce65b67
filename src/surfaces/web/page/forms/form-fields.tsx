// The fields of the record form.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { FACT_TYPES } from "../../../../core/records/record.ts";
import { LOG_SECTIONS } from "../../../../core/records/sections.ts";
import { type FieldName, type Form, takes } from "../../form/fields.ts";
import { capitalise, Loading, Words } from "../shared/parts.tsx";
import { useAnswer } from "../shared/server.ts";

const TYPING_PAUSE_MS = 250;

export const LABELS: Record<FieldName, string> = {
  text: "Text",
  ...LOG_SECTIONS,
  tags: "Tags",
  paths: "Paths",
  when: "Comes up for",
  cites: "Cites",
  supersedes: "Supersedes",
  amends: "Amends",
  type: "Type",
  expires: "Expires",
  pin: "Pinned",
  forbid: "Forbidden text in edits",
  forbidCommand: "Forbidden commands",
  forbidReply: "Forbidden text in answers",
  forbidEdit: "Committed files under its paths may not change",
  require: "Required after an edit",
  before: "Required before",
};

const HELP: Partial<Record<FieldName, string>> = {
  text: "its first line is the title",
  paths: "quote one with a space",
  when: "other words for it",
  cites: "the code that it rests on",
  supersedes: "ids",
  amends: "ids",
  expires: "its last day",
  pin: "sent whole before anything else",
};

const EXAMPLES: Partial<Record<FieldName, string>> = {
  tags: "database, orders",
  paths: "src/db/**, db/*.sql",
  when: "discount, list price",
  cites: "src/db/pool.ts:10-24",
  expires: "YYYY-MM-DD",
  forbid: "export default",
  forbidCommand: "git push --force",
  forbidReply: "let's dive in",
  require: "npm test",
  before: "the turn ends",
};

const PATTERNS = ["forbid", "forbidCommand", "forbidReply", "require"] as const;
const GUARD = [...PATTERNS, "before", "forbidEdit"] as const;
const LOG_DETAILS = ["request", "why", "pitfalls", "unclear"] as const;
const KEYS = ["when", "cites", "type", "expires", "supersedes", "amends", "pin"] as const;

interface Props {
  form: Form;
  change(part: Partial<Form>): void;
  /** The fields that cannot be changed. */
  fixed: readonly FieldName[];
}

function Field({ name, form, change, fixed }: Props & { name: FieldName }): JSX.Element | null {
  if (!takes(form.kind, name)) return null;
  const label = (
    <span>
      {LABELS[name]} {HELP[name] && <span class="soft">({HELP[name]})</span>}
    </span>
  );
  if (name === "pin" || name === "forbidEdit")
    return (
      <label class="check">
        <input
          type="checkbox"
          checked={form[name] !== ""}
          onChange={() => change({ [name]: form[name] ? "" : "yes" })}
        />{" "}
        {label}
      </label>
    );
  const value = form[name];
  const onInput = (event: { currentTarget: { value: string } }): void => change({ [name]: event.currentTarget.value });
  const shared = { value, onInput, placeholder: EXAMPLES[name], readOnly: fixed.includes(name) };
  const isPattern = PATTERNS.some((each) => each === name);
  let control = <input {...shared} />;
  if (name === "type")
    control = (
      <select value={value} onChange={onInput}>
        <option value="">None</option>
        {FACT_TYPES.map((type) => (
          <option key={type} value={type}>
            {capitalise(type)}
          </option>
        ))}
      </select>
    );
  else if (isPattern) control = <textarea class="source" rows={1} spellcheck={false} {...shared} />;
  else if (name === "text" || name in LOG_SECTIONS) {
    const isRequired = name === "text" || (name === "why" && form.kind === "decision");
    control = <textarea rows={3} required={isRequired} {...shared} />;
  }
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is chosen above.
    <label>
      {label}
      {control}
    </label>
  );
}

/** Less usual fields, which are folded away unless one of them is filled. */
function Fold({
  title,
  isFilled,
  children,
}: {
  title: string;
  isFilled: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(isFilled);
  useEffect(() => setOpen(isOpen || isFilled), [isFilled]);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      <div class="form">{children}</div>
    </details>
  );
}

/** What the guard would match, as it is typed. */
function Trial({ form }: { form: Form }): JSX.Element {
  const [example, setExample] = useState("");
  const [asked, setAsked] = useState({ form, example });
  useEffect(() => {
    const timer = setTimeout(setAsked, TYPING_PAUSE_MS, { form, example });
    return () => clearTimeout(timer);
  }, [example, form.paths, ...GUARD.map((name) => form[name])]);
  const lines = (texts: string[], tone = ""): JSX.Element[] =>
    texts.map((text) => (
      <p key={text} class={tone}>
        <Words text={text} />
      </p>
    ));
  return (
    <section class="callout trial" aria-label="What it would match">
      <label>
        <span>
          Try an example <span class="soft">(a line of code, a command, an answer or a path)</span>
        </span>
        <input value={example} onInput={({ currentTarget }) => setExample(currentTarget.value)} />
      </label>
      <div aria-live="polite">
        <Loading of={useAnswer("tryGuard", asked)}>
          {({ faults, hints, refusals }) => [
            lines(faults, "fault"),
            lines(refusals.length || !asked.example.trim() ? refusals : ["This example is allowed."], "outcome"),
            lines(hints.map(({ message }) => message)),
          ]}
        </Loading>
      </div>
    </section>
  );
}

export function Fields(props: Props): JSX.Element {
  const { form } = props;
  const { kind } = form;
  const fields = (names: readonly FieldName[]): JSX.Element[] =>
    names.map((name) => <Field key={name} name={name} {...props} />);
  const isFilled = (names: readonly FieldName[]): boolean => names.some((name) => takes(kind, name) && form[name]);
  // A rule or a fact that starts from a decision or a draft keeps its reason.
  const [hadWhy, setHadWhy] = useState(false);
  useEffect(() => setHadWhy(hadWhy || form.why !== ""), [form.why]);
  const showsWhy = kind === "decision" || (kind !== "log" && hadWhy);
  const leftOut = (Object.keys(LABELS) as FieldName[]).filter((name) => form[name] && !takes(kind, name));
  return (
    <>
      {fields(showsWhy ? ["text", "why"] : ["text", "changed"])}
      <div class="pair">{fields(["tags", "paths"])}</div>
      {kind === "log" && (
        <Fold title="More sections" isFilled={isFilled(LOG_DETAILS)}>
          {fields(LOG_DETAILS)}
        </Fold>
      )}
      <Fold title="More options" isFilled={isFilled(KEYS.filter((name) => !props.fixed.includes(name)))}>
        <div class="pair">{fields(KEYS)}</div>
      </Fold>
      {takes(kind, "forbid") && (
        <Fold title="Guard" isFilled={isFilled(GUARD)}>
          <small>
            A guard is checked by code. Write one pattern on each line: plain text, or a regular expression as /…/.
          </small>
          <div class="pair">{fields(GUARD)}</div>
          {isFilled(GUARD) && <Trial form={form} />}
        </Fold>
      )}
      {leftOut.length > 0 && (
        <p class="callout warn">
          A {kind} is saved without: {leftOut.map((name) => LABELS[name]).join("; ")}.
        </p>
      )}
    </>
  );
}
