import type { JSX } from "preact";
import type { Written } from "../../memory/api.ts";
import type { MemoryRecord } from "../../records/record.ts";
import { submitOnCtrlEnter, useForm } from "./forms.ts";
import { tell } from "./notice.tsx";
import { capital, Loading, RecordList, SaveOrCancel } from "./parts.tsx";
import { go, link, memoryLink, route } from "./route.ts";
import { call, refresh, useAnswer } from "./server.ts";

const KINDS = {
  rule: "An instruction that always holds, or holds for some paths.",
  decision: "A choice and its reason. It is never edited, only superseded.",
  fact: "One thing that is true for now.",
  log: "Work that is finished.",
} as const;
type Kind = keyof typeof KINDS;
type Typed = Record<"text" | "why" | "changed" | "tags" | "paths", string> & { kind: Kind; isPrivate: boolean };

/** Commas separate, except within a glob's braces. */
const listOf = (text: string): string[] => text.split(/,(?![^{]*\})/);

function save(
  { kind, text, why, changed, isPrivate, ...typed }: Typed,
  supersedes: string[],
  old?: MemoryRecord,
): Promise<Written> {
  const labels = { tags: listOf(typed.tags), paths: listOf(typed.paths) };
  if (kind === "log") return call("log", { title: text, changed, ...labels });
  if (kind === "decision") return call("decide", { text, why, supersedes, ...labels });
  if (kind === "rule") return call("rule", { text, supersedes, ...labels });
  return call("remember", {
    text,
    supersedes,
    type: old?.type,
    private: isPrivate,
    global: old?.scope === "global",
    ...labels,
  });
}

function Form({ supersedes, replaced }: { supersedes: string[]; replaced: readonly MemoryRecord[] }): JSX.Element {
  const { as = "", text = "", why = "", draft } = route.get().params;
  const [old] = replaced;
  const form = useForm<Typed>(`new ${as} ${supersedes} ${text}`, {
    ...{ kind: Object.hasOwn(KINDS, as) ? (as as Kind) : "rule", text, why, changed: "" },
    ...{
      tags: old?.tags.join(", ") ?? "",
      paths: text ? "" : (old?.paths.join(", ") ?? ""),
      isPrivate: old?.scope === "private",
    },
  });
  const { typed, change, submit } = form;
  const bound = (name: "text" | "why" | "changed" | "tags" | "paths") => ({
    value: typed[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => change({ [name]: currentTarget.value }),
  });
  const onSubmit = async (event: Event): Promise<void> => {
    const written = await submit(event, () => save(typed, supersedes, old));
    if (!written) return;
    // Saved in other words, so the draft is not wanted. It may have been dealt with meanwhile.
    if (draft) await call("reject", { id: draft }).then(refresh, () => undefined);
    tell(written.changed ? "Saved." : "Unchanged.", written.hints, (more) =>
      save(typed, [...supersedes, ...more], old),
    );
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
              <input type="radio" name="kind" checked={kind === typed.kind} onChange={() => change({ kind })} />{" "}
              {capital(kind)}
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
      {typed.kind === "fact" && !old && (
        <label class="check">
          <input type="checkbox" checked={typed.isPrivate} onChange={() => change({ isPrivate: !typed.isPrivate })} />{" "}
          Private: keep it out of the repository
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
  const supersedes = route.get().params.supersedes?.split(",") ?? [];
  return supersedes[0] ? (
    <Successor id={supersedes[0]} supersedes={supersedes} />
  ) : (
    <Form supersedes={[]} replaced={[]} />
  );
}
