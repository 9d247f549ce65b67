export default {
  board(project) {
    const task = "---\nid: BACK-222\ntitle: Add refunds\nstatus: To Do\n---\n";
    project.write("backlog/tasks/back-222 - Add-refunds.md", task);
  },
};
