/** What reaches an app from outside its screen: a finger or a face, and a push message. */
import { Failure } from "../core/failure.ts";
import { launchedApp, watchedApp } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { cleanUpLater } from "./clean_up.ts";
import type { ActionContext } from "./context.ts";
import { type InputResult, screenFor, sendInput } from "./input.ts";
import { lastAction, noteAction, notePush } from "./last_action.ts";
import { pollDevice } from "./poll.ts";
import { settleInput } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** An app shows its prompt only if a face is enrolled by the time it asks. */
export async function enrollBiometric(
  { device }: ActionContext,
  _: object = {},
): Promise<InputResult> {
  if ((await device.ask("biometrics")).enrolled) return { status: "VERIFIED" };
  device.need(["enrollBiometric"], "use biometrics, since nothing is enrolled");
  cleanUpLater(device, {
    title: "the biometric enrolment",
    standsAlone: true,
    undo: (device) => device.send("enrollBiometric", { on: false }),
  });
  await device.send("enrollBiometric", { on: true });
  if ((await device.ask("biometrics")).enrolled) return { status: "VERIFIED" };
  throw new Failure("DEVICE_REFUSED", `Cannot enroll a face: ${device.info.id} still has none`);
}

/** A sensor that nothing listens to drops the answer, so the prompt is waited for where it can be. */
export async function answerBiometric(
  context: ActionContext,
  { match }: { match: boolean },
): Promise<InputResult> {
  const { device, profile } = context;
  await enrollBiometric(context);
  let sensor = await device.ask("biometrics");
  const isAsked = async () => (sensor = await device.ask("biometrics")).listening !== false;
  if (!await pollDevice(device, profile.findMs, isAsked)) {
    throw new Failure("NODE_NOT_FOUND", "Cannot answer a biometric prompt: no app is showing one", {
      hint: "Open the prompt first.",
    });
  }
  const send = () => device.send("answerBiometric", { match });
  if (!sensor.counts) {
    return await sendInput(context, {}, { screen: await screenFor(context, {}), send });
  }
  await send();
  noteAction(device, { app: lastAction(device).app });
  await confirmCounted(device, sensor.counts, match);
  return { status: "VERIFIED" };
}

/** The screen changes for a refused finger too, so only the sensor's counts tell the two apart. */
async function confirmCounted(
  device: Device,
  before: { accepted: number; rejected: number },
  match: boolean,
): Promise<void> {
  const wanted = match ? "accepted" : "rejected";
  const isCounted = async () =>
    ((await device.ask("biometrics")).counts?.[wanted] ?? 0) > before[wanted];
  if (await pollDevice(device, TIMEOUTS.takeEffectMs, isCounted)) return;
  const message = `The fingerprint was sent once, but ${device.info.id} has not ${wanted} it`;
  throw new Failure("DEVICE_REFUSED", message, {
    hint: "mauto sends the emulator's finger 1 as a match: enroll it in the emulator's Settings.",
  });
}

/** What the app makes of it need not show, so the next step must check that. */
export async function push(
  context: ActionContext,
  { payload, app }: { payload: string; app?: string },
): Promise<InputResult> {
  const { device } = context;
  await settleInput(context);
  // In a browser it is the page that shows, which may have moved on since it was opened.
  if (device.info.platform !== "chromium") app ??= launchedApp(device) ?? watchedApp(device);
  const before = device.state.reads.at(-1);
  await device.send("push", { payload, app });
  notePush(device, before);
  return { status: "DISPATCHED" };
}
