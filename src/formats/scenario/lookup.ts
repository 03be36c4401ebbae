/** Finding a step's element, and turning what was decided into the step's outcome. */
import { lastAction } from "../../actions/last_action.ts";
import type { Locator } from "../../actions/locate.ts";
import { unproven } from "../../actions/poll.ts";
import { decide, type DecideOptions, type Decision } from "../../assertions/decide.ts";
import type { MatchResult, Subject } from "../../assertions/subject.ts";
import { type Check, missing, tied, type Verdict } from "../../assertions/verdict.ts";
import type { Code } from "../../core/catalog.ts";
import { Failure } from "../../core/failure.ts";
import type { Screen } from "../../core/screen.ts";
import type { StepRun } from "../../runner/test.ts";
import { hitTest } from "../../screen/hit_test.ts";
import { nearestTexts } from "../../screen/query.ts";
import { describe, isEnabled, isField } from "../../screen/tree.ts";
import { type AgentRequest, bindCommand, needsAgent } from "./agent_request.ts";
import { bindingFor } from "./locators.ts";
import type { Replay, StepTarget } from "./replay.ts";
import type { ScenarioStep } from "./scenario.ts";
import { choose, type Purpose } from "./targets.ts";

/** One step or assertion as it runs. */
export interface StepContext {
  replay: Replay;
  run: StepRun;
  /** Where its screenshot goes. */
  screenshot: string;
  /** It may be passed over, so an element that cannot be found is nobody's question. */
  optional?: boolean;
  /** How many times it is tried. */
  attempts?: number;
}

export function note({ result }: StepRun, data: Record<string, unknown>): void {
  result.data = { ...result.data, ...data };
}

export async function check(
  { replay, run }: StepContext,
  judge: Check,
  options: DecideOptions,
): Promise<Decision> {
  replay.notice(lastAction(run.device).before);
  const decision = await decide(run.session, judge, options);
  replay.notice(decision.screen);
  return decision;
}

/** Says which rule and element were used, and what was less than exact about it. */
export function record(
  context: StepContext,
  screen: Screen,
  seen: MatchResult | undefined,
  target?: StepTarget,
) {
  const { run } = context;
  const [node] = seen?.nodes ?? [];
  if (!seen || !node) return;
  const element = describe(screen, node);
  note(run, {
    rule: seen.rule,
    element,
    matches: seen.nodes.length > 1 ? seen.nodes.length : undefined,
  });
  run.showTarget({ screen, node });
  const isPart = seen.rule === "substring" || (seen.rule === "paraphrase" && isField(node));
  if (isPart && !target?.isCompared) {
    run.result.warnings.push(`${target?.subject.name} is only a part of ${element}`);
  }
  if (seen.drift && target) reportDrift(context, screen, seen, target);
}

function reportDrift(
  { replay, run }: StepContext,
  screen: Screen,
  seen: MatchResult,
  target: StepTarget,
): void {
  const { description = "", key = description, id } = target;
  const { ways } = replay.bindings.targets[key];
  const read = !ways.some((way) => way.text !== undefined);
  const isSecret = (text: string) => run.device.secrets.holds(text);
  const renewed = bindingFor(screen, seen.nodes[0], { read, isSecret, within: ways[0].within });
  if (renewed) replay.drift.set(key, renewed);
  const step = key === description ? [] : ["--step", id];
  const accept = bindCommand(replay.file.shownAs, description, "--accept", ...step);
  const message = `the binding of "${description}" has drifted: ${seen.drift}`;
  note(run, { drift: { description, accept } });
  if (replay.options.strict) {
    throw new Failure("TEST_FAILED", `A strict run fails because ${message}`, {
      hint: `If that is right: ${accept}`,
    });
  }
  run.result.warnings.push(`${message}. If that is right: ${accept}`);
}

export interface Outcome extends Pick<AgentRequest, "target" | "assertion"> {
  goal: string;
  /** For a false verdict. */
  code: Code;
  /** The message of a false verdict, where "Cannot GOAL" would not say what happened. */
  ifFalse?: string;
}

/** Throws unless it passed. */
export async function conclude(
  context: StepContext,
  decision: Decision,
  outcome: Outcome,
): Promise<void> {
  const { replay, run, screenshot, optional, attempts = 1 } = context;
  const { pass, wants, screen, seen, expected, actual, negative } = decision;
  const { target, goal, code, ifFalse } = outcome;
  if (pass !== null) record(context, screen, seen, target);
  if (pass) {
    const { description, key } = target ?? {};
    if (negative && !seen && description && !key && !replay.matched.has(description)) {
      note(run, { never_matched: true });
    }
    return;
  }
  const message = `Cannot ${goal}: ${decision.message}`;
  if (wants === "tree") {
    const otherwise = screen.cutOff ? "SCREEN_UNREADABLE" : "VISION_REQUIRED";
    throw new Failure(unproven(screen)?.code ?? otherwise, message);
  }
  const triesAgain = run.result.attempts < attempts && run.device.trace.changes === 0;
  if (pass === null && !((optional || triesAgain) && wants === "binding")) {
    throw await needsAgent(replay, run, { ...outcome, decision, screenshot });
  }
  const nearest = !seen && target?.description
    ? nearestTexts(screen, target.description)
    : undefined;
  throw new Failure(code, ifFalse ?? message, {
    details: { expected, actual, nearest },
  });
}

/** Passes on exactly one element. */
export function single(screen: Screen, subject: Subject, purpose: Purpose): Verdict {
  const seen = choose(screen, subject, purpose);
  if (seen.ambiguity || seen.nodes.length > 1) return tied(subject, seen);
  if (seen.nodes.length === 0) return missing(screen, subject);
  return { pass: true, message: describe(screen, seen.nodes[0]), seen };
}

/** Waits until the step's description gives one element, or asks the agent which one is meant. */
export async function resolveTarget(
  context: StepContext,
  step: ScenarioStep,
  purpose: Purpose,
): Promise<{ on: Locator; findMs: number }> {
  const { replay, run } = context;
  const target = replay.targetOf(step.id, step.target, step.target_pattern);
  const { subject } = target;
  const goal = `${step.action.replace("_", " ")} ${subject.name}`;
  const timeouts = replay.timeoutsOf(step);
  // Typing that was read back has had its effect, so the screen before it raises no doubt.
  const live = lastAction(run.device).typed;
  const decision = await check(context, (screen) => {
    const verdict = single(screen, subject, purpose);
    const node = verdict.pass && verdict.seen!.nodes[0];
    const ready = !node || (isEnabled(screen, node) && !("cover" in hitTest(screen, node)));
    return ready
      ? verdict
      : { ...verdict, pass: false, message: `${verdict.message} is disabled or covered` };
  }, { goal, live, ...timeouts });
  if (!decision.seen || decision.seen.partial || decision.wants === "choice") {
    await conclude(context, decision, { target, goal, code: "NODE_NOT_FOUND" });
  }
  record(context, decision.screen, decision.seen, target);
  const find: Locator["find"] = (screen) => {
    const { pass, seen, message } = single(screen, subject, purpose);
    return pass ? { found: seen!.nodes[0] } : { code: "NODE_NOT_FOUND", reason: message };
  };
  // The action says what is wrong with one that is disabled or covered, and need not wait again.
  const findMs = decision.pass ? Math.min(timeouts.timeoutMs, timeouts.stillMs ?? Infinity) : 0;
  return { on: { name: subject.name, find }, findMs };
}
