/** Many tests on many devices: one work queue, and every test accounted for. */
import { clock } from "../core/clock.ts";
import { Failure, toFailure } from "../core/failure.ts";
import { fileNameFor, join, stem } from "../core/path.ts";
import type { DeviceRequest } from "../device/lease.ts";
import { type Context, inScopeOf } from "./context.ts";
import { expectedDurations, keepDurations } from "./durations.ts";
import type { EvidenceLevel } from "./evidence.ts";
import { EvidenceStore } from "./evidence_store.ts";
import type { FailureHook } from "./failure_hooks.ts";
import {
  blankResult,
  statusOfSuite,
  type StepResult,
  type SuiteResult,
  type TestResult,
} from "./result.ts";
import { RoleWorkers } from "./role_workers.ts";
import { runTest } from "./run_test.ts";
import { isRetried } from "./retry.ts";
import type { RunOptions, Test } from "./test.ts";
import { problemOf } from "./verdict.ts";
import type { VideoMode } from "./video.ts";
import { runAloneHint } from "./waiting_screen.ts";
import { Worker } from "./worker.ts";

/** A file to run: compiled, or with the reason why it could not be. */
export type SuiteEntry =
  | Runnable
  | { path: string; refused: Failure };

interface Runnable {
  test: Test;
  /** Tests with one chain run in order, and stop at a failure. */
  chain?: string;
  /** Which of the test's runs this is, from 1. */
  repeat?: number;
}

export function pathOf(entry: SuiteEntry): string {
  return "test" in entry ? entry.test.path : entry.path;
}

export interface SuiteEvents {
  testStarted?(test: Test, device: string | undefined): void;
  stepFinished?(step: StepResult, test: Test, device: string | undefined): void;
  testFinished?(result: TestResult): void;
}

export interface Suite {
  entries: SuiteEntry[];
  /** One worker each. A request without an id is the usual choice of device. */
  devices: DeviceRequest[];
  /** Device ids by role, from `--role`. */
  roles?: Record<string, string>;
  options: RunOptions;
  /** Without it, a new folder in the workspace, which is pruned in its turn. */
  outputDir?: string;
  evidence: EvidenceLevel;
  video?: VideoMode;
  onFailure?: FailureHook;
  /** Opened before each test. */
  url?: string;
  /** A browser's storage is cleared between tests, also without `url`. */
  isolated?: boolean;
  retries?: number;
  /** No test starts after one has failed for good. */
  failFast?: boolean;
  /** Every test runs on every device. */
  onEach?: boolean;
  /** Keep the given order, though longest first would finish sooner. */
  inOrder?: boolean;
  events?: SuiteEvents;
}

interface Job extends Runnable {
  only?: Worker;
  /** The latest attempt. */
  result?: TestResult;
  number: number;
}

/** Throws only before the first test, when a device cannot be had. */
export async function runSuite(context: Context, suite: Suite): Promise<SuiteResult> {
  const startedAt = new Date().toISOString();
  const began = clock.now();
  const tests = suite.entries.flatMap((entry) => "test" in entry ? [entry.test] : []);
  const needy = tests.filter((test) => !hasOwnDevice(test, suite));
  const workers = needy.length === 0 ? [] : await acquireWorkers(context, suite, needy);

  let number = 0;
  const slots = suite.entries.flatMap((entry): (Job | TestResult)[] => {
    if ("refused" in entry) return [refusedResult(entry, context.cwd)];
    const each = suite.onEach && !hasOwnDevice(entry.test, suite);
    const places = each ? workers.filter((worker) => worker.suits(entry.test)) : [];
    return (places.length > 0 ? places : [undefined]).map((only) => ({
      ...entry,
      only,
      number: ++number,
    }));
  });
  const jobs = slots.filter((slot) => "test" in slot);
  const store = new EvidenceStore(context.workspace, suite.outputDir);
  const run = new SuiteRun(context, suite, store, workers, jobs);
  await run.all();

  const results = slots.map((slot) => "test" in slot ? slot.result ?? run.notRun(slot) : slot);
  const status = statusOfSuite(results);
  // An unfinished run is resumed, or looked at, on the screen where it stopped.
  const paused = results.some((it) => it.status === "incomplete");
  const [storeNotes] = await Promise.all([
    store.close({ paused }),
    paused || Promise.allSettled(workers.map((worker) => worker.release())),
  ]);
  const passed = jobs.filter(({ result }) => result?.status === "passed");
  if (jobs.length > 1) {
    await keepDurations(
      context.workspace,
      passed.map((it) => [it.test.path, it.result!.durationMs]),
    );
  }
  const notes = [...workers.flatMap(({ choice }) => choice.notice ?? []), ...storeNotes];
  return { status, startedAt, durationMs: Math.round(clock.now() - began), tests: results, notes };
}

