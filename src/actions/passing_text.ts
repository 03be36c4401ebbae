/** The warning for an absence that holds only because a toast has been waited out. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { loadersOf, trailingTexts } from "../screen/loading.ts";
import { nameOf, quote } from "../screen/text.ts";
import { toastKeyOf, toastOf } from "../screen/toast.ts";
import { whyUnproven } from "../screen/tree.ts";
import { holdsWords, mentions } from "../screen/words.ts";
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
  const keys = found.flatMap((node) => screen.nodes.slice(node.index, node.end))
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

function hasNewToast(screen: Screen, earlier: Screen): boolean {
  const known = new Set(earlier.nodes.map(toastOf));
  return screen.nodes.map(toastOf).some((toast) => toast && !known.has(toast));
}

/** Lives for one wait. */
export class PassingText {
  readonly #times: number[] = [];
  /** When a toast showed the words while the app was at work, and the last such read. */
  #whileBusy: { times: number[]; last: Screen } | undefined;
  /** It stayed away for a while after the action, so it is a result and no sign of work. */
  #wasAway = false;

  /** `showedOn` is the screen before the last action, if that had the words too. */
  constructor(
    readonly context: ActionContext,
    readonly condition: { words?: string },
    readonly showedOn?: Screen,
  ) {}

  noteAbsent(screen: Screen): void {
    const { device } = this.context;
    // A toast that tells of the work ends with it, or gives way to another.
    const busy = this.#whileBusy;
    if (busy && this.#isBusy(screen) && !hasNewToast(screen, busy.last)) {
      this.#times.push(...busy.times);
    }
    this.#whileBusy = undefined;
    this.#wasAway ||= !busy && this.#times.length === 0 &&
      device.timeOf(screen) - lastAction(device).at > TIMEOUTS.clearingMs;
  }

  /** While the app is busy, the words may be what says so. */
  noteShown(screen: Screen): void {
    const { context: { device }, condition: { words = "" }, showedOn } = this;
    // A check also fails to hold on a screen that proves nothing.
    if (whyUnproven(screen) && !screen.nodes.some((it) => mentions(nameOf(it), words))) return;
    const toast = words && toastSaying(screen, words);
    // A row that was deleted is rightly named by its toast.
    if (showedOn && !(toast && toastSaying(showedOn, words))) return;
    if (showedOn && lastAction(device).expectedToasts?.includes(toast!)) return;
    const at = device.timeOf(screen);
    if (!this.#isBusy(screen)) this.#times.push(at);
    else if (toast) {
      this.#whileBusy = { times: [...this.#whileBusy?.times ?? [], at], last: screen };
    }
  }

  #isBusy(screen: Screen): boolean {
    const { device, loadingLabels } = this.context;
    const signs = [...loadersOf(screen, loadingLabels()), ...trailingTexts(screen)];
    // After typing, the pause was a debounce, and the work begins only then.
    const isResult = !screen.pending || (this.#wasAway && !lastAction(device).typed);
    return signs.length > 0 || !isResult;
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
