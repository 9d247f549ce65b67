import type { Config } from "../records/config.ts";
import { type Problem, STATEMENT_KINDS, type Writer } from "../records/record.ts";
import type { Zone } from "../records/times.ts";
import { cachePath, matchTimezone, noteLinkChanges, openScratchCache } from "../store/cache/cache.ts";
import { cacheKeeper } from "../store/cache/cache-keeper.ts";
import { citationChecker } from "../store/cache/citations.ts";
import { reorderFutureDates } from "../store/cache/future-dates.ts";
import { type CachedRecord, countRecords, type Filter, inForce, selectRecords } from "../store/cache/queries.ts";
import { type SyncOptions, type SyncResult, sync } from "../store/cache/sync.ts";
import { unreviewedIn } from "../store/cache/unreviewed.ts";
import { loadConfig, notAProject, readConfigText } from "../store/config.ts";
import { currentBranch, userName } from "../store/git.ts";
import { personalLinks } from "../store/personal-links.ts";
import { clonePlaces, findRoot, type Places, placesOf, realPath } from "../store/places.ts";
import { choosePrivateFolder } from "../store/private-folder.ts";
import { relativesOf, withPrivateFolders } from "../store/relatives.ts";
import type { Database } from "../store/sqlite.ts";
import { type State, stateKeeper } from "../store/state.ts";
import { zoneFor } from "../store/zone.ts";
import { followReview } from "./review-due.ts";
import { followStashes, watchGuardFiles } from "./stashed-guards.ts";

/** Who is calling, and from where. */
export interface Caller {
  env: NodeJS.ProcessEnv;
  by: Writer;
  /** The agent's session, if this runs inside one. */
  session?: string | undefined;
  /** The caller's host, if the caller may not know which of its sessions this is. */
  unsureOf?: string | undefined;
  /** Whether this is a hook of the host's plugin. */
  isPlugin?: boolean;
  /** Whether the process is memslip's own, rather than a program that uses the library. */
  ownsProcess?: boolean;
  /** Whether the caller reaches memory through the MCP tools. */
  hasTools?: boolean;
  /** Whether the caller checks every file every few seconds, so that no operation need do so. */
  isWatching?: boolean;
  /**
   * How long a hook waits for a cache that another process is writing. It waits twice as long, in total, for the state.
   */
  patienceMs?: number;
  /** Whether a person started this command, and so can sit out a rate limit or stop the wait. */
  canWait?: boolean;
  onWarning: (problem: Problem) => void;
  onProgress?: SyncOptions["onProgress"];
  nowMs?: () => number;
}

/** The store as it stands, for one piece of work. */
export interface Reader {
  cache: Database;
  nowMs: number;
  /** False if time ran out before every file was indexed. */
  isComplete: boolean;
  /** The rules and decisions in force, as far as that is known. */
  inForce(): ReturnType<typeof inForce>;
  select(selection: Parameters<typeof selectRecords>[2]): CachedRecord[];
  count(filter: Filter): number;
  /** Where a citation's text is now. */
  locate: ReturnType<typeof citationChecker>["locate"];
}

/** An open project: what every operation takes. */
export interface Project {
  caller: Caller;
  /** Relative paths in arguments start here. */
  cwd: string;
  places: Places;
  /** The settings in force as of the latest read. Another author's unreviewed changes are only in `writtenConfig`. */
  config: Config;
  writtenConfig: Config;
  zone: Zone;
  /** The files that were too large for a read with a deadline. Their records are left out until another indexes them. */
  deferredFiles: Set<string>;
  nowMs(): number;
  branch(): string;
  author(): string;
  /** Tells the caller of a problem, once. */
  warn(problem: Problem): void;
  /** Brings the cache up to date, then runs `work`, which must change nothing but the state. */
  read<Result>(options: SyncOptions, work: (reader: Reader) => Result | Promise<Result>): Promise<Result>;
  withState<Result>(work: (state: State, isKept: boolean) => Result): Result;
  close(): Promise<void>;
}

