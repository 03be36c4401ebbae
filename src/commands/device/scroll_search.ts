/** `--scroll`: bringing what a query names into view. */
import * as z from "zod";
import type { Locator } from "../../actions/locate.ts";
import { readSoon } from "../../actions/poll.ts";
import {
  finderFor,
  hasSelector,
  notFound,
  type Selector,
  SelectorCondition,
  selectorOf,
  type Suits,
} from "../../actions/selector.ts";
import type { DeviceSession } from "../../actions/session.ts";
import { hasCode } from "../../core/failure.ts";
import { type Direction, OPPOSITE, wholeOf } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { isScroller } from "../../screen/build.ts";
import { isWellInView } from "../../screen/hit_test.ts";
import { findAll, type Query } from "../../screen/query.ts";
import { hasId } from "../../screen/text.ts";
import { closest, descendantsOf } from "../../screen/tree.ts";
import { findMsFor, type SelectorArgs, targetOf } from "./selector.ts";

const MOST_PAGES = 100;

export const SCROLL_ARGS = {
  scroll: z.boolean().optional().describe("Scroll to the target first"),
};

/** The scroller that an element is, holds or lies in. */
export function scrollerFinder(device: Device, selector: Selector): Locator["find"] {
  return (screen) => {
    const { within } = selector;
    const byId = within !== undefined && findAll(screen, { id: within }).length > 0;
    const named = hasSelector(selector) ? selector : { [byId ? "id" : "text"]: within };
    const seen = finderFor(device, named)(screen);
    if (!("found" in seen) || isScroller(seen.found)) return seen;
    const inner = descendantsOf(screen, seen.found).find((it) => it.visible && isScroller(it));
    return { found: inner ?? closest(seen.found, isScroller) ?? seen.found };
  };
}

export async function scrollSearch(
  session: DeviceSession,
  condition: SelectorCondition,
  direction: Direction,
) {
  const { selector } = condition;
  const within = (screen: Screen) => {
    const named = selector.within &&
      screen.nodes.some((node) => hasId(node, selector.within!));
    const seen = named
      ? scrollerFinder(session.device, { within: selector.within })(screen)
      : undefined;
    if (seen && "found" in seen) return seen.found;
    const [unseen] = selector.ref ? [] : findAll(screen, selector, { offScreen: true });
    // The innermost scroller around it that is itself in view is the one that hides it.
    return closest(unseen?.parent ?? null, (it) => it.scrollable && isWellInView(screen, it));
  };
  try {
    return await session.perform({
      kind: "scrollTo",
      condition,
      direction,
      within,
      maxPages: MOST_PAGES,
    });
  } catch (error) {
    const hint = `To look the other way, use --direction ${OPPOSITE[direction]}.`;
    throw hasCode(error, "NODE_NOT_FOUND") ? error.with({ hint }) : error;
  }
}

/** Where a match lies that the tree has but that does not show. Else a list is read downwards. */
function directionOf(screen: Screen, query: Query): Direction {
  const [node] = findAll(screen, query, { offScreen: true });
  if (!node || node.visible) return "down";
  const port = closest(node.parent, (it) => it.scrollable && !!it.visible)?.visible ??
    wholeOf(screen.size);
  const { left, top, right, bottom } = node.bounds;
  if (bottom <= port.top || top >= port.bottom) return top < port.top ? "up" : "down";
  return right <= port.left ? "left" : left >= port.right ? "right" : "down";
}

/** As `targetOf`, after scrolling to the target if the caller asks for that. */
export async function targetInView(
  session: DeviceSession,
  args: SelectorArgs & { scroll?: boolean },
  suits?: Suits,
) {
  const { device } = session;
  if (args.scroll && hasSelector(args)) {
    const selector = selectorOf(args);
    const condition = new SelectorCondition(device, selector, "find");
    const wayOn = (screen: Screen) => selector.ref ? "down" : directionOf(screen, selector);
    const search = (screen: Screen) => scrollSearch(session, condition, wayOn(screen));
    await search(await readSoon(device)).catch(async (error) => {
      if (!hasCode(error, "NODE_NOT_FOUND") || selector.ref) throw error;
      // The list may have been short only because it was still loading.
      const check = (screen: Screen) => {
        const found = findAll(screen, selector, { offScreen: true });
        return found.length > 0 ? { found } : notFound(screen, selector);
      };
      const { screen } = await session.perform({
        kind: "expect",
        condition: { goal: condition.goal, check },
        timeoutMs: await findMsFor(device, args),
      }).catch((late) =>
        Promise.reject(hasCode(late, "NODE_NOT_FOUND") ? error.with({ hint: undefined }) : late)
      );
      await search(screen);
    });
  }
  return await targetOf(device, args, suits);
}
