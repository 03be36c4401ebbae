/** `scroll-to`: half a region at a time, with no momentum, until the target is clear of the edge. */
import type { Holds } from "../../../actions/condition.ts";
import { presenceOf } from "../../../actions/expect.ts";
import type { Retry } from "../../../actions/poll.ts";
import { holdsRect } from "../../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../../core/screen.ts";
import { describePlace } from "../describe.ts";
import type { DirectiveOf } from "../flow.ts";
import { bestMatch } from "../match.ts";
import type { Playback, StepHandler } from "./playback.ts";
import { locatorOf, notFound, soughtBy, warnOfMatch } from "./targets.ts";

const MOST_PAGES = 25;

export function scrollTo(step: DirectiveOf<"scroll-to">, play: Playback): StepHandler {
  const { target, within, direction = "down" } = step;
  const regionIn = (screen: Screen) => within === undefined ? undefined : bestMatch(screen, within);

  function check(screen: Screen): Holds | Retry {
    if (within !== undefined && !regionIn(screen)) {
      return { ...notFound(screen, within), final: true };
    }
    const match = bestMatch(screen, target);
    const hint = "Check the direction, and name the list to scroll with `within`.";
    return match
      ? { found: [match.node] }
      : { ...notFound(screen, target), more: () => ({ hint }) };
  }

  /** It lies inside the scroller that the step names, or fills it. */
  function isPlaced(screen: Screen, { visible }: ScreenNode, atEnd: boolean): boolean {
    const region = regionIn(screen)?.node.visible;
    return atEnd || !region || holdsRect(region, visible!) || holdsRect(visible!, region);
  }

  return {
    needs: ["swipe"],
    async act(run) {
      if (within !== undefined) {
        const condition = presenceOf(run.device, locatorOf(within), "scroll in");
        await run.session.perform({ kind: "expect", condition, timeoutMs: play.timeLimit(run) });
      }
      const { screen, nodes: [node] } = await run.session.perform({
        kind: "scrollTo",
        condition: { goal: `scroll to ${describePlace(target)}`, check, ...soughtBy(target) },
        direction,
        within: (screen) => regionIn(screen)?.node,
        share: 0.5,
        maxPages: MOST_PAGES,
        isPlaced,
      });
      run.showTarget({ screen, node });
      warnOfMatch(run, target, { screen, node });
    },
  };
}
