/** Turns fingers into taps, long presses, drags, flings and pinches. */
import { sleep } from "../../core/clock.ts";
import { holdsPoint, type Point } from "../../core/geometry.ts";
import { caretAt, flatten, type LayoutNode, under } from "../ui/layout.ts";
import type { Scroller } from "../ui/scroller.ts";
import { type Gesture, isClickable, keyOf } from "../ui/view.ts";
import type { Display, Window } from "./display.ts";
import { appendBounded } from "./history.ts";
import type { System } from "./system.ts";

export interface FingerEvent extends Point {
  type: "down" | "move" | "up";
  finger: string;
  /** Milliseconds after the start of its batch. */
  at: number;
}

export interface Touch {
  kind: "tap" | "long_press" | "swipe" | "pinch";
  /** Where the first finger came down, and where it was lifted. */
  point: Point;
  end: Point;
  ms: number;
  /** Of what was hit, without `package:id/`. Anything on the keyboard is "keyboard". */
  id: string;
  text: string;
}

type Sample = Point & { at: number };

/** From the first finger down to the last one up. */
interface Contact {
  trails: Map<string, Sample[]>;
  down: Set<string>;
  window?: Window;
  stack: LayoutNode[];
  /** It landed on a moving list, and only stops it. */
  caughtFling: boolean;
  drag?: { axis: "x" | "y"; scroller?: Scroller };
}

const SLOP = 21;
const LONG_PRESS_MS = 400;
const DOUBLE_TAP = { leastMs: 40, mostMs: 300, reach: 260 };
const VELOCITY_HORIZON_MS = 100;

const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
const last = (trail: Sample[]) => trail[trail.length - 1];

/** The moves of a finger that goes straight from one point to another. */
export function movesAlong(
  finger: string,
  from: Point,
  to: Point,
  at: number,
  ms: number,
): FingerEvent[] {
  const steps = Math.max(1, Math.min(200, Math.round(ms / 16)));
  return Array.from({ length: steps }, (_, index) => {
    const share = (index + 1) / steps;
    const [x, y] = [from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share];
    return { type: "move", finger, x, y, at: at + ms * share };
  });
}

/** Over the last moves. A finger that rests sends none, so resting does not prevent a fling. */
function velocityOf(trail: Sample[], axis: "x" | "y"): number {
  const end = last(trail);
  const recent = trail.findIndex(({ at }) => at >= end.at - VELOCITY_HORIZON_MS);
  const start = trail[Math.max(0, Math.min(recent, trail.length - 2))];
  return (end[axis] - start[axis]) / Math.max(1, end.at - start.at) * 1000;
}

function pinchOf([a, b]: Sample[][]): Gesture {
  const angle = (p: Point, q: Point) => Math.atan2(q.y - p.y, q.x - p.x) * 180 / Math.PI;
  let degrees = 0;
  let before = angle(a[0], b[0]);
  // Summed along the way, so that a turn of more than half a circle keeps its sign.
  for (const { at } of a) {
    const [p, q] = [a, b].map((trail) => trail.findLast((sample) => sample.at <= at) ?? trail[0]);
    degrees += (angle(p, q) - before + 540) % 360 - 180;
    before = angle(p, q);
  }
  const scale = distance(last(a), last(b)) / Math.max(1, distance(a[0], b[0]));
  return { kind: "pinch", scale, degrees };
}

export class Touchscreen {
  #contact?: Contact;
  #lastTap?: Sample & { key: string };
  /** Gestures that are played at once still took their time, as far as later ones can tell. */
  #lastPlayed = { real: 0, modelled: 0 };

  constructor(private readonly phone: System & { display: Display; touches: Touch[] }) {}

  get fingersDown(): number {
    return this.#contact?.down.size ?? 0;
  }

  /** Plays a batch of events that lasts `ms`, no sooner than `gapMs` after the batch before. */
  async perform(events: FingerEvent[], ms: number, signal: AbortSignal, gapMs = 0): Promise<void> {
    const { clock, delays } = this.phone;
    const idleMs = clock.now() - this.#lastPlayed.real;
    const start = this.#lastPlayed.modelled + Math.max(gapMs, idleMs);
    if (delays.realGestures && ms > 0) await sleep(ms, signal).catch(() => {});
    for (const { type, finger, x, y, at } of events.toSorted((a, b) => a.at - b.at)) {
      this[type](finger, { x, y, at: start + at });
    }
    this.#lastPlayed = { real: clock.now(), modelled: start + ms };
  }

  private down(finger: string, sample: Sample): void {
    if (!this.#contact || this.#contact.down.has(finger)) this.#contact = this.#begin(sample);
    this.#contact.trails.set(finger, [sample]);
    this.#contact.down.add(finger);
  }

  #begin(point: Point): Contact {
    const windows = this.phone.screenOn ? this.phone.display.touchableWindows() : [];
    const window = windows.find(({ root, region = [root.shown] }) =>
      region.some((rect) => holdsPoint(rect, point))
    );
    const stack = window ? under(window.root, point) : [];
    const flung = stack.find(({ scroller }) => scroller?.moving)?.scroller;
    flung?.dragBy(0);
    return { trails: new Map(), down: new Set(), window, stack, caughtFling: Boolean(flung) };
  }

