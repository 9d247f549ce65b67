import fc from "fast-check";
import { expect, test } from "vitest";
import { passwordsInPlaces, survives } from "../../../../bench/secrets/passwords.mjs";
import { findSecrets, redact } from "./secrets.ts";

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
  ["gsk_", filler(52)],
  ["ntn_", `12345678901${filler(35)}`],
  ["hvs.", filler(95)],
  ["vcp_", filler(24)],
  ["dapi", "0123456789abcdef".repeat(2)],
  ["dckr_pat_", filler(27)],
  ["figd_", filler(40)],
  ["cfut_", `${filler(40)}0123abcd`],
  ["tskey-", `auth-${filler(12)}-${filler(32)}`],
  ["glsa_", `${filler(32)}_0123abcd`],
  ["ghs_", `12345_eyJ${filler(20)}.eyJ${filler(30)}.${filler(40)}`],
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
  ["the password is sunshine", "the password is [REDACTED]"],
  ["The password for staging is now Marmalade. Log in.", "The password for staging is now [REDACTED]. Log in."],
  ["The admin password was dragon, I think", "The admin password was [REDACTED], I think"],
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
  'Always pass credentials: "same-origin" to fetch',
  "Use the design token: color-primary-500 for buttons",
  'Error text for a wrong password: "Email or password is incorrect"',
  "const password = await prompt();\nconnect(user=user, password=db_password)",
  "the password is argon2id",
  "The password is weak. The password was rotated, and the password is configurable.",
  "Fail if the password is empty, or the password is too short. Reset your password to continue.",
  "The password is part of the URL",
  "The type of `password` is Buffer.",
  "api_key=openai_api_key",
  'existingSecret: "postgres-credentials"',
  'forgotPassword: "Forgot your password?"',
  "class User:\n  password: SecretStr\n",
  "pass=120 fail=3",
  "PWD=/app",
  "const keys2 = Object.keys(obj2);",
  "const TOKEN = /^[a-f.~-]+={0,2}$/;",
  "const GRANT_TYPE_REFRESH_TOKEN = 'refresh_token';",
  "cancellationToken=CancellationToken.None",
  String.raw`"details": "const apiKey = process.env.SHOP_KEY;\n  this.token = token;\n  start();"`,
  'print("Password: " + typed + "!")',
  "password: z.string().min(8),",
  'API_KEY=os.environ["API_KEY"]',
  `token: \${{ secrets.GITHUB_TOKEN }}`,
  "PASSWORD_MIN_LENGTH=12\nTOKEN_URL=https://example.com/oauth2/token",
  "Usage: login <user> <password> [--token TOKEN]",
  "Pass --password to set it, and mysql -p shop to be asked",
  "postgres://user:password@localhost and http://localhost:5173/@fs/a.ts",
  "Authorization: Bearer $TOKEN",
  `cache_key: ${filler(32)}`,
  'const fields = ["password", "email"];',
  "密码是必填项，密码：至少8位",
])("%j survives", async (text) => {
  expect(await redact(text)).toEqual({ text, found: [] });
});

const HEX = "9f8c2a71d04b4e6f8a3c5d7e1b2f4a60";

