/** Getting a request to the daemon, starting or replacing the daemon where that is needed. */
import { sleep } from "../../core/clock.ts";
import type { Env } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Daemon } from "../../runner/context.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { sessionPaths } from "./endpoint.ts";
import { type Answer, exchange } from "./exchange.ts";
import {
  awaitExit,
  type DaemonOptions,
  isLockHeld,
  killDaemon,
  lockHolder,
  spawnDaemon,
} from "./process.ts";

const START_MS = 15_000;
/** A daemon that holds the lock this long without listening is stuck. */
const DEAF_MS = 8000;
const MOST_STARTS = 3;

/** Undefined when no daemon can be started, as in a read-only folder. Then none is running. */
export async function reachDaemon(
  workspace: Workspace,
  env: Env,
  options: DaemonOptions,
  send: () => Promise<Answer>,
): Promise<Answer | undefined> {
  const deadline = Date.now() + START_MS;
  let heardAt = Date.now();
  let holder = lockHolder(workspace);
  let starts = 0;
  let starting = false;
  for (let pauseMs = 3; Date.now() < deadline; pauseMs = Math.min(pauseMs + 0.1, 50)) {
    const answer = await send();
    if (answer.accepted || (answer.final && !answer.final.leaving)) return answer;
    const before = holder;
    holder = lockHolder(workspace);
    if (answer.final || holder === undefined || holder !== before) heardAt = Date.now();
    if (Date.now() - heardAt > DEAF_MS) await killDaemon(workspace, holder);
    if (!starting && !isLockHeld(workspace)) {
      if (starts++ === MOST_STARTS) return;
      try {
        spawnDaemon(workspace, env, options).status.then(() => starting = false);
        starting = true;
      } catch {
        return;
      }
    }
    await sleep(pauseMs);
  }
  if (!isLockHeld(workspace)) return;
  throw new Failure("BUSY", "An older or stopping daemon is still busy with a call", {
    hint: "Nothing was sent. Repeat the call when its work is done.",
  });
}

export function unavailable(workspace: Workspace, what: string): Failure {
  const { log } = sessionPaths(workspace);
  return new Failure("DAEMON_UNAVAILABLE", `The daemon ${what}`, {
    hint: `Read ${log}, then run: mauto session restart`,
    details: { log_path: log },
  });
}

export const SESSION: Daemon = {
  async status(workspace) {
    return (await exchange(workspace, { control: "status" })).final?.status;
  },

  async start({ workspace, env }, options) {
    const { device } = options;
    const request = device ? { control: "pin", device } as const : { control: "status" } as const;
    const answer = await reachDaemon(workspace, env, options, () => exchange(workspace, request));
    if (!answer?.final?.status) throw unavailable(workspace, "did not start");
    return answer.final.status;
  },

  async end(workspace) {
    const pid = lockHolder(workspace);
    // One that has only just taken the lock is not listening yet.
    const deadline = Date.now() + DEAF_MS;
    while (pid !== undefined && lockHolder(workspace) === pid && Date.now() < deadline) {
      await exchange(workspace, { control: "end" });
      await awaitExit(workspace, pid, 500);
    }
    if (pid) await killDaemon(workspace, pid);
    await (await import("./listen.ts")).removeLeftovers(workspace);
    return pid !== undefined;
  },
};
