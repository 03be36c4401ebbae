/** Reads the tree, by either path, together with the size, the keyboard and the app in front. */
import { clock, sleep } from "../../core/clock.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { holdsPoint, type Point, type Size } from "../../core/geometry.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { pngSize } from "../../image/png.ts";
import type { AdbDevice } from "../adb/device.ts";
import { Call } from "./call.ts";
import { type KeyboardAtRest, KeyboardWatch, REQUEST_MS } from "./keyboard.ts";
import { whyBlocked } from "./readiness.ts";
import type { ServerManager } from "./server/manager.ts";
import { SharedRead } from "./shared_read.ts";
import { screenOf, type Snapshot, type SnapshotOptions, SnapshotReader } from "./snapshot.ts";
import type { WebViews } from "./webviews.ts";
import * as display from "./display.ts";

/** For so long, with no change between, a read still tells what the focused field holds. */
const RECENT_MS = 1000;

interface LastRead {
  screen: Screen;
  at: number;
  /** The count of changes when it began. */
  changes: number;
}

export class ScreenReader {
  readonly #shared = new SharedRead((signal) => this.#read(signal));
  readonly #keyboard = new KeyboardWatch();
  readonly #snapshots: SnapshotReader;
  #changes = 0;
  #last?: LastRead;
  #heldUntil = 0;
  /** The last tap. `onField` holds until a read has followed it. */
  #tap?: { at: number; onField: boolean };

  constructor(
    private readonly adb: AdbDevice,
    server: ServerManager,
    private readonly webViews: WebViews,
  ) {
    this.#snapshots = new SnapshotReader(server);
  }

  read(signal: AbortSignal): Promise<Screen> {
    return this.#shared.get(signal);
  }

  /** To be called as a change begins and as it ends. */
  invalidate(): void {
    this.#changes++;
    this.#shared.invalidate();
  }

  /** The server is not asked for a tree before that much time has passed. */
  holdFor(ms: number): void {
    this.#heldUntil = clock.now() + ms;
  }

  noteTap(point: Point): void {
    const isUnder = ({ role, visible }: ScreenNode) =>
      role === "textfield" && visible !== null && holdsPoint(visible, point);
    this.#tap = { at: clock.now(), onField: this.#last?.screen.nodes.some(isUnder) ?? false };
  }

  /** What the last read saw of the focus, if that can still be trusted. */
  recentFocus(): { field: ScreenNode | undefined } | undefined {
    const last = this.#last;
    const isRecent = last?.changes === this.#changes && clock.now() - last.at < RECENT_MS;
    return isRecent ? { field: focusedField(last.screen) } : undefined;
  }

  async keyboardShown(call: Call): Promise<boolean> {
    const { shown } = await this.#keyboard.atRest(call, this.#tap ? this.#tap.at + REQUEST_MS : 0);
    if (shown === undefined) {
      throw new Failure("DEVICE_REFUSED", `Cannot ${call.goal}: the device does not report it`);
    }
    return shown;
  }

  async size(call: Call): Promise<Size> {
    const [natural, { rotation }] = await Promise.all([
      display.naturalSize(call),
      display.windowState(call),
    ]);
    if (rotation !== undefined) return display.upright(natural, rotation);
    try {
      const image = pngSize(await display.screenshot(call));
      const turned = image.width > image.height !== natural.width > natural.height;
      return display.upright(natural, turned ? 1 : 0);
    } catch (error) {
      if (!hasCode(error, "SECURE_WINDOW", "DEVICE_REFUSED")) throw error;
      return (await this.read(call.signal)).size;
    }
  }

  async #read(signal: AbortSignal): Promise<Screen> {
    const call = new Call(this.adb, "read the screen", signal);
    const changes = this.#changes;
    const tap = this.#tap;
    const last = this.#last;
    const askedBy = tap?.onField ? tap.at + REQUEST_MS : 0;
    const mayBeLeaving = !(last?.changes === changes && last.screen.keyboard);
    const awaitApp = async (call: Call) => {
      const heldMs = this.#heldUntil - clock.now();
      if (heldMs > 0) await sleep(heldMs, call.signal);
      // Waiting first saves reading a tree that the keyboard is about to change.
      if (askedBy && !last?.screen.keyboard) await this.#keyboard.atRest(call, askedBy);
    };

    let snapshot = await this.#snapshot(call, { awaitApp, mayBeLeaving });
    const { keyboardDrawn: drawn } = snapshot.state;
    let keyboard: KeyboardAtRest = { shown: drawn, state: snapshot.state };
    let screen = screenOf(snapshot, keyboard);
    const focus = focusOf(screen);
    const isNewFocus = !!last && focus !== undefined && focus !== focusOf(last.screen);
    if (drawn === undefined || isNewFocus || askedBy || (drawn && mayBeLeaving)) {
      const requestBy = isNewFocus ? snapshot.began + REQUEST_MS : askedBy;
      keyboard = await this.#keyboard.atRest(call, requestBy, snapshot);
      if (keyboard.state.keyboardDrawn !== drawn) snapshot = await this.#snapshot(call);
      screen = screenOf(snapshot, keyboard);
    }
    if (this.#tap === tap) this.#tap = tap && { ...tap, onField: false };
    this.#last = { screen, at: clock.now(), changes };
    return screen;
  }

  async #snapshot(call: Call, options?: SnapshotOptions): Promise<Snapshot> {
    const snapshot = await this.#snapshots.read(call, options).catch(async (error) => {
      if (!hasCode(error, "SCREEN_UNREADABLE")) throw error;
      // A dark screen often has no window at all.
      const why = whyBlocked(await display.windowState(call));
      throw why ? error.with({}, `${error.message}, and ${why}`) : error;
    });
    await this.webViews.merge(call, snapshot);
    return snapshot;
  }
}

export function focusedField(screen: Screen): ScreenNode | undefined {
  return screen.nodes.findLast((node) => node.focused && node.role === "textfield");
}

/** Tells one focused field from another, while its text and its place change. */
function focusOf(screen: Screen): string | undefined {
  const field = focusedField(screen);
  const fields = screen.nodes.filter(({ role }) => role === "textfield");
  return field && `${screen.window} ${field.id || fields.indexOf(field)}`;
}
