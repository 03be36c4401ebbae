/** A device during one call's turn. Reads are retried; changes never are. */
import { clock, sleep, withDeadline } from "../core/clock.ts";
import type { Capability, Changes, DeviceInfo, Driver, Key, Reads } from "../core/driver.ts";
import type { Setting } from "../core/emulation.ts";
import { type Envelope, failureEnvelope, successEnvelope } from "../core/envelope.ts";
import { Failure, hasCode, messageOf, toFailure } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import { showsOnlyDialog } from "../screen/visibility.ts";
import { Journal } from "../workspace/journal.ts";
import { enforcePolicy } from "./policy.ts";
import type { Secrets } from "./secrets.ts";
import type { DeviceState } from "./state.ts";
import type { Trace } from "./trace.ts";

type Calls = Reads & Changes;
type Input<K extends Capability> = Parameters<Calls[K]>[0];
type Output<K extends Capability> = Awaited<ReturnType<Calls[K]>>;
type InputArgs<K extends Capability> = Input<K> extends void ? [] : [Input<K>];

export interface DeviceLease {
  state: DeviceState;
  driver: Driver;
  signal: AbortSignal;
  trace: Trace;
  secrets: Secrets;
  /** The deadline of one call to the driver. */
  callMs: number;
  /** The config's `allowed_apps`, read when a change needs it. */
  allowedApps(): unknown;
  allowCriticalSystem?: boolean;
  /** Gets an entry for each change. Absent while the caller journals a whole operation itself. */
  journal?: Journal;
  /** Awaited before each change leaves. */
  beforeChange?: (name: keyof Changes) => void | Promise<void>;
}

/** Two reads closer than two frames can agree in the middle of an animation. */
export const STILL_GAP_MS = 34;
const REUSE_MS = 250;
const KEPT_READS = 4;
const READ_PAUSES_MS = [50, 250];
/** These move whole files, or may first have to start an on-device server. */
const SLOW: Partial<Record<Capability, number>> = {
  install: 12,
  addMedia: 4,
  stopRecording: 4,
  clearData: 4,
};

/** A driver's method in a message: `"clear text"` for `clearText`. */
function inWords(name: Capability): string {
  return `"${name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}"`;
}

export class Device {
  #lease: DeviceLease;
  /** Shared by the copies that `with` makes. */
  #own: { latest?: { screen: Screen; endedAt: number; generation: number }; sent: number };

  constructor(lease: DeviceLease, own = { sent: 0 }) {
    this.#lease = lease;
    this.#own = own;
  }

