/** The on-device server's calls. */
import { Failure } from "../../../core/failure.ts";
import type { Rect } from "../../../core/geometry.ts";
import { shorten } from "../../../core/shorten.ts";
import type { AdbDevice } from "../../adb/device.ts";
import { DeviceHttp } from "../../adb/http.ts";
import { linkLost } from "../../adb/wire.ts";
import { injectionDenied } from "../call.ts";
import { type ListedWindow, parseWindows } from "./windows.ts";

const PORT = 6790;
const SETTINGS = {
  waitForIdleTimeout: 0,
  waitForSelectorTimeout: 0,
  actionAcknowledgmentTimeout: 0,
  enableMultiWindows: true,
  // The default of 70 silently cuts off deep React Native trees.
  snapshotMaxDepth: 500,
  mapTestTagToResourceId: true,
};
const NO_SESSION = "invalid session id";

interface Answer {
  status: number;
  value: unknown;
  sessionId?: unknown;
  /** The W3C name of the error, or `""`. */
  error: string;
  /** May repeat what was sent, typed text included. */
  message: string;
}

/** A reply that proves the server to be there and of no more use. Nothing was done. */
export class SessionGone extends Failure {
  constructor() {
    super("TRANSPORT_DEGRADED", "The on-device server has lost its session", { unsent: true });
  }
}

export class Session implements Disposable {
  readonly #http: DeviceHttp;

  /** Without an id, only `isReady`, `isCurrent` and `begin` can be used. */
  constructor(adb: AdbDevice, public id = "") {
    this.#http = new DeviceHttp(adb, `tcp:${PORT}`);
  }

  /** Undefined when nothing listens on the server's port. */
  async isReady(signal: AbortSignal): Promise<boolean | undefined> {
    try {
      const { value } = await this.#ask("GET", "/status", undefined, signal);
      return Object(value).ready === true;
    } catch (error) {
      if (error instanceof Failure && error.code === "TRANSPORT_DEGRADED") return undefined;
      throw error;
    }
  }

  async begin(signal: AbortSignal): Promise<void> {
    const made = await this.#ask("POST", "/session", { capabilities: {} }, signal);
    const id = made.sessionId ?? Object(made.value).sessionId;
    if (made.error || typeof id !== "string" || !/^[\w-]+$/.test(id)) throw notBegun(made);
    this.id = id;
    const set = await this.#inSession("POST", "/appium/settings", { settings: SETTINGS }, signal);
    if (set.error) throw notBegun(set);
  }

  /** Whether the server's one session is this one; with no id, whether it has none. */
  async isCurrent(signal: AbortSignal): Promise<boolean> {
    const { value } = await this.#ask("GET", "/sessions", undefined, signal);
    if (Array.isArray(value)) return (value[0]?.id ?? "") === this.id;
    if (this.id === "") return true;
    const path = `/session/${this.id}/appium/list_windows`;
    return (await this.#ask("POST", path, { skipScreenshots: true }, signal)).status !== 404;
  }

  async source(signal: AbortSignal): Promise<string> {
    const { value, error, message } = await this.#inSession("GET", "/source", undefined, signal);
    if (!error && typeof value === "string") return value;
    const why = `the on-device server ${error ? `says "${message || error}"` : "sent no tree"}`;
    throw new Failure("SCREEN_UNREADABLE", `Cannot read the screen: ${why}`);
  }

  async windows(signal: AbortSignal): Promise<ListedWindow[] | undefined> {
    const body = { skipScreenshots: true };
    return parseWindows(
      (await this.#inSession("POST", "/appium/list_windows", body, signal)).value,
    );
  }

  async perform(actions: object[], signal: AbortSignal): Promise<void> {
    const answer = await this.#inSession("POST", "/actions", { actions }, signal);
    // "invalid element state" comes after the events, when one of them was not taken.
    checkChange(answer, answer.error !== "invalid element state", answer.message);
  }

  async pressKey(keycode: number, signal: AbortSignal): Promise<void> {
    const path = "/appium/device/press_keycode";
    const answer = await this.#inSession("POST", path, { keycode }, signal);
    checkChange(answer, true, answer.message);
  }

  /**
   * Sets the focused field's whole text: the server's own way to append can drop what was there.
   * `DEVICE_REFUSED` means that the field is as it was.
   */
  async setText(text: string, signal: AbortSignal): Promise<void> {
    const answer = await this.#inSession("POST", "/keys", { text, replace: true }, signal);
    checkChange(answer, true, answer.error);
  }

  /** Sets the slider with these bounds. `DEVICE_REFUSED` means that it is as it was. */
  async setProgress(bounds: Rect, value: string, signal: AbortSignal): Promise<void> {
    const { left, top, right, bottom } = bounds;
    const isSlider = ["SeekBar", "RatingBar", "Slider"].map((it) => `contains(@class, '${it}')`);
    const selector = `//*[@bounds='[${left},${top}][${right},${bottom}]' and (${
      isSlider.join(" or ")
    })]`;
    const found = await this.#inSession(
      "POST",
      "/element",
      { strategy: "xpath", selector },
      signal,
    );
    checkChange(found, true, found.message);
    const path = `/element/${Object(found.value).ELEMENT}/value`;
    const answer = await this.#inSession("POST", path, { text: value }, signal);
    checkChange(answer, true, answer.message);
  }

  /** This ends the server too. */
  async end(signal: AbortSignal): Promise<void> {
    await this.#ask("DELETE", `/session/${this.id}`, undefined, signal);
  }

  [Symbol.dispose](): void {
    this.#http[Symbol.dispose]();
  }

  async #inSession(method: string, path: string, body: unknown, signal: AbortSignal) {
    const answer = await this.#ask(method, `/session/${this.id}${path}`, body, signal);
    if (answer.error === NO_SESSION) throw new SessionGone();
    return answer;
  }

  async #ask(method: string, path: string, body: unknown, signal: AbortSignal): Promise<Answer> {
    const { status, body: text } = await this.#http.request(method, path, body, signal);
    let reply;
    try {
      reply = Object(JSON.parse(text));
    } catch {
      if (status < 400) throw linkLost("the on-device server's reply is not JSON");
    }
    const { value, sessionId } = reply ?? {};
    if (status < 400) return { status, value, sessionId, error: "", message: "" };
    const error = String(value?.error ?? `HTTP ${status}`).slice(0, 60);
    return { status, value, error, message: shorten(String(value?.message ?? error), 400) };
  }
}

function notBegun({ message }: Answer): Failure {
  return new Failure("COMPANION_NOT_READY", `it gave no session: ${message || "no id"}`);
}

function checkChange(
  { error, status, message }: Answer,
  refusalIsClean: boolean,
  said: string,
): void {
  if (!error) return;
  const denied = injectionDenied(message);
  if (denied) throw denied;
  const isClean = refusalIsClean && status < 500;
  const why = `The on-device server ${isClean ? "refused" : "failed during"} the action: ${said}`;
  throw new Failure(isClean ? "DEVICE_REFUSED" : "TRANSPORT_DEGRADED", why);
}
