// Decides which private folder is a project's. The projectId alone cannot say, since templates and forks copy it. So
// each folder lists the clones that use it, and a new clone may join only if it has the same remote as one of them.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { derivedId } from "../records/hash.ts";
import type { Problem, Scope } from "../records/record.ts";
import { allStateDirs, clonesFolder, folderIdentity, storedCloneId } from "./clones.ts";
import { namesIfPresent, statIfPresent, textIfPlain } from "./files/read-file.ts";
import { removeFile, writeIfPossible } from "./files/write-file.ts";
import { type Clone, CONFIG_PATH, type Places, privateFolderOf, summaryFileOf } from "./places.ts";
import { localAddress, remoteOf } from "./remote.ts";
import { absorbState, wasUsedByFirstRelease } from "./state-moves.ts";

export const MEMBERS_FOLDER = ".clones";
/** Between the projectId and the rest of the name of a second folder for it. No projectId has this character. */
const SEPARATOR = "+";

/** One project of one clone. */
interface Member {
  /** The name of its state folder, and of this entry's file. */
  name: string;
  cloneId: string;
  pathInClone: string;
  root: string;
  rootIdentity?: string | undefined;
  gitDir?: string | undefined;
  remote?: string | undefined;
}

function memberFor({ stateDir, cloneId, pathInClone, root, git }: Clone): Member {
  const gitDir = git?.commonDir;
  return {
    name: basename(stateDir),
    cloneId,
    pathInClone,
    root,
    rootIdentity: folderIdentity(root),
    gitDir,
    remote: gitDir && remoteOf(gitDir),
  };
}

function memberFile(home: string, folder: string, name: string): string {
  return join(privateFolderOf(home, folder), MEMBERS_FOLDER, name);
}

function readMember(home: string, folder: string, name: string): Member | undefined {
  try {
    const member: Member = JSON.parse(textIfPlain(memberFile(home, folder, name)) ?? "");
    return member.name === name && typeof member.pathInClone === "string" ? member : undefined;
  } catch {
    return undefined;
  }
}

function membersOf(home: string, folder: string): Member[] {
  return namesIfPresent(memberFile(home, folder, "")).flatMap((name) => readMember(home, folder, name) ?? []);
}

/** The names of the private folders that a projectId has on this machine. */
function foldersFor(home: string, projectId: string): string[] {
  const others = namesIfPresent(privateFolderOf(home, "")).filter((name) => name.startsWith(projectId + SEPARATOR));
  return [projectId, ...others];
}

/** For each of this person's projects, the roots of the clones that have used it. */
export function allProjectRoots(home: string): string[][] {
  return namesIfPresent(privateFolderOf(home, "")).map((folder) => membersOf(home, folder).map(({ root }) => root));
}

function hasContent(home: string, folder: string): boolean {
  const names = namesIfPresent(privateFolderOf(home, folder));
  return names.some((name) => name !== MEMBERS_FOLDER) || existsSync(summaryFileOf(home, folder));
}

function isStillThere({ gitDir, cloneId }: Member): boolean {
  return gitDir !== undefined && storedCloneId(gitDir) === cloneId;
}

/** What a clone of this member, or of the same repository as it, would have as its remote. */
function addressesOf(member: Member): string[] {
  const { gitDir, remote } = member;
  const addresses = gitDir && isStillThere(member) ? [localAddress(gitDir), remoteOf(gitDir)] : [remote];
  return addresses.filter((address) => address !== undefined);
}

/** Two projects in one repository are separate, unless one is the other after its folder was renamed. */
function isSamePlaceInClone({ git }: Clone, me: Member, other: Member): boolean {
  return other.pathInClone === me.pathInClone || !git || !existsSync(join(git.top, other.pathInClone, CONFIG_PATH));
}

function isSameProject(places: Clone, me: Member, other: Member): boolean {
  if (other.name === me.name || !isSamePlaceInClone(places, me, other)) return false;
  const ours = addressesOf(me);
  return addressesOf(other).some((address) => ours.includes(address));
}

/** Whether an entry is this project's own, perhaps from before it was moved or given a repository. */
function isOwnEntry(places: Clone, me: Member, other: Member): boolean {
  if (other.cloneId === me.cloneId) return isSamePlaceInClone(places, me, other);
  if (me.rootIdentity && other.rootIdentity === me.rootIdentity) return true;
  return !other.gitDir && other.root === me.root;
}

/** A clone that changes its remote takes the folder along, unless another clone of the old remote still uses it. */
function hasForked(me: Member, earlier: Member, members: readonly Member[]): boolean {
  const { remote } = earlier;
  if (!remote || remote === me.remote) return false;
  return members.some(
    (other) => other.cloneId !== earlier.cloneId && isStillThere(other) && addressesOf(other).includes(remote),
  );
}

