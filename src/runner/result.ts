/** What a run produces. Plain data, from which every report is made. */
import type { ErrorBody } from "../core/envelope.ts";
import type { Point, Rect, Size } from "../core/geometry.ts";
import { relative } from "../core/path.ts";
import type { Position } from "../parsing/position.ts";
import type { Diff } from "../screen/diff.ts";

export type StepStatus = "passed" | "failed" | "skipped" | "error" | "needs_agent";

/**
 * A `skipped` test with a problem was never run: its device was lost, or the run was interrupted.
 * One without a problem had every step skipped.
 */
export type TestStatus = "passed" | "failed" | "error" | "incomplete" | "skipped";

export interface Problem extends ErrorBody {
  hint: string;
}

/** Kept for a step that did not pass, and for every step when a report wants it. Paths are absolute. */
export interface Evidence {
  before?: string;
  after?: string;
  /** In touch units, as is `target`. The images may have more pixels. */
  screenSize?: Size;
  target?: { element: string; bounds: Rect; at?: Point };
  outline?: string;
  changed?: Diff;
  /** The page's URL, the activity or the app. Only a step that did not pass has these three. */
  page?: string;
  /** The texts on screen that are most like the one sought. */
  nearest?: string[];
  /** What the app reported during the step and the action before it, the likeliest cause first. */
  appErrors?: string[];
}

export interface StepResult {
  id: string;
  kind: string;
  title: string;
  at: Position;
  /** A block's entry is followed by its steps', one deeper. */
  depth: number;
  status: StepStatus;
  message: string;
  /** In a test with roles: who did it, and on which device. */
  role?: string;
  device?: string;
  /** False for a step that the run never reached, or whose block was skipped. */
  started: boolean;
  durationMs: number;
  /** When it began in the test's video. */
  videoMs?: number;
  attempts: number;
  warnings: string[];
  /** Set on the step that raised it, not on the blocks around it; also when it was passed over. */
  problem?: Problem;
  /** It changed the device, or may have. */
  sent?: boolean;
  /** What it waited for and sent. */
  log: string[];
  evidence: Evidence;
  /** Files by role, such as `baseline`, `current` and `diff`. Paths are absolute. */
  artifacts?: Record<string, string>;
  /** More for the reply, in snake_case. */
  data?: Record<string, unknown>;
}

export interface TestResult {
  /** Relative to the caller's directory. */
  file: string;
  name: string;
  format?: string;
  tags: string[];
  properties?: Record<string, string>;
  device?: string;
  platform?: string;
  /** Device ids by role. `device` is that of the first. */
  roles?: Record<string, string>;
  status: TestStatus;
  /** ISO 8601. */
  startedAt: string;
  durationMs: number;
  steps: StepResult[];
  /** Why it did not pass. */
  problem?: Problem;
  /** Doubts about the verdict, besides those of its steps. */
  warnings: string[];
  /** What is worth knowing and casts no doubt on the verdict, such as a helper that was installed. */
  notices?: string[];
  /** The attempts before this one, with `--retries`. A pass after any is flaky. */
  earlier?: TestResult[];
  /** Which of its runs this is, from 1, with `--repeat-each`. */
  repeat?: number;
  /** The path of its video, with `--video`. */
  video?: string;
  /** What ran because it failed. These have no say in its verdict. */
  hooks?: TestResult[];
  /** More for the reply, in snake_case. */
  data?: Record<string, unknown>;
}

export interface SuiteResult {
  status: TestStatus;
  startedAt: string;
  durationMs: number;
  /** In the order in which they were given. */
  tests: TestResult[];
  /** `I/N`. */
  shard?: string;
  /** `COUNT:DIGEST` of all the files that the shards were dealt from. */
  dealtFrom?: string;
  /** What a reader should know of the run as a whole, and changes no verdict. */
  notes?: string[];
}

export function isFlaky({ status, earlier }: TestResult): boolean {
  return status === "passed" && (earlier?.length ?? 0) > 0;
}

/** The step that made the test what it is: the one that raised its problem. */
export function failingStep({ steps, problem }: TestResult): StepResult | undefined {
  return steps.find((step) =>
    step.status !== "skipped" && step.problem?.message === problem?.message && problem
  );
}

/** Its problem's message, with the likeliest cause among the app's own errors. */
export function reasonOf(test: TestResult): string {
  const { message = "", code } = test.problem ?? {};
  const errors = failingStep(test)?.evidence.appErrors ?? [];
  if (code === "APP_CRASHED" || errors.length === 0) return message;
  // An exception is often only what the app made of a request that failed, or of a form it refused.
  const first = (label: string) => errors.find((it) => it.startsWith(label));
  const causes = new Set([errors[0], first("failed request") ?? first("on screen") ?? errors[0]]);
  return `${message.replace(/\.$/, "")}. The app reported: ${[...causes].join("; ")}`;
}

/** All of a test's warnings, a step's with the step. */
export function warningsIn({ steps, warnings }: TestResult): { text: string; step?: StepResult }[] {
  return [
    ...steps.flatMap((step) => step.warnings.map((text) => ({ text, step }))),
    ...warnings.map((text) => ({ text })),
  ];
}

/** An optional step that found nothing to do is no doubt, since the test provides for it. */
export function doubtsOf({ status, message, warnings }: StepResult): string[] {
  return warnings.filter((text) => status !== "skipped" || text !== message);
}

export function addNotice(test: TestResult, ...notices: string[]): void {
  if (notices.length > 0) (test.notices ??= []).push(...notices);
}

/** A suite in which nothing ran, or something did not, has not passed. */
export function statusOfSuite(tests: TestResult[]): SuiteResult["status"] {
  const has = (status: TestStatus) => tests.some((test) => test.status === status);
  if (has("error") || tests.length === 0) return "error";
  if (has("failed")) return "failed";
  if (tests.some(({ status, problem }) => status === "skipped" && problem)) return "error";
  if (has("incomplete")) return "incomplete";
  return has("passed") ? "passed" : "skipped";
}

export function blankResult(
  test:
    & { path: string; name: string }
    & Partial<Pick<TestResult, "format" | "tags" | "properties">>,
  cwd: string,
): TestResult {
  const { name, format, tags = [], properties } = test;
  const file = relative(cwd, test.path);
  const startedAt = new Date().toISOString();
  return {
    file,
    name,
    format,
    tags,
    properties,
    status: "skipped",
    startedAt,
    durationMs: 0,
    steps: [],
    warnings: [],
  };
}

export function blankStep(
  { id, kind, title, at }: Pick<StepResult, "id" | "kind" | "title" | "at">,
  depth = 0,
): StepResult {
  const outcome = {
    status: "passed",
    message: "",
    started: false,
    durationMs: 0,
    attempts: 0,
  } as const;
  return { id, kind, title, at, depth, ...outcome, warnings: [], log: [], evidence: {} };
}

export function warningLine({ text, step }: { text: string; step?: StepResult }): string {
  return step ? `step ${step.id}: ${text}` : text;
}
