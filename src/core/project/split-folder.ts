// In version 0.1.0, a fork or a copy of a template shared its original's private folder. The first clone to be opened
// since has that folder, so a later one takes from it what is its own.
import { join } from "node:path";
import { conversationKey } from "../hosts/hosts.ts";
import { chatField } from "../records/front-matter-lines.ts";
import { KIND_FOLDERS } from "../records/layout.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "../store/files/read-file.ts";
import { moveFile } from "../store/files/write-file.ts";
import { privateFolderOf } from "../store/places.ts";
import { firstFolderUsers, MEMBERS_FOLDER } from "../store/private-folder.ts";
import { type State, stateKeeper } from "../store/state.ts";
import { conversations, sessions } from "../store/topics.ts";
import type { Project } from "./project.ts";

function sessionKeysIn(state: State): string[] {
  return [
    ...sessions.list(state).map(({ key }) => key),
    ...conversations.list(state).map(({ key }) => conversationKey(key)),
  ];
}

function sessionKeysAt(stateDir: string): string[] {
  const states = stateKeeper(stateDir, () => {}, { waitMs: 300 });
  try {
    return states.use(sessionKeysIn);
  } finally {
    states.close();
  }
}

function filesUnder(folder: string, inner = ""): string[] {
  return namesIfPresent(join(folder, inner)).flatMap((name) => {
    const path = inner ? `${inner}/${name}` : name;
    return statIfPresent(join(folder, path))?.isDirectory() ? filesUnder(folder, path) : [path];
  });
}

const birthMs = (gitDir: string | undefined): number => (gitDir && statIfPresent(gitDir)?.birthtimeMs) || 0;

/**
 * A chat goes to the clone that knows its session. Nothing says where the other files came from, so those from before
 * the upgrade go to the older clone, which is the original.
 */
export function takeOwnFiles(project: Project): void {
  const { home, privateName, folders, git } = project.places;
  const { projectId } = project.config;
  const others = privateName === projectId ? [] : firstFolderUsers(home, projectId);
  if (!others.length) return;
  const from = privateFolderOf(home, projectId);
  const ownSessions = new Set(project.withState(sessionKeysIn));
  const theirSessions = new Set(others.flatMap(({ stateDir }) => sessionKeysAt(stateDir)));
  const ownBirthMs = birthMs(git?.commonDir);
  const isOriginal = ownBirthMs > 0 && others.every(({ gitDir }) => birthMs(gitDir) > ownBirthMs);
  const upgradedMs = Math.min(...others.map(({ sinceMs }) => sinceMs));

  const isOwn = (path: string): boolean => {
    const isChat = path.startsWith(`${KIND_FOLDERS.chat}/`);
    const session = (isChat && chatField(textIfPlain(join(from, path)) ?? "", "session")) || "";
    if (ownSessions.has(session) || theirSessions.has(session)) return ownSessions.has(session);
    return isOriginal && (statIfPresent(join(from, path))?.mtimeMs ?? 0) < upgradedMs;
  };
  for (const path of filesUnder(from).filter((each) => !each.startsWith(MEMBERS_FOLDER) && isOwn(each)))
    if (!statIfPresent(join(folders.private, path))) moveFile(join(from, path), join(folders.private, path));
}
