/** Decides between the on-device server and stock commands, and keeps the server's life. */
import { clock, serialQueue, withDeadline } from "../../../core/clock.ts";
import type { DriverHealth } from "../../../core/driver.ts";
import { Failure, hasCode } from "../../../core/failure.ts";
import type { AdbDevice } from "../../adb/device.ts";
import { Call, unlessRefused, UNREACHABLE } from "../call.ts";
import { noteRotation } from "../rotation.ts";
import { install, launch, notReady, type Running } from "./launch.ts";
import { claim, forceStop, heldByAnother, ownerOfServer } from "./ownership.ts";
import { Session, SessionGone } from "./session.ts";
import { type ServerMode, TURN_ON } from "../config.ts";

const INSTALL_MS = 120_000;
/** After this, a read uses stock commands while the install goes on. */
const INSTALL_WAIT_MS = 5000;
/** A cold emulator first has to compile the server. */
const LAUNCH_MS = 60_000;
/** So much of its 25 s one call waits for a start, which goes on without it. */
const START_WAIT_MS = 20_000;
const READ_MS = 15_000;
const STOP_MS = 2000;
/** The pause before the next start grows with each failure. */
const RETRY_AFTER_MS = [5000, 20_000, 80_000, 600_000];
/** One lost link is no fault of the server's. A second within this time is taken for one. */
const LINK_GRACE_MS = 30_000;

const OFFER = "The on-device server reads the screen many times faster and types any Unicode, " +
  `but installs two APKs and opens unauthenticated ports on the phone's network. ${TURN_ON}`;

class StillStarting extends Failure {
  constructor(code: "COMPANION_NOT_READY" | "SCREEN_UNREADABLE") {
    const options = { hint: "Repeat the call in a moment.", unsent: true };
    super(code, "The on-device server is still starting", options);
  }
}

export class ServerManager {
  /** Held by a stock dump, and while the server starts or stops. */
  readonly #automation = serialQueue();
  readonly #closing = new AbortController();
  readonly #notified = new Set<string>();
  #running?: Running;
  #installing?: Promise<void>;
  #starting?: Promise<void>;
  #isEmulator?: boolean;
  #fallback?: { reason: Failure; until: number };
  #failures = 0;
  #linkLostAt = -Infinity;

  constructor(
    private readonly adb: AdbDevice,
    private readonly mode: ServerMode,
    private readonly notify: (notice: string) => void,
  ) {}

  /** Reads through the server, starting it if need be, or else by stock commands. */
  async read<T>(
    signal: AbortSignal,
    byServer: (session: Session, signal: AbortSignal) => Promise<T>,
    byStock: () => Promise<T>,
  ): Promise<T> {
    // A slow start may end while a stock dump waits for its turn.
    const unlessStarted = async () => this.#running ? undefined : await byStock();
    return await this.#readByServer(signal, byServer) ??
      await this.#automation(signal, unlessStarted) ??
      await this.read(signal, byServer, byStock);
  }

