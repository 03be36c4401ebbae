/** The warning for an absence that holds only because a toast has been waited out. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { loadersOf, trailingTexts } from "../screen/loading.ts";
import { nameOf, quote } from "../screen/text.ts";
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

/** Lives for one wait, for words that did not show before the last action. */
export class PassingText {
  readonly #times: number[] = [];
  /** It stayed away for a while after the action, so it is a result and no sign of work. */
  #wasAway = false;

  constructor(readonly context: ActionContext, readonly condition: { words?: string }) {}

  noteAbsent(screen: Screen): void {
    const { device } = this.context;
    this.#wasAway ||= this.#times.length === 0 &&
      device.timeOf(screen) - lastAction(device).at > TIMEOUTS.clearingMs;
  }

  /** While the app is busy, the words may be what says so. */
  noteShown(screen: Screen): void {
    const { device, loadingLabels } = this.context;
    const { words = "" } = this.condition;
    // A check also fails to hold on a screen that proves nothing.
    if (whyUnproven(screen) && !screen.nodes.some((it) => mentions(nameOf(it), words))) return;
    const signs = [...loadersOf(screen, loadingLabels()), ...trailingTexts(screen)];
    // After typing, the pause was a debounce, and the work begins only then.
    const isResult = !screen.pending || (this.#wasAway && !lastAction(device).typed);
    if (signs.length === 0 && isResult) {
      this.#times.push(device.timeOf(screen));
    }
  }

  warnIfItStayed(): void {
    const { context: { device, report }, condition: { words } } = this;
    if (!words || this.#times.length === 0) return;
    if (!this.#wasAway && this.#times.at(-1)! - this.#times[0] < TIMEOUTS.toastMs) return;
    if (lastAction(device).confirmed?.values().some((name) => holdsWords(name, words))) return;
    report.warnings.push(
      `${quote(words)} showed after the last action, and then went by itself. ` +
        "If it should, check first that it shows",
    );
  }
}
