/** The last action on a device, to which the app may still be reacting. It outlives a call. */
import { clock } from "../core/clock.ts";
import type { Element, Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { isStill, onlyKeyboardClosed } from "../screen/change.ts";
import { follow } from "../screen/identity.ts";
import {
  emptyListsOf,
  isBare,
  isOnlyDisabled,
  loadersOf,
  progressOf,
  trailingTexts,
} from "../screen/loading.ts";
import { closest, describe, isControl } from "../screen/tree.ts";
import { showsOnlyDialog } from "../screen/visibility.ts";
import type { ActionContext } from "./context.ts";
import { type EffectCheck, staysUntil } from "./effect.ts";
import type { Retry } from "./poll.ts";
import { TIMEOUTS } from "./timeouts.ts";

export interface LastAction {
  at: number;
  /** The screen that it was sent to. Absent if that was not read, or if it brings a new one. */
  before?: Screen;
  /** The last such screen that no dialog hid. */
  beforeDialog?: Screen;
  /** For a swipe or a key that closely follows another action: the screen before that one. */
  preceding?: { before: Screen; at: number };
  /** It may have sent a form off: it was Enter, or a tap on anything but a field. */
  maySubmit?: boolean;
  /** The app that should still be in front. Absent if the action may have left it on purpose. */
  app?: string;
  /** It was Back in this app, which may leave it, though that is seldom meant. */
  backIn?: string;
  /** What it tapped, if it was a tap. */
  tapped?: Element;
  /** It was typing that has been read back, so it has had all its effect. */
  typed?: boolean;
  /** It opened an app or a link. */
  opened?: boolean;
  /** Set until a read has shown an effect. */
  unanswered?: { check: EffectCheck; onEffect(): void };
  /** The names of what checks have found since, and did not find before. */
  confirmed?: Set<string>;
  /** Looks at each later read. */
  review?(screen: Screen): void;
  /** The same for a field that was typed into. A tap, or closing the keyboard, hands it on. */
  watchField?(screen: Screen): void;
  /** When the screen was last seen to react. Absent once it has been seen at rest since. */
  movingSince?: number;
  /** When a read last showed the app at work on it. */
  busyAt?: number;
  /** What the progress bars have shown, and since when. */
  bars?: { values: string; since: number };
  /** The author's bound on the wait for rest. */
  settleMs?: number;
}

const history = (): { last: LastAction } => ({ last: { at: clock.now() } });

export function lastAction(device: Device): LastAction {
  return device.state.get(history).last;
}

const launches = () => ({ count: 0 });

export function launchCount(device: Device): number {
  return device.state.get(launches).count;
}

export function noteLaunch(device: Device, app: string): void {
  device.state.get(launches).count++;
  noteAction(device, { app, opened: true });
}

export function noteAction(
  device: Device,
  action: Omit<LastAction, "at" | "beforeDialog" | "preceding"> = {},
): LastAction {
  const at = clock.now();
  const { before } = action;
  const beforeDialog = before && showsOnlyDialog(before) ? lastAction(device).beforeDialog : before;
  const preceding = before && !action.tapped && !action.maySubmit
    ? precedingOf(lastAction(device))
    : undefined;
  return device.state.get(history).last = {
    at,
    movingSince: at,
    beforeDialog,
    preceding,
    ...action,
  };
}

/** Closing the keyboard, or scrolling, does not end the work that a tap has begun. */
function precedingOf({ preceding, before, at }: LastAction): LastAction["preceding"] {
  return [preceding, before && { before, at }].find((it) =>
    it && clock.now() - it.at < TIMEOUTS.responseMs
  );
}

/**
 * Gives the last action a warning for as long as the reads show a reason for one. It costs no read
 * or wait of its own, and ends with the next action.
 */
export function warnWhile(
  { device, report }: ActionContext,
  reasonOn: (screen: Screen) => string | undefined,
): void {
  const last = lastAction(device);
  const earlier = last.review;
  let given: string | undefined;
  last.review = (screen) => {
    earlier?.(screen);
    report.warnings = report.warnings.filter((it) => it !== given);
    given = reasonOn(screen);
    if (given) report.warnings.push(given);
  };
}

/**
 * Call it in a test before anything that would hide a process that has ended with no crash report.
 * It is only a warning, since an app may end itself, as with a button to quit.
 */
export async function warnIfAppEnded({ device, report, inTest }: ActionContext): Promise<void> {
  const { app } = lastAction(device);
  if (!inTest || !app || !device.can("appRunning")) return;
  // A process may have another name than its app, so one in front counts as running.
  const hasEnded = async () =>
    !await device.ask("appRunning", { app }) && await device.ask("foregroundApp") !== app;
  if (await hasEnded().catch(() => false)) {
    report.warnings.push(`${app} is no longer running, and no step has stopped it`);
  }
}

/**
 * An action on another device may have an effect on this one, as a message does. No change of the
 * screen shows that all of it has arrived, so an absence waits for the whole time that it may take.
 */
export function noteActionElsewhere(device: Device, other: Device): void {
  const [last, { at }] = [lastAction(device), lastAction(other)];
  if (at <= last.at) return;
  last.at = at;
  last.unanswered ??= {
    check: () => ({ code: "VERIFY_TIMEOUT", reason: "another device has acted" }),
    onEffect() {},
  };
}

/** Shows a read to those who may still warn of the last action. */
export function review(device: Device, screen: Screen): void {
  const last = lastAction(device);
  last.review?.(screen);
  last.watchField?.(screen);
}

/** Call it with each read: an effect may come after its own step has stopped waiting for it. */
export function noticeLateEffect(device: Device, screen: Screen): void {
  const last = lastAction(device);
  review(device, screen);
  if (!last.unanswered || !("found" in last.unanswered.check(screen))) return;
  last.unanswered.onEffect();
  noteEffect(last, screen);
}

/** A form closes its keyboard as it is sent off. That is an effect, and not yet the app's answer. */
export function noteEffect(last: LastAction, screen: Screen): void {
  const { before, tapped, maySubmit } = last;
  const submits = maySubmit && (!tapped || !!closest(tapped.node, isControl));
  const isUnanswered = (now: Screen) => submits && !!before && onlyKeyboardClosed(before, now);
  const check: EffectCheck = (now) =>
    isUnanswered(now)
      ? { code: "VERIFY_TIMEOUT", reason: "only the keyboard has closed" }
      : { found: now };
  last.unanswered = isUnanswered(screen) ? { check, onEffect() {} } : undefined;
  last.movingSince = clock.now();
}

/**
 * What the last action started and has not finished: a loading indicator, or a request. A page may
 * begin a long poll as it opens, so the requests of that moment count only for a `patient` check.
 */
export function unfinishedWork(
  context: ActionContext,
  screen: Screen,
  { patient = false } = {},
): string | undefined {
  const { before, preceding, opened } = lastAction(context.device);
  const loaders = loadersOf(screen, context.loadingLabels());
  const countOn = (it?: Screen) => it ? loadersOf(it, context.loadingLabels()).length : 0;
  const usual = Math.min(
    countOn(before),
    patient && preceding ? countOn(preceding.before) : Infinity,
  );
  if (loaders.length > usual) return `${describe(screen, loaders[0])} still shows`;
  return patient || !opened ? screen.pending : undefined;
}

/** A bar that the action has brought or moved may be an upload's, until it has stood still a while. */
export function movingBar(device: Device, screen: Screen): string | undefined {
  const [last, at] = [lastAction(device), device.timeOf(screen)];
  const values = progressOf(screen);
  if (!values || !last.before || values === progressOf(last.before)) return;
  if (last.bars?.values !== values) last.bars = { values, since: at };
  if (at - last.bars.since < TIMEOUTS.tickMs) return "a progress bar is moving";
}

/** A weaker sign of work, which a sound app may give for good. It is waited out with no warning. */
function sequelOf({ before, preceding, tapped }: LastAction, screen: Screen): string | undefined {
  if (screen.sequel || !before) return screen.sequel;
  const now = tapped && follow(tapped, screen);
  const node = trailingTexts(screen, now)
    .find(({ text }) => !(preceding?.before ?? before).nodes.some((it) => it.text === text));
  if (node) return `${describe(screen, node)} still shows`;
  if (now && screen.platform !== "chromium" && isOnlyDisabled(tapped, { screen, node: now })) {
    return `${describe(tapped.screen, tapped.node)} is disabled, and no answer shows`;
  }
}

/** A phone may list its rows a moment after their screen, with no spinner. */
function bringsEmptyList({ before }: LastAction, screen: Screen): boolean {
  return !!before && screen.platform !== "chromium" &&
    emptyListsOf(screen).some((node) => !follow({ screen, node }, before));
}

/** A phone may close its spinner before it shows the result. A page tells of the work that follows. */
function hasJustLoaded(context: ActionContext, { platform }: Screen): boolean {
  if (platform === "chromium") return false;
  const last = lastAction(context.device);
  // The action's own wait may have seen the spinner, and only the latest reads are kept.
  const busy = context.device.state.reads.findLast(({ screen, at }) =>
    at > last.at && unfinishedWork(context, screen, { patient: true })
  );
  last.busyAt = busy?.at ?? last.busyAt;
  return clock.now() - (last.busyAt ?? -Infinity) < TIMEOUTS.clearingMs;
}

export function isAtRest(device: Device, screen: Screen): boolean {
  const earlier = device.earlierRead(screen);
  return !!screen.atRest || (!!earlier && isStill(earlier, screen));
}

/**
 * Why this screen may not yet show all that the last action brings. Each reason ends in time. An
 * `absence` and a `provisional` match also wait for weaker signs of work. An `absence` waits for an
 * action that has shown no effect too, since an error may be that effect. A `searchResult` is
 * provisional, and may be left from before the typing.
 */
export function stillReacting(
  context: ActionContext,
  screen: Screen,
  { absence = false, provisional = false, searchResult = false } = {},
): Retry | undefined {
  const { device, profile } = context;
  const last = lastAction(device);
  const doubt = (why: string, more: Partial<Retry> = {}): Retry => ({
    code: "SCREEN_UNREADABLE",
    reason: `could not tell, because ${why}`,
    ...more,
  });
  const mayAnswer = clock.now() - last.at < TIMEOUTS.responseMs;
  const patient = absence || provisional || searchResult;
  const work = unfinishedWork(context, screen, { patient });
  if (
    work && (mayAnswer || (profile.stillLoading === "fail" && isBare(screen) && !screen.pending))
  ) {
    last.movingSince = clock.now();
    return doubt(`the screen is still loading: ${work}`, { extend: mayAnswer });
  }
  const sequel = patient && mayAnswer && (sequelOf(last, screen) ?? movingBar(device, screen));
  if (sequel) {
    last.movingSince = clock.now();
    return doubt(sequel, { extend: true });
  }
  if (absence && !work && hasJustLoaded(context, screen)) {
    return doubt("the app has only just finished loading", { extend: true });
  }
  // A page tells of its debounce: a long one is a sequel, and a short one leaves it partial.
  if (searchResult && mayAnswer && screen.partial && screen.atRest === false) {
    return doubt(screen.partial, { extend: true });
  }
  const mayDebounce = last.typed && screen.platform !== "chromium";
  if ((absence || searchResult) && mayDebounce && clock.now() - last.at < TIMEOUTS.debounceMs) {
    return doubt("the app may still be checking the typed text", { extend: true });
  }
  if (absence && clock.now() - last.at < TIMEOUTS.moreRowsMs && bringsEmptyList(last, screen)) {
    return doubt("a list has no rows yet", { extend: true });
  }
  const answerBy = last.at + TIMEOUTS.responseMs;
  if (absence && last.unanswered && mayAnswer && !staysUntil(device, screen, answerBy)) {
    return doubt("the last action has shown no effect yet", { extend: true });
  }
  if (last.movingSince === undefined) return;
  const restless = clock.now() - last.movingSince > (last.settleMs ?? TIMEOUTS.restlessMs);
  if (!restless && !isAtRest(device, screen)) {
    return doubt("the screen is still changing", { unconfirmed: true, extend: true });
  }
  last.movingSince = undefined;
}