  async #readByServer<T>(
    signal: AbortSignal,
    work: (session: Session, signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const session = await this.session(signal, { awaitInstall: false }).catch((error) => {
      // A wait for the screen goes on after this code. Stock commands take over if the start fails.
      const mayPass = error instanceof StillStarting && this.mode !== "required";
      throw mayPass ? new StillStarting("SCREEN_UNREADABLE") : error;
    });
    if (!session) return undefined;
    const hung = notReady(`it did not answer within ${READ_MS / 1000} s`);
    try {
      return await withDeadline(READ_MS, () => hung, (inner) => work(session, inner), signal);
    } catch (error) {
      if (error !== hung && !await this.#isDead(session, error, signal)) throw error;
      this.#discard(session, error === hung ? hung : died(error));
      // A hung server still holds UiAutomation.
      if (error === hung) {
        await this.#automation(this.#closing.signal, () => this.#cleanUp(forceStop));
      }
      if (this.mode === "required") throw error === hung ? unusable(hung) : error;
      return undefined;
    }
  }

  /**
   * Sends a change through the server if that is running. False: nothing was sent, so stock
   * commands may send it. Once a request has left, every failure is thrown.
   */
  async change(call: Call, send: (session: Session) => Promise<void>): Promise<boolean> {
    const session = await this.running(call.signal);
    if (!session) return false;
    try {
      await call.track(send(session));
      return true;
    } catch (error) {
      if (!hasCode(error, "TRANSPORT_DEGRADED") || !error.options.unsent) throw error;
      this.#discard(session, died(error));
      if (this.mode === "required") throw error;
      return false;
    }
  }

  /** Starts nothing, unless the server is required. */
  async running(signal: AbortSignal): Promise<Session | undefined> {
    return this.mode === "required" ? await this.session(signal) : this.#running?.session;
  }

  /** Starts it if the setting allows. Without `awaitInstall`, a slow install gives undefined. */
  async session(signal: AbortSignal, { awaitInstall = true } = {}): Promise<Session | undefined> {
    if (this.#running) return this.#running.session;
    if (!await this.#isWanted(signal)) {
      if (this.mode === "auto") this.#notifyOnce(OFFER);
      return undefined;
    }
    if (this.#fallback && clock.now() < this.#fallback.until) return undefined;
    const starting = this.#starting ??= this.#start().finally(() => this.#starting = undefined);
    starting.catch(() => {});
    const waitForStart = async (inner: AbortSignal) => {
      if (awaitInstall || this.mode === "required" || await this.#installsSoon(inner)) {
        await starting;
      }
    };
    const late = () => new StillStarting("COMPANION_NOT_READY");
    await withDeadline(START_WAIT_MS, late, waitForStart, signal);
    return (this.#running as Running | undefined)?.session;
  }

  /** Starts it as a read would, and gives whether that needs more time. A read reports a failure. */
  isStarting(signal: AbortSignal): Promise<boolean> {
    return this.session(signal, { awaitInstall: false }).then(() => false, (error) => {
      signal.throwIfAborted();
      return error instanceof StillStarting;
    });
  }

  /** For something that only the server can do, when it is not to be had. */
  unsupported(goal: string, limit: string): Failure {
    const reason = this.#fallback?.reason;
    const state = reason ? `could not be used: ${reason.message}` : "is not in use";
    const message = `Cannot ${goal}: ${limit}, and the on-device server ${state}`;
    const hint = reason ? "Remove that cause, then run `mauto session restart`." : TURN_ON;
    return new Failure("ACTION_UNSUPPORTED", message, { hint, unsent: true });
  }

  async health(signal: AbortSignal): Promise<DriverHealth> {
    const ready = { status: "ready" as const, notes: [], nextSteps: [] };
    if (this.#running) return { ...ready, path: "server" };
    if (!await this.#isWanted(signal)) {
      return { ...ready, path: "stock", notes: this.mode === "auto" ? [OFFER] : [] };
    }
    if (!this.#fallback) {
      return { ...ready, path: "server", notes: ["The on-device server starts at the next read."] };
    }
    const { reason } = this.#fallback;
    const isRequired = this.mode === "required";
    return {
      status: isRequired || reason.code === "EXTERNAL_INSTRUMENTATION_ACTIVE"
        ? "blocked"
        : "degraded",
      path: isRequired ? "server" : "stock",
      notes: [unusable(reason).message],
      nextSteps: [...new Set([reason.hint, "mauto session restart"])],
    };
  }

  async close(): Promise<void> {
    this.#closing.abort(notReady("the driver was closed"));
    await this.#starting?.catch(() => {});
    using running = this.#running;
    this.#running = undefined;
    if (!running?.ended) return;
    // Its UiAutomation connection ends a moment after its reply.
    const end = (call: Call) => running.session.end(call.signal).then(() => running.ended);
    await this.#cleanUp(async (call) => {
      const restoreRotation = await noteRotation(call);
      await end(call).finally(restoreRotation);
    });
    await this.#cleanUp((call) => Promise.all([forceStop(call), claim(call, null)]));
  }

  async #isWanted(signal: AbortSignal): Promise<boolean> {
    if (this.mode !== "auto") return this.mode !== "off";
    return this.#isEmulator ??= await isEmulator(new Call(this.adb, "read a property", signal));
  }

  #installsSoon(signal: AbortSignal): Promise<boolean> {
    const slow = notReady("it is still being installed");
    const installed = async () => await this.#installing?.catch(() => {});
    return withDeadline(INSTALL_WAIT_MS, () => slow, installed, signal).then(() => true, () => {
      signal.throwIfAborted();
      return false;
    });
  }

  /** Goes on when its caller gives up, so that the next call finds the work done. */
  async #start(): Promise<void> {
    try {
      await (this.#installing = this.#within(INSTALL_MS, "install", (call) => this.#prepare(call)));
      if (!this.#running) await this.#automation(this.#closing.signal, () => this.#launch());
      this.#fallback = undefined;
    } catch (error) {
      if (!(error instanceof Failure) || UNREACHABLE.includes(error.code)) throw error;
      this.#fallBack(error);
      if (this.mode === "required") throw unusable(error);
    }
  }

  async #prepare(call: Call): Promise<void> {
    // Installing or instrumenting the package would end whatever runs in it.
    const owner = await ownerOfServer(call);
    if (owner.is === "another tool") throw heldByAnother();
    if (owner.is === "orphan") await forceStop(call);
    if (owner.is !== "another mauto") return await install(call);
    const session = new Session(this.adb, owner.sessionId);
    this.#running = { session, [Symbol.dispose]: () => session[Symbol.dispose]() };
  }

  async #launch(): Promise<void> {
    try {
      const running = this.#running = await this.#within(LAUNCH_MS, "start", launch);
      running.ended?.then((reason) => this.#discard(running.session, reason));
    } catch (error) {
      await this.#cleanUp((call) => Promise.all([forceStop(call), claim(call, null)]));
      throw error;
    }
  }

  async #isDead(session: Session, error: unknown, signal: AbortSignal): Promise<boolean> {
    if (error instanceof SessionGone) return true;
    return hasCode(error, "TRANSPORT_DEGRADED") && !await session.isReady(signal);
  }

