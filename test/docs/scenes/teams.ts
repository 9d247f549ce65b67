export default {
  shop(project) {
    project.write("src/pool.ts", "export const POOL_SIZE = 20;\n");
    project.commit();
  },
};
