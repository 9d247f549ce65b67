import type { JSX } from "preact";
import type { MemoryRecord, Scope } from "../../../core/records/record.ts";
import type { Written } from "../../../core/records/written.ts";
import { submitOnCtrlEnter, useForm } from "./forms.ts";
import { showNotice } from "./notice.tsx";
import { capitalise, Loading, RecordList, SaveOrCancel } from "./parts.tsx";
import { go, link, memoryLink, route } from "./route.ts";
import { call, refresh, useAnswer } from "./server.ts";

const KINDS = {
  rule: "An instruction that always holds, or holds for some paths.",
  decision: "A choice and its reason. It is never edited, only superseded.",
  fact: "One thing that is true for now.",
  log: "Work that is finished. A log is always shared.",
} as const;
type Kind = keyof typeof KINDS;
type Typed = Record<"text" | "why" | "changed" | "tags" | "paths", string> & { kind: Kind; scope: Scope };

const SCOPES: Record<Scope, string> = {
  shared: "Shared: it goes into the repository",
  private: "Private: keep it out of the repository",
  global: "Private, in all your projects: keep it out of the repository",
};

/** Commas separate, except within a glob's braces. */
const listOf = (text: string): string[] => text.split(/,(?![^{]*\})/);

function save(
  { kind, text, why, changed, scope, ...typed }: Typed,
  supersedes: string[],
  old?: MemoryRecord,
): Promise<Written> {
  const labels = { tags: listOf(typed.tags), paths: listOf(typed.paths) };
  if (kind === "log") return call("log", { title: text, changed, ...labels });
  const statement = { text, supersedes, private: scope === "private", global: scope === "global", ...labels };
  if (kind === "decision") return call("decide", { ...statement, why });
  if (kind === "rule") return call("rule", statement);
  return call("remember", { ...statement, type: old?.type });
}

function Form({ supersedes, replaced }: { supersedes: string[]; replaced: readonly MemoryRecord[] }): JSX.Element {
  const { as = "", text = "", why = "", scope: asked, draft } = route.value.params;
  const [old] = replaced;
  const scope = old?.scope ?? (asked === "private" || asked === "global" ? asked : "shared");
  const privateScope = scope === "shared" ? "private" : scope;
  // A log is always shared, so it cannot be chosen for private text.
  const canBe = (kind: string, within: Scope): boolean => kind !== "log" || within === "shared";
  const form = useForm<Typed>(`new ${as} ${scope} ${supersedes} ${text}`, {
    kind: Object.hasOwn(KINDS, as) && canBe(as, scope) ? (as as Kind) : "rule",
    scope,
    text,
    why,
    changed: "",
    tags: old?.tags.join(", ") ?? "",
    paths: text ? "" : (old?.paths.join(", ") ?? ""),
  });
  const { typed, change, submit } = form;
  const bound = (name: "text" | "why" | "changed" | "tags" | "paths") => ({
    value: typed[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => change({ [name]: currentTarget.value }),
  });
  const onSubmit = async (event: Event): Promise<void> => {
    const written = await submit(event, () => save(typed, supersedes, old));
    if (!written) return;
    // The draft was saved in other words, so it is rejected. That can fail if it was accepted or rejected meanwhile.
    if (draft) await call("reject", { id: draft }).then(refresh, () => undefined);
    showNotice(written.changed ? "Saved." : "Unchanged.", written, {
      replace: (more) => save(typed, [...supersedes, ...more], old),
    });
    go(memoryLink(written.id), { replace: true });
  };
  const wordsOf = ({ title }: MemoryRecord): JSX.Element => (
    <button
      type="button"
      class="quiet"
      aria-label={`Start from its words: ${title}`}
      onClick={() => change({ text: title })}
    >
      Start from its words
    </button>
  );
  return (
    <form class="card form" aria-labelledby="new" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
      <h2 id="new" class="title">
        {old ? "Supersede" : "New record"}
      </h2>
      {old && (
        <div class="callout">
          This will retire:
          <RecordList records={replaced} after={wordsOf} />
        </div>
      )}
      <fieldset>
        <legend>Kind</legend>
        {(Object.keys(KINDS) as Kind[])
          .filter((kind) => !old || kind !== "log")
          .map((kind) => (
            <label key={kind}>
              <input
                type="radio"
                name="kind"
                checked={kind === typed.kind}
                disabled={!canBe(kind, typed.scope)}
                onChange={() => change({ kind })}
              />{" "}
              {capitalise(kind)}
            </label>
          ))}
        <small>{KINDS[typed.kind]}</small>
      </fieldset>
      <label>
        <span>
          Text <span class="soft">(its first line is the title)</span>
        </span>
        <textarea rows={3} required {...bound("text")} />
      </label>
      {typed.kind === "decision" && (
        <label>
          Why
          <textarea rows={3} required {...bound("why")} />
        </label>
      )}
      {typed.kind === "log" && (
        <label>
          What changed
          <textarea rows={3} {...bound("changed")} />
        </label>
      )}
      <div class="pair">
        <label>
          Tags
          <input placeholder="database, orders" {...bound("tags")} />
        </label>
        <label>
          Paths
          <input placeholder="src/db/**" {...bound("paths")} />
        </label>
      </div>
      {old || typed.kind === "log" ? (
        <p class="soft">{SCOPES[typed.scope]}.</p>
      ) : (
        <label class="check">
          <input
            type="checkbox"
            checked={typed.scope !== "shared"}
            onChange={() => change({ scope: typed.scope === "shared" ? privateScope : "shared" })}
          />{" "}
          {SCOPES[privateScope]}
        </label>
      )}
      <SaveOrCancel form={form} back={draft ? link("now") : memoryLink(old?.id)} />
    </form>
  );
}

function Successor({ id, supersedes }: { id: string; supersedes: string[] }): JSX.Element {
  return (
    <Loading of={useAnswer("story", { id })}>
      {({ record, chain }) => (
        <Form
          supersedes={supersedes}
          replaced={[record, ...chain.filter((each) => each.id !== id && supersedes.includes(each.id))]}
        />
      )}
    </Loading>
  );
}

export function Create(): JSX.Element {
  const supersedes = route.value.params.supersedes?.split(",") ?? [];
  return supersedes[0] ? (
    <Successor id={supersedes[0]} supersedes={supersedes} />
  ) : (
    <Form supersedes={[]} replaced={[]} />
  );
}
