/** The words that all reports share. */
import {
  failingStep,
  isFlaky,
  type StepResult,
  type TestResult,
  warningLine,
  warningsIn,
} from "../runner/result.ts";
import { filesOf } from "./report.ts";

/** Worst first. */
export const VERDICTS = {
  failed: "failed",
  error: "errored",
  incomplete: "incomplete",
  skipped: "skipped",
  flaky: "flaky",
  passed: "passed",
} as const;

export type Verdict = keyof typeof VERDICTS;

export const MARKS: Record<Verdict, string> = {
  failed: "✗",
  error: "!",
  incomplete: "?",
  skipped: "–",
  flaky: "~",
  passed: "✓",
};

export function verdictOf(test: TestResult): Verdict {
  return isFlaky(test) ? "flaky" : test.status;
}

export function stepVerdictOf({ status }: StepResult): Verdict {
  return status === "needs_agent" ? "incomplete" : status;
}

/** The verdicts that occur, worst first, each with its tests. */
export function byVerdict<T extends TestResult>(tests: T[]): [Verdict, T[]][] {
  const groups = Map.groupBy(tests, verdictOf);
  return (Object.keys(VERDICTS) as Verdict[])
    .flatMap((verdict) => groups.has(verdict) ? [[verdict, groups.get(verdict)!]] : []);
}

export function tally(tests: TestResult[]): string {
  const parts = byVerdict(tests).map(([verdict, { length }]) => `${length} ${VERDICTS[verdict]}`);
  const warnings = tests.flatMap(warningsIn).length;
  return [...parts, ...warnings > 0 ? [warningCount(warnings)] : []].join(", ") || "no tests";
}

export function warningCount(count: number): string {
  return `${count} warning${count === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** The step, the reason and the evidence of a test that did not pass, a line each. */
export function explanation(test: TestResult): string[] {
  const step = failingStep(test);
  return [
    ...(step ? [`step ${step.id} (${step.at.file}:${step.at.line}): ${step.title}`] : []),
    ...(step?.role ? [`as ${actorOf(step)}`] : []),
    ...(test.problem ? [test.problem.message] : []),
    // A doubt about an earlier step is often the cause.
    ...warningsIn(test).filter(({ text }) => !test.problem?.message.includes(text))
      .map((it) => `warning: ${warningLine(it)}`),
    ...(step ? diagnosisOf(step) : []),
    ...(step ? filesOf(step) : []).map(([role, path]) =>
      `${role === "after" ? "screen" : role}: ${path}`
    ),
    ...(test.video ? [`video: ${test.video}`] : []),
    ...(test.hooks ?? []).map(({ name, status, problem }) =>
      `on failure: ${name} ${VERDICTS[status]}${problem ? `: ${problem.message}` : ""}`
    ),
  ];
}

/** Who did a step of a test with roles. */
export function actorOf({ role, device }: StepResult): string | undefined {
  return role && `${role} on ${device}`;
}

/** Where the app was at a step that did not pass, and what it showed and reported. */
export function diagnosisOf({ evidence: { page, nearest, appErrors = [] } }: StepResult): string[] {
  return [
    ...(page ? [`page: ${page}`] : []),
    ...(nearest ? [`nearest texts: ${nearest.map((text) => `"${text}"`).join(", ")}`] : []),
    ...appErrors,
  ];
}

/** Its name or its file, told apart from its other runs under `--repeat-each`. */
export function withRepeat(label: string, { repeat }: TestResult): string {
  return repeat ? `${label} (repeat ${repeat})` : label;
}
