/** `allowed_apps`. It is checked where changes leave, so that it holds for verbs and tests alike. */
import type { Changes } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import type { Device } from "./device.ts";

const GUARDED: Partial<Record<keyof Changes, string>> = {
  install: "install",
  uninstall: "uninstall",
  clearData: "clear",
  terminate: "stop",
  evict: "stop",
  setPermission: "change the permissions of",
};

export async function enforcePolicy(
  device: Device,
  change: keyof Changes,
  input: unknown,
  allowedApps: () => unknown,
): Promise<void> {
  const action = GUARDED[change];
  const setting = action && allowedApps();
  if (setting === undefined || setting === null) return;
  const allowed = Array.isArray(setting)
    ? setting
    : String(setting).split(",").map((it) => it.trim());
  const { app: named, path = "" } = input as { app?: string; path?: string };
  const app = named ?? (device.can("appInFile") ? await appIn(device, path) : undefined);
  if (app !== undefined && allowed.includes(app)) return;
  const why = app ? "it is not in allowed_apps" : "allowed_apps is set, and its app id is unknown";
  throw new Failure("POLICY_BLOCKED", `Cannot ${action} ${app ?? path}: ${why}`, {
    details: { app, allowed_apps: allowed },
  });
}

function appIn(device: Device, path: string): Promise<string | undefined> {
  return device.ask("appInFile", { path }).catch(() => undefined);
}
