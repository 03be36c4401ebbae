/** `swipe`, which says where the finger goes, and `scroll`, which says where the content lies. */
import * as z from "zod";
import { describeSelector, hasSelector, selectorOf } from "../../actions/selector.ts";
import { lineAcross, type Swipe } from "../../actions/touch.ts";
import { DIRECTIONS } from "../../core/geometry.ts";
import { rejected } from "../arguments.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { act, VERIFY } from "./act.ts";
import { screenDiff } from "./screen_diff.ts";
import { scrollerFinder } from "./scroll_search.ts";
import {
  checkSelector,
  findMsFor,
  parsePoint,
  SELECTOR_ALIASES,
  SELECTOR_ARGS,
  targetOf,
} from "./selector.ts";

export const swipe: Verb = defineVerb({
  name: "swipe",
  summary: "Swipe across the screen or an element, or between two points",
  examples: [
    "mauto swipe --direction up",
    "mauto swipe --direction left --id carousel",
    "mauto swipe --from 100,900 --to 900,900",
  ],
  args: z.strictObject({
    direction: z.enum(DIRECTIONS).optional().describe("The way the finger moves"),
    from: z.string().optional().describe("Where the finger lands, x,y"),
    to: z.string().optional().describe("Where it lifts, x,y"),
    duration: z.int().min(1).max(10_000).optional().describe("How long it takes, in ms"),
    ...SELECTOR_ARGS,
    ...VERIFY,
  }),
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["swipe"],

  check(args) {
    checkSelector(swipe, args);
    const { direction, from, to } = args;
    const byPoints = from !== undefined && to !== undefined && !direction && !hasSelector(args);
    if (!byPoints && (!direction || from !== undefined || to !== undefined)) {
      throw rejected(swipe, "direction", "give --direction, or --from and --to", DIRECTIONS);
    }
    if (!byPoints) return;
    parsePoint(swipe, "from", from);
    parsePoint(swipe, "to", to);
  },

  async run(args, { device, session }) {
    const { direction, from, to, duration } = args;
    const target = await targetOf(device, args);
    const line: Swipe["line"] = direction
      ? (surface) => lineAcross(surface, direction)
      : { from: parsePoint(swipe, "from", from!), to: parsePoint(swipe, "to", to!) };
    return await act(session, args, {
      checked: target.on !== undefined,
      perform: (options) =>
        session.perform({
          kind: "swipe",
          ...target,
          line,
          direction,
          durationMs: duration,
          ...options,
        }),
      reply: ({ from, to }) => ({ data: { swiped: direction ?? [from.x, from.y, to.x, to.y] } }),
    });
  },
});

export const scroll: Verb = defineVerb({
  name: "scroll",
  summary: "Scroll one page, and say when the end is reached",
  examples: ["mauto scroll down", "mauto scroll right --within carousel"],
  args: z.strictObject({
    direction: z.enum(DIRECTIONS).describe("Where to look: up, down, left or right"),
    ...SELECTOR_ARGS,
  }),
  positionals: ["direction"],
  aliases: SELECTOR_ALIASES,
  effect: "change",
  needs: ["swipe"],
  check: (args) => checkSelector(scroll, hasSelector(args) ? args : { ...args, within: undefined }),

  async run(args, { device, session }) {
    const { direction } = args;
    const selector = selectorOf(args);
    const within = hasSelector(args) || args.within !== undefined
      ? { name: describeSelector(selector).trim(), find: scrollerFinder(device, selector) }
      : undefined;
    const findMs = within && await findMsFor(device, args);
    const { status, before, after } = await session.perform({
      kind: "scroll",
      direction,
      within,
      findMs,
    });
    const end_reached = status === "NO_EFFECT";
    return {
      data: { scrolled: direction, status, end_reached, ...screenDiff(device, before, after!) },
      hint: end_reached ? `Reached the end: there is nothing further ${direction}.` : undefined,
    };
  },
});
