/** Touches and keys in a WebDriver browser, which go to the dialog while one is open. */
import type { Changes, Reads } from "../../core/driver.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { answerAt, blockedByDialog, type Dialog } from "../web/dialog.ts";
import { BACKSPACE, ENTER, WEB_KEYS, type WebKey } from "../web/keys.ts";
import { prepareTyping } from "../web/picker.ts";
import { type BrowserWindow, DIALOG_OPEN } from "./browser_window.ts";
import {
  pathActions,
  perform,
  type PointerType,
  pressActions,
  swipeActions,
  tapActions,
} from "./gestures.ts";
import { isServerError } from "./server.ts";
import type { Send } from "./session.ts";

const CONTROL = "\ue009";
const COMMAND = "\ue03d";
/** WebDriver takes these code points for the names of keys. */
const KEY_NAMES = /[\ue000-\ue05d]/;

function valueOf(key: WebKey): string {
  return String.fromCodePoint(key.webDriver);
}

function strokes(values: string[]): Record<string, string>[] {
  return values.flatMap((value) => [{ type: "keyDown", value }, { type: "keyUp", value }]);
}

async function press(send: Send, actions: Record<string, string>[]): Promise<void> {
  await send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
}

function checkText(text: string): void {
  if (!KEY_NAMES.test(text) && !/(?![\r\n])\p{Cc}/u.test(text) && text.isWellFormed()) return;
  throw unsupported(
    "Cannot type a control or private-use character over WebDriver, which takes it for a key",
    "Remove it from the text, or use `--device chromium`.",
  );
}

export async function answerDialog(send: Send, accept: boolean | undefined): Promise<void> {
  if (accept !== undefined) await send("POST", accept ? "/alert/accept" : "/alert/dismiss");
}

export function browserInput(window: BrowserWindow, goBack: Changes["back"]) {
  const { granted } = window.session;
  const platform = String(granted.platformName).toLowerCase();
  const touch = /android|ios/.test(platform) || granted["mobileEmulationEnabled"] === true;
  const pointer: PointerType = touch ? "touch" : "mouse";

  function input(
    action: string,
    signal: AbortSignal,
    toPage: (send: Send) => Promise<unknown>,
    toDialog?: (send: Send, dialog: Dialog) => Promise<unknown>,
  ): Promise<void> {
    window.picker.take();
    return window.inTurn(signal, async (send) => {
      const dialog = await window.dialog(send);
      if (dialog && !toDialog) throw blockedByDialog(action);
      if (dialog) return void await toDialog?.(send, dialog);
      await toPage(send).catch((error) => {
        // There was none before, so the input itself opened it.
        if (!isServerError(error, DIALOG_OPEN)) throw error;
      });
    });
  }

  return {
    checkText: ({ text }) => Promise.resolve(text).then(checkText),

    tap({ at, count }, signal) {
      const keys = window.picker.take(at);
      return input("tap", signal, async (send) => {
        if (keys) return await press(send, strokes(keys.map(valueOf)));
        // Else the driver counts this click on from the last one.
        await send("DELETE", "/actions");
        await perform(send, pointer, tapActions(at, count, pointer));
      }, (send, dialog) => answerDialog(send, answerAt(dialog, window.size, at)));
    },

    longPress: ({ at, durationMs }, signal) =>
      input("press", signal, async (send) => {
        await window.top(send).call("setHolding", true);
        await perform(send, pointer, pressActions(at, durationMs))
          .finally(() => window.top(send).call("setHolding", false).catch(() => {}));
      }),

    swipe: (swipe, signal) =>
      input("swipe", signal, (send) => perform(send, pointer, swipeActions(swipe, true))),

    touchPath: ({ events }, signal) =>
      input("touch", signal, (send) => perform(send, pointer, pathActions(events))),

    async wheel({ at, dx, dy }, signal) {
      const [x, y, deltaX, deltaY] = [at.x, at.y, dx, dy].map(Math.round);
      const scroll = { type: "scroll", origin: "viewport", x, y, deltaX, deltaY };
      const actions = [{ type: "wheel", id: "wheel", actions: [scroll] }];
      await input("scroll", signal, (send) => send("POST", "/actions", { actions }));
      await window.read(signal, (top) => top.call("scrolled"), () => "");
    },

    async typeText({ text }, signal) {
      checkText(text);
      const lines = text.replace(/\r\n?/g, "\n").split(/(?<=\n)/);
      const enter = valueOf(ENTER);
      await sendInTurn(lines, (line) =>
        input(
          "type",
          signal,
          async (send) => {
            const picked = window.picker.hasAwkwardField &&
              await prepareTyping(window.top(send), line);
            if (!picked) await press(send, strokes([...line.replace("\n", enter)]));
          },
          async (send) => {
            if (line !== lines[0]) throw blockedByDialog("type the rest of the text");
            await send("POST", "/alert/text", { text: line.replace("\n", "") });
            await answerDialog(send, line.endsWith("\n") || undefined);
          },
        ));
    },

    clearText: (_, signal) =>
      input("clear the field", signal, (send) => {
        const value = /mac|ios/.test(platform) ? COMMAND : CONTROL;
        return press(send, [
          { type: "keyDown", value },
          ...strokes(["a"]),
          { type: "keyUp", value },
          ...strokes([valueOf(BACKSPACE)]),
        ]);
      }),

    async pressKey({ key, times }, signal) {
      const webKey = WEB_KEYS.get(key);
      if (!webKey && key !== "BACK") throw unsupported(`Cannot press ${key} in a browser`);
      const pressOnce = () =>
        !webKey ? goBack(undefined, signal) : input(
          `press ${key}`,
          signal,
          (send) => press(send, strokes([valueOf(webKey)])),
          key === "ENTER" || key === "ESCAPE"
            ? (send) => answerDialog(send, key === "ENTER")
            : undefined,
        );
      await sendInTurn(Array.from({ length: times }), pressOnce);
    },
  } satisfies Partial<Changes & Reads>;
}
