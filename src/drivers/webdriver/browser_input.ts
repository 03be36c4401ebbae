/** Touches and keys in a WebDriver browser, which go to the dialog while one is open. */
import { clock, sleep } from "../../core/clock.ts";
import type { Changes, Reads } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Point } from "../../core/geometry.ts";
import { isJsonObject } from "../../parsing/json.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { answerAt, blockedByDialog, type Dialog } from "../web/dialog.ts";
import { BACKSPACE, ENTER, WEB_KEYS, type WebKey } from "../web/keys.ts";
import {
  inFocusedFrame,
  inFrameUnder,
  keysToChoose,
  prepareTyping,
  setValueAt,
} from "../web/picker.ts";
import { READER } from "../web/script.ts";
import { type BrowserWindow, DIALOG_OPEN, execute } from "./browser_window.ts";
import {
  type Action,
  hoverActions,
  keyStrokes,
  pathActions,
  perform,
  performKeys,
  type PointerType,
  pressActions,
  swipeActions,
  tapActions,
} from "./gestures.ts";
import { isServerError } from "./server.ts";
import { pathOf, type Send, type WebElement } from "./session.ts";
import type { Capabilities } from "./targets.ts";

const DOUBLE_CLICK = { ms: 550, px: 5 };
const CONTROL = "\ue009";
const COMMAND = "\ue03d";
/** WebDriver takes these code points for the names of keys. */
const KEY_NAMES = /[\ue000-\ue05d]/;

function valueOf(key: WebKey): string {
  return String.fromCodePoint(key.webDriver);
}

function checkText(text: string): void {
  if (!KEY_NAMES.test(text) && !/(?![\r\n])\p{Cc}/u.test(text) && text.isWellFormed()) return;
  throw unsupported(
    "Cannot type a control or private-use character over WebDriver, which takes it for a key",
    "Remove it from the text, or use `--device chromium`.",
  );
}

/** Chrome's and Edge's drivers do not report the emulation that they were asked for. */
function emulatesTouch(wanted: Capabilities): boolean {
  const options = wanted["goog:chromeOptions"] ?? wanted["ms:edgeOptions"];
  const emulation = isJsonObject(options) && options.mobileEmulation;
  if (!isJsonObject(emulation)) return false;
  const { deviceName, deviceMetrics } = emulation;
  return isJsonObject(deviceMetrics) ? deviceMetrics.touch !== false : deviceName !== undefined;
}

export async function answerDialog(send: Send, accept: boolean | undefined): Promise<void> {
  if (accept !== undefined) await send("POST", accept ? "/alert/accept" : "/alert/dismiss");
}

