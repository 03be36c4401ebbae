/** A plan as a test whose steps are calls of the ordinary verbs. */
import { VERB_PROFILE } from "../../actions/profiles.ts";
import { webAddress } from "../../actions/site.ts";
import { digestOf } from "../../core/bytes.ts";
import { hasCode } from "../../core/failure.ts";
import { dirname, stem } from "../../core/path.ts";
import { invalidFile } from "../../parsing/position.ts";
import { needSameSite } from "../../runner/checkpoints.ts";
import type { Context, Host, StepVerb } from "../../runner/context.ts";
import type { Compiler, RunOptions, Source } from "../../runner/test.ts";
import { mapTexts, VerbStep } from "../verb_step.ts";
import type { BoundStep, IncludeStep } from "./perform.ts";
import { asWritten, templateIn } from "./query.ts";
import { readPlan } from "./read.ts";
import { checkpointToResume, withResumeToken } from "./resume.ts";
import type { PlanStep } from "./steps.ts";
import { openWorkflow } from "./workflow.ts";

const OPENS = ["launch", "open-url"];

export const compilePlan: Compiler = async (source, context, options) => {
  const { host, workspace } = context;
  const { name, intent, steps: read, used, content } = readPlan(source);
  const steps: (BoundStep | IncludeStep)[] = [];
  for (const step of read) {
    const bound = step.words
      ? await verbStepOf(step, source, context, options)
      : { definition: await verbOf(step, host) };
    steps.push({ ...step, ...bound, isUsed: used.has(step.id) });
  }
  const plan = {
    steps,
    planHash: await digestOf(content),
    path: source.path,
    shownAs: source.shownAs,
  };
  // A resume that cannot be is refused before a device is opened for it.
  const paused = await checkpointToResume(
    workspace,
    await withResumeToken(workspace, options, plan),
    plan,
  );
  if (paused) await needSameSite(paused, options);
  return {
    path: source.path,
    name: name || stem(source.path),
    format: "plan",
    profile: VERB_PROFILE,
    resumesOn: paused?.device,
    resumesStrict: paused?.strict,
    tags: [],
    warnings: [],
    properties: intent ? { intent } : undefined,
    size: steps.length,
    address: steps.filter((it) => "definition" in it && OPENS.includes(it.definition.name))
      .map(({ args }) => webAddress(args.url ?? args.app)?.href).find(Boolean),
    prepare: (run) => openWorkflow(plan, run),
  };
};

/** What the verb would refuse in the middle of the run is refused now. */
async function verbOf({ verb, args, at }: PlanStep, host: Host): Promise<StepVerb> {
  const definition = await host.stepVerb([verb]);
  try {
    definition.check(asWritten(args));
  } catch (error) {
    throw hasCode(error, "ACTION_REJECTED") ? invalidFile(at, error.message) : error;
  }
  return definition;
}

async function verbStepOf(
  { words, at }: PlanStep,
  { path }: Source,
  context: Context,
  options: RunOptions,
) {
  const verbStep = await new VerbStep(words!, at, dirname(path)).compile(
    context,
    options,
    (text) => templateIn(text) !== text,
  );
  const { include } = verbStep;
  if (include) {
    return { include, args: await mapTexts({ env: include.pairs }, (text) => templateIn(text)) };
  }
  const { verb: definition, args } = verbStep.call;
  const inPattern = args.match === "regex";
  return {
    verbStep,
    definition,
    args: await mapTexts(args, (text) => templateIn(text, inPattern)),
  };
}
