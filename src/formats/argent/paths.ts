/** Where fingers go: the geometry of swipes. */
import { Failure } from "../../core/failure.ts";
import type { Direction, Point, Size } from "../../core/geometry.ts";
import type { Swipe } from "./flow.ts";

/** In fractions of the screen. Anything shorter is a tap. */
export const SHORTEST_TRAVEL = 0.03;
const ROUNDING = 1e-9;

const CENTRE = { x: 0.5, y: 0.5 };
const FLICKS: Record<Direction, { from: Point; by: Partial<Point> }> = {
  left: { from: { x: 0.9, y: 0.5 }, by: { x: -0.8 } },
  right: { from: { x: 0.1, y: 0.5 }, by: { x: 0.8 } },
  up: { from: { x: 0.5, y: 0.5 }, by: { y: -0.4 } },
  down: { from: { x: 0.5, y: 0.2 }, by: { y: 0.7 } },
};

/** The last row and column stand for the fraction 1. */
export function pointOn({ width, height }: Size, { x, y }: Point): Point {
  return {
    x: Math.min(Math.round(x * width), width - 1),
    y: Math.min(Math.round(y * height), height - 1),
  };
}

export function fractionOf({ width, height }: Size, { x, y }: Point): Point {
  return { x: x / width, y: y / height };
}

type Line = { from: Point; to: Point };

/** All in fractions of the screen, with `from` and `to` already found. */
export function swipeLine(swipe: Pick<Swipe, "direction" | "by"> & Partial<Line>): Line {
  const flick = swipe.direction && FLICKS[swipe.direction];
  const from = { ...swipe.from ?? flick?.from ?? CENTRE };
  const to = { ...swipe.to ?? from };
  for (const axis of ["x", "y"] as const) {
    const by = (flick?.by ?? swipe.by)?.[axis];
    if (by === undefined) continue;
    to[axis] = Math.min(1, Math.max(0, from[axis] + by));
    if (!swipe.from) from[axis] = to[axis] - by;
    if (Math.abs(to[axis] - from[axis]) < ROUNDING) {
      throw badSwipe(`it starts at the screen's edge, with no room to move along ${axis}`);
    }
  }
  const travel = Math.hypot(to.x - from.x, to.y - from.y);
  if (travel >= SHORTEST_TRAVEL - ROUNDING) return { from, to };
  throw badSwipe(
    `it would travel ${travel.toFixed(3)}, and less than ${SHORTEST_TRAVEL} counts as a tap`,
  );
}

function badSwipe(why: string): Failure {
  return new Failure("TEST_FAILED", `Cannot swipe: ${why}`, {
    hint: "Start the swipe elsewhere, or make it longer.",
  });
}
