/**
 * What showed while a step that had its answer waited for the app to finish. A message that comes and
 * goes in that time must not be lost to the checks that follow.
 */
import { clock } from "../core/clock.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import type { Read } from "../device/state.ts";
import { showsOtherToast, toastOf } from "../screen/toast.ts";
import { subtreeOf, visibleNodes } from "../screen/tree.ts";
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

interface WaitedToast {
  /** The last read that had it. */
  screen: Screen;
  /** A text that has come since it went, which may be an error. */
  laterText?: string;
}

/** For a condition that held by a toast which has only just timed out. */
export async function waitedOutToast(
  device: Device,
  condition: Condition,
  now: Screen,
): Promise<WaitedToast | undefined> {
  const { waitedReads: waited = [], tapped } = lastAction(device);
  if (clock.now() - (waited.at(-1)?.at ?? -Infinity) > TIMEOUTS.toastMs) return;
  const shown: Read[] = [];
  for (const read of waited.filter(({ screen }) => screen.nodes.some(toastOf))) {
    const seen = await condition.check(read.screen, true);
    if ("found" in seen && !seen.absence && holdOnlyToasts(read.screen, seen.found)) {
      shown.push(read);
    }
  }
  const last = shown.at(-1);
  if (!last) return;
  const current = { screen: now, at: device.timeOf(now) };
  const since = [...waited.slice(waited.indexOf(last) + 1), current];
  const [gone] = since;
  // An app removes "Saved" as the request fails. It is still listed while it fades out.
  const beforeFade = shown.findLast(({ at }) => gone.at - at > TIMEOUTS.fadeMs) ?? shown[0];
  const isTakenBack = gone.screen.pending !== beforeFade.screen.pending ||
    newTextOn(gone.screen, visibleNodes(beforeFade.screen)) ||
    since.some(({ screen }) => showsOtherToast(screen, last.screen));
  if (isTakenBack) return;
  // A button gets its words back when the work ends.
  const button = tapped ? subtreeOf(tapped.screen, tapped.node) : [];
  const known = [...visibleNodes(last.screen), ...button];
  const [laterText] = since.flatMap(({ screen }) => newTextOn(screen, known)?.text ?? []);
  return { screen: last.screen, laterText };
}

/** Digits do not count, since they may tick. */
function newTextOn(screen: Screen, earlier: ScreenNode[]): ScreenNode | undefined {
  const wordsOf = ({ text }: ScreenNode) => text.replace(/\d/g, "");
  const known = new Set(earlier.map(wordsOf));
  return visibleNodes(screen).find((node) => !known.has(wordsOf(node)));
}

function holdOnlyToasts(screen: Screen, nodes: ScreenNode[]): boolean {
  const texts = nodes.flatMap((node) => subtreeOf(screen, node))
    .filter(({ text }) => text !== "");
  return texts.length > 0 && texts.every(toastOf);
}
