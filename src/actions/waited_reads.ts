/**
 * What showed while a step that had its answer waited for the app to finish. The test did not ask for
 * that wait, so a message that comes and goes during it must not be lost to the checks that follow.
 */
import { clock } from "../core/clock.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { showsOtherToast, toastOf } from "../screen/toast.ts";
import type { ActionContext } from "./context.ts";
import type { Condition } from "./expect.ts";
import { lastAction } from "./last_action.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** With the time limit below, it bounds how many screens are kept. */
const LEAST_GAP_MS = 100;

export function noteWaitedRead({ device, inTest }: ActionContext, screen: Screen): void {
  const [last, at] = [lastAction(device), device.timeOf(screen)];
  if (!inTest || at - last.at > TIMEOUTS.responseMs) return;
  const reads = last.waitedReads ??= [];
  if (at - (reads.at(-1)?.at ?? -Infinity) >= LEAST_GAP_MS) reads.push({ screen, at });
}

/** Call it when a check does not hold, since the wait from then on is the test's own. */
export function forgetWaitedReads(device: Device): void {
  lastAction(device).waitedReads = undefined;
}

/** The read on which the condition held by a toast that has only just been waited out. */
export async function waitedOutToast(
  device: Device,
  condition: Condition,
  now: Screen,
): Promise<Screen | undefined> {
  const reads = lastAction(device).waitedReads ?? [];
  if (clock.now() - (reads.at(-1)?.at ?? -Infinity) > TIMEOUTS.toastMs) return;
  const later = [now];
  for (const { screen } of reads.toReversed()) {
    const seen = screen.nodes.some(toastOf) && await condition.check(screen, true);
    if (seen && "found" in seen && !seen.absence && areToasts(screen, seen.found)) {
      // The app may have taken it back, as with "Saved" and then "Could not save".
      return later.some((it) => showsOtherToast(it, screen)) ? undefined : screen;
    }
    later.push(screen);
  }
}

function areToasts(screen: Screen, nodes: ScreenNode[]): boolean {
  const isToast = ({ index, end }: ScreenNode) => {
    const texts = screen.nodes.slice(index, end).filter(({ text }) => text !== "");
    return texts.length > 0 && texts.every(toastOf);
  };
  return nodes.length > 0 && nodes.every(isToast);
}
