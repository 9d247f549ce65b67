import { HOSTS, hostOf } from "../../core/hosts/hosts.ts";
import { hasPlugin, isWired } from "../../core/hosts/wired.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import { KINDS, type Problem, STATEMENT_KINDS } from "../../core/records/record.ts";
import { formatToSecond } from "../../core/records/times.ts";
import { guardsInForce } from "../../core/store/cache/guards.ts";
import { allProblems } from "../../core/store/cache/queries.ts";
import { separationNotice } from "../../core/store/private-folder.ts";
import { type Meter, sessions } from "../../core/store/topics.ts";
import { previewBrief } from "../brief/brief.ts";
import { ruleOverflow } from "../brief/layout.ts";
import { citations, forks } from "../check/records.ts";
import { sharingProblems } from "../check/sharing.ts";
import { harmfulWiring } from "../check/wiring.ts";
import { activityFinder } from "../guards/history.ts";
import { waitingDrafts } from "../learn/drafts.ts";
import { fullnessOf, reasonToStartFresh, START_FRESH } from "../sessions/meter.ts";
import { meterOf } from "../sessions/session-state.ts";
import { workspaceOf } from "../sessions/transcripts.ts";
import type { SessionStatus, Status } from "./api.ts";
import { evidenceOf, findSession } from "./find-session.ts";
import { signsIn } from "./signs.ts";
import { unansweredHooks } from "./unanswered.ts";

function sessionStatus({ places, caller }: Project, key: string, meter: Meter): SessionStatus {
  const [host = "", ...id] = key.split(":");
  const { tokens, windowTokens, isAssumed } = fullnessOf(meter);
  const reason = reasonToStartFresh(meter, hostOf(key)?.compactsAt?.(places.root, caller.env));
  return {
    id: id.join(":"),
    host,
    messages: meter.messages,
    compactions: meter.compactions,
    window: tokens ? { tokens, windowTokens, assumed: isAssumed } : null,
    notes: reason ? [{ code: "start-fresh", message: `${reason} ${START_FRESH}` }] : [],
  };
}

/** Records in force that cannot be trusted as they stand: forks, and those whose code has changed. */
function doubtfulRecords(project: Project, reader: Reader): Problem[] {
  const records = reader.select({ kinds: STATEMENT_KINDS, liveAtMs: reader.nowMs, withoutBody: true });
  return [forks, citations]
    .flatMap((check) => check(records, project, reader))
    .filter(({ isAdvice }) => !isAdvice)
    .map(({ code, path, message, fix }) => ({ code, path, message, fix }));
}

function guardsOf(project: Project, { cache, select }: Reader): Status["guards"] {
  const records = select({ ids: guardsInForce(cache).map(({ id }) => id), order: "binding", withoutBody: true });
  const activityOf = activityFinder(project);
  return records.map(({ id, title }) => ({ id, title, ...activityOf(id) }));
}

export async function hostsOf(project: Project): Promise<Status["hosts"]> {
  const { root } = project.places;
  const { env } = project.caller;
  const all = HOSTS.map(async (host) => {
    const atMs = project.withState((state) => sessions.list(state, `${host.name}:`)).at(-1)?.atMs;
    const hooks = isWired(host, "hooks", root, env);
    const mcp = isWired(host, "mcp", root, env);
    if (!hooks && !mcp && !atMs) return [];
    const nextStep = (await host.wiring()).nextStep(isWired(host, "hooks", root, env, ["user"]) ? "user" : "project");
    // Copilot shares its MCP file with Claude Code, so that alone shows nothing.
    const isSharedOnly = !hooks && !atMs && host.settings(root, env).mcp.project === ".mcp.json";
    if (isSharedOnly) return [];
    const lastFired = atMs ? formatToSecond(atMs, project.zone) : null;
    return [{ name: host.name, hooks, mcp, plugin: hasPlugin(host, env), nextStep, lastFired }];
  });
  return (await Promise.all(all)).flat();
}

export async function status(project: Project): Promise<Status> {
  await checkAllFiles(project);
  const store = await project.read({ depth: "none" }, (reader) => {
    const { receipt } = previewBrief(project, reader);
    const { budgetTokens, usedTokens, byteLimit, sections } = receipt;
    return {
      records: Object.fromEntries(KINDS.map((kind) => [kind, reader.count({ kinds: [kind], liveAtMs: reader.nowMs })])),
      problems: [...allProblems(reader.cache), ruleOverflow(receipt) ?? [], doubtfulRecords(project, reader)].flat(),
      drafts: project.withState((state) => waitingDrafts(reader, state)).length,
      guards: guardsOf(project, reader),
      brief: { budgetTokens, usedTokens, byteLimit, sections },
    };
  });
  const workspace = workspaceOf(project);
  const found = findSession(workspace, {});
  const history = found && evidenceOf(workspace, found).history;
  const meter = history?.meter ?? (found?.hooked && meterOf(found.hooked));
  const session = found && meter ? sessionStatus(project, found.key, meter) : null;
  session?.notes.push(...signsIn(history?.prompts ?? []));
  const { places, caller } = project;
  const problems = [
    await sharingProblems(project),
    await harmfulWiring(places.root, caller.env),
    found ? unansweredHooks(project, found) : [],
    store.problems,
  ].flat();
  const notes = [separationNotice(places) ?? []].flat();
  return { root: places.root, ...store, problems, notes, hosts: await hostsOf(project), session };
}

/** A status line is redrawn all the time, so this reads only what the hooks have already noted. */
export async function quickStatus(
  project: Project,
): Promise<{ records: number; problems: number; session: SessionStatus | null }> {
  const store = await project.read({ depth: "folders", deadlineMs: Date.now() + 300 }, ({ cache, count, nowMs }) => ({
    records: count({ kinds: KINDS.filter((kind) => kind !== "chat"), liveAtMs: nowMs }),
    problems: allProblems(cache).length,
  }));
  const here = project
    .withState((state) => sessions.latest(state, 30, project.nowMs()))
    .filter(({ value }) => value.worktree === project.places.worktree);
  const entry = here.find(({ key }) => key === project.caller.session) ?? here[0];
  return { ...store, session: entry ? sessionStatus(project, entry.key, meterOf(entry.value)) : null };
}
