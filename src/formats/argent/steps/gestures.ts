/** `tap`, `long-press`, `swipe`, `pinch` and `rotate`. */
import { presenceOf } from "../../../actions/expect.ts";
import { ifReadable } from "../../../actions/poll.ts";
import type { Line, Surface, Tap } from "../../../actions/touch.ts";
import { pinches, strokesOf, turn, type TwoFingers } from "../../../actions/two_fingers.ts";
import { Failure } from "../../../core/failure.ts";
import type { Point, Rect, Size } from "../../../core/geometry.ts";
import type { Screen } from "../../../core/screen.ts";
import { describePlace } from "../describe.ts";
import { type DirectiveOf, type FlowSelector, isPoint, type Place, type Swipe } from "../flow.ts";
import { bestMatch } from "../match.ts";
import { fractionOf, pointOn, swipeLine } from "../paths.ts";
import type { Playback, StepHandler } from "./playback.ts";
import { locatorOf, touchableOf, warnOfMatch } from "./targets.ts";

const LONG_PRESS_MS = 800;
export const SWIPE_MS = 300;

function touch(place: Place, play: Playback, how: Pick<Tap, "count" | "holdMs">): StepHandler {
  const on = isPoint(place) ? (size: Size) => pointOn(size, place) : touchableOf(place);
  return {
    needs: [how.holdMs ? "longPress" : "tap"],
    async act(run) {
      const { target } = await run.session.perform({
        kind: "tap",
        on,
        findMs: play.timeLimit(run),
        ...how,
      });
      if (target && !isPoint(place)) warnOfMatch(run, place, target);
    },
  };
}

export function tap({ on, times }: DirectiveOf<"tap">, play: Playback): StepHandler {
  return touch(on, play, { count: times });
}

export function longPress(step: DirectiveOf<"long-press">, play: Playback): StepHandler {
  return touch(step.on, play, { holdMs: Math.ceil(step.duration ?? LONG_PRESS_MS) });
}

/** A finger may end on what is covered, so only the centre matters. */
function centreOf(screen: Screen | undefined, selector: FlowSelector): Point {
  const frame = screen && bestMatch(screen, selector)?.frame;
  if (frame) return { x: (frame.left + frame.right) / 2, y: (frame.top + frame.bottom) / 2 };
  throw new Failure("NODE_NOT_FOUND", `Cannot swipe to ${describePlace(selector)}: it has gone`);
}

function lineOf({ direction, by, from, to }: Swipe, { size, screen, target }: Surface): Line {
  const line = swipeLine({
    direction,
    by,
    from: from !== undefined && isPoint(from) ? from : target && fractionOf(size, target.at),
    to: to === undefined || isPoint(to) ? to : centreOf(screen, to),
  });
  return { from: pointOn(size, line.from), to: pointOn(size, line.to) };
}

export function swipe(step: DirectiveOf<"swipe">, play: Playback): StepHandler {
  const { from, to, momentum } = step;
  return {
    needs: ["swipe"],
    async act(run) {
      // Both ends must come from one screen, so a late `to` is waited for first.
      if (to !== undefined && !isPoint(to)) {
        const condition = presenceOf(run.device, locatorOf(to), "swipe to");
        await run.session.perform({ kind: "expect", condition, timeoutMs: play.timeLimit(run) });
      }
      await ifReadable(run.session.perform({ kind: "settle" }));
      await run.session.perform({
        kind: "swipe",
        on: from === undefined || isPoint(from) ? undefined : touchableOf(from),
        findMs: play.timeLimit(run),
        line: (surface) => lineOf(step, surface),
        durationMs: Math.ceil(step.duration ?? SWIPE_MS),
        momentum,
      });
      await ifReadable(run.session.perform({ kind: "settle" }));
    },
  };
}

function twoFingers(
  { kind: verb, on }: { kind: string; on?: FlowSelector },
  play: Playback,
  gestures: (frame: Rect, size: Size) => TwoFingers[],
): StepHandler {
  const strokes = strokesOf(gestures);
  return {
    needs: ["twoFingers"],
    async act(run) {
      const target = {
        on: on === undefined ? undefined : touchableOf(on),
        findMs: play.timeLimit(run),
      };
      await run.session.perform({ kind: "gesture", verb, strokes, ...target });
    },
  };
}

export function pinch(step: DirectiveOf<"pinch">, play: Playback): StepHandler {
  return twoFingers(step, play, (frame, size) => pinches(frame, size, step.scale));
}

export function rotate(step: DirectiveOf<"rotate">, play: Playback): StepHandler {
  return twoFingers(step, play, (frame, size) => [turn(frame, size, step.by)]);
}
