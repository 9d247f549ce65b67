// The one form for a rule, a decision, a fact or a log, whatever it starts from.
import type { JSX } from "preact";
import { clip } from "../../../../core/records/lines.ts";
import type { Scope } from "../../../../core/records/record.ts";
import type { Written } from "../../../../core/records/written.ts";
import { type FieldName, FORM_KINDS, type Form, type FormKind, formWith, isFormKind } from "../../form/fields.ts";
import { type Merge, merge } from "../../form/merge.ts";
import type { Start } from "../../form/start.ts";
import { showNotice } from "../shared/notice.tsx";
import { capitalise, Loading, RecordLink } from "../shared/parts.tsx";
import { link, memoryLink, type Params, route } from "../shared/route.ts";
import { type CallInput, call, type Failure, useAnswer } from "../shared/server.ts";
import { Fields, LABELS } from "./form-fields.tsx";
import { type Clashes, FormEnd, leaveForm, offerTypedBack, Resumed } from "./form-parts.tsx";
import { submitOnCtrlEnter, unsavedText, useForm } from "./use-form.ts";

const KINDS: Record<FormKind, string> = {
  rule: "An instruction that always holds, or holds for some paths.",
  decision: "A choice and its reason. Its words are never edited, only superseded.",
  fact: "One thing that is true for now.",
  log: "Work that is finished. A log is always shared.",
};

const SCOPES: Record<Scope, string> = {
  shared: "The whole team: it goes into the repository.",
  private: "Only you, in this project: it stays out of the repository.",
  global: "Only you, in all your projects: it stays out of the repository.",
};

interface Typed {
  form: Form;
  /** The form before anything was typed. */
  base: Form;
  /** The id of what it started from. */
  startId: string | undefined;
  /** The ids that the person agreed to supersede, in place of records that someone else superseded first. */
  insteadIds?: string;
  clashes: Clashes;
}

interface ChoiceProps<Value extends string> {
  legend: string;
  value: Value;
  /** What each value means. */
  meanings: Record<Value, string>;
  offered: readonly Value[];
  isDisabled(value: Value): boolean;
  onChange(value: Value): void;
}

function Choice<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  const { legend, value, meanings, offered, isDisabled, onChange } = props;
  return (
    <fieldset>
      <legend>{legend}</legend>
      {offered.map((each) => (
        <label key={each}>
          <input
            type="radio"
            name={legend}
            checked={each === value}
            disabled={isDisabled(each)}
            onChange={() => onChange(each)}
          />{" "}
          {capitalise(each)}
        </label>
      ))}
      <small>{meanings[value]}</small>
    </fieldset>
  );
}

/** The form as a link asks for it. What it starts from decides who sees it. */
function firstForm(start: Start | undefined, { as, text, why, scope }: Params): Form {
  const form = start?.form ?? formWith("rule", scope === "private" || scope === "global" ? scope : "shared");
  const kind = isFormKind(as) && (as !== "log" || form.scope === "shared") ? as : form.kind;
  // A link names a record by its title, which must not replace the title with the body.
  const hasOwnWords = text && !start?.title.startsWith(text);
  return { ...form, kind, ...(hasOwnWords && { text }), ...(why && !form.why && { why }) };
}

const idsOf = (starts: readonly Start[]): string => starts.map(({ id }) => id).join(", ");

/** The records that hold now, in place of any that were superseded. */
function holding(starts: readonly Start[]): Start[] {
  return [...new Map(starts.flatMap((start) => start.replacedBy ?? start).map((each) => [each.id, each])).values()];
}

function replacedFailure(starts: readonly Start[]): Failure {
  const titles = starts.flatMap(({ replacedBy = [] }) => replacedBy.map(({ title }) => `"${clip(title, 100)}"`));
  return {
    code: "already-superseded",
    message: `Nothing was saved, since the record was replaced by ${titles.join(" and ") || "one since forgotten"}.`,
    hint: "What you typed is kept. The top of the form offers the next step.",
  };
}

