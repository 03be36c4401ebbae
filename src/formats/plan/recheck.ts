/** A step that was sent before a pause: what the screen now says of it. Nothing here sends. */
import { waitForApp } from "../../actions/apps.ts";
import { poll } from "../../actions/poll.ts";
import { VERB_PROFILE } from "../../actions/profiles.ts";
import { finderFor, hasSelector } from "../../actions/selector.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import type { ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import type { StepArgs } from "../../runner/context.ts";
import { compareTyped } from "../../screen/formatting.ts";
import { isField } from "../../screen/tree.ts";
import type { PlanCheckpoint, StepOutcome } from "./checkpoint.ts";

/** An outcome, or the arguments with which the part that never left is still to be done. */
export type Recheck = StepOutcome | { rest: StepArgs };

export function sentBefore(what: string, state: string): Failure {
  return new Failure(
    "VERIFY_TIMEOUT",
    `${what} may have been sent before the pause, so it is not sent again; but ${state}. ` +
      "Do it yourself, then resume",
  );
}

/** `filled` gives the step's arguments. It is asked late: a touch's target may rightly be gone. */
export async function recheck(
  device: Device,
  verb: string,
  filled: () => Promise<StepArgs>,
  sent: PlanCheckpoint["sent"],
): Promise<Recheck> {
  // A search looks before each swipe, so it goes on from where the list is and repeats none.
  if (verb === "find") return { rest: await filled() };
  // A touch or a key has no state of its own to look for, and the screen before it is gone.
  if (verb !== "launch" && verb !== "type") return "UNVERIFIED";
  try {
    const args = await filled();
    const found = verb === "launch"
      ? await recheckLaunch(device, String(args.app))
      : await recheckTyping(device, args, sent);
    return found === "VERIFIED" && asksForMore(args) ? "UNVERIFIED" : found;
  } catch (error) {
    if (hasCode(error, "STALE_NODE_REF") && sent.includes("typeText")) return "UNVERIFIED";
    throw error;
  }
}

/** A `mauto` step can ask for what neither the app in front nor a field's text shows. */
function asksForMore(args: StepArgs): boolean {
  return !!(args.submit || args.restart) || hasExpectation(args);
}

export function hasExpectation({ expect_text, expect_gone }: StepArgs): boolean {
  return !!(expect_text || expect_gone);
}

async function recheckLaunch(device: Device, app: string): Promise<Recheck> {
  // For an address, `waitForApp` takes the launch's own word, and that was not heard.
  if (URL.canParse(app)) return "UNVERIFIED";
  const status = await waitForApp(device, app, VERB_PROFILE.findMs);
  if (status === "NO_EFFECT") throw sentBefore("The launch", `${app} is not in front`);
  return status === "VERIFIED" ? status : "UNVERIFIED";
}

/** Typing is up to four changes: the tap that focuses, the emptying, the text and Enter. */
async function recheckTyping(
  device: Device,
  args: StepArgs,
  sent: PlanCheckpoint["sent"],
): Promise<Recheck> {
  if (sent.includes("pressKey")) return "UNVERIFIED";
  const typed = sent.includes("typeText");
  const field = hasSelector(args) ? await fieldNow(device, args) : undefined;
  if (!field) return typed ? "UNVERIFIED" : { rest: args };
  // With --secret-env the arguments do not hold the text.
  const text = args.secret_env === undefined ? String(args.value ?? "") : undefined;
  if (typed) return text === undefined ? "UNVERIFIED" : recheckText(field, text, !!args.clear);
  if (!field.password && field.text === text && !asksForMore(args)) return "VERIFIED";
  const emptied = sent.includes("clearText") && field.text === "";
  return { rest: emptied ? { ...args, clear: false } : args };
}

function recheckText({ password, text: held }: ScreenNode, text: string, cleared: boolean) {
  if (!password && compareTyped(text, held) === "same") return "VERIFIED";
  // Dots say how long the value is, and not what it is. A field that was not emptied may have
  // held the text before.
  const mayHold = password
    ? !cleared || [0, text.length, [...text].length].includes(held.length)
    : !cleared && held.includes(text);
  if (mayHold) return "UNVERIFIED";
  throw sentBefore("The text", "the field does not contain it");
}

async function fieldNow(device: Device, args: StepArgs): Promise<ScreenNode | undefined> {
  try {
    const wait = { goal: "find the field", timeoutMs: VERB_PROFILE.findMs };
    const node = await poll(device, wait, finderFor(device, args, isField));
    return isField(node) ? node : undefined;
  } catch (error) {
    if (!hasCode(error, "NODE_NOT_FOUND", "STALE_NODE_REF", "AMBIGUOUS_MATCH")) throw error;
  }
}
