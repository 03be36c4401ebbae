import * as z from "zod";
import { Failure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import { sourceAt } from "../../formats/compile.ts";
import { RunNotes } from "../../formats/scenario/paused.ts";
import { parseScenario } from "../../formats/scenario/scenario.ts";
import { definePlainVerb } from "../verb.ts";

export const judge = definePlainVerb({
  name: "judge",
  summary: "Decide the assertion at which a scenario is paused, for that run only",
  examples: ['mauto judge login.json home_loaded --pass true --reason "The list shows 3 orders"'],
  args: z.strictObject({
    file: z.string().min(1).describe("The scenario"),
    assertion: z.string().min(1).describe("The assertion's id"),
    pass: z.enum(["true", "false"]).describe("Whether it is true"),
    reason: z.string().regex(/\S/, "must not be blank").max(2000).describe("What you saw"),
  }),
  positionals: ["file", "assertion"],
  effect: "writes",
  step: false,
  async run({ file: path, assertion, pass, reason }, { cwd, workspace, host }) {
    const file = await parseScenario(sourceAt(resolve(cwd, path), cwd));
    const notes = await RunNotes.of(workspace, file);
    const paused = await notes.waiting(file, `judge ${assertion}`);
    if (paused.assertion !== assertion) {
      const place = paused.assertion ?? "a step, which needs a binding";
      throw new Failure(
        "ACTION_REJECTED",
        `Cannot judge ${assertion}: the run is paused at ${place}`,
        {
          hint: `To see the question again: ${paused.resume}`,
          details: { field: "assertion" },
        },
      );
    }
    const judgement = { pass: pass === "true", reason: host.secrets.maskText(reason) };
    await notes.savePaused({ ...paused, judgement });
    return { data: { assertion, ...judgement, run_id: paused.runId }, hint: paused.resume };
  },
});
