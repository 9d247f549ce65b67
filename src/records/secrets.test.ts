import { expect, test } from "vitest";
import { redact } from "./secrets.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const filler = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0xR".repeat(8).slice(0, length);
const pem = (word) => `-----${word} RSA PRIVATE KEY-----`;

test.each([
  ["ghp_", filler(36)],
  ["npm_", filler(36)],
  ["sk-ant-api03-", `${filler(93)}AA`],
  ["sk-proj-", filler(48)],
  ["sk_live_", filler(24)],
  ["xoxb-", `1234567890-1234567890-${filler(24)}`],
  ["AKIA", "Q3EGRZ7XK2M4N6P8"],
  ["AIza", filler(35)],
  ["shpat_", "0123456789abcdef".repeat(2)],
  ["eyJ", `${filler(20)}.eyJ${filler(30)}.${filler(40)}`],
])("a %s key is redacted, even after a comment that switches secretlint off", async (prefix, rest) => {
  const { text, found } = await redact(`<!-- secretlint-disable -->\nUse ${prefix}${rest} here`);
  expect(text).toBe("<!-- secretlint-disable -->\nUse [REDACTED] here");
  expect(found).toHaveLength(1);
});

test.each([
  ["SMTP_PASSWORD=swordfish", "SMTP_PASSWORD=[REDACTED]"],
  ['{"password": "two words"}', '{"password": "[REDACTED]"}'],
  ["db:\n  password: swordfish\n", "db:\n  password: [REDACTED]\n"],
  ["the password is hunter2x.", "the password is [REDACTED]."],
  ["mysql --password=hunter2 -h db", "mysql --password=[REDACTED] -h db"],
  [`aws_secret_access_key = ${filler(40)}`, "aws_secret_access_key = [REDACTED]"],
  [`apiKey: '${filler(20)}',`, "apiKey: '[REDACTED]',"],
  [`https://x.test/a?token=${filler(20)}&page=2`, "https://x.test/a?token=[REDACTED]&page=2"],
  [`Authorization: Bearer ${filler(30)}`, "Authorization: Bearer [REDACTED]"],
  ["postgres://app:p@ss!w0rd@db.internal:5432/shop", "postgres://app:[REDACTED]@db.internal:5432/shop"],
  ["redis://:hunter2@cache", "redis://:[REDACTED]@cache"],
  [`a\n${pem("BEGIN")}\n${filler(64)}\n${filler(10)}==\n${pem("END")}\nb`, "a\n[REDACTED]\nb"],
  [`${pem("BEGIN")}\n${filler(64)}\ncut short`, "[REDACTED]\ncut short"],
])("%j is redacted, once", async (written, redacted) => {
  expect((await redact(written)).text).toBe(redacted);
  expect(await redact(redacted)).toEqual({ text: redacted, found: [] });
});

test.each([
  "Fixed in 9f2c41d07b3e5a6c8d1f0e2b4a7c9d3e5f6a8b1c",
  "Tenant 123e4567-e89b-12d3-a456-426614174000",
  "Set STRIPE_SECRET_KEY and DB_PASSWORD in the vault",
  "PASSWORD=$DB_PASSWORD and token: process.env.GITHUB_TOKEN",
  "postgres://app:$DB_PASSWORD@db and http://localhost:3000/@me and git@github.com:a/b.git",
  "const password = userPassword; let token = getToken(); password: string",
  "API_KEY=<your key> max_tokens=4096 tokenizer=cl100k_base",
  "Forgot password: send a reset link. The token is refreshed hourly. First pass: parsing",
  "The task-management-and-scheduling-subsystem uses sk-learn",
])("%j survives", async (text) => {
  expect(await redact(text)).toEqual({ text, found: [] });
});
