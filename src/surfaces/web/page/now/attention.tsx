// "Needs attention": all that `check` finds, then the drafts, and what is not set up yet.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural, withThousands } from "../../../../core/records/lines.ts";
import { DraftRows } from "../shared/drafts.tsx";
import { ActionButton, Badge, Failed, More, RecordLink, RecordList, Words } from "../shared/parts.tsx";
import { memoryLink } from "../shared/route.ts";
import { type CallResult, call, useAnswer } from "../shared/server.ts";
import { StillHolds } from "../shared/still-holds.tsx";

type Problem = CallResult<"problems">["problems"][number];

const FIRST_PROBLEMS = 5;
const MORE_PROBLEMS = 50;

function ProblemAction({ problem: { code, action, records } }: { problem: Problem }): JSX.Element | null {
  const [first] = records;
  if (first && action?.operation === "confirm") return <StillHolds record={first} />;
  if (!first || !action?.input.supersedes) return null;
  const kind = action.operation === "remember" ? "fact" : first.kind;
  return (
    <a class="button" href={memoryLink("new", { as: kind, supersedes: records.map(({ id }) => id).join(",") })}>
      {code.startsWith("forked-") ? "Say which holds" : `Replace it with a ${kind}`}
    </a>
  );
}

function ProblemRow({ problem }: { problem: Problem }): JSX.Element {
  const { code, severity, path, message, fix, records } = problem;
  const [only] = records.length === 1 ? records : [];
  return (
    <li>
      <p>
        <Badge tone={severity === "error" ? "bad" : "warn"}>
          <span class="unseen">{severity}: </span>
          {code.replaceAll("-", " ")}
        </Badge>{" "}
        {only && <RecordLink record={only} />}
        {!records.length && <code>{path}</code>}
      </p>
      {records.length > 1 && <RecordList records={records} />}
      <small>
        <Words text={`${message} ${fix}`} />
      </small>
      <div class="actions">
        <ProblemAction problem={problem} />
      </div>
    </li>
  );
}

function CheckTotals({ errors, advice, repairable }: Omit<CallResult<"problems">, "problems">): JSX.Element {
  const found = [errors > 0 && plural(errors, "error"), advice > 0 && `${plural(advice, "piece")} of advice`];
  return (
    <div class="actions">
      <span class="soft">
        <code>memslip check</code> finds {found.filter(Boolean).join(" and ") || "no problem"}.
      </span>
      {repairable > 0 && (
        <ActionButton
          run={() => call("repair", {})}
          done={({ paths }) => (paths.length ? `Repaired: ${paths.join(", ")}` : "Nothing could be repaired.")}
        >
          Repair {withThousands(repairable)}
        </ActionButton>
      )}
    </div>
  );
}

export function Attention({ hosts, hasContext }: Pick<CallResult<"now">, "hosts" | "hasContext">): JSX.Element {
  const [limit, setLimit] = useState(FIRST_PROBLEMS);
  const { value: checked, failure } = useAnswer("problems", { limit }, { isSlow: true });
  const { value: drafts = [] } = useAnswer("drafts", {}, { isSlow: true });
  const { problems = [], errors = 0, advice = 0 } = checked ?? {};
  const silent = hosts.filter(({ hooks, lastFired }) => hooks && !lastFired);
  const count = errors + advice + drafts.length + silent.length + Number(!hosts.length) + Number(!hasContext);
  return (
    <section class="card" aria-labelledby="attention" data-steady>
      <h2 id="attention">Needs attention {checked && count > 0 && <span class="soft">{withThousands(count)}</span>}</h2>
      {failure && failure.code !== "stopped" && <Failed failure={failure} />}
      {checked ? <CheckTotals {...checked} /> : !failure && <p class="soft">Checking…</p>}
      <ul class="attention">
        {problems.map((problem) => (
          <ProblemRow key={problem.path + problem.message} problem={problem} />
        ))}
        {errors + advice > problems.length && (
          <li>
            <More left={errors + advice - problems.length} onClick={() => setLimit(limit + MORE_PROBLEMS)} />
          </li>
        )}
        <DraftRows drafts={drafts} />
        {silent.map(({ name, nextStep }) => (
          <li key={name}>
            <p>
              <Badge tone="warn">{name}</Badge> Its hooks have never fired here.
            </p>
            <small>
              <Words text={nextStep} />
            </small>
          </li>
        ))}
        {!hasContext && (
          <li>
            <p>
              <Badge>no context</Badge> Sessions are told nothing of the stack, the architecture or the patterns.
            </p>
            <a class="button" href={memoryLink("context")}>
              Write the project context
            </a>
          </li>
        )}
        {!hosts.length && (
          <li>
            <p>
              <Badge tone="warn">no agent</Badge> No agent gets this brief yet. Run <code>memslip init</code>.
            </p>
          </li>
        )}
      </ul>
    </section>
  );
}