/** `stashedConfig` opens the project at `folder` although a stash has its config, whose text this is. */
export async function openProject(folder: string, caller: Caller, stashedConfig?: string): Promise<Project> {
  const root = stashedConfig ? folder : findRoot(folder);
  if (!root) throw notAProject(folder);
  const clone = clonePlaces(root, caller.env);
  let change: "new" | "moved" | undefined;
  const loadSetup = async (text: string): Promise<Pick<Project, "config" | "writtenConfig" | "places" | "zone">> => {
    const config = await loadConfig(clone, text);
    const privateFolder = choosePrivateFolder(clone, config.projectId);
    const places = placesOf(clone, privateFolder.name, config.links);
    change ??= privateFolder.change;
    return { config, writtenConfig: config, zone: zoneFor(config.timezone, caller.ownsProcess ?? false), places };
  };
  let configText = stashedConfig ?? readConfigText(root);
  const setup = await loadSetup(configText);
  const { stateDir, git } = setup.places;

  const warned = new Set<string>();
  const warn = (problem: Problem): void => {
    const key = `${problem.path}\n${problem.message}`;
    if (!warned.has(key)) caller.onWarning(problem);
    warned.add(key);
  };
  const caches = cacheKeeper(setup.places, caller.patienceMs ?? 15_000, () =>
    warn({
      code: "cache-rebuilt",
      path: stateDir,
      message: "The cache was damaged and is being rebuilt.",
      fix: "No record was lost.",
    }),
  );
  const states = stateKeeper(
    stateDir,
    (path) =>
      warn({
        code: "state-damaged",
        path,
        message: "Some of the session history was damaged, and was set aside here.",
        fix: "No record was lost.",
      }),
    caller.patienceMs ? { waitMs: 2 * caller.patienceMs, isTotal: true } : { waitMs: 60_000 },
  );
  let author: string | undefined;
  let lastSync: SyncResult = "complete";

  type ReadCache = <Result>(
    cache: Database,
    options: SyncOptions,
    work: (reader: Reader) => Result | Promise<Result>,
  ) => Promise<Result>;

  const readFrom: ReadCache = async (cache, options, work) => {
    // A long-lived program must follow a pull that changes the settings or the format.
    const text = stashedConfig ?? readConfigText(root);
    if (text !== configText) Object.assign(project, await loadSetup(text));
    configText = text;
    const stashed = followStashes(project, cache);
    const inStash = stashed.map(({ path }) => path);
    const relatives = relativesOf(project.places, cache, { touched: options.touched, inStash });
    project.places = {
      ...project.places,
      relatives: withPrivateFolders(relatives, { root, cache, env: caller.env, checksAll: options.depth === "files" }),
    };
    matchTimezone(cache, project.config.timezone);
    const isReadAgain = await followReview(project, cache, stashed, options.isAsWritten ?? false);
    project.config = { ...project.writtenConfig, ...unreviewedIn(cache)?.settings };
    const { links, included } = project.config;
    project.places = { ...project.places, links: [...links, ...personalLinks(project.places)], included };
    noteLinkChanges(cache, project.places);
    if (!options.deadlineMs && options.depth !== "none") project.deferredFiles.clear();
    const synced = await sync(cache, project.places, project.zone, {
      onProgress: caller.onProgress,
      onDeferred: (path) => project.deferredFiles.add(path),
      // The guards as another author wrote them are not those in force.
      onIndexed: () => options.isAsWritten || watchGuardFiles(project, cache),
      ...options,
      ...(isReadAgain && options.depth === "none" && { depth: "folders" }),
    });
    lastSync = synced ?? lastSync;
    const nowMs = project.nowMs();
    reorderFutureDates(cache, nowMs);
    const isUnsure = lastSync === "unsure";
    // A file that has not been read yet may have retired any statement, so none is trusted until then.
    const isTrusted = ({ kind, path }: CachedRecord): boolean =>
      !project.deferredFiles.has(path) && (!isUnsure || !STATEMENT_KINDS.includes(kind));
    const citations = citationChecker(cache, project.places, options.deadlineMs);
    const select: Reader["select"] = (selection) =>
      selectRecords(cache, nowMs, selection).filter(isTrusted).map(citations.marked);
    return work({
      cache,
      nowMs,
      isComplete: lastSync === "complete" && !project.deferredFiles.size,
      inForce: () => (isUnsure ? { mark: "", list: () => "" } : inForce(cache)),
      select,
      locate: citations.locate,
      count: (filter) => countRecords(cache, filter),
    });
  };

  /** Other processes read the cache meanwhile, and must not meet an unreviewed rule there, so this works on a copy. */
  const readAsWritten: ReadCache = async (cache, options, work) => {
    const inForceOnly = { ...options, isAsWritten: false };
    const differs = await readFrom(cache, inForceOnly, () => Boolean(unreviewedIn(cache)?.paths.length));
    if (!differs) return readFrom(cache, { ...inForceOnly, depth: "none" }, work);
    const copy = cache.transaction(() => openScratchCache(cache.path));
    try {
      return await readFrom(copy, options, work);
    } finally {
      copy.close();
    }
  };

  const project: Project = {
    ...setup,
    caller,
    cwd: realPath(folder),
    deferredFiles: new Set(),
    nowMs: caller.nowMs ?? Date.now,
    branch: () => currentBranch(git),
    author: () => (author ??= userName(git, root, caller.env, `${cachePath(stateDir, clone.worktree)}.author`)),
    warn,
    read: (options, work) =>
      caches.use((cache) => (options.isAsWritten ? readAsWritten : readFrom)(cache, options, work)),
    withState: states.use,
    async close() {
      await caches.close();
      states.close();
    },
  };
  if (change) (await import("./first-use.ts")).prepareClone(project, clone, change);
  return project;
}
