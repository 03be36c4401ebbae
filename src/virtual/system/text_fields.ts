/** The text fields of an app's process: their values, the focus and the caret. */
import { keyOf, rewrite, type Toolkit, type View } from "../ui/view.ts";
import type { PhoneState } from "./state.ts";

/** React Native has lost the end of a longer burst of key events. */
const REACT_NATIVE_BURST = 16;

export class TextFields {
  fields: Record<string, string> = {};
  /** The key of the focused field. */
  focus: string | null = null;
  caret = 0;
  allSelected = false;
  /** The main thread is stuck: input has no effect. */
  frozen = false;
  readonly #views = new Map<string, View>();
  /** What a field shows until the app has dealt with the last edit. */
  #interim?: { key: string; value: string; until: number };

  constructor(readonly phone: PhoneState) {}

  withFieldState(views: View[]): View[] {
    return rewrite(views, (view) => {
      if (view.kind !== "field") return [view];
      const key = keyOf(view);
      this.#views.set(key, view);
      this.fields[key] ??= view.text ?? "";
      const value = this.#shownValue(key);
      const text = view.password ? "•".repeat(value.length) : value;
      return [{ ...view, text, focused: this.focus === key, toolkit: this.#toolkitOf(view) }];
    });
  }

  /** Until the tree shows what the app has made of the last edit. */
  protected get msUntilEditShows(): number {
    return Math.max(0, (this.#interim?.until ?? 0) - this.phone.clock.now());
  }

  /** Types at the caret. */
  insert(text: string): void {
    this.#splice(this.caret, this.caret, text);
  }

  /** Key events that arrive with no pause between them. */
  typeBurst(burst: string): void {
    const drops = this.#toolkitOf(this.#view) === "react_native";
    const text = drops ? burst.slice(0, REACT_NATIVE_BURST) : burst;
    for (const part of this.#view?.onKey ? text : [text]) {
      this.insert(part);
      this.#view?.onKey?.();
    }
  }

  /** Accessibility's `ACTION_SET_TEXT` on the focused field. */
  setText(text: string): void {
    const toolkit = this.#toolkitOf(this.#view);
    const before = this.#shownValue(this.focus ?? "");
    this.allSelected = true;
    this.insert(text);
    // Flutter writes the request into the node itself. Compose changes it with the next frame.
    if (toolkit === "flutter") this.#showMeanwhile(text);
    if (toolkit === "compose") this.#showMeanwhile(before);
  }

  /** Deletes the character before the caret or after it. */
  erase(side: "before" | "after"): void {
    const other = this.#step(side);
    this.#splice(Math.min(other, this.caret), Math.max(other, this.caret), "");
  }

  moveCaret(to: "before" | "after" | "start" | "end" | "line_start" | "line_end"): void {
    const value = this.#value;
    const lineEnd = value.indexOf("\n", this.caret);
    this.allSelected = false;
    this.caret = to === "before" || to === "after" ? this.#step(to) : {
      start: 0,
      end: value.length,
      line_start: value.slice(0, this.caret).lastIndexOf("\n") + 1,
      line_end: lineEnd < 0 ? value.length : lineEnd,
    }[to];
  }

  get #view(): View | undefined {
    return this.#views.get(this.focus ?? "");
  }

  get #value(): string {
    return this.fields[this.focus ?? ""] ?? "";
  }

  #toolkitOf(view: View | undefined): Toolkit {
    return view?.toolkit ?? this.phone.traits.toolkit ?? "views";
  }

  #shownValue(key: string): string {
    const interim = this.#interim;
    const lags = interim?.key === key && this.phone.clock.now() < interim.until;
    return lags ? interim.value : this.fields[key] ?? "";
  }

  #showMeanwhile(value: string): void {
    const until = this.phone.clock.now() + this.phone.delayFor(this.phone.delays.fieldUpdate);
    this.#interim = { key: this.focus ?? "", value, until };
  }

  #step(side: "before" | "after"): number {
    const value = this.#value;
    return side === "before"
      ? this.caret - ([...value.slice(0, this.caret)].pop()?.length ?? 0)
      : this.caret + ([...value.slice(this.caret)][0]?.length ?? 0);
  }

  #splice(from: number, to: number, text: string): void {
    if (this.focus === null || this.frozen) return;
    const { maxLength = Infinity, filter } = this.#view ?? {};
    const value = this.allSelected ? "" : this.#value;
    const [head, tail] = [value.slice(0, from), value.slice(to)];
    const added = text.slice(0, Math.max(0, maxLength - head.length - tail.length));
    const edited = head + added + tail;
    const kept = this.fields[this.focus] = filter?.(edited) ?? edited;
    this.caret = Math.max(0, kept.length - tail.length);
    this.allSelected = false;
    this.#interim = undefined;
    // The native field takes the edit, and JavaScript corrects it afterwards.
    if (this.#toolkitOf(this.#view) === "react_native") this.#showMeanwhile(edited);
  }
}
