import * as z from "zod";
import { resolve } from "../../core/path.ts";
import { definePlainVerb } from "../../engine/verb.ts";
import { sourceAt } from "../../formats/compile.ts";
import { validityOf } from "../../formats/validation.ts";

export const validate = definePlainVerb({
  name: "validate",
  summary: "Check a test of any format, and all that it includes, without a device",
  examples: ["mauto validate mobile-automator/scenarios/login.json --strict"],
  args: z.strictObject({
    file: z.string().min(1).describe("A scenario, a flow or a plan"),
    strict: z.boolean().optional().describe("Fail on the warnings that would break a run"),
  }),
  positionals: ["file"],
  effect: "none",
  async run({ file, strict }, context) {
    const source = sourceAt(resolve(context.cwd, file), context.cwd);
    return { data: await validityOf(source, context, strict) };
  },
});
