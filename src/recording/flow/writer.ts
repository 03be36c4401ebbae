/** A recording as `.argent/flows/NAME.yaml`. */
import { dirname } from "../../core/path.ts";
import { withCode } from "../../formats/argent/codes.ts";
import { titleOf } from "../../formats/argent/describe.ts";
import type { Directive, Flow } from "../../formats/argent/flow.ts";
import { bestMatch } from "../../formats/argent/match.ts";
import { leadingLaunch, loadProgram } from "../../formats/argent/program.ts";
import { flowToYaml } from "../../formats/argent/yaml/write.ts";
import { writeAtomic } from "../../workspace/files.ts";
import { type Recording, withWaits, type Writer } from "../model.ts";
import { type Start, withCleanStorage, withLaunch } from "../start.ts";
import { nameForFlow, queryForFlow } from "./selectors.ts";
import { flowSteps } from "./steps.ts";

function lineOf(step: Directive): string {
  if (step.kind === "echo") return `echo ${step.message}`;
  if (step.kind === "tool" && step.tool !== "run-sequence") {
    return `${titleOf(step)} ${JSON.stringify(step.args)}`;
  }
  const page = step.kind === "launch" && typeof step.app !== "string" && step.app.chromium?.path;
  return page ? `launch ${page}` : titleOf(step);
}

/** Also through a leading `run`, which this checks as a replay will. */
function startsWithLaunch(steps: Directive[], { path, name }: Recording): boolean {
  const source = { path, shownAs: `${name}.yaml`, text: flowToYaml({ steps }) };
  const program = withCode("FLOW_FILE_INVALID", () => loadProgram(source, dirname(path)));
  return leadingLaunch(program.steps) !== undefined;
}

export function flowOf(recording: Recording): { flow: Flow; warnings: string[] } {
  const { app, prerequisite } = recording;
  const stepsOf = (start: Start) => {
    const { acts, warnings } = withCleanStorage(recording, start);
    return { steps: withWaits(acts).flatMap((it) => flowSteps(it, recording)), warnings };
  };
  const { steps, warnings } = stepsOf({ acts: recording.acts, warnings: [] });
  if (startsWithLaunch(steps, recording)) {
    const warning =
      "The prerequisite is left out: a flow that starts with a launch cannot have one.";
    return { flow: { steps }, warnings: prerequisite ? [warning] : warnings };
  }
  if (prerequisite) return { flow: { executionPrerequisite: prerequisite, steps }, warnings: [] };
  if (app) {
    const { steps, warnings } = stepsOf(withLaunch(recording, app));
    return { flow: { steps }, warnings };
  }
  const warning =
    "It began with no launch, so it is a fragment: a replay starts on the current screen.";
  return { flow: { steps }, warnings: [warning] };
}

export const flowWriter: Writer = {
  name: nameForFlow,
  nameQuery: queryForFlow,
  finds: (screen, { selector }) => bestMatch(screen, selector!) !== undefined,
  describe: (action, recording) =>
    withWaits([action]).flatMap((it) => flowSteps(it, recording)).map(lineOf),
  filesAt: (path) => [path],
  variableFor: ({ name }) => `ARGENT_SECRET_${name}`,
  draft(recording) {
    const { flow, warnings } = flowOf(recording);
    const text = flowToYaml(flow);
    const save = () => writeAtomic(recording.path, text).then(() => []);
    return { summary: flow.steps.map(lineOf), warnings, text, save };
  },
};
