/** Which device each role of a test gets. */
import type { DeviceInfo } from "../core/driver.ts";
import { Failure, hasCode } from "../core/failure.ts";
import type { DeviceRequest } from "../device/lease.ts";
import type { Context } from "./context.ts";
import type { Test } from "./test.ts";

export interface Available {
  /** From `--role`. */
  assigned: Record<string, string>;
  /** The devices that the run names. If these are phones, no other phone is touched. */
  named: string[];
  /** What holds for any device of the run. */
  request: DeviceRequest;
}

/** Those of which there can be as many as are needed. */
type Kind = "chromium" | "virtual";

function kindOf(id: string): Kind | undefined {
  return (["chromium", "virtual"] as const).find((kind) =>
    id === kind || id.startsWith(`${kind}-`)
  );
}

/** Device ids by role, in the order of the file. Throws if there are too few. */
export async function assignRoles(
  test: Test,
  available: Available,
  context: Context,
): Promise<Map<string, string>> {
  const roles = test.roles!;
  const taken = new Map<string, string>();
  const isTaken = (id: string) => taken.values().some((it) => it === id);
  const another = (kind: Kind): string => {
    for (let n = 1;; n++) {
      const id = n === 1 ? kind : `${kind}-${n}`;
      const isAssigned = Object.values(available.assigned).includes(id);
      if (!isTaken(id) && !isAssigned && !context.host.devices.isOpen(id)) return id;
    }
  };

  for (const role of roles.filter((it) => Object.hasOwn(available.assigned, it))) {
    const id = available.assigned[role];
    if (isTaken(id) && id !== kindOf(id)) {
      throw new Failure("ACTION_REJECTED", `Cannot run ${test.name}: two roles are given ${id}`, {
        hint: "Give each role a device of its own.",
      });
    }
    taken.set(role, isTaken(id) ? another(kindOf(id)!) : id);
  }
  const open = roles.filter((role) => !taken.has(role));
  const wanted = kindFor(test, available, [...taken.values()]);
  const mayChoose = open.length > 0 && available.named.length === 0 && !wanted;
  const pool = mayChoose
    ? await freeDevices(test, available, [...taken.values()], context)
    : available.named;
  const kind = wanted ?? kindOf(pool[0] ?? "");
  for (const role of open) {
    const id = pool.find((it) => !isTaken(it)) ?? (kind && another(kind));
    if (!id) throw tooFew(test, role, [...taken.values()]);
    taken.set(role, id);
  }
  return new Map(roles.map((role) => [role, taken.get(role)!]));
}

/** What the roles that are left over get, if it is not a connected phone. */
function kindFor(test: Test, { named, request }: Available, assigned: string[]): Kind | undefined {
  if (named.length > 0) return named.map(kindOf).find(Boolean);
  const isWeb = test.platforms?.every((it) => it === "chromium");
  if (isWeb || request.platform === "chromium") return "chromium";
  const kinds = assigned.map(kindOf);
  if (kinds.includes("virtual")) return "virtual";
  const hasApp = test.app !== undefined && !URL.canParse(test.app);
  return kinds.length > 0 && kinds.every(Boolean) && !hasApp ? "chromium" : undefined;
}

/** The device that a call gets if it names none. One that was chosen and has gone is an error. */
export async function usualDevice(
  context: Context,
  request: DeviceRequest,
): Promise<DeviceInfo | undefined> {
  try {
    return (await context.host.devices.choose(context, { ...request, probe: true })).state.info;
  } catch (error) {
    const isNone = hasCode(error, "DEVICE_NOT_FOUND") && !error.details.requested;
    if (!isNone && !hasCode(error, "MULTIPLE_DEVICES")) throw error;
  }
}

/** The usual device first, and then the phones of its platform, the busy ones last. */
async function freeDevices(
  { platforms }: Test,
  { request }: Available,
  assigned: string[],
  context: Context,
): Promise<string[]> {
  const { devices } = context.host;
  const first = await usualDevice(context, request);
  if (first && kindOf(first.id)) return [first.id];
  const online = (await devices.list(context)).devices
    .filter(({ state, platform }) => state === "online" && platform !== "chromium")
    .filter(({ platform }) => platforms?.includes(platform) ?? true);
  const model = online.find(({ id }) => assigned.includes(id)) ??
    online.find(({ id }) => id === first?.id) ?? online[0];
  const platform = request.platform ?? model?.platform;
  const others = online.filter((it) => it.platform === platform && it.id !== first?.id);
  const busy = await Promise.all(others.map(({ id }) => isBusy(id, context)));
  const ids = (wanted: boolean) =>
    others.filter((_, at) => busy[at] === wanted).map(({ id }) => id);
  return [...first && first.platform === platform ? [first.id] : [], ...ids(false), ...ids(true)];
}

async function isBusy(id: string, context: Context): Promise<boolean> {
  const { state, lock } = await context.host.devices.choose(context, { id, probe: true });
  if (state.queue.load.running > 0) return true;
  const holder = { project: context.workspace.project, verb: "run" };
  const unlock = await lock?.take({ ...context, waitMs: 0, holder }).catch(() => undefined);
  unlock?.();
  return lock !== undefined && unlock === undefined;
}

function tooFew({ name, roles }: Test, role: string, ids: string[]): Failure {
  const has = ids.length > 0 ? `only ${ids.join(", ")}` : "no device";
  const message = `Cannot run ${name}: its roles ${
    roles!.join(", ")
  } need a device each, and it has ${has}`;
  return new Failure("DEVICE_NOT_FOUND", message, {
    hint: `Connect another, or name one: --role ${role}=DEVICE. DEVICE may be chromium or virtual.`,
    details: { roles, devices: ids },
  });
}