  #discard(session: Session, reason: Failure): void {
    if (this.#running?.session !== session) return;
    const { ended } = this.#running;
    this.#running[Symbol.dispose]();
    this.#running = undefined;
    // The end of a borrowed server leaves the way free for our own.
    if (ended) this.#fallBack(reason);
  }

  #fallBack(reason: Failure): void {
    const now = clock.now();
    if (reason.code === "TRANSPORT_DEGRADED" && now - this.#linkLostAt > LINK_GRACE_MS) {
      this.#linkLostAt = now;
      return;
    }
    if (this.mode === "required") {
      this.#fallback = { reason, until: now };
      return;
    }
    // Another install would only ask the phone's owner again.
    if (reason.code === "COMPANION_INSTALL_BLOCKED") this.#failures = RETRY_AFTER_MS.length;
    const pauseMs = RETRY_AFTER_MS[Math.min(this.#failures++, RETRY_AFTER_MS.length - 1)];
    this.#fallback = { reason, until: now + pauseMs };
    this.#notifyOnce(`${unusable(reason).message}. Using the slower stock commands instead.`);
  }

  #notifyOnce(notice: string): void {
    if (this.#notified.has(notice)) return;
    this.#notified.add(notice);
    this.notify(notice);
  }

  #within<T>(ms: number, verb: string, work: (call: Call) => Promise<T>): Promise<T> {
    const late = () => notReady(`it did not ${verb} within ${ms / 1000} s`);
    const run = (signal: AbortSignal) => work(new Call(this.adb, `${verb} it`, signal));
    return withDeadline(ms, late, run, this.#closing.signal);
  }

  /** Best effort, and brief: the device may be gone. */
  async #cleanUp(work: (call: Call) => Promise<unknown>): Promise<void> {
    const run = (signal: AbortSignal) => work(new Call(this.adb, "stop the server", signal));
    await withDeadline(STOP_MS, () => notReady("it did not stop"), run).catch(() => {});
  }
}

async function isEmulator(call: Call): Promise<boolean> {
  if (call.adb.serial.startsWith("emulator-")) return true;
  const read = (name: string) => unlessRefused(call.read(`getprop ${name}`));
  const values = await Promise.all(["ro.kernel.qemu", "ro.boot.qemu"].map(read));
  return values.some((value) => value?.trim() === "1");
}

function died(error: unknown): Failure {
  return error instanceof SessionGone ? error : notReady("it stopped listening");
}

function unusable(reason: Failure): Failure {
  if (reason.code === "EXTERNAL_INSTRUMENTATION_ACTIVE") return reason;
  const keepsCode = hasCode(reason, "COMPANION_INSTALL_BLOCKED", "TRANSPORT_DEGRADED");
  const message = `Cannot use the on-device server: ${reason.message}`;
  return new Failure(keepsCode ? reason.code : "COMPANION_NOT_READY", message, { unsent: true });
}
