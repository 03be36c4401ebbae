/** Waiting for a condition, and for the evidence that it needs. Every check comes through here. */
import { clock } from "../core/clock.ts";
import { Failure } from "../core/failure.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { newCrash, watchApp, watchedApp } from "../device/crashes.ts";
import { type Device, STILL_GAP_MS } from "../device/device.ts";
import { quote } from "../screen/text.ts";
import { describe, isHomeScreen, whyUnproven } from "../screen/tree.ts";
import { showsOnlyDialog } from "../screen/visibility.ts";
import type { Condition } from "./condition.ts";
import type { ActionContext } from "./context.ts";
import {
  lookalikeOn,
  missingApp,
  warnOfAbsence,
  warnOfPlaceholder,
  warnOfPresence,
  warnOfScope,
} from "./doubts.ts";
import {
  awaitAnimation,
  awaitFirstData,
  awaitNewRows,
  awaitReturn,
  awaitSlide,
  awaitSubmission,
  awaitWebContent,
  searchResults,
  warnIfFilteredOut,
} from "./early_match.ts";
import { staysUntil } from "./effect.ts";
import { lastAction, noticeLateEffect } from "./last_action.ts";
import { forgetLook } from "./last_look.ts";
import type { Locator } from "./locate.ts";
import { noteConfirmed, noteExpectedToasts, watchForPassingText } from "./passing_text.ts";
import { poll, type PollResult, type Retry, unproven } from "./poll.ts";
import {
  awaitMessage,
  awaitNavigation,
  awaitPageDebounce,
  isButtonBusy,
  stillReacting,
} from "./reaction.ts";
import { SightCheck } from "./sight.ts";
import { warnOfSlip } from "./slips.ts";
import {
  forgetReadsWith,
  forgetWaitedReads,
  noteWaitedRead,
  waitedOutToast,
} from "./waited_reads.ts";

export interface Expect {
  condition: Condition;
  timeoutMs?: number;
  /** For an absence: the test says that it does not show, and not that it will go. */
  neverShows?: boolean;
  /** No branch or action rests on it, so a toast that an earlier check has waited out counts. */
  onlyChecks?: boolean;
}

export interface ExpectResult {
  screen: Screen;
  nodes: ScreenNode[];
}

/** The condition that a locator finds something. */
export function presenceOf(device: Device, locator: Locator, verb = "find"): Condition {
  const live = locator.refresh !== undefined;
  return {
    goal: `${verb} ${locator.name}`,
    words: locator.words,
    pattern: locator.pattern,
    live,
    async check(screen) {
      const seen = await locator.refresh?.(device, screen) ?? locator.find(screen);
      return "found" in seen ? { found: [seen.found], weak: live } : seen;
    },
  };
}

/** The condition that a locator finds nothing. */
export function absenceOf(device: Device, locator: Locator): Condition {
  return {
    goal: `confirm that ${locator.name} is gone`,
    words: locator.words,
    literalReading: locator.literalReading,
    boxed: locator.boxed,
    live: locator.refresh !== undefined,
    async check(screen) {
      const unsure = await locator.refresh?.(device, screen);
      if (unsure) return unsure;
      const seen = locator.find(screen);
      if (!("found" in seen)) return { found: [], absence: true };
      return { code: "TEST_FAILED", reason: `${describe(screen, seen.found)} is visible` };
    },
  };
}

