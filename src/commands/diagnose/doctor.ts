/** `doctor`: whether this machine and project are set up, and the repairs that lose nothing. */
import * as z from "zod";
import { Failure, toFailure } from "../../core/failure.ts";
import { VERSION } from "../../core/self.ts";
import type { Context } from "../../runner/context.ts";
import { DEVICE_ARGS, rejected } from "../arguments.ts";
import { definePlainVerb, type Verb } from "../verb.ts";
import { checkDeviceSettings } from "./device_checks.ts";
import type { Check, Finding, Repair } from "./finding.ts";
import { checkDaemon, checkSkills, checkWorkspace } from "./project_checks.ts";
import { checkAdb, checkBrowser, checkMobilecli, checkXcode } from "./tool_checks.ts";

const CHECKS: Record<string, Check> = {
  adb: checkAdb,
  browser: checkBrowser,
  xcode: checkXcode,
  mobilecli: checkMobilecli,
  daemon: checkDaemon,
  workspace: checkWorkspace,
  skills: checkSkills,
  device_settings: checkDeviceSettings,
};

export const doctor: Verb = definePlainVerb({
  name: "doctor",
  summary: "Check this machine's setup: adb, browser, Xcode and project",
  examples: [
    "mauto doctor",
    "mauto doctor --fix",
    "mauto doctor --fix --apply",
    "mauto doctor --self-test",
  ],
  args: z.strictObject({
    fix: z.boolean().optional().describe("Show the repairs"),
    apply: z.boolean().optional().describe("With --fix: make them. None destroys data"),
    self_test: z.boolean().optional().describe(
      "Instead, try reading, tapping and typing in a device's Settings app",
    ),
    device: DEVICE_ARGS.device.describe("With --self-test: the device's id"),
  }),
  effect: "writes",
  step: false,
  long: true,
  async run({ fix, apply, self_test, device }, context) {
    if (apply && !fix) throw rejected(doctor, "apply", "--apply needs --fix");
    if (self_test && fix) throw rejected(doctor, "fix", "give --fix or --self-test, not both");
    if (self_test) return await (await import("./self_test.ts")).selfTest(context, device);
    if (device) throw rejected(doctor, "device", "--device needs --self-test");
    let findings = await examine(context);
    const repairs = [];
    for (const { name, repairs: own = [] } of fix ? findings : []) {
      for (const repair of own) {
        const outcome = apply ? await make(repair) : { applied: false };
        repairs.push({ check: name, action: repair.action, ...outcome });
      }
    }
    if (apply && repairs.length > 0) findings = await examine(context);

    const worst = ["fail", "warn"].map((status) => findings.find((it) => it.status === status))
      .find(Boolean);
    const data = {
      status: worst?.status ?? "ok",
      version: VERSION,
      checks: findings.map(({ repairs: _, ...finding }) => finding),
      repairs: fix ? repairs : undefined,
    };
    if (apply && repairs.some(({ applied }) => !applied)) {
      throw new Failure("PARTIAL_FAILURE", "Some repairs failed: `data.repairs` says why", {
        data,
      });
    }
    const repairable = findings.some((it) => it.repairs) && !apply;
    const offer = fix ? "mauto doctor --fix --apply" : "mauto doctor --fix";
    return { data, hint: worst?.next_step ?? (repairable ? offer : undefined) };
  },
});

function examine(context: Context): Promise<(Finding & { name: string })[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      try {
        return { name, ...await check(context) };
      } catch (error) {
        context.signal.throwIfAborted();
        const { message, hint } = toFailure(error);
        return { name, status: "fail", detail: message, next_step: hint } as const;
      }
    }),
  );
}

async function make(repair: Repair): Promise<{ applied: boolean; note?: string }> {
  try {
    return { applied: true, note: await repair.apply() ?? undefined };
  } catch (error) {
    return { applied: false, note: toFailure(error).message };
  }
}
