import { startUi } from "../../support/ui.ts";

export default {
  async started(project) {
    const { printed } = await startUi(project);
    return `$ memslip ui\n${printed}`;
  },
};
