/** The step `as`, and `run --role`. */
import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import type { Device } from "../../device/device.ts";
import { ROLE_NAME } from "../../formats/roles.ts";
import { type RoleDevices, rolesOf } from "../../runner/roles.ts";
import type { SuiteEntry } from "../../runner/suite.ts";
import { defineVerb } from "../verb.ts";

function onlyInRun(): Failure {
  return new Failure("ACTION_REJECTED", '"as" works only as a step in a test', {
    hint: "For a single call, name the device with --device.",
  });
}

function castWith(device: Device): RoleDevices {
  const roleDevices = rolesOf(device);
  if (roleDevices) return roleDevices;
  throw onlyInRun();
}

export const as = defineVerb({
  name: "as",
  summary: "In a test: send the steps that follow to the device in this role",
  examples: ["mauto as alice"],
  args: z.strictObject({
    role: z.string().min(1).describe("A name of your choice, such as alice"),
  }),
  positionals: ["role"],
  effect: "read",
  prepare(_, context) {
    if (!("session" in context)) throw onlyInRun();
  },
  preflight: ({ role }, device) => castWith(device).select(String(role).toLowerCase()),
  run({ role }, { device }) {
    castWith(device).handOver(role.toLowerCase());
    return Promise.resolve({ data: {} });
  },
});

/** Device ids by role. A role that no test has is most likely misspelt. */
export function assignedRoles(
  pairs: string[],
  entries: SuiteEntry[],
  isWhole: boolean,
): Record<string, string> {
  const refusal = (reason: string) =>
    new Failure("ACTION_REJECTED", `Cannot run: ${reason}`, {
      hint: "For example: --role alice=emulator-5554 --role bob=chromium",
      details: { field: "role" },
    });
  const known = new Set(entries.flatMap((it) => "test" in it ? it.test.roles ?? [] : []));
  const isAllKnown = isWhole && entries.every((it) => "test" in it);
  const assigned = new Map<string, string>();
  for (const pair of pairs) {
    const [name, id] = pair.split(/=(.*)/s, 2).map((it) => it.trim());
    const role = name.toLowerCase();
    if (!ROLE_NAME.test(role) || !id) throw refusal(`--role takes NAME=DEVICE, and got "${pair}"`);
    if (assigned.has(role)) throw refusal(`--role ${role} is given twice`);
    if (isAllKnown && !known.has(role)) {
      const others = known.size > 0 ? `. The roles are ${[...known].join(", ")}` : "";
      throw refusal(`no test has the step "as ${role}"${others}`);
    }
    assigned.set(role, id);
  }
  return Object.fromEntries(assigned);
}
