/** `--retries` runs a whole test again, so its actions reach the app again. */
import { isOutOfReach } from "../device/idempotency.ts";
import type { Problem, TestResult } from "./result.ts";
import type { RunOptions } from "./test.ts";

/** The problem with which the link to the device broke, if it did. */
export function linkProblemOf({ problem, steps }: TestResult): Problem | undefined {
  return [problem, ...steps.map((step) => step.problem)].find((it) => it && isOutOfReach(it.code));
}

/** The steps that had changed the device when an attempt lost it. */
function sentBeforeLoss(attempt: TestResult): string[] {
  const sent = linkProblemOf(attempt) ? attempt.steps.filter((step) => step.sent) : [];
  return sent.map(({ id, title }) => `step ${id} (${title})`);
}

function crashOf({ problem }: TestResult): Problem | undefined {
  return problem?.code === "APP_CRASHED" ? problem : undefined;
}

/** A strict run allows no warning, so it makes no retry that would need one. */
export function isRetried(attempt: TestResult, { strict }: RunOptions): boolean {
  if (attempt.format === "plan" || (strict && repeatWarnings([attempt]).length > 0)) return false;
  if (attempt.problem?.details?.flaky) return false;
  return attempt.status === "failed" || attempt.problem?.kind === "device";
}

export function repeatWarnings(earlier: TestResult[]): string[] {
  return earlier.flatMap((attempt, index) => {
    const crash = crashOf(attempt);
    if (crash) return `Attempt ${index + 1} ended with a crash: ${crash.message}`;
    const sent = sentBeforeLoss(attempt);
    if (sent.length === 0) return [];
    return `Attempt ${index + 1} ended with ${linkProblemOf(attempt)!.code} after it had sent ` +
      `${sent.join(", ")}. The retry started over, so the app may have received these twice.`;
  });
}
