/** Touches and keys, which go to the dialog while one is open. */
import { sleep } from "../../core/clock.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Point } from "../../core/geometry.ts";
import { sendInTurn, unsupported } from "../host_program.ts";
import { answerAt, blockedByDialog, type Dialog } from "../web/dialog.ts";
import { WEB_KEYS } from "../web/keys.ts";
import { inFrameUnder, prepareTyping, setValueAt } from "../web/picker.ts";
import { ask } from "../web/read_page.ts";
import { CommandError } from "./connection.ts";
import { dragAndDrop } from "./drag_and_drop.ts";
import { chooseFiles } from "./file_chooser.ts";
import { clearing, keystroke, typing } from "./keyboard.ts";
import { goBack } from "./navigation.ts";
import { hover, Pointer } from "./pointer.ts";
import { inPage, type PageReads } from "./reads.ts";
import { DialogOpened, type Tab } from "./tab.ts";

/** An event that opens a dialog, or ends its own page, is never answered. It did arrive. */
function endedByItsEffect(error: unknown): boolean {
  return error instanceof DialogOpened ||
    (error instanceof CommandError &&
      /page (closed|crashed)|navigated or closed/.test(error.reason));
}

function ifScreenChanged(error: unknown): string {
  if (error instanceof CommandError || error instanceof DialogOpened) return "another screen";
  throw error;
}

