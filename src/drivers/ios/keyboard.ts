/** Finding the iOS keyboard in a flat list of elements, which has some of its keys at most. */
import { centerOf, holdsPoint, type Rect, type Size } from "../../core/geometry.ts";
import type { RawNode } from "../../core/screen.ts";
import { shortType } from "./roles.ts";

type Element = Pick<RawNode, "type" | "role" | "bounds" | "label" | "id" | "native">;

/** The identifiers of the keyboard's own views, the same in every language. */
const VIEW_IDS = /^(inputView|SystemInputAssistantView|UIKeyboardLayoutStar Preview)$/;
const RETURN_WORDS = /^(return|done|go|search|send|next):?$/i;
/** From the top of the suggestion strip to the top of the shift row, in key heights. */
const ROWS_ABOVE_SHIFT = 3.75;

function nameOf({ id, native }: Element): string {
  return id || (native?.name ?? "");
}

/** The keyboard's labels are in lower case and its identifiers are not, unlike an app's buttons. */
function isReturnKey(element: Element, size: Size): boolean {
  const { x, y } = centerOf(element.bounds);
  if (element.role !== "button" || x < size.width * 0.6 || y < size.height * 0.7) return false;
  const [name, label] = [nameOf(element), element.label ?? ""];
  const capitalised = /^[A-Z]/.test(name) && RETURN_WORDS.test(name);
  return label === "return" || capitalised && label === name.toLowerCase().replace(":", "");
}

/** With the suggestion strip. Undefined when no element gives the keyboard away. */
export function keyboardFrame(elements: Element[], size: Size): Rect | undefined {
  const shown = elements.filter(({ bounds }) => bounds.top > 0 && bounds.top < size.height);
  const views = shown.filter((view) => view.role === "keyboard" || VIEW_IDS.test(nameOf(view)));
  const keys = shown.filter(({ type }) => shortType(type) === "Key");
  const enter = shown.find((element) => isReturnKey(element, size));
  if (views.length === 0 && keys.length < 3 && !enter) return undefined;

  const tops = [...views, ...keys].map(({ bounds }) => bounds.top);
  if (enter && views.length === 0 && keys.length < 10) {
    const shift = shown.find((element) => element.role === "button" && nameOf(element) === "shift");
    const { top, bottom } = (shift ?? enter).bounds;
    tops.push(top - Math.min(bottom - top, 44) * (ROWS_ABOVE_SHIFT + (shift ? 0 : 1.25)));
  }
  const top = Math.max(0, Math.round(Math.min(...tops)));
  return { left: 0, top, right: size.width, bottom: size.height };
}

/** Whether it is one of the keyboard's own elements, and not one of the app's that lies beneath. */
export function isKeyboardPart(element: Element, frame: Rect, size: Size): boolean {
  if (!holdsPoint(frame, centerOf(element.bounds))) return false;
  return element.role === "keyboard" || shortType(element.type) === "Key" ||
    VIEW_IDS.test(nameOf(element)) || isReturnKey(element, size) ||
    /^(shift|dictation|Emoji|Next keyboard)$/.test(nameOf(element));
}

/** Among a keyboard's own elements, the key that ends the input. */
export function returnKeyOf<T extends Element>(parts: T[]): T | undefined {
  return parts.find((part) =>
    part.role === "button" && [nameOf(part), part.label ?? ""].some((w) => RETURN_WORDS.test(w))
  );
}