/** Finds the folder that a clone has a right to, and takes over or drops the entry that it had there. */
function findFolder(places: Clone, projectId: string, me: Member): string | undefined {
  const { home, stateDir } = places;
  // This is checked before the members are listed, because a concurrent process lists itself before it saves anything.
  const wasEmpty = !hasContent(home, projectId);
  const folders = foldersFor(home, projectId).map((folder) => ({ folder, members: membersOf(home, folder) }));
  for (const { folder, members } of folders) {
    const earlier =
      members.find(({ name }) => name === me.name) ?? members.find((each) => isOwnEntry(places, me, each));
    if (!earlier) continue;
    const isLeaving = hasForked(me, earlier, members);
    if (isLeaving || earlier.name !== me.name) dropMember(home, folder, earlier);
    if (earlier.name !== me.name) absorbState(join(clonesFolder(home), earlier.name), stateDir);
    if (!isLeaving) return folder;
  }
  const isUnclaimed = !folders[0]?.members.length;
  // The first release listed no clones. What it stored goes to a clone that it was used in.
  if (isUnclaimed && wasUsedByFirstRelease(places)) return projectId;
  const shared = folders.find(({ members }) => members.some((other) => isSameProject(places, me, other)));
  return shared?.folder ?? (isUnclaimed && wasEmpty ? projectId : undefined);
}

/** The clones that use the folder which is named for a projectId alone, and since when. */
export function firstFolderUsers(
  home: string,
  projectId: string,
): { stateDir: string; gitDir: string | undefined; sinceMs: number }[] {
  return membersOf(home, projectId).map(({ name, gitDir }) => ({
    stateDir: join(clonesFolder(home), name),
    gitDir,
    sinceMs: statIfPresent(memberFile(home, projectId, name))?.mtimeMs ?? 0,
  }));
}

/** The other folders of a projectId that a clone has a right to, such as that of a clone which changed its remote first. */
export function foldersOfSameProject(places: Clone, projectId: string, ownName: string): string[] {
  const me = memberFor(places);
  return foldersFor(places.home, projectId).filter(
    (name) => name !== ownName && membersOf(places.home, name).some((other) => isSameProject(places, me, other)),
  );
}

/** The folder that a clone uses, or would join, for a project that is not being opened. Nothing is written. */
export function existingPrivateFolder(places: Clone, projectId: string): string | undefined {
  const { home, stateDir } = places;
  const used = foldersFor(home, projectId).find((folder) => readMember(home, folder, basename(stateDir)));
  return used ?? foldersOfSameProject(places, projectId, "")[0];
}

function dropMember(home: string, folder: string, { name }: Member): void {
  try {
    removeFile(memberFile(home, folder, name));
  } catch {
    // A sandbox may forbid this. The next process that can write here comes to the same result.
  }
}

/** `change` says if this clone uses the folder for the first time, or has been moved or given another remote. */
export function choosePrivateFolder(places: Clone, projectId: string): { name: string; change?: "new" | "moved" } {
  const { home } = places;
  const me = memberFor(places);
  const isCurrent = (folder: string): boolean => {
    const entry = readMember(home, folder, me.name);
    return entry !== undefined && entry.gitDir === me.gitDir && entry.remote === me.remote;
  };
  if (isCurrent(projectId)) return { name: projectId };
  const current = foldersFor(home, projectId).find(isCurrent);
  if (current) return { name: current };

  const name = findFolder(places, projectId, me) ?? newFolderName(projectId, me);
  const isNew = !readMember(home, name, me.name);
  const isWritten = writeIfPossible(memberFile(home, name, me.name), JSON.stringify(me), { secret: true });
  return isWritten ? { name, change: isNew ? "new" : "moved" } : { name };
}

/** A clone may leave a folder that is named for it, so the name also depends on its remote. */
function newFolderName(projectId: string, me: Member): string {
  return projectId + SEPARATOR + derivedId(`${me.name}\n${me.remote}`);
}

/** The other private folders of this projectId that hold anything, each with the projects that use it. */
export function otherFolders({ home, privateName }: Places): { name: string; roots: string[] }[] {
  const [projectId = ""] = privateName.split(SEPARATOR);
  return foldersFor(home, projectId)
    .filter((name) => name !== privateName && hasContent(home, name))
    .map((name) => ({ name, roots: membersOf(home, name).map(({ root }) => root) }));
}

/** Tells a copy of a project that it gets none of the original's private memory. The original gets no notice. */
export function separationNotice(places: Places): Problem | undefined {
  const [original] = places.privateName.includes(SEPARATOR) ? otherFolders(places) : [];
  if (!original) return undefined;
  const [root] = original.roots;
  return {
    code: "kept-apart",
    path: CONFIG_PATH,
    message: root
      ? `This project has the id of ${root} but not its git remote, so their private records and chats are kept apart.`
      : "Private records and chats with this project's id were saved from another clone, whose git remote is not known, so they are kept apart.",
    fix: "That is right for a fork or a copy of a template. If they are one project, give both the same remote, or run `memslip join` here.",
    plain:
      "That is right for a fork or a copy of a template. If they are one project, give both the same remote, or join them.",
    action: { operation: "join", input: {} },
  };
}

/** The state folders that can hold text of a scope: those of the project's clones, or for `global` every one. */
export function stateDirsOf({ home, stateDir, privateName }: Places, scope: Scope): string[] {
  const dirs =
    scope === "global"
      ? allStateDirs(home)
      : membersOf(home, privateName).map(({ name }) => join(clonesFolder(home), name));
  return [...new Set([stateDir, ...dirs])];
}

/** The folders of `stateDirsOf`, and those of the other projects in the same clones, whose sessions get this one's rules. */
export function stateDirsAround(places: Places, scope: Scope): string[] {
  const own = stateDirsOf(places, scope);
  const cloneIds = new Set(own.map((dir) => basename(dir).split("-")[0]));
  return [
    ...new Set([...own, ...allStateDirs(places.home).filter((dir) => cloneIds.has(basename(dir).split("-")[0]))]),
  ];
}
