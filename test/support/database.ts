import { onTestFinished } from "vitest";
import { openDatabase } from "../../src/core/store/sqlite.ts";

/** Opens a database as another process would, until the test ends. */
export function otherConnection(path) {
  const database = openDatabase(path, 0);
  onTestFinished(() => database.close());
  return database;
}
