const adr = (title, status, context) =>
  `# ${title}\n\nDate: 2026-03-04\n\n## Status\n\n${status}\n\n## Context\n\n${context}\n`;

export default {
  notes(project) {
    project.write("CLAUDE.md", "Use pnpm, never npm.\n");
    project.write("TASKS.md", "- [ ] Ship invoices\n- [ ] Add refunds\n");
    project.write("docs/adr/0001-use-postgresql.md", adr("Use PostgreSQL", "Accepted", "Orders need transactions."));
    project.write("../lessons.md", "- Payment webhooks can arrive twice\n");
  },
};
