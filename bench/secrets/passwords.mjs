// Seeded passwords in the alphabets and lengths of real generators, and places where people write them.
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const DIGITS = "0123456789";
const ALPHANUMERIC = LOWER + LOWER.toUpperCase() + DIGITS;
const PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

const GENERATORS = {
  "Terraform's random_password": [`${ALPHANUMERIC}!@#$%&*()-_=+[]{}<>:?`, [16, 20, 32]],
  "Django's SECRET_KEY": [`${LOWER}${DIGITS}!@#$%^&*(-_=+)`, [50]],
  "Bitwarden, with signs": [`${ALPHANUMERIC}!@#$%^&*`, [14, 20]],
  "pwgen -s": [ALPHANUMERIC, [8, 12, 16]],
  "pwgen -sy, AWS Secrets Manager": [ALPHANUMERIC + PUNCTUATION, [12, 20, 32]],
  "openssl rand -base64": [`${ALPHANUMERIC}+/`, [16, 24, 44]],
  "openssl rand -hex": ["0123456789abcdef", [16, 32, 64]],
  "Python's token_urlsafe": [`${ALPHANUMERIC}-_`, [22, 43]],
};

const singleQuoted = (value) => `'${value.replaceAll("'", "'\\''")}'`;
const json = JSON.stringify;

const PLACES = [
  (value) => `DB_PASSWORD=${value}`,
  (value) => `export SECRET_KEY=${singleQuoted(value)}`,
  (value) => `API_TOKEN_STAGING=${json(value)}`,
  (value) => `db:\n  password: ${value}\n  port: 5432`,
  (value) => `- name: SMTP_PASSWORD\n  value: ${json(value)}`,
  (value) => json({ user: "app", clientSecret: value, port: 5432 }),
  (value) => json({ command: `curl -d ${json({ password: value })}` }),
  (value) => `const apiKey: string = ${json(value)};`,
  (value) => `connect(user="app", password=${json(value)})`,
  (value) => `[client]\npassword = ${value}`,
  (value) => `<password>${value}</password>`,
  (value) => `CREATE ROLE app WITH PASSWORD '${value.replaceAll("'", "''")}';`,
  (value) => `ENV ADMIN_PASSWORD ${value}`,
  (value) => `deploy --api-key ${singleQuoted(value)} --verbose`,
  (value) => `mysql -u root -p${singleQuoted(value)} shop`,
  (value) => `X-Api-Key: ${value}`,
  (value) => `postgres://app:${value}@db.example.com:5432/shop`,
  (value) => `https://example.com/hook?access_token=${encodeURIComponent(value)}&page=2`,
  (value) => `The password for staging is ${value} until Friday.`,
  (value) => `Log in as admin, password: ${value}`,
];

/** `count` passwords, each written in one place. */
export function passwordsInPlaces(count, seed) {
  let state = seed;
  const pick = (choices) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)];
  };
  return Array.from({ length: count }, (_, index) => {
    const generator = pick(Object.keys(GENERATORS));
    const [alphabet, lengths] = GENERATORS[generator];
    const password = Array.from({ length: pick(lengths) }, () => pick(alphabet)).join("");
    const place = PLACES[index % PLACES.length];
    return { generator, password, text: place(password), frame: place("") };
  });
}

/** Whether four characters in a row of the password are left, other than those that its place has anyway. */
export function survives({ password, frame }, redacted) {
  const rest = redacted.replaceAll("[REDACTED]", "\n");
  const parts = Array.from({ length: password.length - 3 }, (_, at) => password.slice(at, at + 4));
  return parts.some((part) => rest.includes(part) && !frame.includes(part));
}
