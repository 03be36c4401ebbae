/** The `permissions` of `launchApp` and `setPermissions`. */
import { hasCode } from "../../core/failure.ts";
import { choice } from "../../parsing/readers.ts";
import { asMap, type YamlNode } from "../../parsing/yaml_node.ts";
import type { FlowRun } from "./state.ts";
import { fixedValue, type Value, valueOf } from "./value.ts";

const STATES = {
  allow: "allow",
  deny: "deny",
  unset: "unset",
  always: "allow",
  inuse: "allow",
  never: "deny",
  limited: "allow",
} as const;

type Setting = keyof typeof STATES;
export type Permissions = [name: string, setting: Value<Setting>][];

export const ALLOW_ALL: Permissions = [["all", fixedValue("allow")]];

/** `all` comes first, so that the others can make exceptions to it. */
export function asPermissions(node: YamlNode, what: string): Permissions {
  const asSetting = choice(Object.keys(STATES) as Setting[]);
  return Object.entries(asMap(node, what))
    .map((
      [name, value],
    ): Permissions[number] => [name, valueOf(value!, `${what}.${name}`, asSetting)])
    .sort(([a], [b]) => Number(b === "all") - Number(a === "all"));
}

export function isDefault(permissions: Permissions): boolean {
  return permissions.every(([name, setting]) => name === "all" && setting.fixed === "allow");
}

/** One that cannot be set is passed over, with a warning if the flow names it. */
export async function setPermissions(
  run: FlowRun,
  app: string,
  permissions: Permissions,
): Promise<void> {
  const { device, session, result } = run;
  for (const [key, value] of permissions) {
    const setting = await value.get(run);
    const always = key === "location" && setting === "always" && device.info.platform === "ios";
    const name = always ? "location-always" : key;
    try {
      const input = { app, name, state: STATES[setting] };
      await session.perform({ kind: "change", name: "setPermission", input });
    } catch (error) {
      // The launch that follows reports these in its own words.
      if (permissions === ALLOW_ALL && hasCode(error, "POLICY_BLOCKED", "APP_NOT_INSTALLED")) {
        return;
      }
      if (!hasCode(error, "DEVICE_REFUSED", "ACTION_UNSUPPORTED")) throw error;
      if (!isDefault(permissions)) result.warnings.push(`${key} was not set: ${error.message}`);
    }
  }
}
