/** `launch` and `open-url`: the verbs that bring a new screen. */
import * as z from "zod";
import { refuseCritical } from "../../device/policy.ts";
import { BROWSER_ARGS } from "../arguments.ts";
import { defineVerb } from "../verb.ts";
import { act, VERIFY } from "./act.ts";
import { APP } from "./apps.ts";

const ARRIVAL_MS = 5000;

function hintFor(httpStatus = 0): string | undefined {
  if (httpStatus >= 400) return `The server answered ${httpStatus}: this is its error page.`;
}

export const launch = defineVerb({
  name: "launch",
  summary: "Start an app, or bring it to the front",
  examples: ["mauto launch com.example.shop", "mauto launch com.example.shop --restart"],
  args: z.strictObject({
    ...APP,
    restart: z.boolean().optional().describe("Stop it first; its data is kept"),
    resume: z.boolean().optional().describe("Do not stop it first, which is the default"),
    ...VERIFY,
    ...BROWSER_ARGS,
  }),
  positionals: ["app"],
  effect: "change",
  needs: ["launch"],
  check(args) {
    if (args.restart && !args.allow_critical_system) refuseCritical("restart", args.app);
  },
  run({ app, restart, allow_critical_system: allowCriticalSystem, ...args }, { session }) {
    const timeoutMs = args.timeout_ms ?? ARRIVAL_MS;
    return act(session, args, {
      checked: true,
      replacesScreen: true,
      perform: ({ verify }) =>
        session.perform({ kind: "launch", app, restart, allowCriticalSystem, verify, timeoutMs }),
      reply: ({ status, httpStatus }) => ({
        data: { launched: app, restarted: restart || undefined, http_status: httpStatus },
        hint: status === "NO_EFFECT" ? `${app} did not come to the front.` : hintFor(httpStatus),
      }),
    });
  },
});

export const openUrl = defineVerb({
  name: "open-url",
  summary: "Open a web address or a deep link",
  examples: [
    "mauto open-url shop://cart",
    "mauto open-url http://localhost:3000 --device chromium --viewport 390x844",
  ],
  args: z.strictObject({
    url: z.string().regex(
      /^[a-z][a-z0-9+.-]*:[^\0\r\n]+$/i,
      "must start with a scheme, such as https:",
    )
      .describe("The address"),
    ...VERIFY,
    ...BROWSER_ARGS,
  }),
  positionals: ["url"],
  effect: "change",
  needs: ["openUrl"],

  run: ({ url, ...args }, { session }) =>
    act(session, args, {
      checked: true,
      replacesScreen: true,
      perform: (options) => session.perform({ kind: "openUrl", url, ...options }),
      reply: ({ httpStatus }) => ({
        data: { opened: url, http_status: httpStatus },
        hint: hintFor(httpStatus),
      }),
    }),
});
