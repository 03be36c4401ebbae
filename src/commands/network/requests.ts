/** `network expect`, `network log` and `network clear`. */
import * as z from "zod";
import { relative } from "../../core/path.ts";
import { UrlGlob } from "../../network/glob.ts";
import { lineOf, shownBody } from "../../network/log.ts";
import { Recording } from "../../network/recording.ts";
import { milliseconds } from "../device/selector.ts";
import { defineVerb } from "../verb.ts";
import { GLOB, GLOB_HELP, METHOD, WITH_GLOB } from "./arguments.ts";

const SHOWN_REQUESTS = 50;
const SHOWN_MATCHES = 5;
/** For all the bodies of one reply. */
const SHOWN_CHARACTERS = 20_000;

export const networkExpect = defineVerb({
  ...WITH_GLOB,
  name: "network expect",
  summary: "Wait until the app has sent a request, counted since the test began",
  examples: [
    'mauto network expect "**/api/orders" --method POST --body-contains "Blue mug" --count 1',
  ],
  args: z.strictObject({
    url: GLOB.describe(GLOB_HELP),
    method: METHOD,
    body_contains: z.string().min(1).optional().describe(
      "Only requests whose body contains this text",
    ),
    status: z.int().min(100).max(599).optional().describe(
      "Only requests answered with this status",
    ),
    count: z.int().min(0).optional().describe("Exactly this many (default: at least one)"),
    timeout_ms: milliseconds.describe("How long to wait (default: 5000)"),
  }),
  positionals: ["url"],
  effect: "read",
  async run({ url, method, body_contains, status, count, timeout_ms }, context) {
    const { requests } = await context.session.perform({
      kind: "expectRequest",
      glob: new UrlGlob(url),
      method: method?.toUpperCase(),
      bodyContains: body_contains,
      status,
      count,
      timeoutMs: timeout_ms,
      caller: context,
    });
    return { data: { count: requests.length, requests: requests.slice(-SHOWN_MATCHES) } };
  },
});

export const networkLog = defineVerb({
  name: "network log",
  summary: "List the app's requests, one line each. The first network verb starts the log",
  examples: ["mauto network log", 'mauto network log --url "**/api/**" --last 1 --body'],
  args: z.strictObject({
    url: GLOB.optional().describe("Only requests whose URL matches this glob"),
    last: z.int().min(1).default(SHOWN_REQUESTS).describe("How many of the latest to list"),
    body: z.boolean().optional().describe("Also give their bodies"),
  }),
  effect: "read",
  check: WITH_GLOB.check,
  usesNetwork: ({ url }) => ({ glob: url }),
  async run({ url, last, body }, context) {
    const glob = url === undefined ? undefined : new UrlGlob(url);
    const { entries, dropped, redactor } = await context.session.perform({
      kind: "readRequests",
      glob,
      caller: context,
    });
    const shown = entries.slice(-last);
    const longest = Math.ceil(SHOWN_CHARACTERS / (2 * shown.length));
    const requests = shown.map((entry) => {
      const line = lineOf(entry, redactor);
      if (!body) return line;
      const sent = shownBody(entry, "request", redactor, longest);
      return { line, sent, received: shownBody(entry, "response", redactor, longest) };
    });
    const earlier = entries.length - shown.length;
    return {
      data: { requests, earlier: earlier || undefined, dropped: dropped || undefined },
      hint: shown.length === 0 ? "None so far. Act in the app, then ask again." : undefined,
    };
  },
});

export const networkClear = defineVerb({
  name: "network clear",
  summary: "Drop the stubs, replays and the log, and finish the recordings",
  examples: ["mauto network clear", "mauto network clear --stop"],
  args: z.strictObject({
    stop: z.boolean().optional().describe("Also stop listening: undo the proxy and network serve"),
  }),
  effect: "change",
  async run({ stop }, { session, cwd }) {
    const { rules } = await session.perform({ kind: "clearNetwork", stop });
    const recorded = rules.filter((it) => it instanceof Recording).filter(({ hits }) => hits > 0)
      .map(({ path, hits }) => ({ file: relative(cwd, path), requests: hits }));
    return { data: { cleared: rules.length, ...recorded.length > 0 && { har: recorded } } };
  },
});
