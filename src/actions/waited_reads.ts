/**
 * What showed while a step that had its answer waited for the app to finish. A message that comes and
 * goes in that time must not be lost to the checks that follow.
 */
import { clock } from "../core/clock.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import type { Read } from "../device/state.ts";
import { showsOtherToast, toastOf } from "../screen/toast.ts";
import { visibleNodes } from "../screen/tree.ts";
import type { Condition } from "./condition.ts";
import type { ActionContext } from "./context.ts";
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

/** Call it once the test has waited for something to go, which it then expects to have shown. */
export async function forgetReadsWith(device: Device, absence: Condition): Promise<void> {
  const last = lastAction(device);
  const kept: Read[] = [];
  for (const read of absence.live ? [] : last.waitedReads ?? []) {
    const wasAbsent = "found" in await absence.check(read.screen, true);
    if (wasAbsent) kept.push(read);
  }
  last.waitedReads = kept;
}

/** The read on which the condition held by a toast that has only just been waited out. */
export async function waitedOutToast(
  device: Device,
  condition: Condition,
  now: Screen,
): Promise<Screen | undefined> {
  const waited = lastAction(device).waitedReads ?? [];
  if (clock.now() - (waited.at(-1)?.at ?? -Infinity) > TIMEOUTS.toastMs) return;
  const reads = [...waited, { screen: now, at: device.timeOf(now) }];
  const shown: Read[] = [];
  for (const read of waited.filter(({ screen }) => screen.nodes.some(toastOf))) {
    const seen = await condition.check(read.screen, true);
    if ("found" in seen && !seen.absence && holdOnlyToasts(read.screen, seen.found)) {
      shown.push(read);
    }
  }
  return shown.length > 0 && !mayBeTakenBack(shown, reads) ? shown.at(-1)!.screen : undefined;
}

/** An app removes "Saved" as the request fails, or shows an error later, in words of any kind. */
function mayBeTakenBack(shown: Read[], reads: Read[]): boolean {
  const last = shown.at(-1)!;
  const since = reads.slice(reads.indexOf(last) + 1);
  // A toast that the app removes is still listed while it fades out.
  const beforeFade = shown.findLast(({ at }) => since[0].at - at > TIMEOUTS.fadeMs) ?? shown[0];
  const words = wordsOn(beforeFade.screen);
  return since[0].screen.pending !== beforeFade.screen.pending ||
    since.some(({ screen }) =>
      !wordsOn(screen).isSubsetOf(words) || showsOtherToast(screen, last.screen)
    );
}

/** Without digits, which may tick. */
function wordsOn(screen: Screen): Set<string> {
  return new Set(visibleNodes(screen).map(({ text }) => text.replace(/\d/g, "")));
}

function holdOnlyToasts(screen: Screen, nodes: ScreenNode[]): boolean {
  const texts = nodes.flatMap(({ index, end }) => screen.nodes.slice(index, end))
    .filter(({ text }) => text !== "");
  return texts.length > 0 && texts.every(toastOf);
}
