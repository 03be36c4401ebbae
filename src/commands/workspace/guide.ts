import * as z from "zod";
import { readGuideFile, renderGuide } from "../../agent/guides/render.ts";
import { GUIDE_TOPICS } from "../../agent/guides/topics.ts";
import { definePlainVerb } from "../verb.ts";

export const guide = definePlainVerb({
  name: "guide",
  summary: "Print a guide for an agent, filled in from the project's config",
  examples: ["mauto guide loop", "mauto guide generate"],
  args: z.strictObject({ topic: z.enum(GUIDE_TOPICS).describe("Which guide") }),
  positionals: ["topic"],
  effect: "none",
  run: ({ topic }, { workspace }) => ({ raw: renderGuide(topic, workspace) }),
});

export const bootstrap = definePlainVerb({
  name: "bootstrap",
  summary: "Print a one-page summary for an agent's instructions",
  examples: ["mauto bootstrap"],
  args: z.strictObject({}),
  effect: "none",
  step: false,
  run: () => ({ raw: readGuideFile("bootstrap") }),
});
