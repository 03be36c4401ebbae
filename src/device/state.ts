/** All that is remembered of one device from call to call. */
import type { DeviceInfo } from "../core/driver.ts";
import type { Screen } from "../core/screen.ts";
import { Queue } from "./queue.ts";
import { Snapshots } from "./snapshots.ts";

export interface Read {
  screen: Screen;
  /** The middle of the read, on the clock of `clock.now()`. */
  at: number;
}

/** Names a kind of state that a feature keeps for each device, and makes its first value. */
export type StateKey<T> = () => T;

export class DeviceState {
  readonly queue: Queue;
  snapshots: Snapshots;
  /** The latest reads since the last change, oldest first. */
  reads: Read[] = [];
  /** The last read, even if a change has been sent since. */
  lastSeen?: Screen;
  lastReadMs = 0;
  /** Counts changes, so that a read which overlapped one is not kept. */
  generation = 0;
  /** Whether a driver is open. */
  isOpen = false;
  #features = new Map<StateKey<unknown>, unknown>();

  constructor(public info: DeviceInfo, nextNumber: () => number) {
    this.queue = new Queue(info.id);
    this.snapshots = new Snapshots(nextNumber);
  }

  get<T>(get: StateKey<T>): T {
    if (!this.#features.has(get)) this.#features.set(get, get());
    return this.#features.get(get) as T;
  }

  forget(): void {
    this.snapshots = new Snapshots(this.snapshots.nextNumber);
    this.reads = [];
    this.lastSeen = undefined;
    this.#features.clear();
  }
}
