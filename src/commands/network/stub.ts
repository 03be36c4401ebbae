/** `network stub`. */
import * as z from "zod";
import { bytesOf } from "../../core/bytes.ts";
import { extname, resolve } from "../../core/path.ts";
import { type Answer, type Header, headerOf } from "../../core/traffic.ts";
import { UrlGlob } from "../../network/glob.ts";
import { Stub } from "../../network/stub.ts";
import { decodeText, readUserFile } from "../../parsing/text.ts";
import { flagOf, rejected } from "../arguments.ts";
import { milliseconds } from "../device/selector.ts";
import { defineVerb } from "../verb.ts";
import { GLOB, GLOB_HELP, METHOD, WITH_GLOB } from "./arguments.ts";

const HEADER = /^([\w!#$%&'*+.^`|~-]+) *: *([\t -~]*)$/;
const JSON_TYPE = "application/json";
const TYPES = new Map(Object.entries({
  ".json": JSON_TYPE,
  ".html": "text/html; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".xml": "application/xml",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".webp": "image/webp",
  ".pdf": "application/pdf",
}));
const OF_A_RESPONSE = ["status", "body", "file", "header"] as const;

const ARGS = z.strictObject({
  url: GLOB.describe(GLOB_HELP),
  method: METHOD,
  status: z.int().min(200).max(599).optional().describe("The status to answer with (default: 200)"),
  body: z.string().optional().describe("The response's body"),
  file: z.string().min(1).optional().describe("A file that holds the response's body"),
  header: z.array(z.string().regex(HEADER, "must be NAME:VALUE, in ASCII")).optional()
    .describe("A response header, as NAME:VALUE"),
  delay_ms: milliseconds.describe(
    "Wait this long first. Alone, it delays the real server's answer",
  ),
  abort: z.boolean().optional().describe("Break the connection instead of answering"),
  times: z.int().min(1).optional().describe("Answer only this many requests"),
});
type Args = z.output<typeof ARGS>;

const ABOUT = {
  name: "network stub",
  examples: [
    'mauto network stub "**/api/orders" --method POST --status 500',
    'mauto network stub "**/api/products" --file products.json --delay-ms 2000',
  ],
};

export const networkStub = defineVerb({
  ...ABOUT,
  ...WITH_GLOB,
  summary: "Answer the app's matching requests. The latest stub wins",
  args: ARGS,
  positionals: ["url"],
  effect: "change",
  outlastsCall: true,
  check(args) {
    WITH_GLOB.check(args);
    const refuse = (key: string, other: string) =>
      rejected(ABOUT, key, `${flagOf(key)} and ${flagOf(other)} cannot be given together`);
    if (args.body !== undefined && args.file !== undefined) throw refuse("body", "file");
    const given = OF_A_RESPONSE.find((key) => args[key] !== undefined);
    if (args.abort && given) throw refuse("abort", given);
  },
  prepare: (args, { cwd }) => void answerOf(args, cwd),
  async run(args, context) {
    const rule = new Stub(new UrlGlob(args.url), {
      method: args.method?.toUpperCase(),
      answer: answerOf(args, context.cwd),
      delayMs: args.delay_ms,
      times: args.times,
    });
    const { via } = await context.session.perform({
      kind: "addNetworkRule",
      rule,
      caller: context,
    });
    return { data: { stub: args.url, via } };
  },
});

function answerOf(args: Args, cwd: string): Answer {
  if (args.abort) return "abort";
  if (args.delay_ms && OF_A_RESPONSE.every((key) => args[key] === undefined)) return "pass";
  const { body, type } = args.file === undefined ? textBody(args.body) : fileBody(args.file, cwd);
  const headers = (args.header ?? []).map((line) => HEADER.exec(line)!.slice(1) as Header);
  const usual: Header[] = [
    ["Content-Type", type],
    // A cached answer would outlive the stub.
    ["Cache-Control", "no-store"],
  ];
  headers.push(...usual.filter(([name]) => headerOf(headers, name.toLowerCase()) === undefined));
  return { status: args.status ?? 200, headers, body };
}

/** Broken JSON is JSON too: a test may want to see the app meet it. */
function textBody(text = "") {
  const extension = /^\s*[[{]/.test(text) ? ".json" : /^\s*</.test(text) ? ".html" : ".txt";
  return { body: bytesOf(text), type: TYPES.get(extension)! };
}

function fileBody(file: string, cwd: string) {
  const bytes = readUserFile(resolve(cwd, file), file, "httpBodyBytes");
  const type = TYPES.get(extname(file).toLowerCase()) ?? "application/octet-stream";
  // An editor's byte order mark would break the app's JSON parser.
  return { body: type === JSON_TYPE ? bytesOf(decodeText(bytes, file)) : bytes, type };
}
