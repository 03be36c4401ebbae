import type { Size } from "../../core/geometry.ts";
import { Scroller } from "../ui/scroller.ts";
import type { Dialog, View } from "../ui/view.ts";
import type { PhoneState } from "./state.ts";
import { TextFields } from "./text_fields.ts";

/** An app's process: its views, and the state that the framework keeps for them. */
export abstract class App extends TextFields {
  /** Zero when it is not running. */
  pid = 0;
  /** It is starting or busy, so accessibility gets no root for its window. */
  rootless = false;
  dialog: Dialog | null = null;
  /** The extras of the intent that last started it. */
  extras: Record<string, string> = {};
  #scrollers = new Map<string, Scroller>();
  #slide = { start: 0, ms: 0 };
  #asksForKeyboardAt = 0;

  constructor(
    phone: PhoneState,
    readonly id: string,
    readonly label: string,
    readonly activity = ".MainActivity",
  ) {
    super(phone);
  }

  /** The screen, for the room below the status bar. */
  protected abstract build(size: Size): View[];

  get component(): string {
    return `${this.id}/${this.activity}`;
  }

  /** Screenshots of a secure window are black. */
  get secure(): boolean {
    return false;
  }

  /** It stays upright, whatever rotation is asked for. */
  get portraitOnly(): boolean {
    return false;
  }

  views(size: Size): View[] {
    return this.withFieldState(this.build(size));
  }

  scroller(key: string): Scroller {
    const scroller = this.#scrollers.get(key) ?? new Scroller(this.phone.clock);
    this.#scrollers.set(key, scroller);
    return scroller;
  }

  /** The share of the display's width that the screen still has to slide. */
  get slideLeft(): number {
    const { start, ms } = this.#slide;
    return ms > 0 ? Math.max(0, 1 - (this.phone.clock.now() - start) / ms) * 0.4 : 0;
  }

  /** To be called when another screen takes the place of this one. */
  protected enterScreen(): void {
    this.focus = null;
    this.phone.keyboardShown = false;
    this.#slide = {
      start: this.phone.clock.now(),
      ms: this.phone.delayFor(this.phone.delays.slide) * this.phone.animatorScale,
    };
  }

  /** Does something later, unless the process has ended by then. */
  later(ms: number, action: () => void): void {
    const { pid } = this;
    this.phone.clock.after(ms, () => this.pid === pid && action());
  }

  focusField(key: string, caret = this.fields[key]?.length ?? 0): void {
    this.focus = key;
    this.caret = caret;
    this.allSelected = false;
    const { phone } = this;
    const ms = phone.delayFor(phone.delays.keyboardRequest);
    this.#asksForKeyboardAt = phone.clock.now() + ms;
    this.later(ms, () => {
      if (this.focus === key) phone.slideKeyboard(true);
    });
  }

  /** Until it has asked for the keyboard, and its tree shows what it has made of the last edit. */
  get msUntilFieldIsReady(): number {
    return Math.max(this.#asksForKeyboardAt - this.phone.clock.now(), this.msUntilEditShows);
  }

  /** Whether the app dealt with Back itself. If not, it leaves the front. */
  back(): boolean {
    return false;
  }

  /** Whether the app has a screen for this link. */
  accepts(_url: string): boolean {
    return false;
  }

  follow(_url: string): void {}

  /** The process has ended: all that was only in memory is gone. */
  reset(): void {
    this.pid = 0;
    this.fields = {};
    this.focus = null;
    this.dialog = null;
    this.frozen = this.rootless = false;
    this.#scrollers.clear();
  }

  /** Forgets what the app keeps on disk. */
  clearData(): void {}
}
