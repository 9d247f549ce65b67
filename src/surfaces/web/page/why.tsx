import type { JSX } from "preact";
import type { Action as Operation } from "../../../core/records/action.ts";
import type { Diagnosis } from "../../../features/diagnose/api.ts";
import { runAction } from "./notice.tsx";
import { Badge, capitalise, Loading, RecordList, Words } from "./parts.tsx";
import { go, link, memoryLink, route } from "./route.ts";
import { call, useAnswer } from "./server.ts";

const KINDS: Partial<Record<Operation["operation"], string>> = { rule: "rule", remember: "fact", decide: "decision" };

/** Opens the form for the record that an action would write. */
function SaveLink({ kind, input }: { kind: string; input: Operation["input"] }): JSX.Element {
  let scope = "shared";
  if (input.global) scope = "global";
  else if (input.private) scope = "private";
  const text = typeof input.text === "string" ? input.text : "";
  const supersedes = Array.isArray(input.supersedes) ? input.supersedes.join() : undefined;
  return (
    <a class="button primary" href={memoryLink("new", { as: kind, text, scope, supersedes })}>
      Save as a {scope === "shared" ? kind : `${scope} ${kind}`}
    </a>
  );
}

function Fix({ fix, plain, action }: Pick<Diagnosis, "fix" | "plain" | "action">): JSX.Element {
  const kind = action && KINDS[action.operation];
  const text = action?.input.text;
  return (
    <div class="fix">
      <strong>Fix</strong>{" "}
      <span>
        <Words text={plain ?? fix} /> {typeof text === "string" && <q>{text}</q>}
        {action?.operation === "init" && <Words text="In a terminal, run `memslip init`." />}
      </span>
      {action?.operation === "edit" && (
        <button
          type="button"
          class="primary"
          onClick={() => void runAction("Saved.", call("editKeys", { id: String(action.input.id), clear: "paths" }))}
        >
          Remove its paths
        </button>
      )}
      {action && kind && <SaveLink kind={kind} input={action.input} />}
    </div>
  );
}

function Verdict({ text, session }: { text: string; session: string | undefined }): JSX.Element {
  return (
    <Loading of={useAnswer("why", { text, session })}>
      {({ verdict, evidence: [first = "", ...rest], records, fix, plain, action }) => (
        <div class="verdict">
          <p>
            <Badge tone={verdict === "in-context" ? "good" : "warn"}>{verdict}</Badge>{" "}
            <Words text={capitalise(first)} />
          </p>
          {rest.map((line) => (
            <p key={line} class="soft">
              <Words text={line} />
            </p>
          ))}
          {records.length > 0 && <RecordList records={records} />}
          <Fix fix={fix} plain={plain} action={action} />
        </div>
      )}
    </Loading>
  );
}

export function Why({ session }: { session?: string }): JSX.Element {
  const { why, mark } = route.value.params;
  const ask = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    go(link("sessions", session, { mark, why: String(new FormData(event.currentTarget).get("why")).trim() }));
  };
  return (
    <section class="card" aria-labelledby="why">
      <form class="ask" onSubmit={ask}>
        <h2>
          <label id="why" for="search">
            Why did it forget…?
          </label>
        </h2>
        <input
          id="search"
          name="why"
          defaultValue={why}
          required
          autocomplete="off"
          placeholder="what it should have known"
        />
        <button type="submit">Ask</button>
      </form>
      <div aria-live="polite">{why && <Verdict key={why} text={why} session={session} />}</div>
    </section>
  );
}
