/** Typing at the focus. */
import { Failure, hasCode } from "../../core/failure.ts";
import { intersect } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { follow, type Target } from "../../engine/locate.ts";
import { type Look, poll } from "../../engine/poll.ts";
import { checkTypable, type Field, focusedField, isField } from "../../engine/typing.ts";
import { closest, describe } from "../../screen/tree.ts";
import { judgeArrival } from "./read_back.ts";
import { perform, steadyScreen } from "./settling.ts";
import type { FlowRun } from "./state.ts";

const FOCUS_MS = 3000;
const READ_BACK_MS = 1500;
/** A code may be typed digit by digit, and masking every "1" would spoil the report. */
const SHORTEST_PASSWORD = 4;

/** Fails only if the keys would go to the field that had the focus before the tap. */
async function awaitFocus(run: FlowRun, tapped: Field): Promise<Screen | undefined> {
  const earlier = focusedField(tapped.screen);
  const name = describe(tapped.screen, { ...tapped.node, text: "" });
  const wait = { goal: `type into ${name}`, timeoutMs: FOCUS_MS };
  try {
    return await poll(run.device, wait, (screen): Look<Screen> => {
      const [now, meant] = [focusedField(screen)?.node, follow(tapped, screen)];
      const stale = now && earlier && meant && follow(earlier, screen) === now &&
        !intersect(now.bounds, meant.bounds);
      if (stale) {
        return {
          code: "VERIFY_TIMEOUT",
          reason: "it did not take the focus, so nothing was typed",
        };
      }
      const mute = screen.keyboard !== null &&
        !screen.nodes.some((it) => it.focusable || it.focused);
      if (now || mute) return { found: screen };
      return { code: "NODE_NOT_FOUND", reason: "no field has the focus yet" };
    });
  } catch (error) {
    if (!hasCode(error, "NODE_NOT_FOUND", "SCREEN_UNREADABLE")) throw error;
  }
}

function tappedField(target: Target | undefined): Field | undefined {
  const node = target && closest(target.node, isField);
  return node && { screen: target.screen, node };
}

/** The screen on which keys will land. */
export async function screenForKeys(run: FlowRun): Promise<Screen | undefined> {
  const tapped = tappedField(run.flow.tapped);
  return (tapped && await awaitFocus(run, tapped)) ?? await steadyScreen(run);
}

export async function typeText(run: FlowRun, text: string): Promise<void> {
  const { device, flow, result } = run;
  if (text === "") return;
  await checkTypable(device, text);
  const screen = await screenForKeys(run);
  // Where the platform does not say what is focused, it is the field that was tapped.
  const tapped = tappedField(flow.tapped);
  const meant = screen && tapped && follow(tapped, screen);
  const field = screen && (focusedField(screen) ?? (meant && { screen, node: meant }));
  if (field?.node.password && text.length >= SHORTEST_PASSWORD) device.secrets.add(text);
  const secret = device.secrets.holds(text) || !!field?.node.password;
  if (field) run.aim(field);
  await perform(run, screen, () => device.send("typeText", { text, secret }));
  // Enter and tab may submit the form or move on, and then no value is left to compare.
  if (/[\n\t]/.test(text)) return;
  if (field) await readBack(run, field, text, secret);
  else {result.warnings.push(
      "no text field was seen to have the focus, so the text was not read back",
    );}
}

async function readBack(run: FlowRun, field: Field, text: string, secret: boolean): Promise<void> {
  const name = describe(field.screen, { ...field.node, text: "" });
  const wait = { goal: `confirm the text in ${name}`, timeoutMs: READ_BACK_MS };
  try {
    await poll(run.device, wait, (screen): Look<Screen> => {
      const arrival = judgeArrival(field, screen, text);
      if (arrival.kind === "arrived") return { found: screen };
      const [expected, actual] = [field.node.text + text, arrival.value];
      const reason = secret || arrival.masked
        ? `it holds ${actual.length} characters, not ${expected.length}`
        : `it holds "${actual}", not "${expected}"`;
      const details = { doubtful: arrival.kind === "doubtful" || undefined };
      return { code: "VERIFY_TIMEOUT", reason, more: () => ({ details }) };
    });
  } catch (error) {
    if (!(error instanceof Failure) || !error.details.doubtful) throw error;
    run.result.warnings.push(error.message);
  }
  run.flow.restartBudgets();
}
