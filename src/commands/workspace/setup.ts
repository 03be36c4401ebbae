import * as z from "zod";
import { modeOf } from "../../workspace/config.ts";
import { setUpWorkspace } from "../../workspace/setup.ts";
import { definePlainVerb } from "../verb.ts";

export const setup = definePlainVerb({
  name: "setup",
  summary: "Create the workspace: the mobile-automator/ folder and its config",
  examples: ["mauto setup", "mauto setup --mode agnostic"],
  args: z.strictObject({
    mode: z.enum(["aware", "agnostic", "platform-aware", "platform-agnostic"]).optional()
      .describe(
        "aware: guides are for one platform; agnostic: for all (default: as before, else aware)",
      ),
  }),
  effect: "writes",
  step: false,
  async run({ mode }, { workspace }) {
    const made = await setUpWorkspace(workspace, mode && modeOf({ mode }));
    return { data: { ...made, next: "Run `mauto guide setup` and follow it." } };
  },
});
