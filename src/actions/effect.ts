/** Whether a screen shows the effect of an input. Nothing here sends one. */
import { clock } from "../core/clock.ts";
import { hasCode } from "../core/failure.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { controlLabelledBy } from "../screen/caption.ts";
import {
  areTimers,
  hasNewToast,
  hasTimeJumped,
  type Ignoring,
  isStill,
  mayBeTimers,
  movedBeside,
  newDownloads,
  sameScreen,
  type Ticking,
  tickingBetween,
} from "../screen/change.ts";
import { follow } from "../screen/identity.ts";
import { isButtonOrLink, withPointerChanges } from "../screen/pointer_changes.ts";
import { snackbarNodes } from "../screen/toast.ts";
import {
  closest,
  descendantsOf,
  focusedField,
  isStatelessBox,
  ownerOf,
  subtreeOf,
  toggleState,
} from "../screen/tree.ts";
import { poll, type PollResult } from "./poll.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** The screen as it was just before an input. */
export interface Baseline {
  screen: Screen;
  /** When it was read. Without it, no change of a time is an effect. */
  at?: number;
  ticking: Ticking;
  /** Numbers that have just changed once. They may be ticking, or have shown a late result. */
  renumbered?: Ticking;
  /** The caller expects a late effect, which a timer from before the input may bring. */
  countsTimers?: boolean;
}

/** Holds on a screen that shows the effect. */
export type EffectCheck = (screen: Screen) => PollResult<Screen>;

export interface Effect {
  seen: boolean;
  /** The last read. */
  screen: Screen;
  /** Why it was not seen. */
  reason?: string;
}

/** Call it before sending, while the reads that show what ticks by itself are still kept. */
export function baselineOf(device: Device, screen: Screen): Baseline {
  const earlier = device.earlierRead(screen);
  const at = device.timeOf(screen);
  if (!earlier) return { screen, at, ticking: new Set() };
  const changed = tickingBetween(earlier, screen);
  if (areTimers(earlier, screen)) return { screen, at, ticking: changed };
  // A number that changed along with other things showed a result, and does not tick.
  return {
    screen,
    at,
    ticking: new Set(),
    renumbered: isStill(earlier, screen) ? changed : undefined,
  };
}

/** Whether the driver knows that the screen stays as it is until then, so that no wait is needed. */
export function staysUntil(device: Device, screen: Screen, time: number): boolean {
  return !!screen.quietForMs && device.timeOf(screen) + screen.quietForMs >= time;
}

function when(holds: boolean, screen: Screen, reason: string): PollResult<Screen> {
  return holds ? { found: screen } : { code: "VERIFY_TIMEOUT", reason };
}

/**
 * For a screen on which a time has jumped. Undefined if none has, or if it goes on jumping, as a
 * stopwatch with hundredths does.
 */
function timeJump(
  device: Device,
  before: Baseline,
  screen: Screen,
): PollResult<Screen> | undefined {
  const hasJumped = (read: Screen) =>
    hasTimeJumped(before.screen, read, device.timeOf(read) - (before.at ?? -Infinity));
  if (!hasJumped(screen)) return;
  const earlier = device.earlierRead(screen);
  if (!earlier || !hasJumped(earlier)) {
    return { code: "VERIFY_TIMEOUT", reason: "only a time changed", unconfirmed: true };
  }
  const gapMs = device.timeOf(screen) - device.timeOf(earlier);
  const goesOn = gapMs < TIMEOUTS.tickMs
    ? tickingBetween(earlier, screen).size > 0
    : hasTimeJumped(earlier, screen, gapMs);
  return goesOn ? undefined : { found: screen };
}

