/** `await`, `assert` and the guard of `when`. */
import type { Holds } from "../../../actions/condition.ts";
import type { Retry } from "../../../actions/poll.ts";
import { isAnswering } from "../../../actions/reaction.ts";
import { clock } from "../../../core/clock.ts";
import { hasCode } from "../../../core/failure.ts";
import type { Screen } from "../../../core/screen.ts";
import type { StepRun } from "../../../runner/test.ts";
import { normalize, quote, textMatcher } from "../../../screen/text.ts";
import { describe } from "../../../screen/tree.ts";
import { describeCondition } from "../describe.ts";
import type { Condition, FlowStep } from "../flow.ts";
import { allMatches, bestMatch, firstMatch, visibleMatches } from "../match.ts";
import { shownText } from "../nodes.ts";
import type { Playback } from "./playback.ts";
import { doubtAbout, notFound, soughtBy, warnOfMatch } from "./targets.ts";

/** The wait of an `assert`, and of the guard of a `when`. */
export const ASSERT_MS = 1000;

/** Gives why it does not hold on that screen, if it does not. */
type Test = (screen: Screen) => Retry | undefined;

function testOf(condition: Condition): Test {
  const { is, selector } = condition;
  if ("text" in condition) return textTest(condition);
  return (screen) => {
    if (is === "exists" && allMatches(screen, selector).length > 0) return;
    const match = bestMatch(screen, selector);
    if (is !== "hidden") return match ? undefined : notFound(screen, selector);
    return match && { code: "TEST_FAILED", reason: `${describe(screen, match.node)} is visible` };
  };
}

function textTest({ is, selector, text }: Extract<Condition, { text: string }>): Test {
  const fits = is === "equals"
    ? (shown: string) => normalize(shown) === normalize(text)
    : textMatcher(text, is === "matches" ? "regex" : "contains");
  return (screen) => {
    const match = firstMatch(screen, selector);
    if (!match) return notFound(screen, selector);
    const { node, texts } = match;
    const actual = shownText(screen, match);
    // Argent reads a field's placeholder in place of its content, which counts here too.
    const content = node.role === "textfield" && !node.password ? [node.text] : [];
    const own = texts.length > 0 ? [texts.join(" ")] : [];
    if ([actual, ...own, ...content].some(fits)) return;
    const reason = `its text is ${quote(content[0] || actual)}`;
    return { code: "TEST_FAILED", reason, more: () => ({ details: { expected: text, actual } }) };
  };
}

export async function awaitCondition(
  run: StepRun,
  play: Playback,
  condition: Condition,
  limitMs?: number,
  { isAssert = false, onlyChecks = true, awaitsAnswer = false } = {},
): Promise<void> {
  const { is, selector } = condition;
  const test = testOf(condition);
  const timeoutMs = play.timeLimit(run, limitMs);
  const lastSecondAt = clock.now() + timeoutMs - ASSERT_MS;

  function check(screen: Screen): Holds | Retry {
    const unmet = test(screen);
    const doubt = unmet || is === "hidden" ? doubtAbout(screen) : undefined;
    // The blank moment between two screens is waited out, even past the deadline.
    if (doubt) return { ...doubt, unconfirmed: clock.now() > lastSecondAt };
    if (unmet) {
      const mayCome = awaitsAnswer && is !== "hidden" && isAnswering(run.session.options, screen);
      return mayCome ? { ...unmet, extend: true } : unmet;
    }
    if (is === "hidden") return { found: [], absence: true };
    const match = ("text" in condition ? firstMatch : bestMatch)(screen, selector);
    return { found: match ? [match.node] : [] };
  }

  const inSight = (screen: Screen) =>
    is === "visible" ? visibleMatches(screen, selector).map(({ node }) => node) : [];
  const goal = `confirm ${describeCondition(condition)}`;
  const { screen, nodes: [node] } = await run.session.perform({
    kind: "expect",
    condition: { goal, check, inSight, ...soughtBy(selector) },
    timeoutMs,
    neverShows: isAssert && is === "hidden",
    onlyChecks,
  });
  if (!node) return;
  run.showTarget({ screen, node });
  if (!("text" in condition)) warnOfMatch(run, selector, { screen, node });
}

/** The reason to skip a block. "Could not tell" is an error, and never that. */
export async function whyUnmet(
  run: StepRun,
  play: Playback,
  condition: Condition,
  block: FlowStep[],
): Promise<string | undefined> {
  // An error that a block checks for may follow a spinner. Any other block keeps Argent's timing.
  const awaitsAnswer = block.every(({ kind }) => ["assert", "await", "echo"].includes(kind));
  try {
    await awaitCondition(run, play, condition, ASSERT_MS, { onlyChecks: false, awaitsAnswer });
  } catch (error) {
    if (!hasCode(error, "TEST_FAILED", "NODE_NOT_FOUND")) throw error;
    return `the condition is not met (${describeCondition(condition)})`;
  }
}
