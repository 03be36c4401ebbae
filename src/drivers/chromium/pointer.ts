/** Taps and drags, as a finger on the emulated phone and as a mouse elsewhere. */
import { clock, sleep } from "../../core/clock.ts";
import type { TouchEvent } from "../../core/driver.ts";
import type { Point } from "../../core/geometry.ts";
import { ask } from "../web/read_page.ts";
import type { Command } from "./emulation.ts";
import type { Tab } from "./tab.ts";

const FRAME_MS = 16;
/** After this long at rest, a lift starts no fling. */
const REST_MS = 150;
/** Chromium joins two touches this close together into a double tap. */
const DOUBLE_TAP = { ms: 450, distance: 60 };
const TAP_GAP_SECONDS = 0.02;

type Step = TouchEvent["type"];

const TOUCH_TYPES = { down: "touchStart", move: "touchMove", up: "touchEnd" };
const MOUSE_TYPES = { down: "mousePressed", move: "mouseMoved", up: "mouseReleased" };

/** Chromium's longest fling. It runs unseen on an element that does not scroll, and after a load. */
const FLING_MS = 2100;

export function hover(at: Point): Command {
  return ["Input.dispatchMouseEvent", { type: "mouseMoved", ...at }];
}

export class Pointer {
  /** Where it is pressed, if it is. */
  #down?: Point;
  #lastTap?: { at: Point; time: number };

  constructor(readonly touch: boolean) {}

  /** For how much longer a tap there would only stop a fling, or join the last into a double tap. */
  msUntilTapCounts(tab: Tab, at: Point): number {
    if (!this.touch) return 0;
    const last = this.#lastTap;
    const isNear = last && Math.hypot(at.x - last.at.x, at.y - last.at.y) < DOUBLE_TAP.distance;
    return Math.max(tab.flingEndsAt, isNear ? last.time + DOUBLE_TAP.ms : 0) - clock.now();
  }

  async tap(tab: Tab, at: Point, count: number, signal: AbortSignal): Promise<void> {
    const commands = this.#lift();
    // Stamped as quick as a finger's, however slowly a busy machine delivers them.
    const start = Date.now() / 1000 - count * 2 * TAP_GAP_SECONDS;
    const stamp = (n: number) => count > 1 ? start + n * TAP_GAP_SECONDS : undefined;
    for (let n = 1; n <= count; n++) {
      commands.push(...this.#step("down", at, n, stamp(2 * n - 1)));
      commands.push(...this.#step("up", at, n, stamp(2 * n)));
    }
    await tab.sendAll(commands, signal);
    this.#lastTap = { at, time: clock.now() };
  }

  async longPress(tab: Tab, at: Point, durationMs: number, signal: AbortSignal): Promise<void> {
    await tab.top(signal).call("setHolding", true);
    tab.tellFrames("setHolding", true);
    try {
      await this.#gesture(tab, at, signal, () => sleep(durationMs, signal));
      await tab.top(signal).call("scrolled").catch(() => {});
    } finally {
      tab.tellFrames("setHolding", false);
    }
  }

  async swipe(
    tab: Tab,
    swipe: { from: Point; to: Point; durationMs: number; momentum: boolean },
    signal: AbortSignal,
  ): Promise<void> {
    const { from, to, durationMs, momentum } = swipe;
    const steps = Math.max(4, Math.round(durationMs / FRAME_MS));
    await this.#gesture(tab, from, signal, async () => {
      const start = clock.now();
      const moves: Promise<unknown>[] = [];
      for (let step = 1; step <= steps; step++) {
        const share = step / steps;
        await sleep(start + durationMs * share - clock.now(), signal);
        const at = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
        // An answer takes a frame or more. A failure here also fails the lift.
        moves.push(tab.sendAll(this.#step("move", at), signal).catch(() => {}));
      }
      if (momentum) return;
      await Promise.all(moves);
      await sleep(REST_MS, signal);
      // A page that works out the speed from its own move events must see the rest too.
      for (const nudge of [0.01, 0]) {
        await tab.sendAll(this.#step("move", { x: to.x + nudge, y: to.y }), signal);
      }
    });
    tab.flingEndsAt = this.touch && momentum ? clock.now() + FLING_MS : -Infinity;
  }

  async follow(tab: Tab, events: TouchEvent[], signal: AbortSignal): Promise<void> {
    for (const { type, at, delayMs } of events) {
      if (delayMs > 0) await sleep(delayMs, signal);
      const before = type === "down" ? this.#lift() : [];
      const strayed = type === "up" && this.#down &&
        (this.#down.x !== at.x || this.#down.y !== at.y);
      if (strayed) before.push(...this.#step("move", at));
      await tab.sendAll([...before, ...this.#step(type, at)], signal);
      if (this.touch && (type === "move" || strayed)) tab.flingEndsAt = clock.now() + FLING_MS;
    }
  }

  async wheel(tab: Tab, at: Point, dx: number, dy: number, signal: AbortSignal): Promise<void> {
    // Points are in CSS pixels, but the wheel turns in the screen's.
    const zoom = await ask<number>(tab.top(signal), "zoom");
    const wheel = { type: "mouseWheel", ...at, deltaX: dx * zoom, deltaY: dy * zoom };
    await tab.sendAll([hover(at), ["Input.dispatchMouseEvent", wheel]], signal);
  }

  /** The finger comes up again even when the call is cancelled. */
  async #gesture(tab: Tab, at: Point, signal: AbortSignal, held: () => Promise<void>) {
    try {
      await tab.sendAll([...this.#lift(), ...this.#step("down", at)], signal);
      await held();
      signal.throwIfAborted();
      await tab.sendAll(this.#lift(), signal);
    } finally {
      for (const [method, params] of this.#lift()) {
        tab.connection.send(method, params, tab.sessionId).catch(() => {});
      }
    }
  }

  #lift(): Command[] {
    return this.#down ? this.#step("up", this.#down) : [];
  }

  #step(step: Step, at: Point, clickCount = 1, timestamp?: number): Command[] {
    const idle = step !== "down" && !this.#down;
    if (idle) return this.touch ? [] : [hover(at)];
    this.#down = step === "up" ? undefined : at;
    if (this.touch) {
      const touchPoints = step === "up" ? [] : [at];
      return [["Input.dispatchTouchEvent", { type: TOUCH_TYPES[step], touchPoints, timestamp }]];
    }
    const event: Command = ["Input.dispatchMouseEvent", {
      type: MOUSE_TYPES[step],
      ...at,
      button: "left",
      buttons: step === "up" ? 0 : 1,
      clickCount: step === "move" ? 0 : clickCount,
    }];
    return step === "down" && clickCount === 1 ? [hover(at), event] : [event];
  }
}
