/** No touch reaches a select's open list or a date picker, so they are operated in other ways. */
import { holdsPoint, type Point } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { ARROW_DOWN, ENTER, HOME, type WebKey } from "./keys.ts";
import { ask, type PageFrame } from "./read_page.ts";

/** In the frame that has the focus. Gives whether the text is in already, and needs no keys. */
export async function prepareTyping(frame: PageFrame, text: string): Promise<boolean> {
  const index = await ask<number>(frame, "focusedFrame");
  if (index < 0) return await ask<boolean>(frame, "prepareTyping", text);
  return await frame.inFrame(index, (inner) => prepareTyping(inner, text));
}

export class Picker {
  #options: ScreenNode[] = [];
  /** Whether the last read showed a field for which `prepareTyping` has work to do. */
  hasAwkwardField = false;

  see(screen: Screen): void {
    this.hasAwkwardField = screen.nodes.some(({ role, text, native }) =>
      native?.calendar || (role === "textfield" && text !== "")
    );
    this.#options = screen.nodes.filter(({ native }) => native?.pick !== undefined);
  }

  /** Any input may close the list, so what was seen of it serves once. */
  take(at?: Point): WebKey[] | undefined {
    const option = this.#options.find(({ bounds }) => at && holdsPoint(bounds, at));
    this.#options = [];
    if (!option) return undefined;
    return [HOME, ...Array.from({ length: Number(option.native?.pick) }, () => ARROW_DOWN), ENTER];
  }
}
