import { mockModel } from "../../support/model.ts";

export default {
  async question(project) {
    const model = await mockModel(() => ({ text: "PostgreSQL, because orders need transactions." }));
    await project.memory.decide({ text: "Use PostgreSQL", why: "Orders need transactions" });
    const env = { MEMSLIP_MODEL: "mock", MEMSLIP_MODEL_URL: model.url };
    const input = "Which database do we use?";
    const { stdout, stderr } = await project.start(["chat"], { env, input });
    return `$ echo "${input}" | memslip chat\n${stdout}${stderr}`;
  },
};
