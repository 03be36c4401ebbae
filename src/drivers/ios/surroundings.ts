/** A simulator's methods for `emulate`, `biometric` and `push`. */
import type { Changes, Driver, Env } from "../../core/driver.ts";
import type { Emulated } from "../../core/emulation.ts";
import { Failure } from "../../core/failure.ts";
import { jsonObjectIn } from "../../parsing/json.ts";
import { emulationMethods, WITH_SIGNAL } from "../emulation.ts";
import { appId } from "../host_program.ts";
import { type LaunchSettings, simulatorEmulators } from "./emulation.ts";
import { SavedSettings } from "./saved_settings.ts";
import { bundleOf, type Simctl, simulatorMethods } from "./simulator.ts";

const ENROLMENT = "com.apple.BiometricKit.enrollmentChanged";
const FACE_ID = "com.apple.BiometricKit_Sim.pearl";
const LARGEST_PUSH_BYTES = 4096;

async function push(simctl: Simctl, ...[{ payload, app }, signal]: Parameters<Changes["push"]>) {
  const refuse = (why: string, hint: string) =>
    new Failure("ACTION_REJECTED", `Cannot push: ${why}`, { hint, unsent: true });
  const message = jsonObjectIn(payload);
  if (!message?.aps) {
    throw refuse('the file is not JSON with an "aps" key', 'For example: {"aps":{"alert":"Hi"}}');
  }
  const input = JSON.stringify(message);
  if (new TextEncoder().encode(input).length > LARGEST_PUSH_BYTES) {
    throw refuse(`iOS takes at most ${LARGEST_PUSH_BYTES} bytes`, "Shorten the payload.");
  }
  const target = app ?? message["Simulator Target Bundle"];
  if (typeof target !== "string") {
    throw refuse("no app has been launched or named", "Name it with --app.");
  }
  // simctl reports success for an app that is not there.
  await bundleOf(simctl, appId(target), signal);
  await simctl(["push", target, "-"], signal, { input });
}

export function surroundingsOf(id: string, launches: LaunchSettings, env: Env) {
  const { simctl } = launches;
  const plain = simulatorMethods(simctl, env);
  let place: Emulated["location"] | undefined;
  const own = simulatorEmulators(simctl, plain, () => place);
  const saved = new SavedSettings(id, env, own);
  const table = {
    ...saved.table(),
    timezone: launches.emulator("timezone"),
    locale: launches.emulator("locale"),
  };
  const notify = (words: string[], signal: AbortSignal) =>
    simctl(["spawn", "notifyutil", ...words], signal);

  const methods = {
    ...emulationMethods(id, table, WITH_SIGNAL),
    emulatesAtLaunch: ["timezone", "locale"],
    restoreKept: (_, signal) => saved.restoreKept(signal),
    push: (input, signal) => push(simctl, input, signal),
    async setLocation(input, signal) {
      await plain.setLocation(input, signal);
      place = input;
    },
    biometrics: async (_, signal) => ({
      enrolled: /\s1\s*$/.test(await notify(["-g", ENROLMENT], signal)),
    }),
    async enrollBiometric({ on }, signal) {
      await notify(["-s", ENROLMENT, on ? "1" : "0"], signal);
      await notify(["-p", ENROLMENT], signal);
    },
    async answerBiometric({ match }, signal) {
      await notify(["-p", `${FACE_ID}.${match ? "match" : "nomatch"}`], signal);
    },
  } satisfies Partial<Driver>;
  return { methods, saved };
}
