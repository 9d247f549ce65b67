import { expect, test } from "vitest";
import { rejectedNames } from "./rejected.ts";

test.each([
  ["Use PostgreSQL, not MongoDB", "", "mongodb", "postgresql"],
  ["Use pnpm, never npm or yarn", "", "yarn", "pnpm"],
  ["Vitest over Jest", "", "jest", "vitest"],
  ["Don't add `moment`; use date-fns", "", "moment", "date-fns"],
  ["Jobs run on BullMQ", "Why: Kafka and SQS were too much to operate.", "kafka", "bullmq"],
  ["Use urql", "We picked it instead of @apollo/client.", "@apollo/client", "urql"],
  ["Use Zod", "## Alternatives considered\n\n- Yup: weak types\n- Zod\n\n## Notes\n\n- Joi", "yup", "zod"],
  ["Use Zod", "## Alternatives considered\n\n- Yup\n\n## Notes\n\n- Joi", "yup", "joi"],
  ["Use Redis", "Redis is not free to run, but Memcached lacks lists.", "memcached", "redis"],
  [
    "Queue",
    "## Considered Options\n\n- Kafka\n- RabbitMQ\n\n## Decision\n\nWe will go with RabbitMQ.",
    "kafka",
    "rabbitmq",
  ],
  [
    "Tests",
    "## Alternatives\n\n| Cypress | slow |\n| Playwright | fine |\n\n## Decision\n\nPlaywright. It runs WebKit.",
    "cypress",
    "playwright",
  ],
  ["Don't use lodash, underscore", "Errors are not debug output.", "underscore", "debug"],
  ["Use Ruff instead of Black + isort + flake8", "storybook broke on it", "flake8", "storybook"],
  ["数据库用 PostgreSQL，不用 MongoDB", "", "mongodb", "postgresql"],
])("%s: %j turns down %s and not %s", (title, body, rejected, kept) => {
  const names = [...rejectedNames({ title, body })];
  expect(names).toContain(rejected);
  expect(names).not.toContain(kept);
});