/** Any change but that of a clock or a countdown. */
export function treeChanged(
  device: Device,
  before: Baseline,
  ignoring: Ignoring = {},
): EffectCheck {
  const began = clock.now();
  let wasIdle = false;
  let startedNothing = false;
  let renumberedAt: number | undefined;
  const ticking = new Set(before.ticking);
  const { renumbered = new Set<string>() } = before;
  const isAsBefore = (screen: Screen, ticking: Ticking) =>
    sameScreen(
      before.screen,
      screen,
      withPointerChanges({ ...ignoring, ticking }, before.screen, screen),
    );
  return (screen) => {
    if (hasNewToast(before.screen, screen)) return { found: screen };
    if (newDownloads(before.screen, screen).length > 0) return { found: screen };
    const jump = timeJump(device, before, screen);
    if (jump) return jump;
    const readAt = device.timeOf(screen);
    const earlier = device.earlierRead(screen);
    const earlierDiffered = earlier && !isAsBefore(earlier, ticking);
    // A number that changes a second time was ticking anyway.
    if (earlierDiffered) tickingBetween(earlier, screen).forEach((place) => ticking.add(place));
    const isLate = wasIdle && (renumberedAt ?? readAt) - began > TIMEOUTS.promptMs;
    if (isLate) renumbered.forEach((place) => ticking.add(place));
    if (isAsBefore(screen, ticking)) {
      wasIdle = true;
      startedNothing ||= !before.countsTimers && !!screen.quietForMs && !!screen.onlyOlderTimers;
      return { code: "VERIFY_TIMEOUT", reason: "the screen stayed as it was" };
    }
    if (startedNothing) {
      return { code: "VERIFY_TIMEOUT", reason: "only a timer from before it changed the screen" };
    }
    const numbers = tickingBetween(before.screen, screen).difference(ticking);
    if (!isAsBefore(screen, numbers.union(ticking))) return { found: screen };
    renumberedAt ??= readAt;
    const isDoubtful = isLate || mayBeTimers(before.screen, screen) ||
      numbers.isSubsetOf(renumbered);
    // A number that a timer has changed changes again at that timer's next beat.
    const beatMs = screen.beatMs === undefined ? 0 : screen.beatMs + TIMEOUTS.promptMs;
    const againAt = renumberedAt + (isDoubtful ? TIMEOUTS.tickMs : beatMs);
    const againInMs = staysUntil(device, screen, againAt) ? 0 : againAt - readAt;
    if (earlierDiffered && againInMs <= 0) return { found: screen };
    return {
      code: "VERIFY_TIMEOUT",
      reason: "only a number changed",
      unconfirmed: true,
      againInMs: Math.max(0, againInMs),
    };
  };
}

export function windowChanged({ screen: was }: Baseline): EffectCheck {
  const windowOf = ({ app, window, roots }: Screen) =>
    JSON.stringify([app, window, roots.filter((it) => it.windowKind === "app").length]);
  return (screen) => when(windowOf(screen) !== windowOf(was), screen, "the window stayed the same");
}

/** Whatever is touched takes the focus, handler or not. So the focus is an effect only in a field. */
export function touchWorked(
  device: Device,
  before: Baseline,
  { hovered, ignores }: Pick<Ignoring, "hovered" | "ignores"> = {},
): EffectCheck {
  const had = focusedField(before.screen);
  const ignoreLayout = !!had && !!hovered;
  const changed = treeChanged(device, before, {
    ignoreFocus: true,
    ignoreLayout,
    hovered,
    ignores,
  });
  return (screen) => {
    if (ignoreLayout && movedBeside(had.node, before.screen, screen)) return { found: screen };
    const field = focusedField(screen)?.node;
    return field && (!had || follow(had, screen) !== field) ? { found: screen } : changed(screen);
  };
}

/** The toggle that a tap reaches: the control, its label's, or that of a row which takes its taps. */
function toggleAt({ screen, node }: Element): ScreenNode | undefined {
  const owner = ownerOf(screen, node);
  const inside = descendantsOf(screen, owner).filter((it) => it.checkable);
  const isRow = owner.clickable && inside.length === 1 && !inside[0].clickable;
  if (owner.checkable || isStatelessBox(screen, owner)) return owner;
  return isRow ? inside[0] : toggleOfLabel(screen, owner, node);
}

export function reachesChosenRadio(target: Element): boolean {
  const toggle = toggleAt(target);
  return toggle?.role === "radio" && !!toggle.checked;
}

/** The toggle that a tap flips. */
export function toggleOf(target: Element): ScreenNode | undefined {
  return reachesChosenRadio(target) ? undefined : toggleAt(target);
}

