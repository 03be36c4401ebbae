/** Live progress and the summary, as lines that read the same in a terminal and in a CI log. */
import { printable } from "../core/printable.ts";
import {
  isFlaky,
  type StepResult,
  type SuiteResult,
  type TestResult,
  warningLine,
  warningsIn,
} from "../runner/result.ts";
import type { SuiteEvents } from "../runner/suite.ts";
import { crashLogOf } from "./report.ts";
import {
  actorOf,
  byVerdict,
  explanation,
  formatDuration,
  MARKS,
  stepVerdictOf,
  tally,
  type Verdict,
  verdictOf,
  VERDICTS,
  warningCount,
  withRepeat,
} from "./wording.ts";

const STYLES = {
  failed: 31,
  error: 31,
  incomplete: 33,
  flaky: 33,
  skipped: 2,
  passed: 32,
  bold: 1,
  dim: 2,
};
const CRASH_LINES = 4;
const MOST_LISTED = 10;

/** A test goes on after a false assertion, and an earlier attempt may have failed in another way. */
function otherFailures(test: TestResult): string[] {
  const attempts = [...test.earlier ?? [], test];
  const explained = (isFlaky(test) ? attempts[0] : test).problem?.message;
  const failed = attempts.flatMap(({ steps }) => steps).filter(({ status, problem }) =>
    problem && status !== "skipped" && problem.message !== explained
  );
  return [...Map.groupBy(failed, ({ problem }) => problem!.message)]
    .map(([message, steps]) => `also step ${steps.at(-1)!.id}: ${message}`);
}

export class Terminal {
  constructor(readonly color: boolean, readonly mask: (text: string) => string) {}

  /** With several devices each line starts with its own, since their steps are interleaved. */
  events(
    print: (line: string) => void,
    { tests, devices, brief }: { tests: number; devices: number; brief?: boolean },
  ): SuiteEvents {
    const seen = new Set<string>();
    const say = (device: string | undefined, line: string) =>
      print(devices > 1 ? `${this.#show(`[${device ?? "no device"}]`, "dim")} ${line}` : line);
    const everyStep: SuiteEvents = {
      testStarted: ({ name }, device) => {
        const where = device && devices === 1 ? this.#show(` on ${device}`, "dim") : "";
        say(device, this.#show(name, "bold") + where);
      },
      stepFinished: (step, _, device) => this.#stepLines(step).forEach((it) => say(device, it)),
    };
    return {
      ...!brief && everyStep,
      testFinished: (test) => {
        const { size } = seen.add(withRepeat(test.file, test));
        const count = tests > 1 ? this.#show(`  ${size}/${tests}`, "dim") : "";
        say(test.device, this.#verdictLine(test) + count);
      },
    };
  }

  /** `tests` have relative paths, and `written` names the report files. */
  summary(
    { tests, durationMs, shard, status, notes = [] }: SuiteResult,
    written: string[],
  ): string[] {
    const total = `${tally(tests)} in ${formatDuration(durationMs)}${
      shard ? ` (shard ${shard})` : ""
    }`;
    return [
      ...byVerdict(tests).flatMap(([verdict, group]) => {
        if (verdict === "passed") return [];
        return verdict === "skipped"
          ? this.#notRun(group.filter(({ problem }) => problem))
          : group.flatMap((it) => this.#trouble(it));
      }),
      this.#show(total, status),
      ...this.#warnings(tests.filter((it) => verdictOf(it) === "flaky" || !it.problem)),
      ...this.#notices(tests),
      ...notes.map((note) => this.#show(note, "flaky")),
      ...written.map((path) => this.#show(`report: ${path}`)),
    ];
  }

  /** Why a step failed is left to the summary, so that it is said once. */
  #stepLines(step: StepResult): string[] {
    const { title, status, message, warnings, depth, durationMs } = step;
    const indent = "  ".repeat(Math.min(depth, 8) + 1);
    const outcome = status === "skipped" ? message : formatDuration(durationMs);
    const note = [actorOf(step), outcome].filter(Boolean).join(", ");
    const verdict = stepVerdictOf(step);
    return [
      `${indent}${this.#mark(verdict)} ${this.#show(title)}  ${this.#show(note, "dim")}`,
      ...warnings.map((it) => `${indent}  ${this.#show(`warning: ${it}`, "flaky")}`),
    ];
  }

  #verdictLine(test: TestResult): string {
    const verdict = verdictOf(test);
    const words = `${MARKS[verdict]} ${withRepeat(test.file, test)} ${VERDICTS[verdict]}`;
    return `${this.#show(words, verdict)}  ${this.#show(formatDuration(test.durationMs), "dim")}`;
  }

  #trouble(test: TestResult): string[] {
    const verdict = verdictOf(test);
    const where = [withRepeat(test.file, test), test.device].filter(Boolean).join(" on ");
    const lines = verdict === "flaky"
      ? [`passed on attempt ${test.earlier!.length + 1}, after:`, ...explanation(test.earlier![0])]
      : [...explanation(test), ...crashLogOf(test.problem)?.split("\n", CRASH_LINES) ?? []];
    return [
      `${this.#mark(verdict)} ${this.#show(test.name, "bold")}  ${this.#show(where, "dim")}`,
      ...[...lines, ...otherFailures(test)].map((line) => `    ${this.#show(line)}`),
      "",
    ];
  }

  #warnings(tests: TestResult[]): string[] {
    const lines = tests.flatMap((test) =>
      warningsIn(test).map((it) => `warning: ${test.file}: ${warningLine(it)}`)
    );
    return shortened(lines, warningCount).map((line) => this.#show(line, "flaky"));
  }

  #notices(tests: TestResult[]): string[] {
    const lines = tests.flatMap(({ file, notices = [] }) =>
      notices.map((it) => `note: ${file}: ${it}`)
    );
    return shortened(lines).map((line) => this.#show(line, "dim"));
  }

  #notRun(tests: TestResult[]): string[] {
    const groups = Map.groupBy(tests, ({ problem }) => problem!.message);
    return [...groups].flatMap(([reason, group]) => [
      `${this.#mark("skipped")} ${this.#show(reason)}`,
      ...shortened(group.map(({ file }) => file)).map((line) => `    ${this.#show(line)}`),
      "",
    ]);
  }

  #mark(verdict: Verdict): string {
    return this.#show(MARKS[verdict], verdict);
  }

  /** All text passes through here, so none of it can drive the terminal or forge a line. */
  #show(text: string, style?: keyof typeof STYLES): string {
    const plain = printable(this.mask(text).replace(/[\t\r\n]+/g, " "));
    return this.color && style ? `\x1b[${STYLES[style]}m${plain}\x1b[0m` : plain;
  }
}

function shortened(lines: string[], counted: (count: number) => string = String): string[] {
  const rest = lines.length - MOST_LISTED;
  return rest > 0 ? [...lines.slice(0, MOST_LISTED), `and ${counted(rest)} more`] : lines;
}
