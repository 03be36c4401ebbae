/**
 * Text and keys. ASCII goes as key events, so that the app's key handlers run as they do for a person.
 * Other text has no keys, and the on-device server sets it.
 */
import type { Key } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { holdsPoint, type Point } from "../../core/geometry.ts";
import type { ScreenNode } from "../../core/screen.ts";
import { sh } from "../../core/shell.ts";
import { encode } from "../adb/wire.ts";
import { type Call, unlessRefused } from "./call.ts";
import { KEYCODES, MOVE_END } from "./keycodes.ts";
import { focusedField, type ScreenReader } from "./screen_reader.ts";
import type { ServerManager } from "./server/manager.ts";
import type { WebViews } from "./webviews.ts";

/** React Native has lost the end of a burst of 17 characters. */
const TEXT_CHUNK = 8;
const KEYS_CHUNK = 200;
/** React Native, Flutter and Compose show an edit before the app has had its say on it. */
const APP_REPLY_MS = 100;
/** The server takes bodies of up to 64 KiB. */
const LONGEST_BODY = 65_000;
/** Older releases show nothing of a password, not even its length. */
const UNSEEN_PASSWORD_LENGTH = 64;
/** Beyond this, one `input` command is quicker than a request for each press. */
const MOST_SERVER_PRESSES = 10;

const KEY_CHARACTERS = /(\r\n|[\r\n\t])/;
const ASCII = /^[ -~\r\n\t]*$/;

type Field = Pick<ScreenNode, "text" | "password" | "bounds">;
/** What was known of the focus as the change began, if anything. */
export type Focus = {
  field: Field | undefined;
  /** Where the change before this one touched, if it was a single tap. */
  tapped?: Point;
} | undefined;

export class Typing {
  constructor(
    private readonly server: ServerManager,
    private readonly screen: ScreenReader,
    private readonly webViews: WebViews,
  ) {}

  async checkText(call: Call, text: string): Promise<void> {
    if (ASCII.test(text)) return;
    if (!await this.server.session(call.signal)) throw this.#asciiOnly(call);
    if (!fitsRequest(text)) throw tooLong(call);
  }

  async typeText(call: Call, text: string, focus: Focus): Promise<void> {
    await this.checkText(call, text);
    for (const piece of text.split(KEY_CHARACTERS).filter(Boolean)) {
      if (KEY_CHARACTERS.test(piece)) await this.press(call, piece === "\t" ? "TAB" : "ENTER", 1);
      else await this.#add(call, piece, focus);
      focus = undefined;
      this.screen.invalidate();
      this.screen.holdFor(APP_REPLY_MS);
    }
  }

  async clearText(call: Call, length: number, focus: Focus): Promise<void> {
    if (await this.#setText(call, "")) return this.screen.holdFor(APP_REPLY_MS);
    const isSeen = length > 0 || focus?.field?.password === false;
    const count = isSeen ? length : UNSEEN_PASSWORD_LENGTH;
    if (count === 0) return;
    await keyEvents(call, [MOVE_END, ...Array(count).fill(KEYCODES.BACKSPACE)]);
    // The end key stops at the end of a line, and more lines may follow.
    await unlessRefused(keyEvents(call, Array(count).fill(KEYCODES.DELETE)));
  }

  async press(call: Call, key: Key, times: number): Promise<void> {
    if (key === "NOTIFICATION_SHADE") {
      // Many phones ignore the key.
      const opened = await unlessRefused(call.send("cmd statusbar expand-notifications"));
      if (opened !== undefined) return;
    }
    const code = KEYCODES[key];
    const byServer = () =>
      this.server.change(call, (session) => session.pressKey(code, call.signal));
    let left = times;
    while (left > 0 && times <= MOST_SERVER_PRESSES && await byServer()) left--;
    await keyEvents(call, Array(left).fill(code));
  }

  async #add(call: Call, text: string, focus: Focus): Promise<void> {
    // A tap leaves the caret wherever it lands.
    const { field, tapped } = focus ?? {};
    if (field?.text && tapped && holdsPoint(field.bounds, tapped)) {
      await keyEvents(call, [MOVE_END]);
    }
    await (ASCII.test(text) ? inputText(call, text) : this.#append(call, text, focus));
  }

  async #append(call: Call, text: string, focus: Focus): Promise<void> {
    if (!await this.server.running(call.signal)) throw this.#asciiOnly(call);
    const field = focus?.field ?? focusedField(await this.screen.read(call.signal));
    if (!field) throw cannotSet(call, "no text field has the focus");
    if (await this.webViews.insertText(call, text)) return;
    if (field.password && field.text !== "") {
      throw cannotSet(call, "the password field must be cleared first");
    }
    const whole = field.text + text;
    if (!fitsRequest(whole)) throw tooLong(call);
    // The server reads a final backslash and n as the enter key, so that n is typed apart.
    const last = whole.endsWith("\\n") ? "n" : "";
    if (!await this.#setText(call, whole.slice(0, whole.length - last.length))) {
      throw cannotSet(call, "the focused element does not let its text be set");
    }
    await inputText(call, last);
  }

  /** False if the field is certainly as it was. */
  async #setText(call: Call, text: string): Promise<boolean> {
    const set = this.server.change(call, (session) => session.setText(text, call.signal));
    return await unlessRefused(set) ?? false;
  }

  #asciiOnly(call: Call): Failure {
    return this.server.unsupported(call.goal, "stock Android types printable ASCII only");
  }
}

function fitsRequest(text: string): boolean {
  return encode(JSON.stringify(text)).length <= LONGEST_BODY;
}

function cannotSet(
  call: Call,
  why: string,
  hint = "Name a text field with --id or --text, and add --clear.",
): Failure {
  return new Failure("ACTION_UNSUPPORTED", `Cannot ${call.goal} non-ASCII text: ${why}`, { hint });
}

function tooLong(call: Call): Failure {
  const why = `the on-device server sets a field to at most ${LONGEST_BODY} bytes`;
  return cannotSet(call, why, "Use a shorter text.");
}

/** `input text` turns `%s` into a space and has no escape for it, so a chunk ends between the two. */
export function chunksOf(text: string): string[] {
  const longest = new RegExp(`.{1,${TEXT_CHUNK}}`, "g");
  return text.split(/(?<=%)(?=s)/).flatMap((part) => part.match(longest) ?? []);
}

async function inputText(call: Call, text: string): Promise<void> {
  for (const chunk of chunksOf(text)) {
    await call.send(sh`input text ${chunk}`, { confidential: true });
  }
}

async function keyEvents(call: Call, codes: number[]): Promise<void> {
  for (let at = 0; at < codes.length; at += KEYS_CHUNK) {
    await call.send(sh`input keyevent ${codes.slice(at, at + KEYS_CHUNK)}`);
  }
}
