/** One session on a WebDriver server: kept alive while it is open, and always deleted. */
import { clock, untilAborted, withDeadline } from "../../core/clock.ts";
import type { DeviceProperties, DriverHealth } from "../../core/driver.ts";
import { Failure, hasCode, messageOf } from "../../core/failure.ts";
import { isPng } from "../../image/png.ts";
import { verdictScript } from "./clouds.ts";
import { isServerError, type Method, Server } from "./server.ts";
import type { Access, Capabilities } from "./targets.ts";

/** A cloud may queue a request for a device for minutes. */
const CREATE_MS = 15 * 60_000;
const CLOSE_MS = 10_000;
const HEALTH_MS = 5000;
const KEEP_ALIVE_MS = 20_000;

export const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** The protocol's reference to an element. */
export type WebElement = Partial<Record<typeof ELEMENT, string>>;

export function pathOf(element: WebElement | null | void): string | undefined {
  return element?.[ELEMENT] && `/element/${encodeURIComponent(element[ELEMENT])}`;
}

/** Sends a command to one session. `path` is what follows the session's id. */
export type Send = <T = unknown>(method: Method, path: string, body?: unknown) => Promise<T>;

interface Created {
  sessionId: string;
  capabilities?: Capabilities;
}

export class Session {
  readonly server: Server;
  readonly notices: string[] = [];
  /** What the server says that it started. */
  granted: Capabilities = {};
  /** Runs on each new session, before any other command. */
  prepare?: (send: Send) => Promise<void>;
  readonly #access: Access;
  readonly #keepAlive: ReturnType<typeof setInterval>;
  #id?: string;
  #creating?: Promise<string>;
  #usedAt = 0;
  #expired = false;
  /** The session in which a test has failed. */
  #failedIn?: string;
  #closing?: Promise<void>;

