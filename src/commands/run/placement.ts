/** Which tests this call runs, and on which devices. */
import { digestOf } from "../../core/bytes.ts";
import { Failure } from "../../core/failure.ts";
import { relative } from "../../core/path.ts";
import type { Platform } from "../../core/screen.ts";
import type { DeviceRequest } from "../../device/lease.ts";
import type { Context } from "../../runner/context.ts";
import { usualDevice } from "../../runner/role_assignment.ts";
import { pathOf, type SuiteEntry } from "../../runner/suite.ts";
import { requestOf } from "../arguments.ts";

export interface Placement {
  device?: string[];
  platform?: Platform | "web";
  url?: string;
  workers?: number;
  /** Use exactly this many of the devices. */
  count?: number;
  viewport?: string;
  headed?: boolean;
  resume?: boolean;
  resume_token?: string;
}

/** Flags that may be repeated, or hold a list with commas. */
export function listOf(values: string[] | undefined): string[] {
  return [
    ...new Set(values?.flatMap((it) => it.split(",")).map((it) => it.trim()).filter(Boolean)),
  ];
}

/** `web` is Maestro's word for it. */
export function platformOf({ platform }: Placement): Platform | undefined {
  return platform === "web" ? "chromium" : platform;
}

function refusal(field: string, reason: string): Failure {
  return new Failure("ACTION_REJECTED", `Cannot run: ${reason}`, { details: { field } });
}

function impliedDevice({ platform, url, workers }: Placement): string | undefined {
  if (platform && platform !== "chromium") return platform === "web" ? "chromium" : undefined;
  return workers || url?.match(/^(https?|file):/i) ? "chromium" : undefined;
}

/** If the flags alone say that the run needs a browser, it starts while the tests compile. */
export async function prepareBrowser(context: Context, placement: Placement) {
  const [device = impliedDevice(placement)] = listOf(placement.device);
  if (device !== "chromium") return;
  return await context.host.devices.prepare(context, requestOf({ ...placement, device }));
}

export async function requestsFor(
  context: Context,
  placement: Placement,
): Promise<DeviceRequest[]> {
  const { workers, count } = placement;
  const platform = platformOf(placement);
  if (placement.device?.some((it) => it.split(",").some((id) => id.trim() === ""))) {
    throw refusal("device", "--device is empty. If it comes from a variable, that is not set");
  }
  let ids: (string | undefined)[] = listOf(placement.device);
  if (ids.includes("all") || (count && ids.length === 0)) {
    const { devices } = await context.host.devices.list(context);
    const usable = devices.filter((it) =>
      it.state === "online" && (platform ?? it.platform) === it.platform
    );
    const usual = ids.length === 0 ? await usualDevice(context, { platform }) : undefined;
    // A browser that was left open takes no phone's place among several shards.
    const leads = usual && (count === 1 || usual.platform !== "chromium");
    const first = leads ? [usual.id] : ids.filter((id) => id !== "all");
    ids = [...new Set([...first, ...usable.map(({ id }) => id)])];
    if (ids.length === 0) throw new Failure("DEVICE_NOT_FOUND", "No device is connected");
  }
  if (ids.length === 0) ids = [impliedDevice(placement)];
  if (workers) {
    const kinds = ids.filter((id) => id === "chromium" || id === "virtual");
    if (kinds.length === 0 && workers > 1) {
      throw refusal("workers", "--workers needs --device chromium or --device virtual");
    }
    // One that is open has its own storage and its own user. Only a paused run goes back to it.
    const resumes = placement.resume || placement.resume_token !== undefined;
    const isFree = (id: string) => resumes || !context.host.devices.isOpen(id);
    ids = [
      ...new Set(
        ids.flatMap((id) =>
          id === "chromium" || id === "virtual" ? workerIds(id, workers, isFree) : [id]
        ),
      ),
    ];
  }
  if (count && ids.length < count) {
    throw refusal("device", `${count} shards need ${count} devices, but there are ${ids.length}`);
  }
  return ids.slice(0, count).map((device) => ({
    ...requestOf({ ...placement, device }),
    platform,
  }));
}

/** `--device all` takes the devices that are online, and a reader should hear of the others. */
export async function notesOnLeftOut(context: Context, placement: Placement): Promise<string[]> {
  if (!listOf(placement.device).includes("all")) return [];
  const { devices } = await context.host.devices.list(context);
  return devices
    .filter((it) => it.state !== "online" && (platformOf(placement) ?? it.platform) === it.platform)
    .map(({ id, state }) => `${id} is ${state}, so no test ran on it.`);
}

function workerIds(kind: string, count: number, isFree: (id: string) => boolean): string[] {
  const ids = [];
  for (let n = 1; ids.length < count; n++) {
    const id = n === 1 ? kind : `${kind}-${n}`;
    if (isFree(id)) ids.push(id);
  }
  return ids;
}

/** Dealt by path alone, so that every machine of a matrix deals them the same way. */
export async function shardOf(
  entries: SuiteEntry[],
  shard: string,
  cwd: string,
): Promise<{ entries: SuiteEntry[]; dealtFrom?: string }> {
  const [index, total] = shard.split("/").map(Number);
  if (index > total) throw refusal("shard", `--shard ${shard} is past the last shard`);
  const name = (entry: SuiteEntry) => relative(cwd, pathOf(entry));
  const dealt = entries.toSorted((a, b) => name(a) < name(b) ? -1 : 1);
  const mine = new Set(dealt.filter((_, at) => at % total === index - 1));
  const dealtFrom = `${dealt.length}:${await digestOf(dealt.map(name))}`;
  return { entries: entries.filter((entry) => mine.has(entry)), dealtFrom };
}
