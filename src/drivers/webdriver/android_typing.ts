/** Adding text to the focused field through Appium's UiAutomator2 driver. */
import type { ScreenNode } from "../../core/screen.ts";
import { MOVE_END } from "../android/keycodes.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { keyStrokes, performKeys } from "./gestures.ts";
import { enterText, mobile, replaceText } from "./native.ts";
import type { Send } from "./session.ts";

type Step = () => Promise<unknown>;

const [KEYCODE_0, KEYCODE_A] = [7, 29];
const CONTROL_HELD = 0x1000;

/** Appium's own way to append rewrites a password as its dots, and drops a text that has a hint. */
export function append(send: Send, field: ScreenNode | undefined, text: string): Promise<void> {
  const steps = field?.password && field.text
    ? asKeys(send, text)
    : asValue(send, field?.text, text);
  return sendInTurn(steps, (step) => step());
}

function asValue(send: Send, held: string | undefined, text: string): Step[] {
  const whole = (held ?? "") + text;
  const set = (value: string) => () => held ? replaceText(send, value) : enterText(send, value);
  // The server reads a final backslash and n as the enter key, so that n is typed apart.
  return whole.endsWith("\\n") ? [set(whole.slice(0, -1)), ...asKeys(send, "n")] : [set(whole)];
}

function asKeys(send: Send, text: string): Step[] {
  if (!/^[ -~]*$/.test(text)) {
    throw unsupported(
      "Cannot add non-ASCII text to a password field that is not empty",
      "Type the whole password with --clear.",
    );
  }
  const toEnd = () => mobile(send, "pressKey", { keycode: MOVE_END, metastate: CONTROL_HELD });
  return [toEnd, ...[...text].map((character) => () => typeKey(send, character))];
}

/** A digit or a small letter is one key. For the rest, the server looks up the phone's key map. */
function typeKey(send: Send, character: string): Promise<unknown> {
  if (!/[0-9a-z]/.test(character)) return performKeys(send, keyStrokes([character]));
  const place = parseInt(character, 36);
  const keycode = place < 10 ? KEYCODE_0 + place : KEYCODE_A + place - 10;
  return mobile(send, "pressKey", { keycode });
}
