/** What a format compiles a file to. The runner knows these shapes, and no format. */
import type { NetworkUse } from "../actions/network/listen.ts";
import type { Profile } from "../actions/context.ts";
import type { DeviceSession } from "../actions/session.ts";
import type { Capability } from "../core/driver.ts";
import type { Point, Size } from "../core/geometry.ts";
import type { Element, Platform } from "../core/screen.ts";
import type { SavedCrashWatch } from "../device/crashes.ts";
import type { Device, DeviceLease } from "../device/device.ts";
import type { Secrets } from "../device/secrets.ts";
import type { Position } from "../parsing/position.ts";
import type { Context } from "./context.ts";
import type { StepResult, TestResult } from "./result.ts";

/** The flags of `mauto run` that a format may heed. */
export interface RunOptions {
  /** From `-e KEY=VALUE`. */
  variables: Record<string, string>;
  strict?: boolean;
  failOnFlaky?: boolean;
  /** Renew reference screenshots and baselines. */
  updateReferences?: boolean;
  /** The default wait for an element, in place of the format's own. */
  timeoutMs?: number;
  resume?: boolean;
  runId?: string;
  workflowId?: string;
  resumeToken?: string;
  returnState?: boolean;
  /** Whether the caller named a device. */
  deviceNamed?: boolean;
  platform?: Platform;
  /** Where the test's own site is to be found in this run. */
  baseUrl?: string;
  inclusion?: Inclusion;
}

/** A test's place among those that include each other with `mauto: run`. */
export interface Inclusion {
  /** The real paths of the files around it, the outermost first. Empty for the outermost test. */
  files: string[];
  /** Shared by them all, so that includes which multiply are stopped early. */
  total: { steps: number };
  /** Collects the tests that this one includes, while it is compiled. */
  found?: Test[];
  /** Takes a file of any format. */
  compile: Compiler;
}

export interface Warning {
  code: string;
  /** A JSON pointer, or `file:line:column`. */
  path: string;
  message: string;
  /** The test may check less than it says. A run repeats it, and `validate --strict` fails on it. */
  strict?: boolean;
}

export interface Source {
  /** Absolute. */
  path: string;
  /** As messages and reports name it: relative to the caller's directory. */
  shownAs: string;
  text: string;
}

/** Checks the file and all that it includes, without a device. A fault is `INVALID_FILE`. */
export type Compiler = (source: Source, context: Context, options: RunOptions) => Promise<Test>;

export interface Test {
  path: string;
  name: string;
  format: "scenario" | "argent" | "maestro" | "plan";
  tags: string[];
  warnings: Warning[];
  /** The scope of what it was compiled with, and of what its attempts add. */
  secrets?: Secrets;
  /** For reports. */
  properties?: Record<string, string>;
  /** How many steps it has: the guess at its length until it has been timed. */
  size: number;
  /** It runs only on these. */
  platforms?: Platform[];
  /** The size of a Chromium that is started for it, unless the caller gives one. */
  viewport?: Size;
  /** The app under test, whose crash fails the test. A launch step names it too. */
  app?: string;
  /** The first web address that it opens, if its file tells. That is its site. */
  address?: string;
  /** On these it runs with the system's animations off, as its folder's config asks. */
  withoutAnimations?: Platform[];
  /** How its actions wait and judge. */
  profile: Profile;
  /** The names in its `as` steps, in the order of the file. Absent if it has none. */
  roles?: string[];
  /** What its `mauto:` steps will want of the app's requests. */
  network?: NetworkUse[];
  /** It has no step that needs a device. */
  deviceless?: boolean;
  /** The device to use when the caller names none, which the test may have to start. */
  ownDevice?(): Promise<{ id: string; stop?(): Promise<void> }>;
  /** Set if it goes on with a paused run: the device on which that stopped. */
  resumesOn?: string;
  /** That run was strict. */
  resumesStrict?: boolean;
  /** That run was a retry, after these attempts. */
  resumesAfter?: TestResult[];
  /** New steps, with new state, for each attempt on each device. It sends nothing. */
  prepare(run: TestRun): PreparedTest | Promise<PreparedTest>;
}