/** An element amid a label's words may act as a link, as "Terms" does in "I accept the Terms". */
function toggleOfLabel(screen: Screen, label: ScreenNode, tapped: ScreenNode) {
  const mayBeLink = tapped !== label && (tapped.type === "a" || !!tapped.parent?.native?.ownText);
  const control = label.type === "label" && !mayBeLink
    ? controlLabelledBy(screen, label)
    : undefined;
  return control?.checkable ? control : undefined;
}

function isInOpenSelect({ native }: ScreenNode): boolean {
  return native?.optionValue !== undefined;
}

/** A snackbar's going is no effect of a tap elsewhere. Its coming back is one. */
function tapChanged(device: Device, before: Baseline, { screen, node }: Element): EffectCheck {
  // The browser closes a select's list whether or not the app takes the choice.
  if (isInOpenSelect(node) && !node.selected) {
    return touchWorked(device, before, { ignores: isInOpenSelect });
  }
  // A page's style alone may grow or lift a button that is pointed at.
  const hovered = screen.platform === "chromium" ? closest(node, isButtonOrLink) : undefined;
  const changed = touchWorked(device, before, { hovered });
  const snackbar = snackbarNodes(before.screen);
  if (snackbar.length === 0 || snackbar.includes(node)) return changed;
  const changedBeside = touchWorked(device, before, { ignores: (it) => snackbar.includes(it) });
  let hasGone = false;
  return (now) => {
    hasGone ||= snackbarNodes(now).length === 0;
    return hasGone ? changedBeside(now) : changed(now);
  };
}

/** A box or a tick, or a character of an icon font. A picture may as well be a spinner or an error. */
const TICK = /^[\p{Co}☐☑✓✔]\uFE0F?$/u;

function tickIn(screen: Screen, box: ScreenNode): string | undefined {
  return subtreeOf(screen, box).find((it) => it.visible && TICK.test(it.text))?.text;
}

/** For a toggle, that it flipped or gave way to another screen or a dialog. Else, that anything changed. */
export function tapWorked(device: Device, before: Baseline, target: Element): EffectCheck {
  const changed = tapChanged(device, before, target);
  const node = toggleOf(target);
  if (!node) return changed;
  const otherWindow = windowChanged(before);
  const dialogsOn = ({ nodes }: Screen) =>
    nodes.filter((it) => it.role === "dialog" && it.visible).length;
  return (screen) => {
    const now = follow({ screen: target.screen, node }, screen);
    const isAsking = dialogsOn(screen) > dialogsOn(before.screen);
    if (!now || isAsking || "found" in otherWindow(screen)) return changed(screen);
    if (!node.checkable && isStatelessBox(screen, now)) {
      const isRedrawn = tickIn(screen, now) !== tickIn(target.screen, node);
      return when(isRedrawn, screen, "it has no state, and no tick in it changed");
    }
    const was = toggleState(node);
    const word = { checked: "on", not_checked: "off", mixed: "mixed" }[was];
    return when(toggleState(now) !== was, screen, `it stayed ${word}`);
  };
}

const LONGEST_PAUSE_MS = 500;

export function waitForEffect(
  device: Device,
  check: EffectCheck,
  timeoutMs: number,
  { inFull = false } = {},
): Promise<Effect> {
  return device.trace.time("verify", async () => {
    let last: Effect | undefined;
    const deadline = clock.now() + timeoutMs;
    const answerBy = clock.now() + (timeoutMs > 0 ? TIMEOUTS.responseMs : 0);
    try {
      const wait = { goal: "see the effect", timeoutMs, longestPauseMs: LONGEST_PAUSE_MS };
      const screen = await poll(device, wait, (screen) => {
        const seen = check(screen);
        if ("found" in seen) return seen;
        last = { seen: false, screen, reason: seen.reason };
        const isWaiting = !!(screen.pending ?? screen.sequel);
        if (!inFull && !isWaiting && !seen.unconfirmed && staysUntil(device, screen, deadline)) {
          device.trace.note("the app has nothing pending");
          return { ...seen, final: true };
        }
        // The effect may come with the reply to a request.
        return { ...seen, extend: isWaiting && clock.now() < answerBy };
      });
      return { seen: true, screen };
    } catch (error) {
      if (!last || !hasCode(error, "VERIFY_TIMEOUT")) throw error;
      return last;
    }
  });
}
