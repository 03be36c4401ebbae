/** All that is remembered of one device from call to call. */
import type { DeviceInfo } from "../core/driver.ts";
import type { Screen } from "../core/screen.ts";
import { Queue } from "./queue.ts";
import { Snapshots } from "./snapshots.ts";

export interface Read {
  screen: Screen;
  /** The middle of the read, on the clock of `performance.now()`. */
  at: number;
}

/** Names a kind of state that a feature keeps for each device, and makes its first value. */
export type Slot<T> = () => T;

export class Seat {
  readonly queue: Queue;
  snapshots: Snapshots;
  /** The latest reads since the last change, oldest first. */
  reads: Read[] = [];
  lastReadMs = 0;
  /** Counts changes, so that a read which overlapped one is not kept. */
  generation = 0;
  /** Whether a driver is open. */
  isOpen = false;
  #slots = new Map<Slot<unknown>, unknown>();

  constructor(public info: DeviceInfo, nextNumber: () => number) {
    this.queue = new Queue(info.id);
    this.snapshots = new Snapshots(nextNumber);
  }

  slot<T>(slot: Slot<T>): T {
    if (!this.#slots.has(slot)) this.#slots.set(slot, slot());
    return this.#slots.get(slot) as T;
  }

  forget(): void {
    this.snapshots = new Snapshots(this.snapshots.nextNumber);
    this.reads = [];
    this.#slots.clear();
  }
}