export interface PreparedTest {
  steps: Step[];
  /** For a resumed run. A crash that was not in it when the run paused counts against the run. */
  crashWatch?: SavedCrashWatch;
  /**
   * It takes no other test's screen: it has its own still, or else does nothing on the device. A
   * scenario always says, since its retry is none. For other formats `resumesOn` tells.
   */
  isResumedScenario?: boolean;
  /** After every step's needs are checked, before the first step. */
  begin?(): Promise<void>;
  /** The test's own steps for when it has failed. They run before its `always` steps and `end`. */
  onFailure?: { name: string; prepare(variables: Record<string, string>): PreparedTest };
  /**
   * Runs once `begin` was called, also after a failure or Ctrl-C: `run.device` then has a new
   * signal. Evidence is on disk by now. It may amend the result.
   */
  end?(result: TestResult): Promise<void>;
}

export interface TestRun {
  context: Context;
  options: RunOptions;
  /** Throws for a `deviceless` test that was given none. Do not keep it: ask at each use. */
  readonly device: Device;
  /** The same holds for this. In a step, it reports to that step's result. */
  readonly session: DeviceSession;
  /** This attempt's own folder. It is made by the first write. */
  outputDir: string;
  /** Which of the suite's devices this is, from 0. */
  worker: number;
  /** The attempts before this one, with `--retries`. */
  earlier: TestResult[];
  /** The results so far, in order. */
  results: readonly StepResult[];
  /** A step's warnings, with those of the steps of a test that it included. */
  warningsOf(step: StepResult): string[];
}

export interface StepRun extends TestRun {
  /** The step's own entry. Set `message`, `data` or `artifacts`, or add to `warnings`. */
  result: StepResult;
  /** Says which element the step rests on, for the report. An action does so by itself. */
  showTarget(target: Element & { at?: Point }): void;
  /** Takes a screenshot in the background. It is taken before the next change leaves. */
  capture(path: string): void;
  /** Runs another test on the same device. Its steps are listed below this one. */
  include(
    test: Test,
    options: RunOptions,
    beforeChange?: DeviceLease["beforeChange"],
  ): Promise<TestResult>;
}

/** Runs as: `when`, then `act`, then `children`. `around` and `retry` enclose the last two. */
export interface Step {
  id: string;
  /** The format's own word for it, such as `tapOn`. */
  kind: string;
  /** For people: `tap "Pay"`. */
  title: string;
  at: Position;
  /** What the driver lacks is refused before the first step of the test. */
  needs?: Capability[];
  /** Refuses, before the first step of the test, what `needs` cannot express. */
  preflight?(run: TestRun): void | Promise<void>;
  /** On any other platform it is skipped with its children, and their needs do not count. */
  platforms?: Platform[];
  /** Gives the reason to skip it and its children, if there is one. */
  when?(run: StepRun): Promise<string | undefined>;
  /** Throws a `Failure`, whose code decides between `failed`, `error` and `needs_agent`. */
  act?(run: StepRun): Promise<void>;
  children?: Step[];
  /** Asked before each round of the children, from 0. Without it there is one round. */
  repeat?(run: StepRun, round: number): Promise<boolean>;
  /** Sets something up, such as a scope of variables, calls `body` once, and takes it down. */
  around?(run: StepRun, body: () => Promise<void>): Promise<void>;
  /** Called once its own status is known, however it ended, unless it never started. */
  after?(run: StepRun): void;
  /**
   * Only a `failed` attempt is repeated, and only one that sent nothing, unless the author asked
   * for the actions to be made again (`resend`). `own` leaves the children out of it.
   */
  retry?: { attempts: number; backoffMs: number; resend?: boolean; own?: boolean };
  /**
   * What `failed` does: `stop` the test (the default), `continue` it though it has failed, or pass
   * over the step as `skipped`, with a warning for `warn`. A crash or an `error` always stops it.
   */
  onFailure?: "stop" | "continue" | "skip" | "warn";
  /** It only prepares, cleans up or prints, so it does not count as having tested something. */
  setUp?: boolean;
  /** It runs even after the test has stopped, as an end hook does, unless the device is lost. */
  always?: boolean;
  /** Its own part was done by the run that is being resumed, and is listed but not run again. */
  done?: Pick<StepResult, "status" | "message"> & Partial<StepResult>;
}

/** The warnings of a file that a run does not repeat by itself. */
export function adviceIn(warnings: Warning[]): string[] {
  return warnings.filter(({ strict }) => !strict).map(({ path, message }) => `${path}: ${message}`);
}