/** What was typed, on top of what it started from as that is now. With no `sides`, there is nothing left to supersede. */
function followed({ form, base, startId }: Typed, sides: readonly Start[], isInstead: boolean): Merge<Form> {
  const side = sides.find(({ id }) => id === startId) ?? sides[0];
  if (!side) return merge(base, form, { ...base, supersedes: "" });
  if (isInstead) return merge(base, form, { ...side.form, supersedes: idsOf(sides) });
  return merge(base, form, side === sides[0] ? firstForm(side, route.value.params) : side.form);
}

function startsInput(id: string | undefined): CallInput<"starts"> {
  const { supersedes, draft, from } = route.value.params;
  return { id, supersedes: supersedes?.split(",") ?? [], draft, from };
}

interface Props {
  storageKey: string;
  /** The record that is edited. */
  id: string | undefined;
  starts: readonly Start[];
  /** Whether what it started from has since been forgotten, or dealt with elsewhere. */
  isMissing: boolean;
}

function OpenForm({ storageKey, id, starts, isMissing }: Props): JSX.Element {
  const { draft, supersedes } = route.value.params;
  const first = firstForm(starts[0], route.value.params);
  const state = useForm<Typed>(storageKey, { form: first, base: first, startId: starts[0]?.id, clashes: [] });
  const { typed } = state;
  const { clashes } = typed;
  const holders = isMissing ? [] : holding(starts);
  const isGone = isMissing || (starts.length > 0 && !holders.length);
  const isReplaced = !isGone && starts.some(({ replacedBy }) => replacedBy);
  const isInstead = isReplaced && typed.insteadIds === idsOf(holders);
  const sides = isGone || isInstead ? holders : starts;
  const startId = (sides.find((side) => side.id === typed.startId) ?? sides[0])?.id;
  const editedId = isGone || isInstead ? undefined : id;
  const isSuccessor = isInstead || (Boolean(supersedes) && !isGone);
  const back = draft ? link("now") : memoryLink(isGone ? undefined : (id ?? starts[0]?.id));

  // An edit is merged when it is saved. Where there is a clash the old base stays, so that saving reports it.
  const now = followed(typed, sides, isInstead);
  const { form, base } = editedId || now.clashes.length ? typed : { form: now.merged, base: now.base };
  const change = (part: Partial<Form>): void => state.change({ form: { ...form, ...part }, base });
  const supersedeInstead = (): void => {
    const { merged, base } = followed(typed, holders, true);
    state.change({ form: merged, base, insteadIds: idsOf(holders), clashes: [] });
  };

  let sent = form;
  const create = (more: string[] = []): Promise<Written> =>
    call("create", { form: { ...sent, supersedes: [sent.supersedes, ...more].join(" ").trim() }, draft });
  const showClashes = ({ merged, ...conflict }: Merge<Form>): undefined =>
    void state.change({ form: merged, ...conflict });
  const save = async (): Promise<Written | undefined> => {
    if (!sides.length) return create();
    // The page may be a second or two behind the files.
    const fresh = await call("starts", startsInput(id));
    if (fresh.some(({ replacedBy }) => replacedBy) && idsOf(holding(fresh)) !== idsOf(sides))
      throw replacedFailure(fresh);
    if (editedId) {
      const result = await call("update", { id: editedId, form, base });
      return "conflict" in result ? showClashes(result.conflict) : result;
    }
    const merging = followed(typed, holding(fresh), isInstead);
    sent = merging.merged;
    return merging.clashes.length ? showClashes(merging) : create();
  };
  const onSubmit = async (event: Event): Promise<void> => {
    const written = await state.submit(event, save);
    if (!written) return;
    const { changed, scope, kind, title } = written;
    const lead = changed ? `Saved the ${scope} ${kind}` : "Unchanged";
    showNotice(`${lead}: ${clip(title, 100)}`, written, { replace: create });
    leaveForm(back, written.id);
  };
  const startFrom = (side: Start): void => {
    if (JSON.stringify(form) !== JSON.stringify(base)) offerTypedBack(`Started again from: ${side.title}`, state);
    state.change({ form: side.form, base: side.form, startId: side.id });
  };

  const fixed: FieldName[] = [];
  if (editedId && form.kind === "decision") fixed.push("text", "why");
  if (isSuccessor || (editedId && form.kind === "log")) fixed.push("supersedes");
  let heading = draft ? "Edit the draft" : "New record";
  if (editedId) heading = `Edit the ${form.kind}`;
  else if (isSuccessor) heading = sides.length > 1 ? "Say which holds" : "Supersede";
  // A log and the other kinds cannot replace each other.
  const kinds = FORM_KINDS.filter((kind) => !isSuccessor || (kind === "log") === (base.kind === "log"));
  return (
    <form class="card form" aria-labelledby="form" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
      <h2 id="form" class="title">
        {heading}
      </h2>
      {isGone && <p class="callout warn">What this started from is no longer here. Saving makes a new record.</p>}
      {isReplaced && !isInstead && (
        <div class="callout warn" role="alert">
          What this started from was superseded. This holds now:
          <ul class="sides">
            {holders.map((side) => (
              <li key={side.id}>
                <RecordLink record={side} />
              </li>
            ))}
          </ul>
          <button type="button" onClick={supersedeInstead}>
            Supersede that with what you typed
          </button>
        </div>
      )}
      <Resumed form={state} />
      {starts[0]?.quote && (
        <p class="callout">
          It rests on: <q>{starts[0].quote}</q>
        </p>
      )}
      {isSuccessor && (isInstead || !isReplaced) && (
        <div class="callout">
          This will retire:
          <ul class="sides">
            {sides.map((side) => (
              <li key={side.id}>
                <RecordLink record={side} />
                {sides.length > 1 && (
                  <label>
                    <input
                      type="radio"
                      name="side"
                      aria-label={`Start from this: ${side.title}`}
                      checked={side.id === startId}
                      onChange={() => startFrom(side)}
                    />{" "}
                    Start from this
                  </label>
                )}
              </li>
            ))}
          </ul>
        </div>
      )}
      {!editedId && (
        <Choice
          legend="Kind"
          value={form.kind}
          meanings={KINDS}
          offered={kinds}
          isDisabled={(kind) => kind === "log" && form.scope !== "shared"}
          onChange={(kind) => change({ kind })}
        />
      )}
      {editedId && form.kind === "decision" && (
        <p class="soft">
          A decision's words stay as they are. To say something else,{" "}
          <a href={memoryLink("new", { supersedes: editedId })}>supersede it</a>.
        </p>
      )}
      <Fields form={form} change={change} fixed={fixed} />
      <Choice
        legend="Who sees it"
        value={form.scope}
        meanings={SCOPES}
        offered={editedId || isSuccessor ? [form.scope] : ["shared", "private", "global"]}
        isDisabled={(scope) => scope !== "shared" && form.kind === "log"}
        onChange={(scope) => change({ scope })}
      />
      <FormEnd form={state} clashes={clashes} labels={LABELS} back={back} />
    </form>
  );
}

export const editKey = (id: string): string => `edit ${id}`;

function LoadedForm({ id, storageKey }: Pick<Props, "id" | "storageKey">): JSX.Element {
  const loaded = useAnswer("starts", startsInput(id));
  const isMissing = loaded.failure?.code === "not-found";
  // What was typed stays on the page even if its record has gone.
  const kept = loaded.value ?? (loaded.failure && unsavedText(storageKey) ? [] : undefined);
  return (
    <Loading of={kept ? { value: kept } : loaded}>
      {(starts) => <OpenForm storageKey={storageKey} id={id} starts={starts} isMissing={isMissing} />}
    </Loading>
  );
}

/** Edits the record `id`. Without one, the address says what a new record starts from. */
export function RecordForm({ id }: { id?: string }): JSX.Element {
  const { as, text, scope, supersedes, draft } = route.value.params;
  const storageKey = id ? editKey(id) : `new ${[as, scope, supersedes, draft, text]}`;
  return <LoadedForm key={storageKey} id={id} storageKey={storageKey} />;
}
