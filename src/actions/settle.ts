/** Waiting for the screen to come to rest. */
import { clock } from "../core/clock.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { isStill } from "../screen/change.ts";
import { hasUsableTree } from "../screen/tree.ts";
import type { ActionContext } from "./context.ts";
import { lastAction, noticeLateEffect } from "./last_action.ts";
import { ifReadable, poll, type PollResult, readSoon } from "./poll.ts";
import { unfinishedWork } from "./reaction.ts";
import { TIMEOUTS } from "./timeouts.ts";
import { noteWaitedRead } from "./waited_reads.ts";

export interface SettleOptions {
  timeoutMs: number;
  /** By default ticking numbers do not count as motion. */
  same?: (a: Screen, b: Screen) => boolean;
  /** Keeps it waiting though nothing moves, as for a spinner. */
  busy?: (screen: Screen) => boolean;
}

export interface Settled {
  screen: Screen;
  /** False for a screen that is given as it was at the deadline. */
  settled: boolean;
}

/** Reads until two reads agree. */
export function waitForSettle(
  device: Device,
  { timeoutMs, same = isStill, busy }: SettleOptions,
): Promise<Settled> {
  const deadline = clock.now() + timeoutMs;
  return poll(device, { goal: "read the screen", timeoutMs }, (screen): PollResult<Settled> => {
    noticeLateEffect(device, screen);
    const earlier = device.earlierRead(screen);
    const waiting = busy?.(screen) || (screen.partial !== undefined && !screen.atRest);
    const settled = !waiting && (!!screen.atRest || (!!earlier && same(earlier, screen)));
    const late = clock.now() >= deadline && (earlier || waiting);
    if (settled || late) return { found: { screen, settled } };
    const reason = waiting ? "the screen is loading" : "the screen is still changing";
    return { code: "TARGET_MOVING", reason, unconfirmed: !waiting, extend: waiting };
  });
}

/** It shows a spinner that the last action brought, or a splash screen. */
export function isLoading(context: ActionContext, screen: Screen): boolean {
  return !!unfinishedWork(context, screen) || !hasUsableTree(screen);
}

export function readsSlowly(device: Device): boolean {
  return device.state.lastReadMs > TIMEOUTS.slowReadMs;
}

const motion = () => ({ neverRests: false });

export interface Settle {
  /** Also waits for a spinner that the last action brought, and for a splash screen. */
  loaded?: boolean;
}

/** The screen once the last action has stopped moving it. */
export function settle(context: ActionContext, { loaded }: Settle = {}): Promise<Screen> {
  const { device, profile } = context;
  const last = lastAction(device);
  const seen = device.state.get(motion);
  function busy(screen: Screen): boolean {
    noteWaitedRead(context, screen);
    return isLoading(context, screen);
  }
  return device.trace.time("verify", async () => {
    let screen = await readSoon(device);
    noticeLateEffect(device, screen);
    const slow = readsSlowly(device);
    if (last.movingSince !== undefined && !slow) {
      const usualMs = seen.neverRests ? TIMEOUTS.restlessMs : profile.settleMs;
      const timeoutMs = Math.max(0, last.movingSince + (last.settleMs ?? usualMs) - clock.now());
      const rest = await waitForSettle(device, { timeoutMs });
      [screen, seen.neverRests] = [rest.screen, !rest.settled];
    }
    if (loaded && busy(screen)) {
      const same = slow ? () => true : isStill;
      ({ screen } = await waitForSettle(device, { timeoutMs: TIMEOUTS.loadingMs, busy, same }));
    }
    last.movingSince = undefined;
    return screen;
  });
}

/** For an action that does not use the screen: only a touch or a key can still be on its way. */
export async function settleInput(context: ActionContext, _: object = {}): Promise<void> {
  const { before, movingSince } = lastAction(context.device);
  if (before && movingSince !== undefined && context.inTest) await ifReadable(settle(context));
}
