/** The warning for an absence that holds only because a toast has been waited out. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { loadersOf, trailingTexts } from "../screen/loading.ts";
import { nameOf, quote } from "../screen/text.ts";
import { closest, holds, whyUnproven } from "../screen/tree.ts";
import { holdsWords, mentions } from "../screen/words.ts";
import type { ActionContext } from "./context.ts";
import { toastOf } from "./doubts.ts";
import { lastAction } from "./last_action.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** A test that has checked for a text expects it, and may then wait for it to go. */
export function noteConfirmed(device: Device, nodes: ScreenNode[]): void {
  const last = lastAction(device);
  last.confirmed = (last.confirmed ?? new Set()).union(new Set(nodes.map(nameOf)));
}

const KEPT_TOASTS = 20;
const expectedToasts = () => ({ keys: [] as string[] });

/** A toast outlasts its action, so a check for it holds across those that follow. */
export function noteExpectedToasts(device: Device, screen: Screen, found: ScreenNode[]): void {
  const expected = device.state.get(expectedToasts);
  const isFound = (node: ScreenNode) => found.some((it) => holds(it, node) || holds(node, it));
  const keys = screen.nodes.flatMap((it) => toastOf(it) && isFound(it) ? toastOf(it)! : []);
  expected.keys = [...new Set([...expected.keys, ...keys])].slice(-KEPT_TOASTS);
}

/** The toast that alone shows the words, unless it tells of work that goes on. */
function toastSaying(screen: Screen, words: string, signs: ScreenNode[]): string | undefined {
  const nodes = screen.nodes.filter((it) =>
    it.children.length === 0 && mentions(nameOf(it), words)
  );
  if (nodes.length === 0 || !nodes.every(toastOf)) return;
  const node = nodes.at(-1)!;
  const box = closest(node, (it) => !!it.native?.toast) ?? node;
  return signs.some((it) => holds(box, it)) ? undefined : toastOf(node);
}

/** Lives for one wait. Of words that showed before the last action too, it follows only a toast. */
export class PassingText {
  readonly #times: number[] = [];
  /** It stayed away for a while after the action, so it is a result and no sign of work. */
  #wasAway = false;

  constructor(
    readonly context: ActionContext,
    readonly condition: { words?: string },
    readonly showedBefore: boolean,
  ) {}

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
    const toast = words && toastSaying(screen, words, signs);
    const counts = this.showedBefore
      ? toast && !device.state.get(expectedToasts).keys.includes(toast)
      : toast || (signs.length === 0 && isResult);
    if (counts) this.#times.push(device.timeOf(screen));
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