/** For the reports of a run that never began. */
export function suiteNotRun(entries: SuiteEntry[], why: Failure, cwd: string): SuiteResult {
  const problem = problemOf(why.with({}, `Not run: ${why.message}`));
  const tests = entries.map((entry): TestResult =>
    "refused" in entry
      ? refusedResult(entry, cwd)
      : { ...blankResult(entry.test, cwd), status: "error", problem }
  );
  return { status: "error", startedAt: new Date().toISOString(), durationMs: 0, tests };
}

function refusedResult({ path, refused }: { path: string; refused: Failure }, cwd: string) {
  const result = blankResult({ path, name: stem(path) }, cwd);
  return { ...result, status: "error", problem: problemOf(refused) } satisfies TestResult;
}

export function hasOwnDevice(test: Test, { options }: Pick<Suite, "options">): boolean {
  if (test.roles) return true;
  return !options.deviceNamed && (test.deviceless === true || test.ownDevice !== undefined);
}

async function acquireWorkers(
  context: Context,
  { devices }: Suite,
  tests: Test[],
): Promise<Worker[]> {
  const platforms = new Set(tests.flatMap((test) => test.platforms ?? [undefined]));
  const [platform] = platforms.size === 1 ? platforms : [];
  const workers: Worker[] = [];
  for (const request of devices) {
    workers.push(await Worker.acquire(context, request, platform));
  }
  return workers;
}

class SuiteRun {
  #waiting: Job[];
  #brokenChains = new Set<string>();
  #hasFailedFast = false;
  /** By device. */
  #lastResults = new Map<string, TestResult>();

  constructor(
    readonly context: Context,
    readonly suite: Suite,
    readonly store: EvidenceStore,
    readonly workers: Worker[],
    jobs: Job[],
  ) {
    const expected = expectedDurations(context.workspace);
    const longestFirst = workers.length > 1 && !suite.inOrder;
    this.#waiting = longestFirst
      ? jobs.toSorted((a, b) => expected(b.test) - expected(a.test))
      : [...jobs];
  }

  async all(): Promise<void> {
    // A lost device hands tests back, perhaps after the others have found the queue empty.
    while (this.workers.some((worker) => this.#next(worker, { peek: true }))) {
      await Promise.all(this.workers.map(async (worker, index) => {
        try {
          for (let job; (job = this.#next(worker));) await this.#run(job, worker, index);
        } finally {
          worker.unlock();
        }
      }));
    }
    for (let job; (job = this.#take(this.#isApart));) await this.#runOnOwnDevice(job);
  }

  #isApart = (job: Job): boolean => hasOwnDevice(job.test, this.suite);

  #run(job: Job, worker: Worker, index: number): Promise<void> {
    // To wait for several devices while holding one could deadlock.
    if (job.test.roles) worker.unlock();
    return this.#isApart(job) ? this.#runOnOwnDevice(job) : this.#attempt(job, worker, index);
  }

  #next(worker: Worker, how?: { peek: boolean }): Job | undefined {
    const fits = (job: Job) =>
      this.#isApart(job)
        ? !!this.suite.inOrder
        : worker.suits(job.test) && (job.only ?? worker) === worker;
    return worker.lost ? undefined : this.#take(fits, how);
  }

  #take(fits: (job: Job) => boolean, { peek = false } = {}): Job | undefined {
    if (this.context.signal.aborted || this.#hasFailedFast) return;
    const at = this.#waiting.findIndex((job) =>
      fits(job) && !this.#brokenChains.has(job.chain ?? "")
    );
    if (at < 0) return;
    return peek ? this.#waiting[at] : this.#waiting.splice(at, 1)[0];
  }

  async #attempt(job: Job, worker: Worker | RoleWorkers | undefined, index = 0): Promise<void> {
    const { context, store } = this;
    const { evidence, video, onFailure, events, retries = 0 } = this.suite;
    const { test, repeat } = job;
    const options = { ...this.suite.options, ...test.resumesStrict && { strict: true } };
    const secrets = test.secrets ?? context.host.secrets.forTest();
    secrets.takeOver(test.path);
    for (const url of [this.suite.url, options.baseUrl, test.address]) {
      secrets.addCredentialsIn(url);
    }
    const earlier = job.result
      ? [...job.result.earlier ?? [], { ...job.result, earlier: undefined }]
      : test.resumesAfter ?? [];
    const folder = `${job.number}-${fileNameFor(test.name)}${
      earlier.length ? `-try${earlier.length + 1}` : ""
    }`;
    const attempt = {
      context: inScopeOf(context, secrets),
      options,
      evidence,
      store,
      video,
      onFailure,
      earlier,
      worker: index,
      outputDir: join(store.folder, folder),
      onStep: (step: StepResult) => events?.stepFinished?.(step, test, worker?.id),
    };
    if (worker) this.#displacePaused(worker.id);
    events?.testStarted?.(test, worker?.id);
    const { result, touched } = worker
      ? await worker.run(test, attempt, this.suite)
      : { result: await runTest(test, attempt), touched: true };
    // A resume that could not start has left the run paused.
    const waits = result.status === "incomplete" ||
      (test.resumesOn !== undefined && result.status === "error" && !touched);
    if (waits) secrets.pause(test.path);

    const hasOthers = this.workers.some((it) => !it.lost && it.suits(test) && !job.only);
    // A check that failed before the device was lost is a verdict, which no other may overrule.
    const undecided = result.status === "error" && !touched;
    if (worker?.lost && undecided && hasOthers) return void this.#waiting.unshift(job);
    job.result = { ...result, repeat, ...earlier.length > 0 && { earlier } };
    if (worker) this.#lastResults.set(worker.id, job.result);
    if (earlier.length < retries && isRetried(result, options)) this.#waiting.unshift(job);
    else this.#settle(job, job.result);
    events?.testFinished?.(job.result);
  }

  /** The commands that a paused test has given are for a screen that is about to go. */
  #displacePaused(device: string): void {
    const result = this.#lastResults.get(device);
    if (result?.status !== "incomplete") return;
    // A plan can go on with a warning, unless the run is strict.
    if (result.format !== "scenario" && !this.suite.options.strict) return;
    const hint = `The next test has used the device. ${runAloneHint(result.file)}`;
    result.problem &&= { ...result.problem, hint };
  }

