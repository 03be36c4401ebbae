import type { Key } from "../../core/driver.ts";

export interface WebKey {
  /** As `KeyboardEvent` has them. */
  key: string;
  code: string;
  keyCode: number;
  /** The character that it types, without which no `keypress` fires. */
  text?: string;
  /** The code point by which WebDriver names it. */
  webDriver: number;
}

function named(key: string, keyCode: number, webDriver: number): WebKey {
  return { key, code: key, keyCode, webDriver };
}

export const ENTER: WebKey = { ...named("Enter", 13, 0xe006), text: "\r" };
export const BACKSPACE = named("Backspace", 8, 0xe003);
export const HOME = named("Home", 36, 0xe011);
export const ARROW_DOWN = named("ArrowDown", 40, 0xe015);

export const WEB_KEYS = new Map<Key, WebKey>([
  ["ENTER", ENTER],
  ["DPAD_CENTER", ENTER],
  ["TAB", named("Tab", 9, 0xe004)],
  ["SPACE", { key: " ", code: "Space", keyCode: 32, text: " ", webDriver: 0xe00d }],
  ["ESCAPE", named("Escape", 27, 0xe00c)],
  ["BACKSPACE", BACKSPACE],
  ["DELETE", named("Delete", 46, 0xe017)],
  ["DPAD_LEFT", named("ArrowLeft", 37, 0xe012)],
  ["DPAD_UP", named("ArrowUp", 38, 0xe013)],
  ["DPAD_RIGHT", named("ArrowRight", 39, 0xe014)],
  ["DPAD_DOWN", ARROW_DOWN],
  ...Array.from({ length: 12 }, (_, i): [Key, WebKey] => {
    const name = `F${i + 1}` as Key;
    return [name, named(name, 112 + i, 0xe031 + i)];
  }),
]);

/** BACK goes back in the history. */
export const BROWSER_KEYS: readonly Key[] = ["BACK", ...WEB_KEYS.keys()];
