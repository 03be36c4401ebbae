/** `press` and `permission respond`. */
import * as z from "zod";
import type { DeviceSession } from "../../actions/session.ts";
import { PERMISSION_ANSWERS, type PermissionAnswer } from "../../screen/permission_prompt.ts";
import { nameOf } from "../../screen/text.ts";
import { defineVerb, type Reply } from "../verb.ts";
import { act, VERIFY, type VerifyArgs } from "./act.ts";
import { SELECTOR_ARGS, SYSTEM_WAIT_MS } from "./selector.ts";

function resolved({ device }: DeviceSession, mechanism: string) {
  return { resolved: { platform: device.info.platform, mechanism } };
}

function answer(
  session: DeviceSession,
  answer: PermissionAnswer,
  args: VerifyArgs & { wait_ms?: number },
  data: Record<string, unknown>,
): Promise<Reply> {
  const findMs = args.wait_ms ?? SYSTEM_WAIT_MS;
  return act(session, args, {
    checked: true,
    perform: (options) => session.perform({ kind: "answerPrompt", answer, findMs, ...options }),
    reply: ({ target }) => ({
      data: { ...data, ...resolved(session, `tap:${nameOf(target!.node)}`) },
    }),
  });
}

export const press = defineVerb({
  name: "press",
  summary: "Press a key, go back or hide the keyboard",
  examples: ["mauto press BACK", "mauto press dismiss_keyboard", "mauto press grant_permission"],
  args: z.strictObject({
    button: z.string().min(1).describe(
      "BACK, HOME, ENTER, VOLUME_UP, DPAD_DOWN and other keys; or press_back, dismiss_keyboard, " +
        "grant_permission, deny_permission",
    ),
    wait_ms: SELECTOR_ARGS.wait_ms.describe(
      "How long to wait for a permission prompt (default: 4000)",
    ),
    ...VERIFY,
  }),
  positionals: ["button"],
  effect: "change",

  run({ button, ...args }, { session }) {
    const data = { pressed: button };
    const name = button.toLowerCase();
    if (name === "grant_permission") return answer(session, "allow", args, data);
    if (name === "deny_permission") return answer(session, "deny", args, data);
    if (name === "press_back" || name === "dismiss_keyboard") {
      const kind = name === "press_back" ? "back" : "hideKeyboard";
      return act(session, args, {
        checked: false,
        perform: (options) => session.perform({ kind, ...options }),
        reply: ({ mechanism }) => ({
          data: { ...data, ...resolved(session, mechanism) },
          hint: mechanism === "none" ? "No keyboard is open, so nothing was sent." : undefined,
        }),
      });
    }
    return act(session, args, {
      checked: false,
      perform: (options) => session.perform({ kind: "key", key: button.toUpperCase(), ...options }),
      reply: () => ({ data }),
    });
  },
});

export const permissionRespond = defineVerb({
  name: "permission respond",
  summary: "Answer the system's permission prompt",
  examples: ["mauto permission respond --decision allow-once"],
  args: z.strictObject({
    decision: z.enum(PERMISSION_ANSWERS).describe("The answer"),
    wait_ms: SELECTOR_ARGS.wait_ms.describe("How long to wait for the prompt (default: 4000)"),
    ...VERIFY,
  }),
  effect: "change",
  run: ({ decision, ...args }, { session }) => answer(session, decision, args, { decision }),
});
