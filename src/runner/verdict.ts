/** What an error means for a step: the app's fault, a judgement wanted, or "could not tell". */
import { CATALOG } from "../core/catalog.ts";
import { failureEnvelope } from "../core/envelope.ts";
import { Failure } from "../core/failure.ts";
import {
  doubtsOf,
  type Problem,
  reasonOf,
  type StepStatus,
  type TestResult,
  type TestStatus,
  warningsIn,
} from "./result.ts";

export function problemOf(failure: Failure): Problem {
  return { ...failureEnvelope(failure).error!, hint: failure.hint };
}

export function stepStatusOf({ code }: Pick<Problem, "code">): StepStatus {
  const { kind } = CATALOG[code];
  if (kind === "incomplete") return "needs_agent";
  if (code === "VISION_REQUIRED") return "error";
  return kind === "test_failed" || kind === "target_not_found" ? "failed" : "error";
}

export function testStatusOf(problem: Problem | undefined): TestStatus {
  if (!problem) return "passed";
  const status = stepStatusOf(problem);
  return status === "needs_agent" ? "incomplete" : status;
}

/** A failure is a verdict whatever came after it; short of one, an error outweighs an open question. */
export function mostSevere(problems: Problem[]): Problem | undefined {
  const first = (status: StepStatus) => problems.find((it) => stepStatusOf(it) === status);
  const crash = problems.find(({ code }) => code === "APP_CRASHED");
  return crash ?? first("failed") ?? first("error") ?? problems[0];
}

/** For `--fail-on-flaky`. */
export function failIfFlaky(test: TestResult, earlier: TestResult[]): void {
  if (test.status !== "passed" || earlier.length === 0) return;
  const [first, { length }] = [earlier[0], earlier];
  const message = `It is flaky: it passed on attempt ${length + 1}, after: ${reasonOf(first)}`;
  const hint = "Remove the cause of the first failure, or run without --fail-on-flaky.";
  const problem = problemOf(
    new Failure("TEST_FAILED", message, { hint, details: { flaky: true } }),
  );
  Object.assign(test, { status: "failed", problem });
}

/** `ofSetUp` says that the steps did not test what they were meant to, so their verdict is none. */
export function testProblem(ofSteps: Problem[], ofSetUp?: Failure): Problem | undefined {
  const worst = mostSevere(ofSteps);
  const isVerdict = !worst || (stepStatusOf(worst) === "failed" && worst.code !== "APP_CRASHED");
  return ofSetUp && isVerdict ? problemOf(ofSetUp) : worst;
}

export const ALL_SKIPPED = "every step was skipped, so nothing was tested";

/** For `--strict`: fails the test at its first doubt. */
export function failOnWarning(test: TestResult): void {
  const first = warningsIn(test).find(({ step, text }) => !step || doubtsOf(step).includes(text));
  if (test.problem || !first) return;
  const hint = "Remove its cause, or turn off --strict (and `strict` in the config).";
  const problem = problemOf(
    new Failure("TEST_FAILED", `A warning fails a strict run: ${first.text}`, { hint }),
  );
  Object.assign(test, { status: "failed", problem });
  if (first.step) {
    Object.assign(first.step, { status: "failed", message: problem.message, problem });
  }
}
