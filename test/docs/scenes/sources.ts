import { mkdirSync } from "node:fs";
import { scaffold } from "../../../src/features/setup/scaffold.ts";
import { projectAt } from "../../support/project.ts";

export default {
  async conventions(project, kept) {
    const root = project.path("../conventions");
    mkdirSync(root);
    kept.source = projectAt(root, project.machine);
    kept.source.git("init", "-q");
    scaffold(root, { timezone: "UTC" });
    await kept.source.memory.rule({ text: "Deploy only on weekdays" });
    kept.source.commit();
  },
  async newConvention(_, { source }) {
    await source.memory.rule({ text: "Every endpoint needs a rate limit" });
    source.commit();
  },
};
