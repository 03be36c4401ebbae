/** A verb that acts: its flags for verifying, and the reply that says what came of it. */
import * as z from "zod";
import type { DeviceChange } from "../../actions/change.ts";
import { baselineOf, treeChanged, windowChanged } from "../../actions/effect.ts";
import type { Condition } from "../../actions/condition.ts";
import type { InputOptions, InputResult } from "../../actions/input.ts";
import { ifReadable, readSoon } from "../../actions/poll.ts";
import { SelectorCondition } from "../../actions/selector.ts";
import type { DeviceSession } from "../../actions/session.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import type { Screen } from "../../core/screen.ts";
import { newCrash } from "../../device/crashes.ts";
import type { Device } from "../../device/device.ts";
import { isStill } from "../../screen/change.ts";
import type { MatchMode } from "../../screen/text.ts";
import { hasUsableTree } from "../../screen/tree.ts";
import type { Reply } from "../verb.ts";
import { countRepeat, screenDiff } from "./screen_diff.ts";
import { milliseconds } from "./selector.ts";

export const VERIFY = {
  verify: z.enum(["auto", "none", "tree-changed", "window-changed"]).optional()
    .describe("What counts as the effect (default: auto with a target, else none)"),
  expect_text: z.string().min(1).optional().describe("Fail unless this text then appears"),
  expect_gone: z.string().min(1).optional().describe("Fail unless this text then disappears"),
  timeout_ms: milliseconds.describe("How long to wait for the effect"),
};

export type VerifyArgs = z.output<z.ZodObject<typeof VERIFY>> & { match?: MatchMode };

export interface VerbAction<Result extends InputResult> {
  /** Whether it is checked when the caller does not say. */
  checked: boolean;
  /** It brings a new screen, so the reply outlines all of that. */
  replacesScreen?: boolean;
  perform(options: InputOptions): Promise<Result>;
  /** The verb's own part of the reply. Equal data on an equal screen is the same action again. */
  reply(result: Result): { data: Record<string, unknown>; hint?: string };
}

/** How long an effect that the caller asked for is waited for. */
const ASKED_MS = 5000;

export async function act<Result extends InputResult>(
  session: DeviceSession,
  args: VerifyArgs,
  action: VerbAction<Result>,
): Promise<Reply> {
  const { device } = session;
  const { verify = "none", expect_text, expect_gone, timeout_ms } = args;
  const hasExpectation = (expect_text ?? expect_gone) !== undefined || verify.endsWith("changed");
  const asked = hasExpectation || verify === "auto";
  const checked = asked || (action.checked && args.verify !== "none");
  const known = hasExpectation && action.replacesScreen
    ? await ifReadable(readSoon(device))
    : device.state.reads.at(-1)?.screen;
  const texts = expectedTexts(device, args);
  const heldOn = (screen: Screen) =>
    texts.length > 0 && texts.every((it) => "found" in it.check(screen));
  const result = await action.perform({
    verify: checked ? "auto" : "none",
    reactMs: hasExpectation ? undefined : timeout_ms ?? (asked ? ASKED_MS : undefined),
    inFull: !hasExpectation && timeout_ms !== undefined,
    expecting: hasExpectation ? heldOn : undefined,
  });
  const before = result.before ?? known;
  const { data, hint } = action.reply(result);
  const stuck = countRepeat(device, JSON.stringify(data), before);
  if (!checked) return { data: { ...data, status: result.status, stuck }, hint };

  let unmet: string | undefined;
  let after: Screen;
  try {
    const conditions = texts.length > 0 ? texts : expectedChange(device, args, before);
    unmet = await firstUnmet(session, conditions, timeout_ms ?? ASKED_MS);
    const isIdle = unmet || result.status === "NO_EFFECT";
    after = isIdle
      ? await readSoon(device)
      : await session.perform({ kind: "settle", loaded: true });
  } catch (error) {
    const unchecked = { data: { ...data, status: result.status } };
    if (hasCode(error, "APP_CRASHED")) throw error.with(unchecked);
    if (!hasCode(error, "SCREEN_UNREADABLE", "VISION_REQUIRED", "DEVICE_BLOCKED")) throw error;
    const crash = await newCrash(device);
    if (crash || asked) throw (crash ?? error).with(unchecked);
    return { ...unchecked, hint: `It was sent, but the screen cannot be read: ${error.message}` };
  }

  let { status } = result;
  const unchanged = !!before && hasUsableTree(after) && isStill(before, after);
  if (unmet) status = unchanged ? "NO_EFFECT" : "DISPATCHED";
  // An expectation that held all along is no evidence of an effect.
  else if (hasExpectation && !(unchanged && heldOn(before))) status = "VERIFIED";
  const shown = action.replacesScreen && !asked ? undefined : before;
  const report = { ...data, status, ...screenDiff(device, shown, after), stuck };
  const calm = status === "VERIFIED" && before?.app === after.app && before.window === after.window;
  const crash = calm ? undefined : await newCrash(device);
  if (crash) throw crash.with({ data: report });
  if (unmet || (status === "NO_EFFECT" && verify === "auto")) {
    const message = `The action was sent, but ${unmet ?? result.reason ?? "it had no effect"}`;
    const details = { target_diagnosis: "unknown", reason: "the action was sent" };
    throw new Failure("VERIFY_TIMEOUT", message, { data: report, details });
  }
  const idle = `It was sent once, but ${
    result.reason ?? "nothing changed"
  }. Look before you repeat it.`;
  return { data: report, hint: hint ?? (status === "NO_EFFECT" ? idle : undefined) };
}

function expectedTexts(device: Device, args: VerifyArgs): SelectorCondition[] {
  const match = args.match === "contains" ? "contains" : undefined;
  return ([[args.expect_text, "show"], [args.expect_gone, "gone"]] as const)
    .flatMap(([text, purpose]) =>
      text === undefined
        ? []
        : new SelectorCondition(device, { text, match }, purpose, args.timeout_ms)
    );
}

function expectedChange(device: Device, { verify }: VerifyArgs, screen?: Screen): Condition[] {
  if (!verify?.endsWith("changed")) return [];
  if (!screen) {
    throw new Failure("SCREEN_UNREADABLE", "The screen could not be read before the action");
  }
  const before = baselineOf(device, screen);
  const changed = verify === "window-changed" ? windowChanged(before) : treeChanged(device, before);
  const check = (screen: Screen) => {
    const seen = changed(screen);
    return "found" in seen ? { found: [] } : seen;
  };
  return [{ goal: "see the effect", check, live: true }];
}

/** Gives the reason why one did not come to hold. */
async function firstUnmet(session: DeviceSession, conditions: Condition[], timeoutMs: number) {
  for (const condition of conditions) {
    try {
      await session.perform({ kind: "expect", condition, timeoutMs });
    } catch (error) {
      if (!hasCode(error, "VERIFY_TIMEOUT", "NODE_NOT_FOUND")) throw error;
      return error.message.slice(`Cannot ${condition.goal}: `.length);
    }
  }
}

/** For a verb that changes a setting or an app. `data` is its own part of the reply. */
export async function applyChange(
  session: DeviceSession,
  change: DeviceChange,
  data: object,
): Promise<Reply> {
  const { status, reason } = await session.perform({ kind: "change", ...change });
  return { data: { ...data, status }, hint: reason && `${reason}.` };
}