export function browserInput(window: BrowserWindow, goBack: Changes["back"]) {
  const { granted, wanted } = window.session;
  const platform = String(granted.platformName).toLowerCase();
  const touch = /android|ios/.test(platform) || emulatesTouch(wanted);
  const pointer: PointerType = touch ? "touch" : "mouse";

  const isWebKit = /safari|webkit|minibrowser|epiphany/i.test(String(granted.browserName));
  const isFirefox = /firefox/i.test(String(granted.browserName));
  let lastClick: { at: Point; time: number } | undefined;
  let wheels = 0;

  /** Firefox's driver delivers input to the current frame, and never to another site's inside it. */
  function point(send: Send, actions: Action[]): Promise<void> {
    if (!isFirefox) return perform(send, pointer, actions);
    const moves = actions.filter(({ type }) => type === "pointerMove");
    const points = moves.map(({ x, y }) => ({ x: Number(x), y: Number(y) }));
    return inFrameUnder(window.top(send), points, (inner) => {
      const moved = actions.map((action) => ({ ...action, ...inner[moves.indexOf(action)] }));
      return perform(send, pointer, moved);
    });
  }

  async function press(send: Send, keys: Record<string, string>[]): Promise<void> {
    const sendKeys = () => performKeys(send, keys);
    await (isFirefox ? inFocusedFrame(window.top(send), sendKeys) : sendKeys());
  }

  /** WebKit counts clicks by time and place alone. */
  async function outlastDoubleClick({ x, y }: Point, signal: AbortSignal): Promise<void> {
    if (!lastClick || Math.hypot(x - lastClick.at.x, y - lastClick.at.y) > DOUBLE_CLICK.px) return;
    await sleep(Math.max(0, lastClick.time + DOUBLE_CLICK.ms - clock.now()), signal);
  }

  /** Keys reach an open list only in Chromium. The protocol's own way is a click on the option. */
  function choose(send: Send, index: number): Promise<unknown> {
    if (window.devTools(send)) return press(send, keyStrokes(keysToChoose(index).map(valueOf)));
    return inFocusedFrame(window.top(send), async () => {
      const option = pathOf(await execute<WebElement>(send, `return ${READER}.optionAt(${index})`));
      if (option) return await send("POST", `${option}/click`);
      throw new Failure("DEVICE_REFUSED", "Cannot choose the option: its list has closed", {
        hint: "Tap the select again.",
        unsent: true,
      });
    });
  }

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

  const wheel: Changes["wheel"] = async ({ at, dx, dy }, signal) => {
    const [x, y, deltaX, deltaY] = [at.x, at.y, dx, dy].map(Math.round);
    const scroll = { type: "scroll", origin: "viewport", x, y, deltaX, deltaY };
    // WebKit takes a wheel's delta from its last one, so each turn gets a wheel of its own.
    const id = `wheel${isWebKit ? ++wheels : ""}`;
    const actions = [{ type: "wheel", id, actions: [scroll] }];
    await input("scroll", signal, (send) => send("POST", "/actions", { actions }));
    await window.read(signal, (top) => top.call("scrolled"), () => "");
  };

  return {
    checkText: ({ text }) => Promise.resolve(text).then(checkText),

    tap({ at, count }, signal) {
      const option = window.picker.takeIndex(at);
      return input("tap", signal, async (send) => {
        if (option !== undefined) return await choose(send, option);
        // Else the driver counts this click on from the last one.
        await send("DELETE", "/actions");
        if (isWebKit) await outlastDoubleClick(at, signal);
        await point(send, tapActions(at, count, pointer))
          .finally(() => lastClick = { at, time: clock.now() });
      }, (send, dialog) => answerDialog(send, answerAt(dialog, window.size, at)));
    },

    longPress: ({ at, durationMs }, signal) =>
      input("press", signal, async (send) => {
        await window.top(send).call("setHolding", true);
        await point(send, pressActions(at, durationMs))
          .finally(() => window.top(send).call("setHolding", false).catch(() => {}));
      }),

    swipe: (swipe, signal) =>
      input("swipe", signal, (send) => point(send, swipeActions(swipe, true))),

    touchPath: ({ events }, signal) =>
      input("touch", signal, (send) => point(send, pathActions(events))),

    hover: ({ at }, signal) =>
      input("hover", signal, (send) => perform(send, "mouse", hoverActions(at))),

    setValue: ({ at, value }, signal) =>
      input("set the value", signal, (send) => setValueAt(window.top(send), at, value)),

    // ChromeDriver refuses a wheel on a touch screen. Without one, a scroll is a drag.
    wheel: touch ? undefined : wheel,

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
            if (!picked) await press(send, keyStrokes([...line.replace("\n", enter)]));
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
          ...keyStrokes(["a"]),
          { type: "keyUp", value },
          ...keyStrokes([valueOf(BACKSPACE)]),
        ]);
      }),

    async pressKey({ key, times }, signal) {
      const webKey = WEB_KEYS.get(key);
      if (!webKey && key !== "BACK") throw unsupported(`Cannot press ${key} in a browser`);
      const pressOnce = () =>
        !webKey ? goBack(undefined, signal) : input(
          `press ${key}`,
          signal,
          (send) => press(send, keyStrokes([valueOf(webKey)])),
          key === "ENTER" || key === "ESCAPE"
            ? (send) => answerDialog(send, key === "ENTER")
            : undefined,
        );
      await sendInTurn(Array.from({ length: times }), pressOnce);
    },
  } satisfies Partial<Changes & Reads>;
}
