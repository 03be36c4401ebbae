/** The phone's requests reach us through its system proxy, or through a port of ours. */
import { Failure, hasCode } from "../../core/failure.ts";
import { EMULATOR_HOST, isLoopback, type TrafficSink } from "../../core/traffic.ts";
import type { Address } from "../../network/relay.ts";
import { isLocal } from "../adb/address.ts";
import { reverse, reversedPorts } from "../adb/reverse.ts";
import type { Wire } from "../adb/wire.ts";
import type { Call } from "./call.ts";
import type { ChangedSettings } from "./changed_settings.ts";
import { NO_PROXY, putProxy, savedValue } from "./saved_settings.ts";

const PORT_ATTEMPTS = 5;
/** A `shell,v2` packet that gives standard input one line feed. */
const EMPTY_LINE = Uint8Array.of(0, 1, 0, 0, 0, 10);

const GOOGLE = /(^|\.)(google|googleapis|gstatic|googleusercontent|android|gvt[12])\.com$/;
const CONNECTIVITY_CHECK = /^\/gen(erate)?_204$/;
const METRO = /\.(bundle|map)$|^\/(status|hot|message|symbolicate|logs|assets|inspector)(\/|$)/;

/** The proxy is the whole phone's, so the system and React Native's bundler use it too. */
export function isBackground({ hostname, port, pathname }: URL): boolean {
  return GOOGLE.test(hostname) || CONNECTIVITY_CHECK.test(pathname) ||
    (port === "8081" && METRO.test(pathname));
}

/** Where this machine reaches what the phone means by an address. */
export function hostAddress(
  { host, port }: Address,
  phone: { isEmulator: boolean; reversed: Map<number, number> },
): Address {
  if (phone.isEmulator && host === EMULATOR_HOST) return { host: "127.0.0.1", port };
  return { host, port: isLoopback(host) && phone.reversed.get(port) || port };
}

export class PhoneTraffic {
  #proxy?: { close(): void };
  #devicePort?: number;
  #guard?: { wire: Wire; ended: Promise<unknown> };
  readonly #shared = new Set<number>();

  constructor(private readonly settings: ChangedSettings, private notify: (text: string) => void) {}

  /** The setting is the last thing to be made, and the first to go, so it never leads nowhere. */
  async route(call: Call, sink: TrafficSink): Promise<void> {
    refuseRemote(call);
    await this.unroute(call);
    const [{ HttpProxy }, reversed, qemu] = await Promise.all([
      import("../../network/proxy.ts"),
      reversedPorts(call.adb, call.signal),
      call.read("getprop ro.kernel.qemu; getprop ro.boot.qemu"),
    ]);
    const phone = { reversed, isEmulator: qemu.includes("1") };
    const proxy = new HttpProxy({ sink, isBackground, addressOf: (it) => hostAddress(it, phone) });
    this.#proxy = proxy;
    const hostPort = await proxy.listen();
    await this.settings.save(call, ["proxy"]);
    const before = await savedValue(call, "proxy");
    const port = this.#devicePort = await this.#reverseAny(call, hostPort, reversed);
    await this.#startGuard(call, before, sink);
    await call.send(putProxy(`localhost:${port}`));
    const now = (await call.read("settings get global http_proxy")).trim();
    if (now !== `localhost:${port}`) {
      const why = `the phone did not keep the setting, and its proxy is "${now}"`;
      throw new Failure("DEVICE_REFUSED", `Cannot ${call.goal}: ${why}`);
    }
    if (before === NO_PROXY) return;
    this.notify(
      `mauto's proxy replaces the phone's own, ${before}, and puts it back when it stops.`,
    );
  }

  /** If the setting cannot be put back, the proxy keeps running. */
  async unroute(call: Call): Promise<void> {
    if (!this.#proxy) return;
    await this.settings.restore(call, ["proxy"]);
    const [guard, port] = [this.#guard, this.#devicePort];
    this.#guard = this.#devicePort = undefined;
    if (guard) {
      // It ends when it has read the line, and closing any sooner could lose that.
      const { wire, ended } = guard;
      await wire.during(call.signal, () => wire.write(EMPTY_LINE).then(() => ended)).catch(
        () => {},
      );
      wire.close();
    }
    this.close();
    if (port) await this.#unreverse(call, port);
  }

  async share(call: Call, port: number, on: boolean): Promise<void> {
    if (!on) {
      if (this.#shared.has(port)) await call.track(this.#unreverse(call, port));
      return void this.#shared.delete(port);
    }
    refuseRemote(call);
    const reversed = await reversedPorts(call.adb, call.signal);
    if (reversed.get(port) === port) return;
    await this.#reverse(call, port, port, reversed);
    this.#shared.add(port);
  }

  /** If the setting is still ours, the guard puts it back. */
  close(): void {
    this.#guard?.wire.close();
    this.#proxy?.close();
    this.#guard = this.#proxy = undefined;
  }

  /** A port among `reversed` is the user's: adb refuses it, and it is never ours to remove. */
  async #reverse(call: Call, devicePort: number, hostPort: number, reversed: Map<number, number>) {
    if (!reversed.has(devicePort)) await this.settings.save(call, [`port:${devicePort}`]);
    await call.track(reverse(call.adb, devicePort, hostPort, call.signal));
  }

  /** Gives the phone's port. Something on the phone may have taken the first choice. */
  async #reverseAny(call: Call, hostPort: number, reversed: Map<number, number>): Promise<number> {
    for (let attempt = 0;; attempt++) {
      try {
        await this.#reverse(call, hostPort - attempt, hostPort, reversed);
        return hostPort - attempt;
      } catch (error) {
        if (!hasCode(error, "DEVICE_REFUSED") || attempt + 1 === PORT_ATTEMPTS) throw error;
      }
    }
  }

  #unreverse(call: Call, port: number): Promise<void> {
    return this.settings.restore(call, [`port:${port}`]);
  }

  /**
   * A shell on the phone that puts the setting back as soon as its link to us ends: when this
   * process is killed, or the cable is pulled and no later call could reach the phone.
   */
  async #startGuard(call: Call, before: string, sink: TrafficSink): Promise<void> {
    const script = `trap '' HUP; read line || ${putProxy(before)}`;
    const wire = await call.adb.open(`shell,v2,raw:${script}`, call.signal);
    const ended = wire.readToEnd().catch(() => {});
    this.#guard = { wire, ended };
    ended.then(() => this.#guard?.wire === wire && sink.lost());
  }
}

function refuseRemote({ adb, goal }: Call): void {
  if (isLocal(adb.server.address)) return;
  const message = `Cannot ${goal}: adb reverse leads to the adb server's machine, not to this one`;
  throw new Failure("ACTION_UNSUPPORTED", message, { hint: "Run mauto on that machine." });
}