export function inputMethods(reads: PageReads) {
  const { link } = reads;
  const pointer = new Pointer(link.state.pretence.display?.phone ?? false);

  async function send(
    action: string,
    signal: AbortSignal,
    toPage: (tab: Tab) => Promise<void>,
    toDialog?: (dialog: Dialog) => boolean | void,
  ): Promise<void> {
    reads.picker.take();
    const tab = await link.tab(signal);
    if (tab.crashed) {
      throw new Failure("APP_CRASHED", `Cannot ${action}: the page crashed`, { unsent: true });
    }
    if (!tab.dialog) {
      tab.inputSentAt = Date.now();
      return await toPage(tab).catch((error) => {
        if (!endedByItsEffect(error)) throw error;
      });
    }
    if (!toDialog) throw blockedByDialog(action);
    const accept = toDialog(tab.dialog);
    link.state.changed();
    if (accept !== undefined) await tab.answerDialog(accept, signal);
  }

  /** The element that a point was chosen for must still be there after the wait. */
  async function keepApart(tab: Tab, at: Point, signal: AbortSignal): Promise<void> {
    const waitMs = pointer.msUntilTapCounts(tab, at);
    if (waitMs <= 0) return;
    if (!reads.gave(at)) return await sleep(waitMs, signal);
    const newcomer = await ask<string | null>(tab.top(signal), "newcomerAt", at, waitMs)
      .catch(ifScreenChanged);
    if (newcomer === null) return;
    throw new Failure("TARGET_MOVING", `Cannot tap: ${newcomer} has taken the target's place`, {
      unsent: true,
    });
  }

  /** A frame from another site takes touches once it has been moved, and has drawn itself again. */
  async function readyFrameAt(tab: Tab, at: Point, signal: AbortSignal): Promise<void> {
    const top = tab.top(signal);
    if (!tab.hasHadFrames || !await ask<boolean>(top, "nudgeFrameAt", at)) return;
    await inFrameUnder(top, [at], (_, frame) => frame.call("scrolled"));
  }

  /** A row or a card may show its own buttons under the mouse, and these would take the click. */
  async function pointAt(tab: Tab, at: Point, signal: AbortSignal): Promise<void> {
    if (!reads.gave(at)) return;
    const control = await inFrameUnder(tab.top(signal), [at], async ([point], frame) => {
      if (!await ask<boolean>(frame, "watchPoint", point)) return null;
      await tab.sendAll([hover(at)], signal);
      return await ask<string | null>(frame, "controlBroughtTo", point);
    }).catch(ifScreenChanged);
    if (control === null) return;
    const message = `Cannot tap: ${control} has taken the target's place as the mouse came`;
    throw new Failure("TARGET_COVERED", message, { unsent: true, details: { under_mouse: true } });
  }

  async function approach(tab: Tab, at: Point, signal: AbortSignal): Promise<void> {
    if (pointer.touch) await readyFrameAt(tab, at, signal).catch(ifScreenChanged);
    else await pointAt(tab, at, signal);
  }

  function intoPrompt(dialog: Dialog, edit: (answer: string) => string): void {
    if (dialog.type !== "prompt") throw blockedByDialog("type");
    dialog.answer = edit(dialog.answer);
  }

  return {
    tap({ at, count }, signal) {
      const keys = reads.picker.take(at)?.flatMap((key) => keystroke(key));
      return send("tap", signal, async (tab) => {
        if (keys) return await tab.sendAll(keys, signal);
        await keepApart(tab, at, signal);
        await approach(tab, at, signal);
        await pointer.tap(tab, at, count, signal);
      }, (dialog) => answerAt(dialog, reads.size, at));
    },

    longPress: ({ at, durationMs }, signal) =>
      send("press", signal, async (tab) => {
        await approach(tab, at, signal);
        await pointer.longPress(tab, at, durationMs, signal);
      }),

    swipe: (swipe, signal) => send("swipe", signal, (tab) => pointer.swipe(tab, swipe, signal)),

    touchPath: ({ events }, signal) =>
      send("touch", signal, (tab) => pointer.follow(tab, events, signal)),

    dragAndDrop: ({ events }, signal) =>
      send("drag", signal, (tab) => dragAndDrop(tab, events, signal)),

    hover: ({ at }, signal) =>
      send("hover", signal, async (tab) => {
        await tab.top(signal).call("announceInput");
        tab.isHovered = true;
        await tab.sendAll([hover(at)], signal);
      }),

    chooseFiles: ({ at, paths }, signal) =>
      send("upload", signal, async (tab) => {
        await keepApart(tab, at, signal);
        await chooseFiles(tab, paths, () => pointer.tap(tab, at, 1, signal), signal);
      }),

    setValue: ({ at, value }, signal) =>
      send("set the value", signal, (tab) => setValueAt(tab.top(signal), at, value)),

    async wheel({ at, dx, dy }, signal) {
      await send("scroll", signal, async (tab) => {
        const below = await inFrameUnder(
          tab.top(signal),
          [at],
          ([point], frame) => ask<number>(frame, "pastNumberField", point),
        );
        await pointer.wheel(tab, { x: at.x, y: at.y + below }, dx, dy, signal);
      });
      await inPage(link, signal, (tab) => tab.top(signal).call("scrolled"), () => "");
    },

    typeText: ({ text }, signal) =>
      send("type", signal, async (tab) => {
        if (reads.picker.hasAwkwardField && await prepareTyping(tab.top(signal), text)) {
          return;
        }
        for (const batch of typing(text)) {
          if (tab.dialog) throw blockedByDialog("type the rest of the text", false);
          await tab.sendAll(batch, signal).catch((error) => {
            if (!(error instanceof DialogOpened)) throw error;
          });
        }
      }, (dialog) => {
        const [line, ...entered] = text.split(/[\r\n]/);
        intoPrompt(dialog, (answer) => answer + line);
        return entered.length > 0 || undefined;
      }),

    clearText: (_, signal) =>
      send(
        "clear the field",
        signal,
        (tab) => tab.sendAll(clearing(), signal),
        (dialog) => intoPrompt(dialog, () => ""),
      ),

    async pressKey({ key, times }, signal) {
      const webKey = WEB_KEYS.get(key);
      if (!webKey && key !== "BACK") throw unsupported(`Cannot press ${key} in a browser`);
      const answers = key === "ENTER" || key === "ESCAPE" ? () => key === "ENTER" : undefined;
      await sendInTurn(
        Array.from({ length: times }),
        () =>
          webKey
            ? send(`press ${key}`, signal, (tab) => tab.sendAll(keystroke(webKey), signal), answers)
            : goBack(link, signal),
      );
    },
  } satisfies Partial<Changes>;
}
