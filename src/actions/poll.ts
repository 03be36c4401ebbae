/** Repeating a read until it shows something: one deadline, one log, and never a change. */
import type { Code } from "../core/catalog.ts";
import { clock } from "../core/clock.ts";
import { Failure, type FailureOptions, hasCode } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { whyUnproven } from "../screen/tree.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** Why a read did not show it. */
export interface Retry {
  code: Code;
  /** Completes "Cannot GOAL: ". */
  reason: string;
  /** Worked out only if the wait ends with this. */
  more?: () => FailureOptions;
  /** It holds, and only a second read is wanted. That read is made even past the deadline. */
  unconfirmed?: boolean;
  /** With `unconfirmed`: a sooner read would not settle it. */
  againInMs?: number;
  /** The wait goes on past its deadline. The check bounds this itself. */
  extend?: boolean;
  /** Waiting cannot help. */
  final?: boolean;
}

export type PollResult<T> = { found: T } | Retry;

export interface Wait {
  /** Completes "Cannot ": `tap text "Pay"`. */
  goal: string;
  timeoutMs: number;
  /** For a wait that is likely to run out, where reads would only be wasted. */
  longestPauseMs?: number;
}

const GRACE_READS = 2;
const LONGEST_PAUSE_MS = 200;

/**
 * Checks at least once, and fails only on a read of its own. A screen that cannot be read satisfies
 * nothing: if that lasts to the deadline, the failure is `SCREEN_UNREADABLE`.
 */
export async function poll<T>(
  device: Device,
  { goal, timeoutMs, longestPauseMs = LONGEST_PAUSE_MS }: Wait,
  check: (screen: Screen) => PollResult<T> | Promise<PollResult<T>>,
): Promise<T> {
  let deadline = clock.now() + timeoutMs;
  let reused = device.recent;
  let lateReads = 0;
  for (let pauseMs = 10;; pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
    const screen = reused ?? await readOrRetry(device);
    const seen = "nodes" in screen ? await check(screen) : screen;
    if ("found" in seen) return seen.found;
    device.trace.note(seen.reason);
    if (seen.extend) deadline = Math.max(deadline, clock.now() + longestPauseMs);
    const leftMs = deadline - clock.now();
    const inGrace = seen.unconfirmed && (leftMs > -TIMEOUTS.graceMs || lateReads++ < GRACE_READS);
    if (!reused && (seen.final || (leftMs <= 0 && !inGrace))) {
      throw failureOf(goal, "nodes" in screen && blamingDevice(screen, seen) || seen);
    }
    if (seen.againInMs) await device.sleep(Math.min(seen.againInMs, LONGEST_PAUSE_MS));
    if (seen.unconfirmed) await device.awaitGap();
    else if (leftMs > 0 && !seen.final) await device.pause(Math.min(pauseMs, leftMs));
    reused = undefined;
  }
}

const NOT_THERE: Code[] = ["NODE_NOT_FOUND", "VISION_REQUIRED", "SCREEN_UNREADABLE", "TEST_FAILED"];

/** What is missing from a lock screen, or from a part of a screen, may be no fault of the app. */
function blamingDevice(screen: Screen, seen: Retry): Retry | undefined {
  const { blocked, partial } = screen;
  if (blocked && NOT_THERE.includes(seen.code)) return { code: "DEVICE_BLOCKED", reason: blocked };
  if (partial && seen.code === "NODE_NOT_FOUND") {
    return { ...seen, reason: `${seen.reason}, and ${whyUnproven(screen)}` };
  }
}

export function failureOf(goal: string, { code, reason, more }: Retry): Failure {
  return new Failure(code, `Cannot ${goal}: ${reason}`, more?.());
}

async function readOrRetry(device: Device): Promise<Screen | Retry> {
  try {
    return await device.read();
  } catch (error) {
    if (!hasCode(error, "SCREEN_UNREADABLE")) throw error;
    return {
      code: error.code,
      reason: `could not tell, because ${error.message.replace(/^Cannot read the screen: /, "")}`,
      more: () => error.options,
    };
  }
}

/** A read that waits out the moment between two screens, when there is no tree. */
export function readSoon(device: Device, timeoutMs: number = TIMEOUTS.readableMs): Promise<Screen> {
  return poll(device, { goal: "read the screen", timeoutMs }, (found) => ({ found }));
}

/** For what can be done with no tree, or whose own wait says what that means. */
export function ifReadable<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error) => {
    if (!hasCode(error, "SCREEN_UNREADABLE")) throw error;
    return undefined;
  });
}

/** Asks the device, for what the screen would not show. Says whether it came to hold in time. */
export async function pollDevice(
  device: Device,
  timeoutMs: number,
  holds: () => Promise<boolean>,
): Promise<boolean> {
  const deadline = clock.now() + timeoutMs;
  for (let pauseMs = 20; !await holds(); pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    if (clock.now() > deadline) return false;
    await device.pause(pauseMs);
  }
  return true;
}

/** Why this screen cannot show that something is absent, if it cannot. */
export function unproven(screen: Screen): Retry | undefined {
  const why = whyUnproven(screen);
  if (!why) return;
  return {
    code: screen.blocked
      ? "DEVICE_BLOCKED"
      : screen.partial
      ? "SCREEN_UNREADABLE"
      : "VISION_REQUIRED",
    reason: `could not tell, because ${why}`,
    // A page that is still at work on the last input will be whole in a moment.
    unconfirmed: screen.partial !== undefined && screen.atRest === false,
  };
}
