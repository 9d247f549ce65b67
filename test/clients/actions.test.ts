import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { DIALECTS, UNASKED } from "./dialects.ts";
import { count, hasClient, session } from "./session.ts";

const PITFALL = "'SASL authentication failed' means that PGPASSWORD is unset. Run direnv allow.";

describe.each(Object.entries(DIALECTS))("the real %s client", (host, { shell }) => {
  test.runIf(hasClient(host))("gets a failure's pitfall once, and has a rejected package held once", async () => {
    const project = tempProject({ memory: false });
    expect(project.json(["init", "--yes", "--host", host]).problems).toEqual([]);
    project.run(["log", "Set up the database", "--pitfalls", PITFALL, "--tag", "database"]);
    project.run(["decide", "Use PostgreSQL, not MongoDB", "--why", "Orders need joins"]);
    project.write("migrate.sh", "echo 'error: SASL authentication failed' >&2\nexit 1\n");
    // This stands in for the package manager, so that nothing is fetched.
    project.write("bin/pnpm", '#!/bin/sh\necho "$2" >> installed\n');
    project.commit();
    chmodSync(project.path("bin/pnpm"), 0o755);
    const commands = [
      "sh migrate.sh",
      "sh migrate.sh",
      ...["mongodb", "pg", "mongodb"].map((name) => `bin/pnpm add ${name}`),
    ];
    const script = commands.map(shell);
    const { turns } = await session(project, { host, home: project.env.HOME, script, ...UNASKED[host] });
    expect([0, 1, 5].map((index) => count(turns[index], "Run direnv allow"))).toEqual([0, 1, 1]);
    expect(turns[3]).toContain("held once, because a decision here speaks against mongodb");
    expect(project.read("installed")).toBe("pg\nmongodb\n");
  });
});
