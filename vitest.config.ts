import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const shared = { setupFiles: ["test/support/setup.ts"], testTimeout: 120_000, hookTimeout: 300_000 };

const inReusedWorkers = {
  ...shared,
  // Loading the source anew for each file would take longer than most files' tests.
  isolate: false,
  unstubEnvs: true,
  unstubGlobals: true,
  // A small heap is collected often, which frees closed databases. See test/support/setup.ts.
  execArgv: ["--heap-growing-percent=20"],
};

/** These start the built command or git many times, and together take longer than all the others. */
const SLOW = [
  "test/core/{cache,endpoints,hook-command,hosts,ignored-files,projects-apart,systems,trust}.test.ts",
  "test/features/{setup,sources}/*.test.ts",
  "test/features/branches/{ends,review}.test.ts",
  "test/features/check/layouts.test.ts",
  "test/features/forget/forgetting.test.ts",
  "test/features/hooks/{hook-under-strain,slow-inputs}.test.ts",
  "test/features/import/{host-rules,import-chats,private-sources,wild-import}.test.ts",
  "test/features/learn/synthesis.test.ts",
  "test/features/search/meaning.test.ts",
  "test/features/sessions/session-folders.test.ts",
  "test/features/tasks/{trackers,undo}.test.ts",
  "test/surfaces/{chat,served-hooks}.test.ts",
];

export default defineConfig({
  test: {
    // The default leaves a core idle, which doubles the time on two.
    maxWorkers: availableParallelism(),
    projects: [
      {
        test: {
          ...inReusedWorkers,
          name: "product",
          include: ["src/**/*.test.ts", "test/*.test.ts", "test/{core,features,surfaces,package,docs}/**/*.test.ts"],
          exclude: SLOW,
        },
      },
      { test: { ...inReusedWorkers, name: "slow", include: SLOW } },
      { test: { ...shared, name: "browser", include: ["test/browser/*.test.ts"] } },
      { test: { ...shared, name: "stress", include: ["test/stress/*.test.ts"], testTimeout: 900_000 } },
      { test: { ...shared, name: "clients", include: ["test/clients/*.test.ts"], testTimeout: 300_000 } },
    ],
  },
});
