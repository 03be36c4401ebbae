/** mobile-automator's scenario files, replayed with no model. */
import { SCENARIO_PROFILE } from "../../actions/profiles.ts";
import { webAddress } from "../../actions/site.ts";
import { dirname } from "../../core/path.ts";
import { invalidFile } from "../../parsing/position.ts";
import { needSameSite } from "../../runner/checkpoints.ts";
import type { Compiler, Test } from "../../runner/test.ts";
import { commandWords, VerbStep } from "../verb_step.ts";
import { readBindings } from "./bindings.ts";
import { RunNotes } from "./paused.ts";
import { parseScenario } from "./scenario.ts";
import { namesIn, secretsOf } from "./variables.ts";
import { findingsIn } from "./warnings.ts";

const hasVariable = (text: string) => namesIn(text).length > 0;

export const compileScenario: Compiler = async (source, context, options) => {
  const file = await parseScenario(source);
  const { scenario } = file;
  const bindings = readBindings(file.path);
  const findings = findingsIn(file, bindings);
  for (const { step, pointer } of file.steps.filter(({ step }) => step.action === "mauto")) {
    const at = file.at(`${pointer}/value`);
    const call = new VerbStep(commandWords(step.value ?? "", at), at, dirname(file.path));
    file.verbSteps.set(step, await call.compile(context, options, hasVariable));
  }
  // A test that includes it must know them for secrets too.
  for (const [, value] of secretsOf(scenario, options.variables, context)) {
    context.host.secrets.add(value);
  }
  const opened = file.steps.filter(({ step }) => ["open_url", "launch_app"].includes(step.action))
    .flatMap(({ step }) => [step.value ?? "", step.target ?? ""]);
  const notes = () => RunNotes.of(context.workspace, file);
  let paused = options.resume ? await (await notes()).waiting(file, "resume") : undefined;
  if (paused) await needSameSite(paused, options);

  return {
    path: file.path,
    name: scenario.scenario_id,
    format: "scenario",
    profile: SCENARIO_PROFILE,
    tags: scenario.tags ?? [],
    warnings: findings.map(({ fatal: _fatal, ...warning }) => warning),
    properties: { title: scenario.name, ...scenario.metadata },
    size: file.steps.length,
    platforms: scenario.platform === "cross-platform" ? undefined : [scenario.platform, "chromium"],
    app: scenario.app_package,
    address: [scenario.app_package, ...opened].find((it) => webAddress(it) && !hasVariable(it)),
    resumesOn: paused?.device,
    resumesStrict: paused?.strict,
    resumesAfter: paused?.earlier,
    async prepare(run) {
      const fault = findings.find(({ fatal }) => fatal);
      if (fault) {
        const hint = "`mauto validate` lists every error in the file.";
        throw invalidFile(file.at(fault.path), `${fault.path} ${fault.message}`, hint);
      }
      // `validate` has no use for these, and they are most of the format.
      const [{ Replay }, { prepareScenario }] = await Promise.all([
        import("./replay.ts"),
        import("./prepare.ts"),
      ]);
      // An earlier test of this run may have taken the device since.
      paused &&= await (await notes()).waiting(file, "resume");
      const replay = new Replay(file, bindings, run.context, run.options, paused);
      // With --retries, another attempt starts from the beginning.
      paused = undefined;
      return prepareScenario(replay, await notes(), run);
    },
  } satisfies Test;
};
