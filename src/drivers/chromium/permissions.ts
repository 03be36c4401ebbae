/** A site's permissions, under the names that a phone has for them. */
import { untilAborted } from "../../core/clock.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { pageAddress } from "../web/address.ts";
import { CommandError } from "./connection.ts";
import type { Link } from "./link.ts";

const PERMISSIONS = new Map([
  ["all", ["geolocation", "camera", "microphone", "notifications"]],
  ["location", ["geolocation"]],
  ["storage", ["persistent-storage"]],
]);
const SETTINGS = { allow: "granted", deny: "denied", unset: "prompt" };

export async function setPermission(
  link: Link,
  { app, name, state }: Parameters<Changes["setPermission"]>[0],
  signal: AbortSignal,
): Promise<void> {
  const { origin } = pageAddress(app);
  const { connection } = await link.browser(signal);
  const { permissions } = link.state;
  for (const webName of PERMISSIONS.get(name) ?? [name]) {
    const params = { origin, permission: { name: webName }, setting: SETTINGS[state] };
    await untilAborted(connection.send("Browser.setPermission", params), signal).catch((error) => {
      if (!(error instanceof CommandError)) throw error;
      throw new Failure("ACTION_UNSUPPORTED", `Cannot set "${name}": ${error.reason}`, {
        hint: "A page has location, camera, microphone, notifications and storage.",
      });
    });
    permissions.set(origin, (permissions.get(origin) ?? new Set<string>()).add(webName));
  }
}

/** As clearing an app's data does on a phone. What a browser's user has granted stays. */
export async function resetPermissions(link: Link, address: URL, signal: AbortSignal) {
  const { permissions } = link.state;
  for (const name of [...permissions.get(address.origin) ?? []]) {
    await setPermission(link, { app: address.href, name, state: "unset" }, signal);
  }
  permissions.delete(address.origin);
}
