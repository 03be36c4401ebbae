/**
 * The soft keyboard is another process: a field takes the focus, the app then asks for the keyboard,
 * and some time later it is drawn. A tap in between hits it, and Back in between leaves the screen.
 */
import { clock, sleep } from "../../core/clock.ts";
import { boxAround, type Rect, type Size } from "../../core/geometry.ts";
import type { RawWindow, ScreenFacts } from "../../core/screen.ts";
import type { Call } from "./call.ts";
import { inputShown, likelyKeyboard, windowState } from "./display.ts";
import type { WindowState } from "./window_state.ts";

/** An app that has not asked for the keyboard by then is taken to want none. */
export const REQUEST_MS = 300;
const DRAW_MS = 2000;
/** With a hardware keyboard attached, one that was asked for may never be drawn. */
const DOUBTFUL_DRAW_MS = 400;
const LOOK_AGAIN_MS = 20;
/** A docked keyboard spans the screen, but for a cutout and a bar at its sides. */
const DOCKED_SHARE = 0.75;

export interface KeyboardAtRest {
  /** Undefined if the device does not say. */
  shown: boolean | undefined;
  state: WindowState;
}

/** The window manager's state, and whether the keyboard is asked for, if that has been read. */
export interface KeyboardLook {
  state: WindowState;
  requested?: boolean;
}

export class KeyboardWatch {
  #drawMs = DRAW_MS;

  /** Waits until it is up or down. Until `requestBy`, one that has not been asked for may yet be. */
  async atRest(call: Call, requestBy: number, known?: KeyboardLook): Promise<KeyboardAtRest> {
    const deadline = Math.max(clock.now(), requestBy) + this.#drawMs;
    for (;; known = undefined) {
      const now = clock.now();
      const [state, requested] = await Promise.all([
        known?.state ?? windowState(call),
        known?.requested ?? inputShown(call),
      ]);
      const { keyboardDrawn: drawn = requested } = state;
      const isMoving = requested !== undefined && requested !== drawn;
      if (isMoving && now >= deadline) this.#drawMs = DOUBTFUL_DRAW_MS;
      if (drawn && requested) this.#drawMs = DRAW_MS;
      if (isMoving ? now >= deadline : drawn !== false || now >= requestBy) {
        return { shown: drawn && requested !== false, state };
      }
      await sleep(LOOK_AGAIN_MS, call.signal);
    }
  }
}

/** The docked part is the keyboard's frame. A floating keyboard or toolbar covers only itself. */
export function keyboardPlace(
  { shown, state }: KeyboardAtRest,
  size: Size,
  windows: RawWindow[],
): Pick<ScreenFacts, "keyboard" | "covers"> {
  if (!shown) return { keyboard: shown === false ? null : undefined };
  const region = state.keyboardRegion ?? [likelyKeyboard(size, windows)];
  if (region.length === 0) return { keyboard: null };
  const isDocked = ({ left, right }: Rect) => right - left >= size.width * DOCKED_SHARE;
  const docked = region.filter(isDocked);
  const bottomEdge = { left: 0, top: size.height, right: size.width, bottom: size.height };
  return {
    keyboard: docked.length > 0 ? boxAround(docked) : bottomEdge,
    covers: region.filter((it) => !isDocked(it)).map((rect) => ({ rect, by: "keyboard" })),
  };
}
