/** `request`: seeds or checks a back end. */
import * as z from "zod";
import { Failure, messageOf } from "../core/failure.ts";
import { resolve } from "../core/path.ts";
import { shorten } from "../core/shorten.ts";
import { type HttpResponse, requestOnce } from "../drivers/http_request.ts";
import type { Context } from "../runner/context.ts";
import { quote, tidy } from "../screen/text.ts";
import { unlessAbsent } from "../workspace/files.ts";
import { rejected } from "./arguments.ts";
import { definePlainVerb, type Verb } from "./verb.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const TIMEOUT_MS = 30_000;
const LONGEST_BODY = 2000;
const LONGEST_EXCERPT = 300;

const REQUEST = z.strictObject({
  method: z.string().describe(METHODS.join(", ")),
  url: z.string().min(1).describe("An http or https address. A redirect is not followed"),
  body: z.string().optional().describe("The body. JSON gets its content type"),
  file: z.string().min(1).optional().describe("A file to send as the body"),
  header: z.array(z.string().regex(/^[\w-]+:/, "must be NAME:VALUE")).default([])
    .describe("A header, NAME:VALUE"),
  status: z.int().min(100).max(599).optional().describe("The status to expect (default: any 2xx)"),
  body_contains: z.string().min(1).optional().describe("A text that the reply must contain"),
  capture: z.array(z.string().regex(/^[A-Za-z_]\w*=./, "must be NAME=PATH")).default([])
    .describe(
      "NAME=PATH: a variable from the reply's JSON (items.0.id), header:NAME, or . for the body",
    ),
  timeout_ms: z.int().min(1).max(600_000).optional().describe("How long to wait (default: 30000)"),
});

type RequestArgs = z.output<typeof REQUEST>;

export const request: Verb = definePlainVerb({
  name: "request",
  summary: "Send one HTTP request, check its status, and capture values from the reply",
  examples: [
    `mauto request POST http://localhost:3000/api/orders --body '{"item":"mug"}' --status 201 --capture ORDER=id`,
    "mauto request GET http://localhost:3000/api/orders/7 --body-contains paid",
  ],
  args: REQUEST,
  positionals: ["method", "url"],
  effect: "writes",

  async run(args, context) {
    const { address, init } = requestIn(args, context);
    const wait = { timeoutMs: args.timeout_ms ?? TIMEOUT_MS, signal: context.signal };
    const response = await requestOnce(address, init, wait).catch((error) => {
      context.signal.throwIfAborted();
      throw new Failure("REQUEST_FAILED", messageOf(error));
    });
    const { status, body } = response;
    const name = `${init.method} ${address.origin}${address.pathname}`;
    const failure = (why: string) => {
      const excerpt = shorten(tidy(withoutTokens(body, context)), LONGEST_EXCERPT);
      const message = `${name} ${why}${excerpt && `. It said: ${excerpt}`}`;
      return new Failure("TEST_FAILED", message, { details: { status } });
    };
    if (args.status === undefined ? !response.ok : status !== args.status) {
      throw failure(`answered ${status}, not ${args.status ?? "2xx"}`);
    }
    if (args.body_contains !== undefined && !body.includes(args.body_contains)) {
      throw failure(`does not contain ${quote(args.body_contains)}`);
    }
    const captured = args.capture.map((pair) => {
      const [variable, path] = splitAt(pair, "=");
      const value = valueAt(response, path);
      if (value === undefined) throw failure(`has no value at ${path}`);
      context.setVariable?.(variable, value);
      return [variable, value];
    });
    const more = captured.length > 0
      ? { captured: Object.fromEntries(captured) }
      : { body: shorten(body, LONGEST_BODY) };
    return { data: { http_status: status, ...more } };
  },
});

function splitAt(text: string, mark: string): [string, string] {
  const at = text.indexOf(mark);
  return [text.slice(0, at), text.slice(at + 1).trim()];
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function requestIn(args: RequestArgs, { cwd, host: { secrets } }: Context) {
  const method = args.method.toUpperCase();
  if (!METHODS.includes(method)) {
    throw rejected(request, "method", `<method> must be one of ${METHODS.join(", ")}`, METHODS);
  }
  const address = URL.parse(args.url);
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw rejected(request, "url", "the address must start with http:// or https://");
  }
  if (args.body !== undefined && args.file !== undefined) {
    throw rejected(request, "file", "give --body or --file, not both");
  }
  const path = args.file && resolve(cwd, args.file);
  if (path && !unlessAbsent(() => Deno.statSync(path))?.isFile) {
    throw rejected(request, "file", `there is no file at ${path}`);
  }
  const body = path ? Deno.readFileSync(path) : args.body;
  if (body !== undefined && (method === "GET" || method === "HEAD")) {
    throw rejected(request, "body", `${method} takes no body`);
  }
  const headers = new Headers();
  for (const [name, value] of args.header.map((it) => splitAt(it, ":"))) {
    if (/authorization$/i.test(name)) secrets.add(value.replace(/^\w+ +/, ""));
    secrets.addVariable(name, value);
    try {
      headers.append(name, value);
    } catch {
      throw rejected(
        request,
        "header",
        `${name} contains a line break or a character outside Latin-1`,
      );
    }
  }
  const isJson = path ? /\.json$/i.test(path) : jsonIn(args.body ?? "") instanceof Object;
  if (isJson && !headers.has("content-type")) headers.set("content-type", "application/json");
  return { address, init: { method, headers, body, redirect: "manual" as const } };
}

/** A reply that is quoted in a report may hold a token that the test never named. */
function withoutTokens(body: string, { host }: Context): string {
  const secrets = host.secrets.forTest();
  JSON.stringify(jsonIn(body), (key, value) => {
    if (typeof value === "string") secrets.addVariable(key, value);
    return value;
  });
  return secrets.maskText(body);
}

function valueAt({ body, headers }: HttpResponse, path: string): string | undefined {
  if (path === ".") return body;
  const header = /^header:(.+)/i.exec(path)?.[1].trim().toLowerCase();
  if (header) return new Map(Object.entries(headers)).get(header);
  let value: unknown;
  try {
    // An id of 19 digits must not be rounded.
    value = JSON.parse(
      body,
      (_, it, { source }: { source?: string } = {}) =>
        typeof it === "number" && !Number.isSafeInteger(Math.trunc(it)) ? source : it,
    );
  } catch {
    return undefined;
  }
  for (const key of path.replace(/^\$/, "").split(/[.[\]]/).filter(Boolean)) {
    value = value instanceof Object && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  }
  if (value === undefined || value === null) return;
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
