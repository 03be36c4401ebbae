/** Which device a call means. It never falls back to another one. */
import type { DeviceInfo } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { nearest } from "../core/nearest.ts";
import type { Platform } from "../core/screen.ts";
import type { Listed, Listing } from "./sources.ts";

function usable(listed: Listed): Listed {
  const { id, state } = listed.info;
  if (state === "offline") throw new Failure("DEVICE_OFFLINE", `Device ${id} is offline`);
  if (state === "unauthorized") {
    throw new Failure("DEVICE_UNAUTHORIZED", `Device ${id} has not allowed USB debugging`);
  }
  return listed;
}

/** `why` says where the name came from, when that was not the call itself. */
export function pickNamed({ found, problems, looked }: Listing, id: string, why?: Why): Listed {
  const listed = found.find(({ info }) => info.id === id);
  if (listed) return usable(listed);
  if (!looked && problems.length > 0) throw problems[0];
  const connected = found.map(({ info }) => info.id);
  const builtIn = nearest(id, ["chromium", "virtual"]);
  const hint = why?.hint ?? (builtIn && `Did you mean --device ${builtIn}?`) ??
    (/^[0-9A-F]{8}-[0-9A-F-]{16,}$/i.test(id) ? IOS_HINT : undefined);
  throw new Failure(
    "DEVICE_NOT_FOUND",
    `Device ${id}${why ? `, ${why.origin},` : ""} is not connected`,
    {
      hint,
      details: { requested: id, connected },
    },
  );
}

export interface Why {
  origin: string;
  hint: string;
}

const IOS_HINT = "iOS devices are reached through mobilecli: `npm install -g mobilecli`, or set " +
  "MOBILECLI_PATH. Then run `mauto devices`.";

export function pickOnly({ found, problems }: Listing, platform?: Platform): Listed {
  const fitting = found.filter(({ info }) => !platform || info.platform === platform);
  const online = fitting.filter(({ info }) => info.state === "online");
  if (online.length > 1) throw several(online.map(({ info }) => info));
  // A source that is there but did not answer may hide the device that was meant.
  const silent = problems.find(({ kind, code }) =>
    kind !== "environment" || code === "SOCKET_DENIED"
  );
  if (silent) throw silent;
  if (fitting.length > 0) return usable(online[0] ?? fitting[0]);
  if (problems.length > 0) throw problems[0];
  throw new Failure("DEVICE_NOT_FOUND", `No ${platform ? `${platform} ` : ""}device is connected`, {
    hint: "Connect a phone or start an emulator, or pass --device chromium or --device virtual.",
  });
}

function several(candidates: DeviceInfo[]): Failure {
  const ids = candidates.map(({ id }) => id);
  return new Failure("MULTIPLE_DEVICES", `Several devices are connected: ${ids.join(", ")}`, {
    hint: `Pass --device, or save a choice: mauto devices use ${ids[0]}`,
    details: { candidates },
  });
}