  /** The same lease with some parts replaced. A `beforeChange` hook is added to those that it has. */
  with(changes: Partial<Omit<DeviceLease, "state" | "driver">>): Device {
    const [outer, inner] = [this.#lease.beforeChange, changes.beforeChange];
    const both = async (name: keyof Changes) => {
      await outer?.(name);
      await inner?.(name);
    };
    return new Device(
      { ...this.#lease, ...changes, beforeChange: inner ? both : outer },
      this.#own,
    );
  }

  /** The same lease on another device that the caller holds. */
  on(other: Device): Device {
    const { state, driver } = other.#lease;
    return new Device({ ...this.#lease, state, driver }, other.#own);
  }

  get info(): DeviceInfo {
    return this.#lease.driver.device;
  }
  get state(): DeviceState {
    return this.#lease.state;
  }
  get signal(): AbortSignal {
    return this.#lease.signal;
  }
  get trace(): Trace {
    return this.#lease.trace;
  }
  get secrets(): Secrets {
    return this.#lease.secrets;
  }
  get keys(): readonly Key[] {
    return this.#lease.driver.keys;
  }
  /** How many changes this turn has sent, or may have. What has sent one is not safe to repeat. */
  get sent(): number {
    return this.#own.sent;
  }

  takeNotices(): string[] {
    return this.#lease.driver.takeNotices?.() ?? [];
  }

  get timesEnded(): number {
    return this.#lease.driver.timesEnded?.() ?? 0;
  }

  async reportVerdict(passed: boolean): Promise<void> {
    await this.#lease.driver.reportVerdict?.(passed);
  }

  can(capability: Capability): boolean {
    return this.#lease.driver[capability] !== undefined;
  }

  emulatesAtLaunch(setting: Setting): boolean {
    return this.#lease.driver.emulatesAtLaunch?.includes(setting) ?? false;
  }

  /** Refuses what the driver cannot do, before anything is sent. */
  need(capabilities: readonly Capability[], goal: string): void {
    const missing = capabilities.find((capability) => !this.can(capability));
    if (!missing) return;
    const { id, platform } = this.info;
    const instead = this.#lease.driver.instead?.[missing];
    const device = id === platform ? id : `${id} (${platform})`;
    const what = goal === missing ? "that" : inWords(missing);
    const message = `Cannot ${goal}: ${device} does not support ${what}`;
    throw new Failure("ACTION_UNSUPPORTED", instead ? `${message}. ${instead}` : message, {
      hint: instead,
      details: { capability: missing },
    });
  }

  async ask<K extends keyof Reads>(name: K, ...[input]: InputArgs<K>): Promise<Output<K>> {
    this.need([name], `read ${name}`);
    for (let attempt = 0;; attempt++) {
      try {
        return await this.#call(name, input, (ms) => {
          return new Failure(
            "DEVICE_TIMEOUT",
            `${this.info.id} did not answer ${inWords(name)} in ${ms} ms`,
          );
        });
      } catch (error) {
        if (!hasCode(error, "TRANSPORT_DEGRADED") || attempt >= READ_PAUSES_MS.length) throw error;
        this.trace.retries++;
        this.trace.note(`the link dropped during ${name}; reading again`);
        await this.sleep(READ_PAUSES_MS[attempt]);
      }
    }
  }

  async send<K extends keyof Changes>(name: K, ...[input]: InputArgs<K>): Promise<Output<K>> {
    this.need([name], name);
    this.signal.throwIfAborted();
    await enforcePolicy(name, input, {
      ...this.#lease,
      appInFile: (path) => this.ask("appInFile", { path }).catch(() => undefined),
    });
    await this.#lease.beforeChange?.(name);
    const { journal } = this.#lease;
    const operation = {
      id: Journal.newId(),
      verb: name,
      device: this.info.id,
      digest: "",
      at: Date.now(),
    };
    // A read-only workspace must not stop a test.
    await journal?.begin(operation).catch(() => {});
    this.forgetScreen();
    const sentBefore = this.#own.sent++;
    this.trace.changes++;
    this.trace.note(`sent ${name}`);
    let receipt: Envelope | undefined = successEnvelope({ status: "DISPATCHED" });
    try {
      return await this.#call(name, input, (ms) => {
        const message = `${this.info.id} did not answer ${
          inWords(name)
        } in ${ms} ms; it may have happened`;
        return new Failure("RESULT_UNKNOWN", message, { kind: "timeout" });
      });
    } catch (error) {
      const failure = toFailure(this.#classify(name, error));
      receipt = this.sent > sentBefore ? this.secrets.mask(failureEnvelope(failure)) : undefined;
      throw journal ? failure.with({ details: { operation_id: operation.id } }) : failure;
    } finally {
      this.forgetScreen();
      await journal?.finish(operation, receipt).catch(() => {});
    }
  }

  /** Always a new read. */
  async read(): Promise<Screen> {
    const { state } = this;
    const { generation } = state;
    const beganAt = clock.now();
    const screen = await this.ask("readScreen");
    const endedAt = clock.now();
    this.trace.reads++;
    state.lastReadMs = endedAt - beganAt;
    if (!this.secrets.isEmpty && showsOnlyDialog(screen)) {
      screen.behindDialog = state.lastSeen?.behindDialog ?? state.lastSeen;
    }
    state.lastSeen = screen;
    if (generation === state.generation) {
      state.reads = [...state.reads.slice(1 - KEPT_READS), { screen, at: (beganAt + endedAt) / 2 }];
      this.#own.latest = { screen, endedAt, generation };
    }
    return screen;
  }

  /** What this turn read a moment ago, if nothing was sent since. */
  get recent(): Screen | undefined {
    const { latest } = this.#own;
    const current = latest?.generation === this.state.generation;
    return current && clock.now() - latest.endedAt < REUSE_MS ? latest.screen : undefined;
  }

  /** The read that verified one step serves as the first read of the next. */
  async recentOrRead(): Promise<Screen> {
    return this.recent ?? await this.read();
  }

  /** The last read before `screen`, with no change between, that is old enough to show motion. */
  earlierRead(screen: Screen): Screen | undefined {
    const { reads } = this.state;
    const at = reads.find((read) => read.screen === screen)?.at ?? -Infinity;
    return reads.findLast((read) => at - read.at >= STILL_GAP_MS)?.screen;
  }

  /** When a read since the last change was made, on the clock of `clock.now()`. */
  timeOf(screen: Screen): number {
    return this.state.reads.find((read) => read.screen === screen)?.at ?? clock.now();
  }

  /** Waits just long enough for the next read to have a `before`. */
  async awaitGap(): Promise<void> {
    const leftMs = (this.state.reads.at(-1)?.at ?? 0) + STILL_GAP_MS - clock.now();
    if (leftMs > 0) await this.sleep(Math.ceil(leftMs));
  }

  /** Waits for the screen to change where the driver can tell, else for `ms`. */
  async pause(ms: number): Promise<void> {
    if (this.can("nextChange")) await this.ask("nextChange", { timeoutMs: Math.ceil(ms) });
    else await this.sleep(ms);
  }

  sleep(ms: number): Promise<void> {
    return sleep(ms, this.signal);
  }

  /** No earlier read may stand for the screen now, as after a change, a pause or a script. */
  forgetScreen(): void {
    this.state.generation++;
    this.state.reads = [];
  }

  #call<K extends Capability>(
    name: K,
    input: unknown,
    late: (ms: number) => Failure,
  ): Promise<Output<K>> {
    const { driver, callMs, signal } = this.#lease;
    const method = driver[name] as (input: unknown, signal: AbortSignal) => Promise<Output<K>>;
    const ms = callMs * (SLOW[name] ?? 1) + ownDuration(input);
    return this.trace.time(
      "device",
      () =>
        withDeadline(ms, () => late(ms), (signal) => method.call(driver, input, signal), signal),
    );
  }

  /** Unless the driver knows better, a broken change may have reached the device. */
  #classify(name: Capability, error: unknown): unknown {
    if (this.signal.aborted) return error;
    if (error instanceof Failure) {
      if (error.options.unsent || error.code === "ACTION_UNSUPPORTED") this.#own.sent--;
      const broken = hasCode(error, "TRANSPORT_DEGRADED", "DEVICE_TIMEOUT");
      if (!broken || error.options.unsent) return error;
    }
    const message =
      `${this.info.id} gave no clear answer after ${inWords(name)} was sent, so it may have ` +
      `happened. It is not sent again. (${messageOf(error)})`;
    return new Failure("RESULT_UNKNOWN", message, { cause: error });
  }
}

/** The time that a gesture or a long text takes by its nature. */
function ownDuration(input: unknown): number {
  const { durationMs = 0, text = "", events = [] } = (input ?? {}) as {
    durationMs?: number;
    text?: string;
    events?: { delayMs: number }[];
  };
  // Before Android 12, each `input` command of 8 characters starts a Java process.
  return durationMs + text.length * 150 + events.reduce((sum, it) => sum + it.delayMs + 250, 0);
}
