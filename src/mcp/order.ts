/**
 * Calls that a host sends together reach their device in the order sent. The daemon's queue cannot
 * see to that: a call's way there is longer if its verb has yet to be loaded.
 */
import { type Call, changesDevice, takesDevice, type Verb } from "../commands/verb.ts";

interface DeviceUse {
  /** Absent for the default device, which may be any. */
  device?: string;
  changes: boolean;
}

/** A call's place in the order. Dispose of it once the call is answered. */
export interface Turn extends Disposable {
  /** Waits for the earlier calls that this one must not overtake. */
  take(verb: Verb, args: Call["args"]): Promise<void>;
}

function mustFollow(one: DeviceUse, other: DeviceUse): boolean {
  const mayShareDevice = !one.device || !other.device || one.device === other.device;
  return mayShareDevice && (one.changes || other.changes);
}

export class CallOrder {
  readonly #open = new Set<{ use: Promise<DeviceUse | undefined>; end: Promise<void> }>();

  /** Call it as a call arrives, before anything is awaited. */
  join(): Turn {
    const earlier = [...this.#open];
    const use = Promise.withResolvers<DeviceUse | undefined>();
    const end = Promise.withResolvers<void>();
    const call = { use: use.promise, end: end.promise };
    this.#open.add(call);
    return {
      async take(verb, args) {
        if (verb.effect === "none") return use.resolve(undefined);
        const changes = verb.effect === "writes" || changesDevice(verb, args);
        const own = { device: typeof args.device === "string" ? args.device : undefined, changes };
        // A later call may be meant to look at long work, such as a run, or to end it.
        use.resolve(verb.long && !takesDevice(verb) ? undefined : own);
        for (const other of earlier) {
          const its = await other.use;
          // A `request` may be what an earlier `wait` is waiting for.
          const overtakes = verb.name === "request" && !its?.changes;
          if (its && mustFollow(own, its) && !overtakes) await other.end;
        }
      },
      [Symbol.dispose]: () => {
        this.#open.delete(call);
        use.resolve(undefined);
        end.resolve();
      },
    };
  }
}
