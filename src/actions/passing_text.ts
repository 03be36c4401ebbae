/** The warning for an absence that holds only because a toast has been waited out. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { loadersOf, trailingTexts } from "../screen/loading.ts";
import { nameOf, quote } from "../screen/text.ts";
import { showsOtherToast, toastKeyOf, toastOf } from "../screen/toast.ts";
import { subtreeOf, whyUnproven } from "../screen/tree.ts";
import { holdsWords, mentions } from "../screen/words.ts";
import type { Condition } from "./condition.ts";
import type { ActionContext } from "./context.ts";
import { lastAction } from "./last_action.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** A test that has checked for a text expects it, and may then wait for it to go. */
export function noteConfirmed(device: Device, nodes: ScreenNode[]): void {
  const last = lastAction(device);
  last.confirmed = (last.confirmed ?? new Set()).union(new Set(nodes.map(nameOf)));
}

/** A toast outlasts its action, so a check for it holds across those that follow. */
export function noteExpectedToasts(device: Device, screen: Screen, found: ScreenNode[]): void {
  const last = lastAction(device);
  const keys = found.flatMap((node) => subtreeOf(screen, node))
    .flatMap((it) => toastKeyOf(screen, it) ?? []);
  last.expectedToasts = [...new Set([...last.expectedToasts ?? [], ...keys])];
}

/** The latest toast that shows the words, if nothing but toasts does. */
function toastSaying(screen: Screen, words: string): string | undefined {
  const nodes = screen.nodes.filter((it) =>
    it.children.length === 0 && mentions(nameOf(it), words)
  );
  if (nodes.length > 0 && nodes.every(toastOf)) return toastKeyOf(screen, nodes.at(-1)!);
}

/** The reads in which a toast showed the words while the app was at work. */
interface ToastAtWork {
  times: number[];
  first: Screen;
  /** What the work was at the last of them, and since when. */
  work: { signs: string; since: number };
}

/** Undefined if no action is known that could have brought the text. */
export async function watchForPassingText(
  context: ActionContext,
  absence: Condition,
): Promise<PassingText | undefined> {
  const last = lastAction(context.device);
  if (absence.live || !(last.before ?? last.message)) return;
  // Words that either screen lacks were brought by this device's action, or by the other's.
  const befores = [last.message?.before?.screen, last.before].filter((it) => it !== undefined);
  const results = await Promise.all(befores.map((it) => absence.check(it, true)));
  const showedOn = results.some((it) => "found" in it) ? undefined : befores.at(-1);
  const passing = new PassingText(context, absence, showedOn);
  await passing.noteWaitedReads();
  return passing;
}

/** Lives for one wait. */
class PassingText {
  readonly #times: number[] = [];
  #atWork: ToastAtWork | undefined;
  /** It stayed away for a while after the action, so it is a result and no sign of work. */
  #wasAway = false;

  /** `showedOn` is the screen before the last action, if that had the words too. */
  constructor(
    readonly context: ActionContext,
    readonly condition: Condition,
    readonly showedOn?: Screen,
  ) {}

  /** So that the verdict is the same whether or not another check has come first. */
  async noteWaitedReads(): Promise<void> {
    for (const { screen, at } of lastAction(this.context.device).waitedReads ?? []) {
      if ("found" in await this.condition.check(screen, true)) this.noteAbsent(screen, at);
      else this.noteShown(screen, at);
    }
  }

  noteAbsent(screen: Screen, at = this.context.device.timeOf(screen)): void {
    const { device } = this.context;
    const toast = this.#atWork;
    if (toast && this.#timedOut(toast, screen, at)) this.#times.push(...toast.times);
    this.#atWork = undefined;
    this.#wasAway ||= !toast && this.#times.length === 0 &&
      at - lastAction(device).at > TIMEOUTS.clearingMs;
  }

  /** While the app is busy, the words may be what says so. */
  noteShown(screen: Screen, at = this.context.device.timeOf(screen)): void {
    const { words = "" } = this.condition;
    // A check also fails to hold on a screen that proves nothing.
    if (whyUnproven(screen) && !screen.nodes.some((it) => mentions(nameOf(it), words))) return;
    const toast = words ? toastSaying(screen, words) : undefined;
    if (this.#isMeantToGo(toast, words)) return;
    const signs = this.#signsOfWork(screen);
    if (!signs) this.#times.push(at);
    else if (toast) {
      const { times = [], first = screen, work } = this.#atWork ?? {};
      this.#atWork = {
        times: [...times, at],
        first,
        work: work?.signs === signs ? work : { signs, since: at },
      };
    }
  }

  /** Words that showed before the last action too may be what the test waits to see go. */
  #isMeantToGo(toast: string | undefined, words: string): boolean {
    if (!this.showedOn) return false;
    // Such as a deleted row, or the toast that then names it.
    if (!toast || !toastSaying(this.showedOn, words)) return true;
    // An earlier action's toast may be an error, unless a check has found it.
    return !!lastAction(this.context.device).expectedToasts?.includes(toast);
  }

  /** A toast that tells of the work fades out as a part of that ends, or gives way to another. */
  #timedOut({ first, work }: ToastAtWork, screen: Screen, at: number): boolean {
    return this.#signsOfWork(screen) === work.signs && !showsOtherToast(screen, first) &&
      at - work.since > TIMEOUTS.fadeMs;
  }

  /** In words, which change as a part of the work ends. Undefined if the app is idle. */
  #signsOfWork(screen: Screen): string | undefined {
    const { device, loadingLabels } = this.context;
    const signs = [...loadersOf(screen, loadingLabels()), ...trailingTexts(screen)];
    // After typing, the pause was a debounce, and the work begins only then.
    const isResult = this.#wasAway && !lastAction(device).typed;
    const request = isResult ? undefined : screen.pending;
    return signs.length > 0
      ? `${signs.length} on the screen, and ${request ?? "no request"}`
      : request;
  }

  warnIfItStayed(): void {
    const { context: { device, report }, condition: { words } } = this;
    if (!words || this.#times.length === 0) return;
    const shownMs = Math.max(...this.#times) - Math.min(...this.#times);
    if (!this.#wasAway && shownMs < TIMEOUTS.toastMs) return;
    if (lastAction(device).confirmed?.values().some((name) => holdsWords(name, words))) return;
    report.warnings.push(
      `${quote(words)} ${this.showedOn ? "still " : ""}showed after the last action, ` +
        "and then went by itself. If it should, check first that it shows",
    );
  }
}
