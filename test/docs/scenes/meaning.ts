import { mockModel } from "../../support/model.ts";

/** Texts about refunds point one way, and all others another. */
const vectorOf = (text) => (/refund|money back/i.test(text) ? [1, 0.2] : [0.2, 1]);

export default {
  async search(project) {
    const model = await mockModel(({ input }) => ({ vectors: input.map(vectorOf) }));
    project.write(".memory/knowledge/refunds.md", "# Refunds\n\nA refund takes five days.\n");
    const env = { MEMSLIP_EMBEDDINGS: "mock", MEMSLIP_EMBEDDINGS_URL: model.url };
    const { stdout, stderr } = await project.start(["search", "getting money back"], { env });
    return `$ memslip search "getting money back"\n${stderr}${stdout}`;
  },
};