  constructor(access: Access) {
    this.server = new Server(access);
    this.#access = access;
    const idleSeconds = Number(access.capabilities["appium:newCommandTimeout"]) || Infinity;
    const everyMs = Math.min(KEEP_ALIVE_MS, Math.max(100, idleSeconds * 1000 / 3));
    this.#keepAlive = setInterval(() => this.#ping(everyMs), everyMs);
    Deno.unrefTimer(Number(this.#keepAlive));
  }

  get wanted(): Capabilities {
    return this.#access.capabilities;
  }

  /** A granted capability as text, or `""`. Appium answers without its prefix. */
  capability(name: string): string {
    return String(this.granted[name] ?? this.granted[`appium:${name}`] ?? "");
  }

  /** Starts a session if there is none. */
  async open(signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    if (this.#closing) throw new Failure("DEVICE_OFFLINE", "The session was closed");
    if (this.#id && !this.#creating) return this.#id;
    this.#creating ??= this.#create().finally(() => this.#creating = undefined);
    return await untilAborted(this.#creating, signal);
  }

  /** For one call. It keeps to one session, since a new one would have the app reset. */
  sender(signal: AbortSignal): Send {
    let id: string | undefined;
    return async (method, path, body) =>
      await this.#send(id ??= await this.open(signal), method, path, body, signal);
  }

  async screenshot(send: Send): Promise<Uint8Array> {
    const encoded = String(await send("GET", "/screenshot"));
    const bytes = await Promise.try(() => Uint8Array.fromBase64(encoded)).catch(() => undefined);
    if (bytes && isPng(bytes)) return bytes;
    throw new Failure("SCREEN_UNREADABLE", "Cannot take a screenshot: the server sent no PNG");
  }

  properties(): DeviceProperties {
    const first = (...names: string[]) =>
      this.server.clean(names.map((name) => this.capability(name)).find(Boolean) ?? "");
    const apiLevel = Number(first("deviceApiLevel"));
    return {
      model: first("deviceModel", "deviceName", "browserName"),
      osVersion: first("platformVersion", "browserVersion"),
      ...apiLevel > 0 && { apiLevel },
    };
  }

  /** Tests share a session, and it stays failed once one of them has failed. */
  async reportVerdict(passed: boolean): Promise<void> {
    const id = this.#id;
    if (!passed) this.#failedIn = id;
    const script = verdictScript(this.#access, this.#failedIn === id ? "failed" : "passed");
    if (!id || !script) return;
    const signal = AbortSignal.timeout(CLOSE_MS);
    const path = `/session/${id}/execute/sync`;
    await this.server.request("POST", path, { script, args: [] }, signal).catch((error) => {
      this.notices.push(
        `The result could not be reported to the device cloud. ${messageOf(error)}`,
      );
    });
  }

  /** Asks the server, not the session, which takes one command at a time. */
  async health(signal: AbortSignal): Promise<DriverHealth> {
    const path = "webdriver";
    const late = () => new Failure("TRANSPORT_DEGRADED", `${this.server.host} is not answering`);
    try {
      const status = (signal: AbortSignal) => this.server.request("GET", "/status", null, signal);
      await withDeadline(HEALTH_MS, late, status, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (hasCode(error, "TRANSPORT_DEGRADED", "DEVICE_UNAUTHORIZED", "SOCKET_DENIED")) {
        return { status: "blocked", path, notes: [error.message], nextSteps: [error.hint] };
      }
    }
    if (this.#id) return { status: "ready", path, notes: [], nextSteps: [] };
    return {
      status: "degraded",
      path,
      notes: ["The session ended."],
      nextSteps: ["mauto observe"],
    };
  }

  /** A session that is still being created is deleted when it arrives, however late. */
  close(): Promise<void> {
    clearInterval(this.#keepAlive);
    return this.#closing ??= withDeadline(CLOSE_MS, () => new Error("late"), async () => {
      await this.#creating?.catch(() => {});
      await this.#delete();
      this.server.close();
    }).catch(() => {});
  }

  async #delete(): Promise<void> {
    const id = this.#id;
    this.#id = undefined;
    if (!id) return;
    const signal = AbortSignal.timeout(CLOSE_MS);
    await this.server.request("DELETE", `/session/${id}`, null, signal).catch(() => {});
  }

  async #create(): Promise<string> {
    const late = () => new Failure("DEVICE_TIMEOUT", "the server took too long");
    try {
      return await withDeadline(CREATE_MS, late, async (signal) => {
        const body = { capabilities: { alwaysMatch: this.wanted, firstMatch: [{}] } };
        const created = await this.server.request<Created | null>("POST", "/session", body, signal);
        if (typeof created?.sessionId !== "string") {
          throw new Error("the server gave no session id");
        }
        const id = this.#id = encodeURIComponent(created.sessionId);
        this.granted = { ...this.wanted, ...created.capabilities };
        if (this.#closing) throw new Error("it is no longer wanted");
        await this.prepare?.((method, path, body) => this.#send(id, method, path, body, signal));
        if (this.#expired) this.notices.push("A new WebDriver session was started.");
        return id;
      });
    } catch (error) {
      await this.#delete();
      const failure = error instanceof Failure ? error : undefined;
      if (failure?.code === "SOCKET_DENIED") throw failure;
      const unreachable = failure?.code === "TRANSPORT_DEGRADED";
      const code = unreachable ? "DEVICE_OFFLINE" : failure?.code ?? "DEVICE_REFUSED";
      throw new Failure(code, `Cannot start a WebDriver session. ${messageOf(error)}`, {
        hint: failure?.options.hint ?? "Check the capabilities against what the server offers.",
        unsent: true,
      });
    }
  }

  async #send<T>(id: string, method: Method, path: string, body: unknown, signal: AbortSignal) {
    this.#usedAt = clock.now();
    try {
      return await this.server.request<T>(method, `/session/${id}${path}`, body, signal);
    } catch (error) {
      if (!isServerError(error, "invalid session id")) throw error;
      if (this.#id === id) this.#id = undefined;
      this.#expired = true;
      // Not a code that is retried: what was on the screen has gone with the session.
      throw new Failure("DEVICE_OFFLINE", `The WebDriver session has ended: ${error.said}`, {
        hint: "The next call starts a new session, with the app reset.",
      });
    }
  }

  /** If the session has ended, the next call is the one to hear of it. */
  #ping(everyMs: number): void {
    if (!this.#id || clock.now() - this.#usedAt < everyMs / 2) return;
    const signal = AbortSignal.timeout(KEEP_ALIVE_MS);
    this.server.request("GET", `/session/${this.#id}/timeouts`, null, signal).catch(() => {});
  }
}
