/** The steps that look: the waits, the capture and the search by scrolling. */
import { movingBar } from "../../actions/reaction.ts";
import type { Decision } from "../../assertions/decide.ts";
import { ofTheOne, shows } from "../../assertions/element_checks.ts";
import type { Subject } from "../../assertions/subject.ts";
import { valueOf } from "../../assertions/values.ts";
import {
  absent,
  nothingMatches,
  tied,
  unreadable,
  type Verdict,
} from "../../assertions/verdict.ts";
import { clock } from "../../core/clock.ts";
import { hasCode } from "../../core/failure.ts";
import { type Direction, OPPOSITE } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { loadersOf } from "../../screen/loading.ts";
import { quote } from "../../screen/text.ts";
import { closest, describe, isField } from "../../screen/tree.ts";
import { directionOf, type StepHandler } from "./actions.ts";
import { check, conclude, note, type StepContext } from "./lookup.ts";
import type { Condition } from "../../actions/condition.ts";
import type { ScenarioStep } from "./scenario.ts";

async function awaitVerdict(
  context: StepContext,
  step: ScenarioStep,
  [verb, unmet]: [verb: string, unmet?: string],
  judge: (screen: Screen, subject: Subject) => Verdict,
): Promise<Decision> {
  const target = context.replay.targetOf(step.id, step.target, step.target_pattern);
  const goal = `${verb} ${target.subject.name}`;
  const how = { goal, words: target.subject.words, ...context.replay.timeoutsOf(step) };
  const began = clock.now();
  const decision = await check(context, (screen) => judge(screen, target.subject), {
    ...how,
    onlyChecks: true,
  });
  // A wait on a screen at rest may end before its time-out.
  const seconds = Math.round((clock.now() - began) / 100) / 10;
  const { name } = target.subject;
  const why = decision.message === nothingMatches({ name }) ? "" : `: ${decision.message}`;
  const ifFalse = unmet && `${name} ${unmet} within ${seconds} s${why}`;
  await conclude(context, decision, { target, goal, ifFalse, code: "VERIFY_TIMEOUT" });
  return decision;
}

function hasText(screen: Screen, subject: Subject): Verdict {
  const verdict = ofTheOne(screen, subject, (node) => {
    const actual = valueOf(screen, node);
    const pass = actual !== "" || !!closest(node, isField);
    return { pass, actual, message: pass ? `it reads ${quote(actual)}` : "it has no text" };
  });
  if (!verdict.pass) return verdict;
  const seen = verdict.seen!;
  if (seen.nodes.some((node) => valueOf(screen, node) !== verdict.actual)) {
    return tied(subject, seen);
  }
  // A value is worth keeping only once the screen has come to rest.
  return { ...verdict, seen: { ...seen, weak: true } };
}

async function awaitLoaded(context: StepContext, step: ScenarioStep): Promise<void> {
  const { replay } = context;
  const goal = "confirm that loading has finished";
  const decision = await check(context, (screen) => {
    const [loader] = loadersOf(screen, context.run.session.options.loadingLabels());
    if (loader) return { pass: false, message: `${describe(screen, loader)} is still visible` };
    const moving = movingBar(context.run.device, screen);
    if (moving) return { pass: false, message: moving };
    return unreadable(screen) ?? { pass: true, negative: true, message: "nothing is loading" };
  }, { goal, ...replay.timeoutsOf(step) });
  await conclude(context, decision, { goal, code: "VERIFY_TIMEOUT" });
  const { indicator } = step.wait_config ?? {};
  if (indicator === "shimmer" || indicator === "skeleton") {
    replay.unchecked.add(
      `${step.id}: a ${indicator} is recognised only by its id, class or label`,
    );
  }
}

/** `value` is where the element lies: `down` is further down the list. */
async function scrollTo(context: StepContext, step: ScenarioStep): Promise<void> {
  const { replay, run } = context;
  const target = replay.targetOf(step.id, step.target, step.target_pattern);
  const goal = `scroll to ${target.subject.name}`;
  // The list may still be on its way.
  const hasContent = (screen: Screen): Verdict =>
    unreadable(screen) ?? { pass: true, message: "", seen: { rule: "any", nodes: [], weak: true } };
  await check(context, hasContent, { goal, ...replay.timeoutsOf(step) });

  let last: Decision | undefined;
  const condition: Condition = {
    goal,
    words: target.subject.words,
    check(screen) {
      last = { ...shows(screen, target.subject), screen };
      replay.notice(screen);
      if (last.pass) return { found: last.seen!.nodes };
      return { code: "NODE_NOT_FOUND", reason: last.message, final: last.wants === "choice" };
    },
  };
  const search = (direction: Direction) =>
    run.session.perform({ kind: "scrollTo", condition, direction, maxPages: replay.scrollPages });
  const direction = directionOf(context, step);
  try {
    const { pages } = await search(direction).catch(async (error) => {
      // Other files give the way the finger moves, and for them the element lies the other way.
      const { end_reached, pages } = hasCode(error, "NODE_NOT_FOUND") ? error.details : {};
      if (!end_reached || (direction === "down" && pages !== 1)) throw error;
      const found = await search(OPPOSITE[direction]);
      run.result.warnings.push(
        `it was found by scrolling ${OPPOSITE[direction]}, not ${direction}`,
      );
      return found;
    });
    note(run, { pages });
  } catch (error) {
    if (!hasCode(error, "NODE_NOT_FOUND") || last?.pass !== null) throw error;
  }
  await conclude(context, last!, { target, goal, code: "NODE_NOT_FOUND" });
}

export const CHECKS: Record<string, StepHandler> = {
  wait_for_element: {
    act: async (context, step) =>
      void await awaitVerdict(context, step, ["find", "did not appear"], shows),
  },
  wait_for_element_gone: {
    async act(context, step) {
      const gone = (screen: Screen, subject: Subject) => absent(screen, subject, { inView: true });
      await awaitVerdict(context, step, ["confirm the absence of", "did not disappear"], gone);
    },
  },
  wait_for_loading_complete: { act: awaitLoaded },
  scroll_to_element: { act: scrollTo },
  capture_value: {
    async act(context, step) {
      const { actual = "" } = await awaitVerdict(context, step, ["capture"], hasText);
      context.replay.variables.capture(step.capture_to!, actual);
      note(context.run, { value: actual });
    },
  },
};
