import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { Project } from "../../core/project/project.ts";
import { MAX_RECORD_BYTES } from "../../core/records/limits.ts";
import { MemoryError, messageOf, usageError } from "../../core/records/memory-error.ts";
import { refusalOf } from "./access.ts";
import { adviceForPage } from "./advice.ts";
import { createCalls } from "./calls/calls.ts";
import type { Program } from "./program.ts";

const NONE = ["'none'"];
const SELF = ["'self'"];
const POLICY = {
  defaultSrc: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  connectSrc: SELF,
  imgSrc: SELF,
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
  requireTrustedTypesFor: ["'script'"],
};
const ASSETS = { "main.js": "text/javascript", "style.css": "text/css", "icon.svg": "image/svg+xml" };
const STATUSES: Readonly<Record<string, 404 | 409>> = { "not-found": 404, "changed-meanwhile": 409 };

const pageOf = (token: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>memslip</title>
<link rel="icon" href="/icon.svg?token=${token}">
<link rel="stylesheet" href="/style.css?token=${token}">
<script type="module" src="/main.js?token=${token}"></script>
<noscript>This page needs JavaScript.</noscript>
</html>
`;

export function createApp(project: Project, program: Program, token: string): Hono {
  const calls = new Map<string, (input: never) => Promise<unknown>>(Object.entries(createCalls(project, program)));
  const app = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false, xFrameOptions: "DENY" }));
  app.use(async (context, next) => {
    const { req } = context;
    context.header("cache-control", "no-store");
    const refusal = refusalOf(
      { host: req.header("host"), origin: req.header("origin"), token: req.query("token") },
      token,
    );
    return refusal ? context.text(refusal, 403) : await next();
  });
  app.get("/", (context) => context.html(pageOf(token)));
  for (const [name, type] of Object.entries(ASSETS)) {
    // The path is relative to dist/bin/cli/, where the bundled code runs.
    const content = readFileSync(new URL(`../../page/${name}`, import.meta.url), "utf8");
    app.get(`/${name}`, (context) => context.body(content, 200, { "content-type": `${type}; charset=utf-8` }));
  }
  const onError = (): never => {
    throw new MemoryError("too-large", "That is too large to save.", { hint: "Edit the file itself." });
  };
  app.post("/api/:name", bodyLimit({ maxSize: 4 * MAX_RECORD_BYTES, onError }), async (context) => {
    const call = calls.get(context.req.param("name"));
    const input: unknown = await context.req.json().catch(() => undefined);
    if (!call || !input || typeof input !== "object")
      throw usageError("The page's request was not understood.", "Reload the page.");
    return context.json((await call(input as never)) ?? null);
  });
  app.onError((error, context) => {
    const isKnown = error instanceof MemoryError;
    const { code, hint, action } = isKnown
      ? { code: error.code, hint: adviceForPage(error.hint, error), action: error.action }
      : { code: "failed", hint: "Try again." };
    return context.json(
      { error: { code, message: messageOf(error), hint, action } },
      STATUSES[code] ?? (isKnown ? 400 : 500),
    );
  });
  return app;
}
