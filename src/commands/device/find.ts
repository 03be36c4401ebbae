/** `find` and `wait`: one query. */
import * as z from "zod";
import type { ExpectResult } from "../../actions/expect.ts";
import { SelectorCondition, selectorOf } from "../../actions/selector.ts";
import { clock } from "../../core/clock.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { centerOf, DIRECTIONS, edgesOf } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { hitTest } from "../../screen/hit_test.ts";
import { isEnabled, ownerOf, shownRole } from "../../screen/tree.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { scrollSearch } from "./scroll_search.ts";
import {
  checkSelector,
  findMsFor,
  milliseconds,
  QUERY,
  SELECTOR_ALIASES,
  SELECTOR_ARGS,
} from "./selector.ts";

const MOST_MATCHES = 50;
const WAIT_MS = 5000;

function matchOf(device: Device, screen: Screen, node: ScreenNode) {
  const owner = ownerOf(screen, node);
  const hit = hitTest(screen, node);
  const { x, y } = "at" in hit ? hit.at : centerOf(node.visible ?? node.bounds);
  return {
    ref: device.state.snapshots.refOf(screen, node),
    role: shownRole(node),
    text: node.password ? "•".repeat(node.text.length) : node.text,
    label: node.label || undefined,
    hint: node.hint || undefined,
    id: node.id || undefined,
    bounds: edgesOf(node.bounds),
    center: [x, y],
    enabled: isEnabled(screen, node),
    checked: owner.checkable ? owner.checked : undefined,
    selected: node.selected || owner.selected || undefined,
    focused: node.focused || undefined,
    covered_by: "cover" in hit ? hit.cover : undefined,
  };
}

export const find: Verb = defineVerb({
  name: "find",
  summary: "List the elements that match, with bounds and state",
  examples: ["mauto find --text Total --match contains", 'mauto find --text "Row 40" --scroll'],
  args: z.strictObject({
    ...SELECTOR_ARGS,
    scroll: z.boolean().optional().describe("Scroll until one appears or the list ends"),
    direction: z.enum(DIRECTIONS).optional().describe(
      "With --scroll: where to look (default: down)",
    ),
  }),
  aliases: SELECTOR_ALIASES,
  effect: "read",
  changesWhen: ({ scroll }) => scroll === true,
  check: (args) => checkSelector(find, args, { required: true }),

  async run(args, { device, session }) {
    const condition = new SelectorCondition(device, selectorOf(args), "find");
    const { screen, nodes, pages }: ExpectResult & { pages?: number } = args.scroll
      ? await scrollSearch(session, condition, args.direction ?? "down")
      : await session.perform({
        kind: "expect",
        condition,
        timeoutMs: await findMsFor(device, args),
      });
    const matches = nodes.slice(0, MOST_MATCHES).map((node) => matchOf(device, screen, node));
    return { data: { count: nodes.length, matches, pages } };
  },
});

export const wait: Verb = defineVerb({
  name: "wait",
  summary: "Wait until an element appears, or disappears",
  examples: ["mauto wait --text Receipt", "mauto wait --role progress --gone --timeout-ms 20000"],
  args: z.strictObject({
    ...QUERY,
    gone: z.boolean().optional().describe("Wait until nothing matches"),
    timeout_ms: milliseconds.describe("How long to wait (default: 5000)"),
    wait_ms: milliseconds.describe("The same as --timeout-ms"),
  }),
  aliases: SELECTOR_ALIASES,
  effect: "read",
  check: (args) => checkSelector(wait, args, { required: true }),

  async run({ gone = false, timeout_ms, wait_ms, ...query }, { device, session }) {
    const began = clock.now();
    const askedMs = timeout_ms ?? wait_ms;
    const condition = new SelectorCondition(
      device,
      selectorOf(query),
      gone ? "gone" : "show",
      askedMs,
    );
    if (gone && query.ref && !device.state.snapshots.hasIssued(query.ref)) {
      throw new Failure(
        "STALE_NODE_REF",
        `Cannot ${condition.goal}: that ref is not from ${device.info.id}`,
      );
    }
    const timeoutMs = askedMs ?? WAIT_MS;
    const action = { kind: "expect", condition, timeoutMs, onlyChecks: true } as const;
    const { screen, nodes } = await session.perform(action)
      .catch((error) => {
        if (!hasCode(error, "NODE_NOT_FOUND", "VERIFY_TIMEOUT")) throw error;
        const reason = error.message.slice(`Cannot ${condition.goal}: `.length);
        throw error.with({}, `Waited ${timeoutMs / 1000} s, but ${reason}`);
      });
    const data = gone
      ? { gone }
      : { found: true, count: nodes.length, match: matchOf(device, screen, nodes[0]) };
    return { data: { ...data, waited_ms: Math.round(clock.now() - began) } };
  },
});
