import { agentIn } from "../../support/guards.ts";

export default {
  async featureBranch(project) {
    const { memory } = project;
    const noForce = await memory.rule({ text: "Never force a push", forbidCommand: "git push --force" });
    const named = await memory.rule({ text: "Named exports only", forbid: "export default" });
    project.write("src/price.ts", "export const price = 1;\n");
    project.commit();

    project.git("checkout", "-qb", "totals");
    project.remove(noForce.path);
    project.write(named.path, project.read(named.path).replace(/^forbid:.*\n/m, ""));
    await memory.decide({ text: "Keep totals in cents", why: "Floats drift" });
  },
  async commitWithoutLog(project) {
    const agent = agentIn(project);
    await agent.start();
    await agent.prompt("Round the totals");
    await agent.write("src/price.ts", "export const price = 100;\n");
    const { reason } = await agent.tryCommand('git commit -am "Round totals"');
    return reason;
  },
};
