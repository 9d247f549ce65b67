import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Action, ActionValue } from "../../../../core/records/action.ts";
import { isLive } from "../../../../core/records/record.ts";
import type { Diagnosis } from "../../../../features/diagnose/api.ts";
import { ActionButton, Badge, capitalise, Loading, RecordList, Words } from "../shared/parts.tsx";
import { go, link, memoryLink, route } from "../shared/route.ts";
import { call, useAnswer } from "../shared/server.ts";

const KINDS: Partial<Record<Action["operation"], string>> = { rule: "rule", remember: "fact", decide: "decision" };

/** A placeholder is for the person to fill in, so it is left out. */
const stringsIn = (value: ActionValue | undefined): string[] =>
  [value].flat().filter((each) => typeof each === "string");

/** Opens the form for the record that an action would write. */
function SaveLink({
  kind,
  input,
  from,
}: {
  kind: string;
  input: Action["input"];
  from: string | undefined;
}): JSX.Element {
  let scope = "shared";
  if (input.global) scope = "global";
  else if (input.private) scope = "private";
  const [text] = stringsIn(input.text);
  const supersedes = stringsIn(input.supersedes).join();
  return (
    <a class="button primary" href={memoryLink("new", { as: kind, text, scope, supersedes, from })}>
      Save as a {scope === "shared" ? kind : `${scope} ${kind}`}
    </a>
  );
}

/** The control that carries out a fix. Where the page has none, it names the command. */
function FixControl({
  action: { operation, input },
  records,
}: { action: Action } & Pick<Diagnosis, "records">): JSX.Element {
  const kind = KINDS[operation];
  // A record that is brought back starts from its own reason and keys, and not from those of its successor.
  const retired = records.slice(0, 1).find(({ status }) => !isLive(status));
  if (kind) return <SaveLink kind={kind} input={input} from={retired?.id} />;
  const [id = ""] = stringsIn(input.id ?? input.task);
  const record = records.find((each) => each.id === id);
  const paths = stringsIn(input.paths);
  if (operation === "edit" && record && stringsIn(input.clear).join() === "paths")
    return (
      <ActionButton
        look="primary"
        run={() => call("editKeys", { id, clear: "paths" })}
        done={`“${record.title}” now holds for every file.`}
        undo={{
          undone: `“${record.title}” has its paths back.`,
          run: () => call("editKeys", { id, paths: record.paths }),
        }}
      >
        Remove its paths
      </ActionButton>
    );
  if (operation === "task.reopen" && record)
    return (
      <ActionButton look="primary" run={() => call("reopen", { task: id })} done={`Reopened “${record.title}”.`}>
        Reopen it
      </ActionButton>
    );
  if (operation === "import" && input.allHosts)
    return (
      <ActionButton
        look="primary"
        run={() => call("sendToAllHosts", { paths })}
        done={`Every host will be sent the rules of ${paths.join(", ")}.`}
      >
        Send to every host
      </ActionButton>
    );
  if (operation === "diff")
    return (
      <a class="button primary" href={link("now")}>
        See the changes on Now
      </a>
    );
  if (operation === "show")
    return (
      <a class="button primary" href={memoryLink(id)}>
        Open the correction
      </a>
    );
  return (
    <span>
      In a terminal: <code>memslip {operation.replace(".", " ")}</code>
    </span>
  );
}

function Fix({ fix, plain, action, records }: Pick<Diagnosis, "fix" | "plain" | "action" | "records">): JSX.Element {
  const [text] = stringsIn(action?.input.text);
  return (
    <div class="fix">
      <strong>Fix</strong>{" "}
      <span>
        <Words text={plain ?? fix} /> {text && <q>{text}</q>}
      </span>
      {action && <FixControl action={action} records={records} />}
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
          <Fix fix={fix} plain={plain} action={action} records={records} />
        </div>
      )}
    </Loading>
  );
}

export function Why({ session }: { session?: string }): JSX.Element {
  const { why, mark } = route.value.params;
  const box = useRef<HTMLInputElement>(null);
  // Back and Forward change the question too.
  useEffect(() => {
    if (box.current) box.current.value = why ?? "";
  }, [why]);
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
        <input id="search" name="why" ref={box} required autocomplete="off" placeholder="what it should have known" />
        <button type="submit">Ask</button>
      </form>
      <div aria-live="polite">{why && <Verdict key={why} text={why} session={session} />}</div>
    </section>
  );
}
