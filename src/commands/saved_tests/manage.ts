/** `scenario list`, `get`, `save` and `delete`. */
import * as z from "zod";
import { Failure, hasCode, toFailure } from "../../core/failure.ts";
import { basename, join, relative, stem } from "../../core/path.ts";
import { compile, formatOf, sourceAt } from "../../formats/compile.ts";
import { compilePlan } from "../../formats/plan/compile.ts";
import { jsonObjectIn, parseJson } from "../../parsing/json.ts";
import type { Context } from "../../runner/context.ts";
import { writeAtomic } from "../../workspace/files.ts";
import { definePlainVerb } from "../verb.ts";
import { NAME, savedFile, savedFiles, scenariosFolder } from "./saved.ts";

const NO_OPTIONS = { variables: {} };

/** One broken file does not hide the others. */
async function summaryOf(path: string, context: Context) {
  const known = { name: stem(path), file: relative(context.cwd, path) };
  try {
    const test = await compile(sourceAt(path, context.cwd), context, NO_OPTIONS);
    const tags = test.tags.length > 0 ? test.tags : undefined;
    const intent = test.properties?.intent;
    return { ...known, format: test.format, step_count: test.size, intent, tags };
  } catch (error) {
    return { ...known, error: toFailure(error).message };
  }
}

export const scenarioList = definePlainVerb({
  name: "scenario list",
  summary: "List the saved tests of every format",
  examples: ["mauto scenario list"],
  args: z.strictObject({}),
  effect: "none",
  async run(_, context) {
    const scenarios = [];
    for (const path of savedFiles(context.workspace)) {
      scenarios.push(await summaryOf(path, context));
    }
    return { data: { count: scenarios.length, scenarios } };
  },
});

export const scenarioGet = definePlainVerb({
  name: "scenario get",
  summary: "Show a saved test",
  examples: ["mauto scenario get open-cart"],
  args: z.strictObject({ name: NAME }),
  positionals: ["name"],
  effect: "none",
  async run({ name }, context) {
    const path = savedFile(context, name);
    const summary = await summaryOf(path, context);
    const { text } = sourceAt(path, context.cwd);
    const steps = "format" in summary && summary.format === "plan" && jsonObjectIn(text)?.steps;
    return { data: { ...summary, ...steps ? { steps } : { content: text } } };
  },
});

export const scenarioSave = definePlainVerb({
  name: "scenario save",
  summary: "Check plan steps and save them under a name",
  examples: [
    `mauto scenario save open-cart --intent "Open the cart" --steps '[{"id":"cart","tap":{"text":"Cart"}}]'`,
  ],
  args: z.strictObject({
    name: z.string().max(100).regex(/^[a-z0-9_-]+$/, "may contain only a-z, 0-9, - and _")
      .describe("Lowercase letters, digits, - and _"),
    intent: z.string().regex(/\S/, "must not be blank").describe("What it is for"),
    steps: z.string().describe("A JSON list of plan steps"),
  }),
  positionals: ["name"],
  effect: "writes",
  destructive: true,
  async run({ name, intent, steps }, context) {
    const path = join(scenariosFolder(context.workspace), `${name}.json`);
    const list = stepsIn(steps);
    // One step a line, so that the line of a fault is the number of its step.
    const lines = list.map((step) => JSON.stringify(step)).join("\n");
    await compilePlan(
      { path: "steps.jsonl", shownAs: "--steps", text: lines },
      context,
      NO_OPTIONS,
    );
    const replaced = isReplacing(path, context);
    await writeAtomic(path, `${JSON.stringify({ name, intent, steps: list }, null, 2)}\n`);
    const file = relative(context.cwd, path);
    return { data: { saved: name, file, step_count: list.length, replaced } };
  },
});

function stepsIn(json: string): unknown[] {
  let steps: unknown;
  try {
    steps = parseJson(json.trim(), "--steps");
  } catch (error) {
    if (!hasCode(error, "INVALID_FILE")) throw error;
    throw new Failure("INVALID_JSON", error.message, { details: { field: "steps" } });
  }
  if (Array.isArray(steps)) return steps;
  throw new Failure("ACTION_REJECTED", "Cannot save: --steps must be a JSON list of steps", {
    hint: `For example: ${scenarioSave.examples[0]}`,
    details: { field: "steps" },
  });
}

/** Only a saved plan is replaced. Any other file with that name is someone's work. */
function isReplacing(path: string, { workspace, cwd }: Context): boolean {
  // On some disks, names that differ in case are one file.
  const taken = savedFiles(workspace).filter((it) => stem(it).toLowerCase() === stem(path));
  const other = taken.find((it) => it !== path || formatOf(sourceAt(it, cwd)) !== "plan");
  if (!other) return taken.length > 0;
  const message = `Cannot save "${stem(path)}": ${relative(cwd, other)} has that name`;
  throw new Failure("ACTION_REJECTED", `${message}, and is not a saved plan`, {
    hint: `Choose another name, or first: mauto scenario delete ${basename(other)}`,
    details: { field: "name" },
  });
}

export const scenarioDelete = definePlainVerb({
  name: "scenario delete",
  summary: "Delete a saved test's file; its results and screenshots stay",
  examples: ["mauto scenario delete open-cart"],
  args: z.strictObject({ name: NAME }),
  positionals: ["name"],
  effect: "writes",
  destructive: true,
  async run({ name }, context) {
    const path = savedFile(context, name);
    await Deno.remove(path);
    return { data: { deleted: stem(path), file: relative(context.cwd, path) } };
  },
});
