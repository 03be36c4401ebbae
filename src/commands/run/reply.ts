/** A suite's result as the envelope: short where all went well. */
import { Failure } from "../../core/failure.ts";
import { relative, resolve } from "../../core/path.ts";
import {
  failingStep,
  isFlaky,
  reasonOf,
  type StepResult,
  type SuiteResult,
  type TestResult,
  warningLine,
  warningsIn,
} from "../../runner/result.ts";
import type { Reply } from "../verb.ts";
import type { Published } from "./publish.ts";

function diagnosisData({ evidence: { page, nearest, appErrors } }: StepResult) {
  return { page, nearest, app_errors: appErrors };
}

function stepData(step: StepResult, cwd: string) {
  const { id, status, message, warnings, problem, evidence, artifacts, at } = step;
  const shown = (path: string | undefined) => path && relative(cwd, path);
  const trouble = problem && status !== "skipped" && {
    code: problem.code,
    file: at.file,
    line: at.line,
    screenshot: shown(evidence.after),
    ...diagnosisData(step),
  };
  return {
    id,
    status,
    message: message || step.title,
    role: step.role,
    device: step.device,
    ...trouble,
    ...step.data,
    warnings: warnings.length > 0 ? warnings : undefined,
    artifacts: artifacts &&
      Object.fromEntries(Object.entries(artifacts).map(([role, path]) => [role, shown(path)])),
  };
}

function hookData({ name, status, problem, steps }: TestResult, cwd: string) {
  return { name, status, error: problem?.message, steps: steps.map((it) => stepData(it, cwd)) };
}

/** The steps that passed are left out, but their warnings are not. */
function briefData(test: TestResult, cwd: string, isAlone: boolean) {
  const whole = testData(test, cwd, isAlone);
  const steps = whole.steps.filter((step) => step.status !== "passed" && step.status !== "skipped");
  const warnings = warningsIn(test).map(warningLine);
  const dropped = test.problem ? [] : ["name", "device", "run_id"];
  // The data of a lone test stands at the top.
  if (isAlone) dropped.push(...Object.keys(test.data ?? {}).filter((key) => key !== "status"));
  return {
    ...whole,
    ...Object.fromEntries(dropped.map((key) => [key, undefined])),
    warnings: warnings.length > 0 ? warnings : undefined,
    steps: steps.length > 0 ? steps : undefined,
  };
}

function testData(test: TestResult, cwd: string, isAlone: boolean) {
  const { file, name, repeat, status, device, problem, warnings, notices, earlier, video } = test;
  return {
    file,
    name,
    repeat,
    ...test.data,
    status,
    duration_ms: test.durationMs,
    device,
    roles: test.roles,
    // An outline is too long to give twice.
    ...(isAlone && { state: undefined }),
    flaky: isFlaky(test) || undefined,
    attempts: earlier && earlier.length + 1,
    earlier_failures: earlier?.map(reasonOf),
    error: problem && { code: problem.code, message: reasonOf(test) },
    video: video && relative(cwd, resolve(cwd, video)),
    on_failure: test.hooks?.map((hook) => hookData(hook, cwd)),
    warnings: warnings.length > 0 ? warnings : undefined,
    notices,
    steps: test.steps.map((step) => stepData(step, cwd)),
  };
}

interface ReplyOptions extends Published {
  ignored?: string[];
  brief?: boolean;
  /** The reader gets the summary, which has the warnings and the notes. */
  readsSummary?: boolean;
}

/** Throws when the suite has not passed. A lone test's own data also stands at the top. */
export function suiteReply(
  suite: SuiteResult,
  cwd: string,
  { human, more, isWatched, ignored = [], brief, readsSummary }: ReplyOptions,
): Reply {
  const { status, tests } = suite;
  const count = (status: string) => tests.filter((test) => test.status === status).length;
  const counts = [
    ...["passed", "failed", "error", "incomplete", "skipped"].map((
      status,
    ) => [status, count(status)]),
    ["flaky", tests.filter(isFlaky).length],
    ["warnings", tests.flatMap(warningsIn).length],
  ];
  const devices = [...new Set(tests.flatMap(({ device }) => device ?? []))];
  const data = {
    status,
    ...(tests.length === 1 ? tests[0].data : {}),
    counts: Object.fromEntries(counts.filter(([, n]) => n !== 0)),
    duration_ms: suite.durationMs,
    device: devices.length === 1 ? devices[0] : undefined,
    ...more,
    notes: suite.notes,
    ignored: ignored.length > 0 ? ignored : undefined,
    tests: tests.map((test) => (brief ? briefData : testData)(test, cwd, tests.length === 1)),
  };
  if (status === "passed" || status === "skipped") {
    return { data, human, hint: doubtsOf(readsSummary ? { tests: [] } : suite, ignored) };
  }
  throw failureOf(suite, cwd, isWatched).with({ data, human });
}

/** What a reader of "passed" would be wrong to assume. */
function doubtsOf(
  { tests, notes = [] }: Pick<SuiteResult, "tests" | "notes">,
  ignored: string[],
): string | undefined {
  const flaky = tests.filter(isFlaky).length;
  const [first, ...others] = tests.flatMap((test) =>
    warningsIn(test).map((it) => `${test.file}: ${warningLine(it)}`)
  );
  return [
    ...notes,
    flaky > 0 && `${flaky} passed only on a retry.`,
    first &&
    `Warning in ${first.replace(/\.$/, "")}${
      others.length > 0 ? ` (and ${others.length} more)` : ""
    }.`,
    ignored.length > 0 && `Ignored, since they are not tests: ${ignored.slice(0, 5).join(", ")}` +
      (ignored.length > 5 ? ` and ${ignored.length - 5} more.` : "."),
  ].filter(Boolean).join(" ") || undefined;
}

/** By now the device may be closed, or in another test: the evidence is the screen to look at. */
function hintOf(test: TestResult, cwd: string, isWatched: boolean): string {
  const [{ hint }, step] = [test.problem!, failingStep(test)];
  const { outline, after } = step?.evidence ?? {};
  const places = [!isWatched && outline && "error.details.outline", after && relative(cwd, after)];
  if (hint !== "mauto observe" || !step || !places.some(Boolean)) return hint;
  return `See the screen at step ${step.id} in ${places.filter(Boolean).join(" or ")}.`;
}

function failureOf({ status, tests }: SuiteResult, cwd: string, isWatched: boolean): Failure {
  const test = tests.find((it) => it.problem?.code === "CANCELLED") ??
    tests.find((it) => it.status === status) ?? tests.find((it) => it.problem)!;
  const { code, kind, details } = test.problem!;
  const message = reasonOf(test);
  const step = failingStep(test);
  const place = step ? `${step.at.file}:${step.at.line}: step ${step.id}: ` : "";
  const others = tests.filter((it) => it !== test && it.problem).length;
  const whole = `${place || message.includes(test.file) ? place : `${test.file}: `}${message}` +
    (others > 0 ? ` (${others} more did not pass)` : "");
  const evidence = step && { step: step.id, outline: step.evidence.outline, log: step.log };
  const options = {
    hint: hintOf(test, cwd, isWatched),
    afterSummary: `${test.file}${others > 0 ? ` and ${others} more` : ""} did not pass`,
    details: { ...evidence, ...details, ...step && diagnosisData(step) },
  };
  if (status !== "failed" || code === "APP_CRASHED") {
    return new Failure(code, whole, { ...options, kind });
  }
  return new Failure("TEST_FAILED", whole, {
    ...options,
    details: { cause: code, ...options.details },
  });
}
