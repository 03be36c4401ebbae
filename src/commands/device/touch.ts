/** `tap`, `double-tap` and `long-press`. */
import * as z from "zod";
import { hasSelector } from "../../actions/selector.ts";
import { isLocator, type Tap } from "../../actions/touch.ts";
import type { DeviceContext } from "../../runner/context.ts";
import { rejected } from "../arguments.ts";
import { defineVerb, type Reply, type Verb } from "../verb.ts";
import { act, VERIFY } from "./act.ts";
import { pointInCapture } from "./captures.ts";
import { SCROLL_ARGS, targetInView } from "./scroll_search.ts";
import {
  checkSelector,
  describeTarget,
  parsePoint,
  SELECTOR_ALIASES,
  SELECTOR_ARGS,
} from "./selector.ts";

const TOUCH = z.strictObject({
  ...SELECTOR_ARGS,
  ...SCROLL_ARGS,
  at: z.string().optional().describe("A point on the screen, x,y"),
  capture: z.string().optional().describe("A screenshot's capture_id: --at is then in its pixels"),
  stale_policy: z.enum(["strict", "dynamic"]).optional()
    .describe("With --capture: dynamic taps even if the screen has changed"),
  ...VERIFY,
});

type TouchArgs = z.output<typeof TOUCH>;

const LONG_PRESS_MS = 500;

function checkTouch(verb: Verb, args: TouchArgs): void {
  if (args.at === undefined && !hasSelector(args)) {
    throw rejected(
      verb,
      "at",
      "name a target with --text, --id, --role or --ref, or give --at x,y",
    );
  }
  if (args.at === undefined && args.capture !== undefined) {
    throw rejected(verb, "capture", "--capture needs --at");
  }
  checkSelector(verb, args);
  if (args.at === undefined) return;
  if (hasSelector(args)) {
    throw rejected(verb, "at", "give either --at or a target such as --text, not both");
  }
  if (args.scroll) {
    throw rejected(verb, "scroll", "--scroll needs a target such as --text, not --at");
  }
  parsePoint(verb, "at", args.at);
}

/** `key` is where the reply gives the point. */
async function touch(
  { device, session }: DeviceContext,
  verb: Verb,
  args: TouchArgs,
  { key, more, ...how }: { key: string; more?: object } & Pick<Tap, "count" | "holdMs">,
): Promise<Reply> {
  const { on, findMs } = await targetInView(session, args);
  let place = on ?? parsePoint(verb, "at", args.at!);
  if (args.capture && !isLocator(place)) {
    place = await pointInCapture(device, args.capture, place, args.stale_policy);
  }
  return await act(session, args, {
    checked: on !== undefined,
    perform: (options) => session.perform({ kind: "tap", on: place, findMs, ...how, ...options }),
    reply: (result) => ({
      data: { [key]: [result.at.x, result.at.y], ...more, target: describeTarget(result) },
    }),
  });
}

export const tap: Verb = defineVerb({
  name: "tap",
  summary: "Tap the one element that matches, or a point",
  examples: [
    'mauto tap --text "Log in"',
    'mauto tap --text Add --within "Blue mug" --expect-text "Cart (1)"',
    "mauto tap --at 540,1200",
  ],
  args: TOUCH,
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["tap"],
  check: (args) => checkTouch(tap, args),
  run: (args, context) => touch(context, tap, args, { key: "tapped" }),
});

export const doubleTap: Verb = defineVerb({
  name: "double-tap",
  summary: "Tap twice in quick succession",
  examples: ["mauto double-tap --id photo", "mauto double-tap --at 540,1200"],
  args: TOUCH,
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["tap"],
  check: (args) => checkTouch(doubleTap, args),
  run: (args, context) => touch(context, doubleTap, args, { key: "double_tapped", count: 2 }),
});

export const longPress: Verb = defineVerb({
  name: "long-press",
  summary: "Press and hold",
  examples: [
    'mauto long-press --text "Blue mug"',
    "mauto long-press --at 540,1200 --duration 1500",
  ],
  args: TOUCH.extend({
    duration: z.int().min(1).max(10_000).optional().describe(
      "How long to hold, in ms (default: 500)",
    ),
  }),
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["longPress"],
  check: (args) => checkTouch(longPress, args),
  run: ({ duration, ...args }, context) =>
    touch(context, longPress, args, {
      key: "long_pressed",
      more: { duration },
      holdMs: duration ?? LONG_PRESS_MS,
    }),
});
