/** Checking an assertion until it has an answer that can be trusted, or more reads cannot help. */
import type { ActionContext } from "../actions/context.ts";
import type { Sought } from "../actions/doubts.ts";
import type { Condition, Holds } from "../actions/condition.ts";
import type { Expect } from "../actions/expect.ts";
import { lastAction } from "../actions/last_action.ts";
import type { Retry } from "../actions/poll.ts";
import { isAtRest, unfinishedWork } from "../actions/reaction.ts";
import type { Selector } from "../actions/selector.ts";
import type { DeviceSession } from "../actions/session.ts";
import { TIMEOUTS } from "../actions/timeouts.ts";
import { clock } from "../core/clock.ts";
import { type Failure, hasCode } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import { isStill } from "../screen/change.ts";
import { isBare, loadersOf } from "../screen/loading.ts";
import { hasUsableTree } from "../screen/tree.ts";
import type { AssertionType } from "./types.ts";
import type { Check, Operator, Verdict } from "./verdict.ts";

export interface Timeouts {
  timeoutMs: number;
  /** Gives up earlier, once the screen has stayed as it is, and not loading, for this long. */
  stillMs?: number;
  /** Someone wrote the time-out down, so what may yet match is waited for until then. */
  isExplicit?: boolean;
  /** Nothing is expected to come, so a screen that is not loading is seldom read again. */
  idle?: boolean;
}

/** An assertion as the `assert` verb was given it. */
export interface WrittenAssertion extends Selector {
  type: AssertionType;
  target?: string;
  expected?: string;
  operator?: Operator | "=";
  count?: number;
  pattern?: string;
  tolerance?: number;
  wait_ms?: number;
}

export interface DecideOptions extends Timeouts, Sought, Pick<Expect, "neverShows" | "onlyChecks"> {
  goal: string;
  /** The check asks the device, and so cannot be put to an earlier screen. */
  live?: boolean;
  /** For the recorder. */
  written?: WrittenAssertion;
}

export interface Decision extends Verdict {
  screen: Screen;
}

const IDLE_PAUSE_MS = 800;

/** A check with three answers, as a condition that holds only on "true". */
export class AssertionCondition implements Condition {
  readonly goal: string;
  readonly live?: boolean;
  readonly words?: string;
  readonly pattern: Sought["pattern"];
  readonly scoped: Sought["scoped"];
  readonly boxed: Sought["boxed"];
  /** On the screen that was read last. */
  latest?: Decision;
  #stillSince = clock.now();

  constructor(
    readonly context: ActionContext,
    readonly judge: Check,
    readonly options: DecideOptions,
  ) {
    this.goal = options.goal;
    this.live = options.live;
    this.words = options.words;
    this.pattern = options.pattern;
    this.scoped = options.scoped;
    this.boxed = options.boxed;
  }

  async check(screen: Screen, isPast = false): Promise<Holds | Retry> {
    const verdict = await this.judge(screen);
    if (!isPast) {
      if (this.latest && !isStill(this.latest.screen, screen)) this.#stillSince = clock.now();
      this.latest = { ...verdict, screen };
    }
    const { pass, message, seen, negative, provisional, isInitial } = verdict;
    if (!pass) return { code: "VERIFY_TIMEOUT", reason: message };
    return {
      found: seen?.nodes ?? [],
      absence: negative,
      weak: seen?.weak,
      provisional,
      isInitial,
    };
  }

  async giveUp(screen: Screen): Promise<boolean> {
    const { device } = this.context;
    const { stillMs = Infinity, timeoutMs, isExplicit, idle } = this.options;
    const { wants, giveUpAfterMs = stillMs } = this.latest!;
    if (this.#isBusy(screen, wants)) {
      this.#stillSince = clock.now();
      return false;
    }
    const mayCome = isExplicit && wants === "binding" && giveUpAfterMs > 0;
    const dueMs = mayCome ? timeoutMs : Math.min(giveUpAfterMs, stillMs, timeoutMs);
    const leftMs = this.#stillSince + dueMs - clock.now();
    if (idle && leftMs > 0) await device.pause(Math.min(leftMs, IDLE_PAUSE_MS));
    return leftMs <= 0 && isAtRest(device, screen);
  }

  /** A question for the agent waits only for what the last action started, the rest for any loading. */
  #isBusy(screen: Screen, wants: Verdict["wants"]): boolean {
    const { context } = this;
    if (wants !== "judgement" && !hasUsableTree(screen)) return true;
    if (!wants || wants === "tree") {
      return loadersOf(screen, context.loadingLabels()).length > 0 || !!screen.pending;
    }
    const isRecent = clock.now() - lastAction(context.device).at < TIMEOUTS.responseMs;
    return !!unfinishedWork(context, screen) && (isRecent || isBare(screen));
  }
}

/** Never throws for a false or an open verdict. A screen that cannot be read is an error. */
export async function decide(
  session: DeviceSession,
  check: Check,
  options: DecideOptions,
): Promise<Decision> {
  const condition = new AssertionCondition(session.options, check, options);
  try {
    const { timeoutMs, neverShows, onlyChecks } = options;
    await session.perform({ kind: "expect", condition, timeoutMs, neverShows, onlyChecks });
    return condition.latest!;
  } catch (error) {
    const { latest } = condition;
    const why = (failure: Failure) => failure.message.slice(`Cannot ${options.goal}: `.length);
    if (latest && hasCode(error, "VERIFY_TIMEOUT")) {
      // The wait refuses an absence if the same words show in another way.
      return latest.pass ? { ...latest, pass: false, message: why(error) } : latest;
    }
    const isCurrent = latest?.pass && latest.screen === session.device.recent;
    if (!isCurrent || !hasCode(error, "SCREEN_UNREADABLE", "VISION_REQUIRED")) throw error;
    return { ...latest, pass: null, wants: "tree", message: why(error) };
  }
}
