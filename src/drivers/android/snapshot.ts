/** One look at the tree and the window manager, through the on-device server or by stock commands. */
import { clock } from "../../core/clock.ts";
import type { Size } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { buildScreen } from "../../screen/build.ts";
import { Call } from "./call.ts";
import { inputShown, naturalSize, upright, windowState } from "./display.ts";
import { type KeyboardAtRest, type KeyboardLook, keyboardPlace } from "./keyboard.ts";
import { whyBlocked } from "./readiness.ts";
import type { ServerManager } from "./server/manager.ts";
import type { Session } from "./server/session.ts";
import { arrange, type ListedWindow } from "./server/windows.ts";
import { noteRotation } from "./rotation.ts";
import { stockDump } from "./stock_dump.ts";
import type { AndroidTree } from "./tree.ts";
import type { WindowState } from "./window_state.ts";

export const SYSTEM_UI = /^android$|\.(systemui|permissioncontroller|packageinstaller)$/;
const NO_ROOT = "the app's window gave no tree";

export interface Snapshot extends KeyboardLook {
  tree: AndroidTree;
  natural: Size;
  partial?: string;
  /** When the device was first asked, on the clock of `clock.now()`. */
  began: number;
}

export interface SnapshotOptions {
  /** Awaited before the server is asked. A stock dump itself waits for a second with no events. */
  awaitApp?(call: Call): Promise<void>;
  /** If a keyboard is drawn, also reads whether it is still asked for. */
  mayBeLeaving?: boolean;
}

export class SnapshotReader {
  #natural?: { size: Size; seenAs: string };
  #listed?: { windows: ListedWindow[]; seenAs: string };

  constructor(private readonly server: ServerManager) {}

  async read(call: Call, options: SnapshotOptions = {}): Promise<Snapshot> {
    return await this.server.read(
      call.signal,
      (session, signal) =>
        this.#fromServer(new Call(call.adb, call.goal, signal), session, options),
      () => fromStock(call, options),
    );
  }

  async #fromServer(call: Call, session: Session, options: SnapshotOptions): Promise<Snapshot> {
    await options.awaitApp?.(call);
    const began = clock.now();
    const [tree, look] = await Promise.all([
      parsed(session.source(call.signal)),
      lookAtWindows(call, options),
    ]);
    const [natural, listed] = await Promise.all([
      this.#naturalSize(call, tree),
      this.#windowList(call, session, tree, look.state),
    ]);
    const snapshot = { ...look, tree, natural, began };
    if (!listed) return snapshot;
    const { windows, lacksApp } = arrange(tree.windows, listed);
    if (lacksApp) this.#listed = undefined;
    return { ...snapshot, tree: { ...tree, windows }, partial: lacksApp ? NO_ROOT : undefined };
  }

  /** A fold, a turn or a new resolution shows in the tree's own size. */
  async #naturalSize(call: Call, { size, rotation }: AndroidTree): Promise<Size> {
    const seenAs = JSON.stringify([size, rotation]);
    if (!size || this.#natural?.seenAs !== seenAs) {
      this.#natural = { size: await naturalSize(call), seenAs };
    }
    return this.#natural.size;
  }

  /** The server runs `dumpsys SurfaceFlinger` for each list, so one serves until a window changes. */
  async #windowList(call: Call, session: Session, tree: AndroidTree, state: WindowState) {
    const places = tree.windows.map(({ id, roots: [{ app, bounds }] }) => [id, app, bounds]);
    const seenAs = JSON.stringify([
      session.id,
      places,
      state.focus,
      state.windowTokens,
      state.keyboardRegion,
    ]);
    if (this.#listed?.seenAs !== seenAs) {
      const windows = await session.windows(call.signal);
      this.#listed = windows && { windows, seenAs };
    }
    return this.#listed?.windows;
  }
}

/** The XML parser loads while the device works, and never for a call that only touches. */
async function parsed(xml: Promise<string>): Promise<AndroidTree> {
  const [text, { parseAndroidTree }] = await Promise.all([xml, import("./tree.ts")]);
  return parseAndroidTree(text);
}

async function lookAtWindows(call: Call, { mayBeLeaving }: SnapshotOptions): Promise<KeyboardLook> {
  const state = await windowState(call);
  return mayBeLeaving && state.keyboardDrawn
    ? { state, requested: await inputShown(call) }
    : { state };
}

async function fromStock(call: Call, options: SnapshotOptions): Promise<Snapshot> {
  const began = clock.now();
  const restoreRotation = await noteRotation(call);
  const dump = stockDump(call);
  const reads = [
    parsed(dump),
    naturalSize(call),
    // A dump shows the screen as it is at its end, so the windows are read after it.
    dump.then(() => lookAtWindows(call, options)),
    dump.finally(restoreRotation),
  ] as const;
  // The turn lasts until the dump has ended, even if another read fails first.
  await Promise.allSettled(reads);
  const [tree, natural, look] = await Promise.all(reads);
  return { ...look, tree, natural, began };
}

export function screenOf(
  { tree, natural, state, partial }: Omit<Snapshot, "began">,
  keyboard: KeyboardAtRest,
): Screen {
  const { windows } = tree;
  const size = upright(natural, tree.rotation ?? state.rotation ?? 0);
  const apps = windows.filter(({ kind }) => kind === "app").map(({ roots }) => roots[0].app);
  const app = apps.includes(state.app) ? state.app : apps.findLast(Boolean) ?? state.app;
  const { keyboard: frame, covers = [] } = keyboardPlace(keyboard, size, windows);
  // The shade and the lock screen lie over the status bar.
  const statusBar = app === "com.android.systemui" ? [] : state.statusBar;
  return buildScreen({
    platform: "android",
    size,
    app,
    window: state.focus || undefined,
    keyboard: frame,
    covers: [
      ...covers,
      ...statusBar.map((rect) => ({ rect, by: "status bar" as const })),
      ...state.navigationBar.map((rect) => ({ rect, by: "navigation bar" as const })),
    ],
    partial: apps.length === 0 ? NO_ROOT : partial,
    blocked: whyBlocked(state),
    errorDialog: state.errorDialog,
    systemUi: SYSTEM_UI.test(app),
    windows,
  });
}
