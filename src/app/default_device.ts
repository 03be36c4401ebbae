/** The device for a call that names none. It never changes unasked, even if the daemon dies. */
import { serialQueue } from "../core/clock.ts";
import type { DeviceInfo } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import type { Platform } from "../core/screen.ts";
import type { Context } from "../runner/context.ts";
import type { Workspace } from "../workspace/locate.ts";
import {
  savedDevice,
  savedPin,
  savePin,
  saveUsedDevices,
  type UsedDevice,
  usedDevices,
} from "../workspace/selection.ts";
import type { Why } from "./choice.ts";
import type { Listed } from "./sources.ts";

const MOST_USED = 8;

const SAVED = { origin: "the saved choice", hint: "mauto devices clear" };
const PINNED = { origin: "the session's device", hint: "mauto session end" };
const SERIAL = { origin: "named by ANDROID_SERIAL", hint: "Unset it, or pass --device." };

export interface Wanted {
  id?: string;
  why?: Why;
  /** Says which setting won, if they disagree. */
  notice?: string;
}

export class DefaultDevice {
  #pin?: string;
  /** The device that the daemon's first call named, until a call names another. */
  #implied?: string;
  #hasChosen = false;
  #used: UsedDevice[] = [];
  /** Why the files could not be read. It stops only the calls that depend on them. */
  #fault?: unknown;
  #inTurn = serialQueue();

  constructor(readonly workspace: Workspace) {
    try {
      this.#pin = savedPin(workspace);
      this.#used = usedDevices(workspace);
    } catch (error) {
      this.#fault = error;
    }
  }

  get pinned(): string | undefined {
    return this.#pin ?? this.#implied;
  }

  async pin(id: string): Promise<void> {
    this.#pin = id;
    await savePin(this.workspace, id);
  }

  /** Without an id, the call goes to the only device there is, of the `platform` if it has one. */
  wanted({ workspace, env }: Context, platform?: Platform): Wanted {
    const saved = savedDevice(workspace);
    if (this.#fault && !saved && !this.#pin) throw this.#fault;
    const [first, ...others] = [
      { id: saved, why: SAVED },
      { id: this.#pin, why: PINNED },
      { id: (platform ?? "android") === "android" ? env.ANDROID_SERIAL : undefined, why: SERIAL },
    ].filter(({ id }) => id);
    if (!first) {
      const suits = !platform || this.#used[0]?.platform === platform;
      return { id: suits ? this.#implied : undefined, why: PINNED };
    }
    const losers = others.filter(({ id }) => id !== first.id)
      .map(({ id, why }) => `${id} (${why.origin})`);
    if (losers.length === 0) return first;
    return {
      ...first,
      notice: `Using ${first.id} (${first.why.origin}), not ${losers.join(" or ")}.`,
    };
  }

  /** Being the only device left does not make it the one that was meant. */
  checkUnchanged({ id }: DeviceInfo, platform: Platform | undefined): void {
    const last = this.#used.find((it) => it.platform === (platform ?? it.platform))?.id ?? id;
    if (last === id) return;
    const message = `Device ${last} was in use and is no longer available. ${id} is connected, ` +
      "but mauto does not switch devices by itself";
    throw new Failure("DEVICE_NOT_FOUND", message, {
      hint: `Reconnect ${last}, or switch: pass --device ${id} once, or run ` +
        "`mauto session end`.",
      details: { requested: last, connected: [id] },
    });
  }

  async noteChosen({ info: { id, platform }, source }: Listed, wasNamed: boolean): Promise<void> {
    const canBeDefault = source !== "virtual" && source !== "webdriver";
    if (this.#implied !== id) this.#implied = undefined;
    if (!this.#hasChosen && wasNamed && canBeDefault) this.#implied = id;
    this.#hasChosen = true;
    if (!canBeDefault || this.#used[0]?.id === id) return;
    await this.#keep([{ id, platform }, ...this.#used.filter((it) => it.id !== id)]);
  }

  /** A device that we closed on purpose is not missed. */
  async noteClosed(id: string): Promise<void> {
    if (this.#implied === id) this.#implied = undefined;
    const others = this.#used.filter((it) => it.id !== id);
    if (others.length < this.#used.length) await this.#keep(others);
  }

  /** In a read-only workspace it is kept in memory alone. */
  #keep(used: UsedDevice[]): Promise<void> {
    this.#used = used.slice(0, MOST_USED);
    const save = () => saveUsedDevices(this.workspace, this.#used);
    return this.#inTurn(new AbortController().signal, save).catch(() => {});
  }
}
