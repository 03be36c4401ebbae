/** A scenario's assertion as a step of the run. */
import { lastAction } from "../../actions/last_action.ts";
import { checkFor, needsOnlyTree } from "../../assertions/claims.ts";
import { shows } from "../../assertions/element_checks.ts";
import { querySubject, textOf, uncoveredMatches } from "../../assertions/subject.ts";
import { takesSubject, TYPE_RULES } from "../../assertions/types.ts";
import { type Check, type Claim, soughtIn } from "../../assertions/verdict.ts";
import { Failure } from "../../core/failure.ts";
import { dirname, isInside, resolve } from "../../core/path.ts";
import type { Screen } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { confine } from "../../workspace/confine.ts";
import { exists } from "../../workspace/files.ts";
import { type Proof, proofOf } from "./bindings.ts";
import { check, conclude, note, type StepContext } from "./lookup.ts";
import type { Replay, StepTarget } from "./replay.ts";
import { expectedOf, type ScenarioAssertion } from "./scenario.ts";
import { namesIn } from "./variables.ts";

/** Files name a reference from the project, from the workspace or from beside the scenario. */
function referenceOf(
  replay: Replay,
  { reference_screenshot: name, after_step }: ScenarioAssertion,
) {
  if (!name) return replay.referencePath(after_step);
  const { root } = replay.context.workspace;
  const places = replay.folders.map((base) => resolve(base, name));
  return places.find(exists) ?? (isInside(root, places[0]) ? places[0] : places[1]);
}

function assertionTarget(
  replay: Replay,
  { id, element_description }: ScenarioAssertion,
): StepTarget {
  return replay.targetOf(id, element_description, undefined, "assertion");
}

function textIn(screen: Screen | undefined, { subject }: StepTarget): string | undefined {
  const texts = new Set(
    screen && uncoveredMatches(screen, subject).nodes.map((it) => textOf(screen, it)),
  );
  return texts.size === 1 ? [...texts][0] : undefined;
}

function claimOf(
  { replay, run }: StepContext,
  assertion: ScenarioAssertion,
  target?: StepTarget,
): Claim {
  const { id, type, operator, expected_count: count, tolerance, pattern, variable_name } =
    assertion;
  const { variables, earlierTexts } = replay;
  const loadingLabels = run.session.options.loadingLabels();
  const written = expectedOf(assertion);
  const expected = type === "value_matches_variable"
    ? variables.require(variable_name!)
    : written && variables.expand(written);
  return {
    type,
    subject: target?.subject,
    expected: type === "url" && expected && run.session.options.site?.moved(expected) || expected,
    operator,
    count,
    tolerance,
    loadingLabels,
    pattern: pattern && variables.expand(pattern, RegExp.escape),
    absent: TYPE_RULES[type].reversible && assertion.expected_visible === false,
    theme: assertion.expected_theme?.toString(),
    reference: type === "screenshot_match" ? referenceOf(replay, assertion) : undefined,
    earlierText: () =>
      earlierTexts.get(id) ?? (target && textIn(lastAction(run.device).before, target)),
  };
}

function imageOf(replay: Replay, proof: Proof | undefined): string | undefined {
  return proof?.image && resolve(dirname(replay.file.path), proof.image);
}

/** A proof only ever stands in for a judge: it cannot overrule what was decided. */
function withProof(device: Device, claim: Claim, proof?: Proof, image?: string): Check {
  const own = checkFor(device, claim);
  if (!proof) return own;
  const { tolerance = 1 } = claim;
  const standIn: Check = proof.shows
    ? (screen) => shows(screen, querySubject(proof.shows!))
    : checkFor(device, { type: "screenshot_match", reference: image, tolerance });
  return async (screen) => {
    const verdict = await own(screen);
    return verdict.pass === null ? await standIn(screen) : verdict;
  };
}

/** An image that has just been made the reference has proved nothing, so that is a skip. */
function renew({ replay, run }: StepContext, path: string): void {
  if (!/\.png$/i.test(path)) {
    throw new Failure("ACTION_REJECTED", `Cannot update ${path}: it is not a PNG`);
  }
  const isSound = !run.results.some(({ status }) => status === "failed");
  if (isSound) run.capture(confine(path, replay.folders));
  const message = isSound
    ? "its reference was updated"
    : "its reference stays, as a check has failed";
  Object.assign(run.result, { status: "skipped", message });
}

export async function runAssertion(
  context: StepContext,
  assertion: ScenarioAssertion,
): Promise<void> {
  const { replay, run } = context;
  const { id, type, element_description: about } = assertion;
  const { judgement, assertion: judged } = replay.paused ?? {};
  if (judgement && judged === id && run.results.length === replay.paused!.done.length + 1) {
    note(run, { judge: { by: "agent", reason: judgement.reason } });
    run.result.message = `judged ${judgement.pass}: ${judgement.reason}`;
    if (judgement.pass) return;
    throw new Failure("TEST_FAILED", run.result.message);
  }

  const target = takesSubject(type) && about?.trim()
    ? assertionTarget(replay, assertion)
    : undefined;
  const claim = claimOf(context, assertion, target);
  const proof = proofOf(replay.bindings, assertion);
  const image = imageOf(replay, proof);
  const live = !needsOnlyTree(type) || image !== undefined;
  // A toast does not wait for the screen to rest.
  if (live && type !== "toast_visible") await run.session.perform({ kind: "settle", loaded: true });
  const reference = image ?? claim.reference;
  if (reference && replay.options.updateReferences) return renew(context, reference);

  const goal = `confirm ${id}`;
  const judge = withProof(run.device, claim, proof, image);
  const neverShows = type === "element_not_exists";
  const how = { goal, live, neverShows, ...soughtIn(claim), ...replay.assertionTimeouts };
  const decision = await check(context, judge, { ...how, onlyChecks: true });
  const { pass, message, expected, actual, facts } = decision;
  run.result.message = message;
  note(run, { ...pass === false && { expected, actual }, similarity: facts?.similarity });
  replay.compared.set(run.result, { expected, actual });
  if (reference) run.result.artifacts = { reference };
  const ifFalse = `Assertion ${id} is false: ${message}`;
  await conclude(context, decision, { target, assertion, goal, ifFalse, code: "TEST_FAILED" });
}

/** Once a step's assertions have run, its screen is what `text_changed` compares with. */
export function keepTexts(replay: Replay, screen: Screen | undefined): void {
  for (const assertion of replay.file.scenario.assertions) {
    const { id, type, element_description: about } = assertion;
    if (type !== "text_changed") continue;
    const known = namesIn(about).every((name) => replay.variables.get(name) !== undefined);
    const text = known ? textIn(screen, assertionTarget(replay, assertion)) : undefined;
    if (text !== undefined) replay.earlierTexts.set(id, text);
  }
}