  /** For a job that gets no further attempt. */
  #settle({ chain }: Job, result: TestResult): void {
    if (result.problem && chain) this.#brokenChains.add(chain);
    const hasFailed = result.status === "failed" || result.status === "error";
    if (this.suite.failFast && hasFailed) this.#hasFailedFast = true;
  }

  async #runOnOwnDevice(job: Job): Promise<void> {
    const { context } = this;
    try {
      if (job.test.roles) return await this.#runWithRoles(job);
      if (!job.test.ownDevice) return await this.#attempt(job, undefined);
      const own = await job.test.ownDevice();
      try {
        const worker = await Worker.acquire(context, { ...this.suite.devices[0], id: own.id });
        await this.#attempt(job, worker).finally(() => worker.unlock());
        await (own.stop ? context.host.devices.release(worker.choice.state) : worker.release());
      } finally {
        await own.stop?.();
      }
    } catch (error) {
      const problem = problemOf(toFailure(error));
      job.result = { ...blankResult(job.test, context.cwd), status: "error", problem };
      this.#settle(job, Object.assign(job.result, { repeat: job.repeat }));
    }
  }

  async #runWithRoles(job: Job): Promise<void> {
    const workers = await RoleWorkers.acquire(this.context, job.test, this.suite, this.workers);
    await this.#attempt(job, workers);
    if (job.result?.status !== "incomplete") await workers.release();
  }

  notRun({ test, chain, repeat, only }: Job): TestResult {
    const result = { ...blankResult(test, this.context.cwd), repeat, device: only?.id };
    const skipped = (failure: Failure, why: string) => ({
      ...result,
      problem: problemOf(failure.with({}, `Not run: ${why}`)),
    });
    if (this.context.signal.aborted) {
      return skipped(new Failure("CANCELLED", ""), "the run was interrupted");
    }
    if (this.#brokenChains.has(chain ?? "")) {
      return skipped(new Failure("TEST_FAILED", ""), "a test that must run before it did not pass");
    }
    if (this.#hasFailedFast) {
      return skipped(new Failure("TEST_FAILED", ""), "--fail-fast stopped the run");
    }
    const lost = this.workers.find((worker) => worker.lost && worker.suits(test));
    if (lost) return skipped(lost.lost!, `${lost.id} was lost (${lost.lost!.message})`);
    const message = `Cannot run ${result.file}: it is for ${test.platforms?.join(" or ")}, and ` +
      `no such device was given`;
    const hint = test.platforms?.includes("chromium") ? "Add --device chromium." : undefined;
    const problem = problemOf(new Failure("DEVICE_NOT_FOUND", message, { hint }));
    return { ...result, status: "error", problem };
  }
}
