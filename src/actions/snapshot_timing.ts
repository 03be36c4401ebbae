/** When the picture is taken that is compared with a baseline, or becomes one. */
import { clock, sleep } from "../core/clock.ts";
import { intersect, type Rect } from "../core/geometry.ts";
import type { Screen } from "../core/screen.ts";
import { toastOf } from "../screen/toast.ts";
import type { ActionContext } from "./context.ts";
import { staysUntil } from "./effect.ts";
import { lastAction } from "./last_action.ts";
import { ifReadable } from "./poll.ts";
import { unfinishedWork } from "./reaction.ts";
import { type Capture, captureOf, type View, viewOf } from "./screenshot.ts";
import { isLoading, waitForSettle } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

export interface Picture extends Capture {
  screen?: Screen;
  /** What it was cropped to. */
  area?: Rect;
  /** A part of that element was out of view. */
  isCutOff?: boolean;
}

async function takePicture(context: ActionContext, view: View): Promise<Picture> {
  const { device } = context;
  const seen = await viewOf(context, view);
  const png = await device.ask("screenshot");
  return { ...await captureOf(device, png, seen.screen, seen.area), ...seen };
}

/** The texts of its toasts, and the other words that it shows. */
function textsIn(screen: Screen | undefined): { toasts: Set<string>; words: Set<string> } {
  const nodes = screen?.nodes ?? [];
  const words = nodes.filter((it) => it.visible && !toastOf(it));
  return {
    toasts: new Set(nodes.filter(toastOf).map(({ text }) => text)),
    words: new Set(words.map(({ text }) => text)),
  };
}

function toastsInPicture({ screen, area }: Picture): Set<string> {
  const toasts = screen?.nodes.filter((it) => toastOf(it) && (!area || intersect(it.bounds, area)));
  return new Set(toasts?.map(({ text }) => text));
}

/**
 * The screen once the last action's spinner or request has ended. The first picture stands if it
 * shows a toast that times out meanwhile, since that toast was the app's answer.
 */
export async function pictureOfAnswer(context: ActionContext, view: View): Promise<Picture> {
  const first = await takePicture(context, view);
  if (!first.screen || !isLoading(context, first.screen)) return first;
  const toasts = toastsInPicture(first);
  let previous = first.screen;
  let hasToastTimedOut = false;
  function busy(screen: Screen): boolean {
    if (!isLoading(context, screen)) return false;
    const gone = textsIn(previous).toasts.difference(textsIn(screen).toasts);
    // A toast that goes just as a request ends has told of that request, and has not timed out.
    hasToastTimedOut ||= screen.pending === previous.pending && !gone.isDisjointFrom(toasts);
    previous = screen;
    return !hasToastTimedOut;
  }
  const wait = { timeoutMs: TIMEOUTS.loadingMs, busy };
  const { screen } = await ifReadable(waitForSettle(context.device, wait)) ?? {};
  if (hasToastTimedOut) return first;
  const { cropOn } = view;
  if (!screen || !cropOn || "found" in cropOn.find(screen)) return await takePicture(context, view);
  // A test may picture what shows during the work, and an app may take back a result that failed.
  if (toasts.size === 0) {
    context.report.warnings.push(`${cropOn.name} was pictured, and went when the app answered`);
  }
  return first;
}

/**
 * A fade, or an image that is still loading, shows in no tree, so a picture that differs is taken
 * again while the app may answer. Undefined once it may not, and where a text has gone: an error's
 * toast is not to be waited out.
 */
export async function laterPicture(context: ActionContext, view: View, earlier: Picture) {
  const { device } = context;
  const { screen } = earlier;
  const answerBy = lastAction(device).at + TIMEOUTS.responseMs;
  if (!screen || staysUntil(device, screen, answerBy)) return;
  // A spinner's words may go with it.
  const mayLoseWords = !!unfinishedWork(context, screen);
  const was = textsIn(screen);
  while (clock.now() < answerBy) {
    await sleep(TIMEOUTS.nextPictureMs, device.signal);
    const next = await takePicture(context, view);
    // A text may go between the picture's read and its screenshot.
    const after = await ifReadable(device.read());
    const now = textsIn(after);
    if (!was.toasts.isSubsetOf(now.toasts)) return;
    if (!mayLoseWords && !was.words.isSubsetOf(now.words)) return;
    // A text that has all but faded out is still in the tree.
    if (next.screen?.atRest !== false && after?.atRest !== false) return next;
  }
}