export async function expect(context: ActionContext, action: Expect): Promise<ExpectResult> {
  const { device, profile } = context;
  const { condition, timeoutMs = profile.findMs } = action;
  const { before, scrolled, message } = lastAction(device);
  if (context.inTest && action.onlyChecks) forgetLook(device);

  // What held before the last action too is no sign that the action has had its effect.
  const heldBefore = !!before && !condition.live && "found" in await condition.check(before, true);
  let mayBeStale = heldBefore;
  let absentSince: number | undefined;
  const sight = new SightCheck(context, condition);
  const passing = action.neverShows ? await watchForPassingText(context, condition) : undefined;

  return await poll(
    device,
    { goal: condition.goal, timeoutMs },
    async (screen): Promise<PollResult<ExpectResult>> => {
      noticeLateEffect(device, screen);
      if (!watchedApp(device) && !screen.systemUi) watchApp(device, screen.app);
      const seen = await condition.check(screen);
      if (!("found" in seen)) {
        [mayBeStale, absentSince] = [false, undefined];
        passing?.noteShown(screen);
        const covered = sight.earlierMatch();
        if (covered) return covered;
        const toast = action.onlyChecks && !heldBefore &&
          await matchOfWaitedToast(context, condition, screen);
        if (toast) return { found: toast };
        forgetWaitedReads(device);
        return await condition.giveUp?.(screen) ? { ...seen, final: true } : seen;
      }
      noteWaitedRead(context, screen);
      const found = { screen, nodes: seen.found };
      if (!seen.absence) {
        const { weak, provisional } = seen;
        // Typing has its effect in the field at once, and on a list only after a debounce.
        const oldResults = mayBeStale ? searchResults(device, screen, seen.found) : [];
        const mayBeFiltered = oldResults.length > 0;
        // A dialog that is being saved still shows the choice, which closes with it.
        const isLeftOver = mayBeFiltered ||
          (mayBeStale && (seen.isInitial || showsOnlyDialog(screen)));
        const mayChange = provisional || (mayBeStale && isButtonBusy(context, screen));
        const finding = isLeftOver ? "left_over" : mayChange ? "provisional" : "match";
        const unanswered = mayBeStale &&
          (awaitPageDebounce(device, screen) ?? awaitNavigation(context, screen));
        if (unanswered) return unanswered;
        const result = (mayBeStale || weak || provisional) &&
            stillReacting(context, screen, finding) ||
          await sight.confirm(found);
        if (!("found" in result)) return result;
        const early = awaitAnimation(device, screen, seen.found, { heldBefore }) ??
          awaitSlide(device, screen, seen.found) ??
          awaitFirstData(context, screen, seen.found) ??
          (scrolled ? awaitNewRows(context, screen, seen.found) : undefined) ??
          awaitSubmission(context, screen, seen.found, condition) ??
          (heldBefore ? awaitReturn(context, screen, seen.found, condition) : undefined) ??
          awaitWebContent(context, screen, seen.found, condition);
        if (early) return early;
        warnOfPresence(context, found, condition);
        if (provisional) warnOfPlaceholder(context, screen, seen.found);
        if (mayBeFiltered) warnIfFilteredOut(context, oldResults);
        if (!heldBefore) noteConfirmed(device, seen.found);
        noteExpectedToasts(device, screen, seen.found);
        return result;
      }

      passing?.noteAbsent(screen);
      const lookalike = lookalikeOn(screen, condition.words, before);
      if (lookalike?.isWhole && profile.lookalike === "fail") {
        [mayBeStale, absentSince] = [false, undefined];
        return { code: "VERIFY_TIMEOUT", reason: `${lookalike.element} is still there` };
      }
      const doubt = unproven(screen) ?? await appIsAway(device, screen);
      absentSince = doubt
        ? undefined
        : absentSince ?? await startOfAbsence(device, condition, screen);
      // What the last action has removed was named rightly, and is no late message.
      const wasRemoved = !!before && !heldBefore && !condition.live;
      const retry = doubt ?? stillReacting(context, screen, "absence") ??
        (wasRemoved && !message ? undefined : awaitMessage(device, screen)) ??
        awaitSubmission(context, screen, seen.found, condition) ??
        await tooBrief(context, screen, absentSince!);
      if (retry) return retry;
      if (lookalike) {
        context.report.warnings.push(`nothing matches, but ${lookalike.element} shows`);
      } else if (!wasRemoved) warnOfSlip(context, screen, condition);
      warnOfScope(context, screen, condition);
      passing?.warnIfItStayed();
      if (!action.neverShows) await forgetReadsWith(device, condition);
      warnOfAbsence(context, screen);
      await warnIfBehindDialog(context, condition, screen);
      // A test looks for crashes by itself. An app that restarts at once shows no sign of one.
      const crash = !context.inTest && before && await newCrash(device);
      if (crash) throw crash;
      return { found };
    },
  );
}

async function matchOfWaitedToast(
  context: ActionContext,
  condition: Condition,
  now: Screen,
): Promise<ExpectResult | undefined> {
  const toast = !condition.live && await waitedOutToast(context.device, condition, now);
  if (!toast) return;
  const { screen, laterText } = toast;
  // It is asked once more, since a condition may keep its latest verdict.
  const seen = await condition.check(screen);
  if (!("found" in seen)) return;
  if (laterText) {
    context.report.warnings.push(
      `its toast has gone, and ${quote(laterText)} has come since`,
    );
  }
  const match = { screen, nodes: seen.found };
  warnOfPresence(context, match, condition);
  noteConfirmed(context.device, seen.found);
  return match;
}

/** Android lists nothing of the window under a dialog, so all that was there seems to have gone. */
async function warnIfBehindDialog(
  { device, report }: ActionContext,
  condition: Condition,
  screen: Screen,
): Promise<void> {
  const { beforeDialog } = lastAction(device);
  if (!beforeDialog || condition.live || !showsOnlyDialog(screen)) return;
  const wasAbsent = "found" in await condition.check(beforeDialog, true);
  if (wasAbsent && !lookalikeOn(beforeDialog, condition.words, undefined)) return;
  report.warnings.push("a dialog is open, and it may still be on the screen behind that");
}

/** The reads of the steps before count too, so that several checks share one wait. */
async function startOfAbsence(
  device: Device,
  condition: Condition,
  screen: Screen,
): Promise<number> {
  let since = device.timeOf(screen);
  for (const read of condition.live ? [] : device.state.reads.toReversed()) {
    if (read.at >= since) continue;
    if (whyUnproven(read.screen) || !("found" in await condition.check(read.screen, true))) break;
    since = read.at;
  }
  return since;
}

/** One read may fall into the blank moment of a transition, unless nothing is pending. */
async function tooBrief(
  { device, profile }: ActionContext,
  screen: Screen,
  since: number,
): Promise<Retry | undefined> {
  const neededMs = Math.max(profile.absentForMs, screen.atRest ? 0 : STILL_GAP_MS);
  const until = since + neededMs;
  if (device.timeOf(screen) >= until || staysUntil(device, screen, until)) return;
  const reason = `could not tell: it has not been gone for ${neededMs} ms`;
  // A driver that reports pending work may end this wait early, so read again and do not sleep.
  if (screen.quietForMs !== undefined) return { code: "SCREEN_UNREADABLE", reason, extend: true };
  await device.sleep(Math.max(0, Math.ceil(until - clock.now())));
  return { code: "SCREEN_UNREADABLE", reason, unconfirmed: true };
}

/** Nothing is absent from an app that has died, or has closed and left the home screen. */
async function appIsAway(device: Device, screen: Screen): Promise<Retry | undefined> {
  const app = missingApp(device, screen);
  if (!app) return;
  const crash = await newCrash(device, app);
  if (crash) throw crash;
  if (device.can("appRunning") && !await device.ask("appRunning", { app })) {
    throw new Failure("APP_CRASHED", `${app} is no longer running, and left no crash report`, {
      details: { app },
    });
  }
  if (!isHomeScreen(screen)) return;
  return {
    code: "SCREEN_UNREADABLE",
    reason: `could not tell, because ${app} is no longer in front`,
  };
}
