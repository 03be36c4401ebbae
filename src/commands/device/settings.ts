/** `orientation` and `network wifi`: settings that are read back after they are set. */
import * as z from "zod";
import { defineVerb } from "../verb.ts";
import { applyChange } from "./act.ts";

export const orientation = defineVerb({
  name: "orientation",
  summary: "Rotate the screen",
  examples: ["mauto orientation landscape"],
  args: z.strictObject({
    orientation: z.enum(["portrait", "landscape"]).describe("portrait or landscape"),
  }),
  positionals: ["orientation"],
  effect: "change",
  needs: ["setOrientation"],
  run: ({ orientation }, { session }) =>
    applyChange(session, { name: "setOrientation", input: { orientation } }, { orientation }),
});

export const networkWifi = defineVerb({
  name: "network wifi",
  summary: "Turn Wi-Fi on or off",
  examples: ["mauto network wifi off"],
  args: z.strictObject({ state: z.enum(["on", "off"]).describe("on or off") }),
  positionals: ["state"],
  effect: "change",
  needs: ["setWifi"],
  run: ({ state }, { session }) =>
    applyChange(session, { name: "setWifi", input: { on: state === "on" } }, { wifi: state }),
});
