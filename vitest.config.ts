import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const shared = { setupFiles: ["test/support/setup.ts"], testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // The default leaves a core idle, which doubles the time on two.
    maxWorkers: availableParallelism(),
    projects: [
      {
        test: {
          ...shared,
          name: "product",
          // Loading the source anew for each file would take longer than most files' tests.
          isolate: false,
          unstubEnvs: true,
          unstubGlobals: true,
          include: ["src/**/*.test.ts", "test/*.test.ts", "test/{core,features,surfaces,package,docs}/**/*.test.ts"],
        },
      },
      { test: { ...shared, name: "browser", include: ["test/browser/*.test.ts"] } },
      { test: { ...shared, name: "stress", include: ["test/stress/*.test.ts"], testTimeout: 900_000 } },
      { test: { ...shared, name: "clients", include: ["test/clients/*.test.ts"], testTimeout: 300_000 } },
    ],
  },
});
