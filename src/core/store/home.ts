import { join, resolve } from "node:path";

export function userHome(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || process.getBuiltinModule("node:os").homedir();
}

/** Where memslip keeps what belongs to this person. */
export function homeFolder(env: NodeJS.ProcessEnv): string {
  if (env.MEMSLIP_HOME) return resolve(env.MEMSLIP_HOME);
  if (process.platform === "win32") return join(env.LOCALAPPDATA || join(userHome(env), "AppData", "Local"), "memslip");
  if (process.platform === "darwin") return join(userHome(env), "Library", "Application Support", "memslip");
  return join(env.XDG_DATA_HOME || join(userHome(env), ".local", "share"), "memslip");
}

/** Another program's folder in the person's home, unless its variable moves it. */
export function ownFolder(env: NodeJS.ProcessEnv, variable: string, name: string): string {
  return env[variable] || join(userHome(env), name);
}
