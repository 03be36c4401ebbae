/** Runs a call where it belongs, for the shell, a JSONL session and MCP alike. */
import { placeOf } from "../commands/registry.ts";
import type { Call } from "../commands/verb.ts";
import { type Outcome, outcomeOfFailure } from "../core/envelope.ts";
import { Failure, hasCode } from "../core/failure.ts";
import type { Caller, Devices } from "../runner/context.ts";
import { locateWorkspace, type Workspace } from "../workspace/locate.ts";
import type { DevicePool } from "./devices.ts";
import { App } from "./host.ts";
import { reachDaemon, SESSION, unavailable } from "./ipc/connect.ts";
import { type Answer, exchange } from "./ipc/exchange.ts";

const refuse = () =>
  Promise.reject(new Error("A verb that is registered for files asked for a device"));

/** For the verbs that have given up the network, and so need none of the drivers' code loaded. */
const NO_DEVICES: Devices = {
  list: refuse,
  choose: refuse,
  prepare: refuse,
  release: refuse,
  isOpen: () => false,
};

/** These tell what went wrong, so they must work where the daemon is out of reach. */
const DIAGNOSING = ["doctor", "trace"];

export class Dispatcher {
  /** For verbs that need no daemon, and for all when none can be started. */
  #local?: Promise<App<DevicePool>>;

  constructor(private readonly options: { isForOneCall?: boolean } = {}) {}

  /** Never throws. */
  async call(call: Call, caller: Caller): Promise<Outcome> {
    try {
      const workspace = locateWorkspace(caller.cwd);
      const remote = await this.#viaDaemon(workspace, call, caller).catch((error) => {
        if (!hasCode(error, "SOCKET_DENIED") || !DIAGNOSING.includes(call.verb)) throw error;
      });
      if (remote) return remote;
      const app = placeOf(call.verb) === "files"
        ? new App(NO_DEVICES, SESSION)
        : await this.#app(caller);
      return await app.call(call, caller);
    } catch (error) {
      return outcomeOfFailure(error);
    }
  }

  async close(): Promise<void> {
    await (await this.#local)?.devices.close({ keepSettings: true });
  }

  #app({ cwd }: Caller): Promise<App<DevicePool>> {
    return this.#local ??= import("./devices.ts").then(({ DevicePool }) =>
      new App(new DevicePool(locateWorkspace(cwd)), SESSION, this.options.isForOneCall)
    );
  }

  async #viaDaemon(workspace: Workspace, call: Call, caller: Caller): Promise<Outcome | undefined> {
    const place = placeOf(call.verb);
    if (place !== "daemon" && place !== "anywhere") return;
    // A read that the daemon died in is made once more, on a new one.
    for (let attempt = 0; attempt < 2; attempt++) {
      const send = () => sendCall(workspace, call, caller);
      const answer = place === "daemon"
        ? await reachDaemon(workspace, caller.env, {}, send)
        : await send();
      if (answer?.final?.outcome) return answer.final.outcome;
      if (!answer?.accepted) return;
      if (answer.accepted.changes) return lostChange(call.verb);
    }
    throw unavailable(workspace, `died twice during ${call.verb}`);
  }
}

async function sendCall(workspace: Workspace, call: Call, caller: Caller): Promise<Answer> {
  const { cwd, env, watching, color, human, signal, progress, readStdin } = caller;
  signal.throwIfAborted();
  const done = new AbortController();
  try {
    return await exchange(workspace, { cwd, env, watching, color, human, call }, {
      progress,
      readStdin,
      accepted(_, cancel) {
        if (signal.aborted) cancel();
        signal.addEventListener("abort", cancel, { signal: done.signal });
      },
    });
  } finally {
    done.abort();
  }
}

export function lostChange(verb: string): Outcome {
  const message =
    `The daemon died during ${verb}. The action may have happened, so it is not sent again.`;
  const data = { status: "RESULT_UNKNOWN" };
  return outcomeOfFailure(new Failure("RESULT_UNKNOWN", message, { data }));
}
