/** `scrollUntilVisible`. Nothing is flung, so no row passes unseen. */
import { presenceOf } from "../../../actions/expect.ts";
import {
  areaOf,
  centerOf,
  type Direction,
  DIRECTIONS,
  holdsPoint,
  holdsRect,
  type Rect,
  UNIT,
  wholeOf,
} from "../../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../../core/screen.ts";
import { choice } from "../../../parsing/readers.ts";
import { isScroller } from "../../../screen/build.ts";
import { uncoveredArea } from "../../../screen/hit_test.ts";
import { closest, holds, visibleNodes } from "../../../screen/tree.ts";
import type { CommandSpec } from "../command.ts";
import { locatorOf } from "../lookup.ts";
import type { FlowRun } from "../state.ts";
import { MILLISECONDS, numberIn, orDefault } from "../value.ts";
import { needScrolling } from "./swipes.ts";
import { settleOption } from "./taps.ts";

/** What Maestro makes of a `speed` above 100. */
const FASTEST_MS = 40;
const TIMEOUT_MS = 20_000;
const CENTRING = { drags: 5, margin: 0.2 };

/** Maestro drags from the centre of the screen. */
function scrollerAtCentre(screen: Screen): ScreenNode | undefined {
  const centre = centerOf(wholeOf(screen.size));
  const there = visibleNodes(screen).filter((it) =>
    isScroller(it) && holdsPoint(it.visible!, centre) && uncoveredArea(screen, it) > 0
  );
  // Of lists that lie one over another, the last is on top.
  return there.findLast((it) => !there.some((outer) => outer !== it && holds(outer, it)));
}

/** Maestro asks only the screen's edges, which must do where the scroller cannot show more. */
function showsWhole(
  screen: Screen,
  { bounds, visible, parent }: ScreenNode,
  atEnd: boolean,
): boolean {
  const whole = wholeOf(screen.size);
  if (holdsRect(bounds, whole) || (atEnd && holdsRect(whole, bounds))) return true;
  const port = closest(parent, isScroller)?.visible;
  const overflows = port && fits(bounds, whole) && !fits(bounds, port);
  return visible !== null && areaOf(visible) >= areaOf(bounds) * (overflows ? 0.5 : 0.99);
}

function fits(inner: Rect, outer: Rect): boolean {
  return inner.right - inner.left <= outer.right - outer.left &&
    inner.bottom - inner.top <= outer.bottom - outer.top;
}

function isCentred({ size }: Screen, node: ScreenNode, direction: Direction): boolean {
  const [{ x, y }, unit] = [centerOf(node.bounds), UNIT[direction]];
  return unit.x * (x / size.width - 0.5) + unit.y * (y / size.height - 0.5) < CENTRING.margin;
}

export const SCROLL_UNTIL_VISIBLE: CommandSpec = {
  keys: [
    "element",
    "direction",
    "timeout",
    "speed",
    "visibilityPercentage",
    "centerElement",
    "waitToSettleTimeoutMs",
  ],
  build(options) {
    const selector = options.selector("element");
    const way = options.value<Direction>("direction", choice(DIRECTIONS), "down");
    const timeout = options.value("timeout", orDefault(MILLISECONDS, 0, TIMEOUT_MS), TIMEOUT_MS);
    const speed = options.value("speed", numberIn({ min: -1000 }), 40);
    const share = options.value("visibilityPercentage", numberIn({}), 100);
    const centres = options.flag("centerElement");
    const waitsOf = settleOption(options);

    async function act(run: FlowRun): Promise<void> {
      const [direction, timeoutMs] = [await way.get(run), await timeout.get(run)];
      const mustShowWhole = await share.get(run) >= 100;
      const pace = await speed.get(run);
      let centringDrags = centres ? CENTRING.drags : 0;
      const { screen, nodes } = await run.session.perform({
        kind: "scrollTo",
        condition: presenceOf(run.device, await locatorOf(run, selector), "scroll to"),
        direction,
        within: scrollerAtCentre,
        durationMs: pace > 100 ? FASTEST_MS : 1001 - 10 * pace,
        settleMs: (await waitsOf(run)).settleMs,
        timeoutMs,
        isPlaced: (screen, node, atEnd) =>
          (!mustShowWhole || showsWhole(screen, node, atEnd)) &&
          (atEnd || isCentred(screen, node, direction) || centringDrags-- <= 0),
      }).finally(() => run.flow.restartTimeLimits());
      run.showTarget({ screen, node: nodes[0] });
    }

    return { preflight: needScrolling, act };
  },
};