  private move(finger: string, sample: Sample): void {
    const contact = this.#contact;
    const trail = contact?.down.has(finger) ? contact.trails.get(finger) : undefined;
    if (!contact || !trail) return;
    const previous = last(trail);
    appendBounded(trail, sample);
    if (contact.trails.size > 1) return;
    if (contact.drag) {
      const { axis, scroller } = contact.drag;
      return scroller?.dragBy(previous[axis] - sample[axis]);
    }
    if (distance(trail[0], sample) <= SLOP) return;
    const axis = Math.abs(sample.x - trail[0].x) > Math.abs(sample.y - trail[0].y) ? "x" : "y";
    const taker = contact.stack.find(({ view, scroller }) =>
      view.onGesture || (scroller?.range && (view.kind === "carousel") === (axis === "x"))
    );
    contact.drag = { axis, scroller: this.phone.front.frozen ? undefined : taker?.scroller };
    const travelled = trail[0][axis] - sample[axis];
    contact.drag.scroller?.dragBy(travelled - Math.sign(travelled) * SLOP);
  }

  private up(finger: string, sample: Sample): void {
    const contact = this.#contact;
    if (!contact?.down.delete(finger) || contact.down.size > 0) return;
    this.#contact = undefined;
    const trails = [...contact.trails.values()];
    const [trail] = trails;
    const ms = Math.round(sample.at - trail[0].at);
    const still = ms >= LONG_PRESS_MS ? "long_press" : "tap";
    const kind = trails.length > 1 ? "pinch" : contact.drag ? "swipe" : still;
    const target = contact.stack.find(({ view }) => isClickable(view) || view.onLongPress);
    this.#record(contact, target, { kind, ms }, trail);
    if (this.phone.capture || (this.phone.front.frozen && !contact.window?.floating)) return;
    if (kind === "pinch") target?.view.onGesture?.(pinchOf(trails));
    else if (contact.drag) this.#endDrag(contact.drag, trail, target);
    else if (!contact.window) (this.phone.systemDialog ?? this.phone.front.dialog)?.onCancel?.();
    else if (target && target.view.enabled !== false && !contact.caughtFling) {
      this.#press(target, trail[0], ms);
    }
  }

  #record(
    contact: Contact,
    target: LayoutNode | undefined,
    what: Pick<Touch, "kind" | "ms">,
    trail: Sample[],
  ) {
    const hit = target ?? contact.stack.find(({ view }) => view.id || view.text || view.desc);
    const labelled = (target ? flatten(target) : hit ? [hit] : []).map(({ view }) => view);
    const round = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });
    appendBounded(this.phone.touches, {
      ...what,
      point: round(trail[0]),
      end: round(last(trail)),
      id: contact.window?.kind === "keyboard"
        ? "keyboard"
        : hit?.view.id?.replace(/^.*:id\//, "") ?? "",
      text: labelled.map((view) => view.text || view.desc || view.hint).find(Boolean) ?? "",
    });
  }

  #endDrag({ axis, scroller }: NonNullable<Contact["drag"]>, trail: Sample[], target?: LayoutNode) {
    if (scroller) {
      return scroller.fling(-velocityOf(trail, axis), this.phone.delayFor(this.phone.delays.fling));
    }
    const directions = axis === "x" ? ["left", "right"] as const : ["up", "down"] as const;
    const direction = directions[Number(last(trail)[axis] > trail[0][axis])];
    target?.view.onGesture?.({ kind: "swipe", direction });
  }

  #press(target: LayoutNode, down: Sample, ms: number): void {
    const { view } = target;
    const app = this.phone.front;
    if (ms >= LONG_PRESS_MS && (view.onLongPress || view.onGesture)) {
      view.onLongPress?.();
      return view.onGesture?.({ kind: "long_press", ms });
    }
    const before = this.#lastTap;
    // Each view has a gesture detector of its own.
    const second = before?.key === keyOf(view) && distance(before, down) < DOUBLE_TAP.reach &&
      down.at - before.at >= DOUBLE_TAP.leastMs && down.at - before.at <= DOUBLE_TAP.mostMs;
    this.#lastTap = second ? undefined : { ...down, at: down.at + ms, key: keyOf(view) };
    if (view.kind === "field") {
      const caret = caretAt(target, app.fields[keyOf(view)] ?? "", down);
      app.later(
        this.phone.delayFor(this.phone.delays.focus),
        () => app.focusField(keyOf(view), caret),
      );
    }
    view.onGesture?.({ kind: second ? "double_tap" : "tap" });
    view.onTap?.({ x: down.x, y: down.y });
  }
}