// The secret is between « and ».
test.each([
  'DB_PASSWORD="«aB3(kd92!Lm»"',
  "DB_PASSWORD=«xK9[mP2vL8qW»",
  "DB_PASSWORD=«summer.rain2024»",
  'DB_PASSWORD=«$k9Q"x;7,b)»',
  "DB_PASSWORD_STAGING=«Tr0ub4dor3x»",
  `DB_PASSWORD=\${DB_PASSWORD:-«devpass1»}`,
  "gh secret set DB_PASSWORD --body «Tr0ub4dor3x»",
  "Staging credentials: admin / «Tr0ub4dor3x»",
  "DB_PW=«swordfish» npm start",
  ...["STRIPE_KEY", "SUPABASE_SERVICE_ROLE_KEY", "API_KEY_OPENAI", "GITHUB_TOKEN_CI"].map((name) => `${name}=«${HEX}»`),
  "mongodb+srv://u:«Tr0ub(4dor3x»@c.example.net",
  "https://ci:«a/b@c#9Z»@registry.example.com/@shop/ui",
  'password           = "«Tr0ub4dor3x»"',
  `const apiKey: string = "«${HEX}»"`,
  String.raw`curl -d "{\"password\":\"«Tr0ub4dor3x»\"}"`,
  String.raw`{"env":"A=1\nDB_PASSWORD=«Tr0ub4dor3x»\nB=2"}`,
  String.raw`{"text":"Use\n«ghp_${filler(36)}»\nhere"}`,
  "- name: DB_PASSWORD\n  value: «swordfish»\n- name: PORT",
  "password: |\n  «Tr0ub4dor3x»\nport: 1",
  "passphrase: «correct horse battery staple»",
  "<password>«swordfish»</password>",
  '<add key="ApiKey" value="«Tr0ub4dor3x»"/>',
  "Server=db;Password=«Tr0ub4dor3x»;Encrypt=true",
  "ENV DB_PASSWORD «swordfish»",
  "define('DB_PASSWORD', '«swordfish»');",
  'os.environ["API_KEY"] = "«Tr0ub4dor3x»"',
  "CREATE USER app WITH PASSWORD '«swordfish»';",
  "CREATE USER app IDENTIFIED BY '«swordfish»';",
  "mysql -u root -p«swordfish» shop",
  "curl -u admin:«swordfish» https://example.com",
  `deploy --token «${HEX}» --api-key «${HEX}» --password '«swordfish»'`,
  `Cookie: sessionid=«${HEX}»; theme=dark`,
  `curl -H "Authorization: «${HEX}»" example.com`,
  `API_KEY="«${filler(250)}${filler(250)}»" # long`,
  "The staging DB password is: «Tr0ub4dor3x»",
  "the password for staging is «Tr0ub4dor3x».",
  'the password is "«swordfish»"',
  "Set `DB_PASSWORD=«Tr0ub4dor3x»` first",
  "密码是 «Tr0ub4dor3x»",
  "数据库密码：«Tr0ub4dor3x»，请保密",
])("%j loses its secret and nothing else", async (marked) => {
  const redacted = marked.replace(/«.*?»/g, "[REDACTED]");
  expect((await redact(marked.replace(/[«»]/g, ""))).text).toBe(redacted);
  expect(await redact(redacted)).toEqual({ text: redacted, found: [] });
});

test.each([
  ["sure", `ghp_${filler(36)}`],
  ["sure", "DB_PASSWORD=Tr0ub4dor3x"],
  ["sure", `STRIPE_KEY=${HEX}`],
  ["doubtful", "POSTGRES_PASSWORD=postgres"],
  ["doubtful", 'the password is "swordfish"'],
  ["doubtful", `token: ${HEX}`],
  ["doubtful", `GITHUB_TOKEN=ghp_${"x".repeat(36)}`],
])("a match is %s in %j", async (grade, text) => {
  expect(await findSecrets(text)).toMatchObject([{ grade }]);
  expect((await redact(text, "sure")).text === text).toBe(grade === "doubtful");
});

test("none of 1,000 generated passwords survives under a telling name", async () => {
  const left = [];
  for (const each of passwordsInPlaces(1000, 1))
    if (survives(each, (await redact(each.text)).text)) left.push(each.text);
  expect(left).toEqual([]);
});

test("redacting twice changes nothing more", async () => {
  const names = ["password", "DB_PASSWORD", "token", "--api-key", "a://b:", "mysql -p", "<password>", "</password>"];
  const values = ["swordfish", "Tr0ub4dor3x", HEX, "[REDACTED]"];
  const signs = [..."=: \n\"'`@,;&()\\", ": ", " is ", "\\n"];
  const texts = fc.array(fc.constantFrom(...names, ...values, ...signs), { maxLength: 25, size: "max" });
  const holds = async (pieces) => {
    const { text } = await redact(pieces.join(""));
    expect(await redact(text)).toEqual({ text, found: [] });
  };
  await fc.assert(fc.asyncProperty(texts, holds), { numRuns: 2000, seed: 1 });
});
