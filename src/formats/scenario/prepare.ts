/** A scenario's steps and assertions as the runner's steps, with what comes before and after. */
import { needKey } from "../../actions/keys.ts";
import { Failure, toFailure } from "../../core/failure.ts";
import { relative } from "../../core/path.ts";
import { savedCrashWatch } from "../../device/crashes.ts";
import type { Device } from "../../device/device.ts";
import { MASK } from "../../device/secrets.ts";
import { type Checkpoint, flagsToKeep } from "../../runner/checkpoints.ts";
import type { TestResult } from "../../runner/result.ts";
import { idsOfRoles } from "../../runner/roles.ts";
import type { PreparedTest, Step, StepRun, TestRun } from "../../runner/test.ts";
import { noteWaiting, screenIsGone } from "../../runner/waiting_screen.ts";
import { reserveRunId, runFolder, setEarlierRunAside } from "../../workspace/result_store.ts";
import { CHANGES } from "./actions.ts";
import { resumeCommand } from "./agent_request.ts";
import { keepTexts, runAssertion } from "./assertions.ts";
import { whySkipped } from "./conditions.ts";
import type { StepContext } from "./lookup.ts";
import { type RunEntry, writeOutcome } from "./outcome.ts";
import { hashOf, type Paused, type RunNotes } from "./paused.ts";
import { preconditionsOf } from "./preconditions.ts";
import type { Replay } from "./replay.ts";
import { expectedOf, type ScenarioAssertion, type ScenarioStep } from "./scenario.ts";
import { namesIn, type Variables } from "./variables.ts";
import { CHECKS } from "./waits.ts";
import { SEMANTIC_BUTTONS, valueOf } from "./warnings.ts";

const HANDLERS = { ...CHANGES, ...CHECKS };
const RETRY = { max_attempts: 2, backoff_ms: 1000 };

/** The call that last ran a scenario on a device, by its signal. */
const lastCallState = (): { signal?: AbortSignal } => ({});

/** By scenario file, the variables of the run that waits. Its note on disk has no secrets. */
const waitingState = () => new Map<string, Variables>();

/** The runner gives one result for each, in this order. */
type BuiltStep = Omit<RunEntry, "result"> & { built: Step };

class StepBuilder {
  readonly order: BuiltStep[] = [];
  #assertions: Map<string, [number, ScenarioAssertion][]>;
  #captures: Set<string | undefined>;

  constructor(readonly replay: Replay) {
    const { scenario, steps } = replay.file;
    this.#assertions = Map.groupBy(scenario.assertions.entries(), ([, it]) => it.after_step);
    this.#captures = new Set(
      steps.flatMap(({ step }) => replay.file.verbSteps.get(step)?.captures ?? step.capture_to),
    );
  }

  /** Runs `work`, and takes the step's screenshot if it is wanted or the step did not pass. */
  #shot<T>(
    name: string,
    { always, ...more }: { always?: boolean } & Pick<StepContext, "optional" | "attempts">,
    work: (context: StepContext) => Promise<T>,
  ) {
    return async (run: StepRun): Promise<T> => {
      const { replay } = this;
      const screenshot = replay.screenshotPath(name);
      try {
        const value = await work({ replay, run, screenshot, ...more });
        if (always) run.capture(screenshot);
        return value;
      } catch (error) {
        const { kind } = toFailure(error);
        if (["test_failed", "target_not_found", "incomplete"].includes(kind)) {
          run.capture(screenshot);
        }
        throw error;
      } finally {
        run.result.warnings.push(...replay.variables.takeWarnings());
      }
    };
  }

  #needVariables(names: (string | undefined)[], texts: (string | null | undefined)[]): void {
    const { variables } = this.replay;
    const name = [...names, ...texts.flatMap(namesIn)]
      .find((it) => it && variables.get(it) === undefined && !this.#captures.has(it));
    if (!name) return;
    const hint = variables.isSecret(name)
      ? `Set ${name.toUpperCase()} in the environment.`
      : `Give it with -e ${name}=VALUE.`;
    throw new Failure("ACTION_REJECTED", `Cannot run: the variable ${name} has no value`, { hint });
  }

  preconditions(follows: boolean): Step[] {
    return preconditionsOf(this.replay, follows).map(({ pointer, act, ...rest }, index) => {
      const id = `precondition_${index + 1}`;
      const built = {
        id,
        at: this.replay.file.at(pointer),
        ...rest,
        setUp: true,
        act: this.#shot(`step_${id}`, {}, async (context) => void await act(context)),
      };
      this.order.push({ built });
      return built;
    });
  }

  steps(steps: ScenarioStep[], list: string, prefix = "step"): Step[] {
    return steps.flatMap((step, index) => {
      const built = this.#step(step, `${list}/${index}`, `${prefix}_${step.id}`);
      const assertions = this.#assertions.get(step.id) ?? [];
      const last = assertions.at(-1)?.[0];
      return [built, ...assertions.map(([at, it]) => this.#assertion(it, at, at === last))];
    });
  }

  #step(step: ScenarioStep, pointer: string, name: string): Step {
    const { replay } = this;
    const { id, action, condition, on_failure, expected_state } = step;
    const optional = step.optional === true || on_failure === "skip";
    const { max_attempts, backoff_ms } = { ...RETRY, ...step.retry_policy };
    const attempts = on_failure === "retry" ? max_attempts : 1;
    const always = replay.capturesEveryStep || step.checkpoint;
    const own = (this.#assertions.get(id) ?? []).map(([, assertion]) => assertion.id);
    let acted = false;
    const built: Step = {
      id,
      kind: action,
      title: step.description,
      at: replay.file.at(pointer),
      // What only some devices are to do must not keep the others from running the rest.
      needs: condition ? undefined : HANDLERS[action].needs,
      preflight: (run) => {
        const texts = [
          step.value,
          step.target,
          step.target_pattern,
          condition?.element_description,
        ];
        this.#needVariables([condition?.variable_name], texts);
        const key = action === "press_button" && !condition && valueOf(step)!.trim();
        const plain = key && namesIn(key).length === 0 &&
          !SEMANTIC_BUTTONS.includes(key.toLowerCase());
        if (plain) needKey(run.device, key.toUpperCase());
        if (!condition) return replay.file.verbSteps.get(step)?.preflight(run.device);
      },
      when: condition && this.#shot(name, {}, (context) => whySkipped(context, step)),
      act: this.#shot(name, { always, optional, attempts }, async (context) => {
        await HANDLERS[action].act(context, step);
        acted = true;
        if (expected_state) replay.unchecked.add(`expected_state of ${id}`);
      }),
      retry: { attempts, backoffMs: backoff_ms, own: true },
      // An optional step may fail to start, but a sub-step that fails is not excused by it.
      get onFailure() {
        return optional && !acted ? "skip" : "stop";
      },
      after({ result }) {
        const lost = assertionsIn(built.children!).concat(own);
        if (result.status !== "skipped" || result.attempts === 0 || lost.length === 0) return;
        // As the step's own message, it fails no strict run: the test provides for the skip.
        result.message = `it was skipped, which leaves ${
          lost.join(", ")
        } unchecked: ${result.message}`;
        result.warnings.push(result.message);
      },
    };
    this.order.push({ built, step });
    built.children = this.steps(step.sub_steps ?? [], `${pointer}/sub_steps`, name);
    return built;
  }

  #assertion(assertion: ScenarioAssertion, index: number, isLast: boolean): Step {
    const { replay } = this;
    const { id, type, after_step, element_description, variable_name, pattern } = assertion;
    const built: Step = {
      id,
      kind: "assert",
      title: assertion.description,
      onFailure: "continue",
      at: replay.file.at(`/assertions/${index}`),
      preflight: () =>
        this.#needVariables(
          type === "value_matches_variable" ? [variable_name] : [],
          [element_description, expectedOf(assertion), pattern],
        ),
      when({ results }) {
        const step = results.findLast((it) => it.id === after_step && it.kind !== "assert");
        const reason = step?.status === "skipped" ? `${after_step} was skipped` : undefined;
        return Promise.resolve(reason);
      },
      act: this.#shot(
        `assertion_${id}`,
        { always: type === "screenshot_match" },
        (context) => runAssertion(context, assertion),
      ),
      after({ device, result: { status } }) {
        const decided = status === "passed" || status === "failed";
        if (isLast && decided) keepTexts(replay, device.state.reads.at(-1)?.screen);
      },
    };
    this.order.push({ built, assertion });
    return built;
  }
}

function assertionsIn(steps: Step[]): string[] {
  return steps.flatMap(({ id, kind, children = [] }) =>
    kind === "assert" ? [id] : assertionsIn(children)
  );
}

/** In a browser a package name stands for the page that is open, as `--url` leaves it. */
async function appOn(device: Device, app: string): Promise<string> {
  const isPage = device.info.platform === "chromium" && !/^[a-z]+:/i.test(app);
  return isPage && device.can("foregroundApp") ? await device.ask("foregroundApp") : app;
}

function pausedAt(
  replay: Replay,
  entries: RunEntry[],
  test: TestResult,
  run: TestRun,
): Omit<Paused, keyof Checkpoint> {
  const at = entries.findIndex(({ result }) => result.status === "needs_agent" && result.problem);
  const done = entries.slice(0, at).map(({ result }) => {
    const { message, attempts, durationMs, artifacts, evidence: { after } } = result;
    const warnings = [...new Set([...result.warnings, ...run.warningsOf(result)])];
    const data = { ...result.data, ...replay.compared.get(result) };
    // A step whose sub-step waits has done its own part.
    const own = result.status === "needs_agent"
      ? { status: "passed", message: "" } as const
      : { status: result.status, message };
    return { ...own, attempts, durationMs, warnings, artifacts, data, evidence: { after } };
  });
  const { runId, app, variables, matched, earlierTexts, unchecked, paused } = replay;
  return {
    runId,
    app,
    done,
    earlier: run.earlier,
    durationMs: test.durationMs + (paused?.durationMs ?? 0),
    assertion: entries[at].assertion?.id,
    insideStep: entries[at].result.data?.included ? entries[at].step?.id : undefined,
    captured: [...variables.captured],
    matched: [...matched],
    unchecked: [...unchecked],
    earlierTexts: [...earlierTexts],
    resume: resumeCommand(replay, run),
  };
}

function recallVariables({ variables, file }: Replay, earlier: Variables | undefined): void {
  if (earlier) return variables.inherit(earlier);
  const [lost] = [...variables.captured].find(([, value]) => value.includes(MASK)) ?? [];
  if (!lost) return;
  const message =
    `Cannot resume ${file.shownAs}: ${lost} held a secret, which was lost when the daemon stopped`;
  throw new Failure("WORKFLOW_NOT_FOUND", message, { hint: "Run the scenario from its start." });
}

/** A judgement of the screen at the pause still counts. Nothing else is done on another test's. */
function refuseWhatRemains(order: BuiltStep[], paused: Paused, { file }: Replay): void {
  const refuse = () => Promise.reject(screenIsGone("go on", file.shownAs, paused));
  const [stoppedAt, ...later] = order.slice(paused.done.length);
  for (const { built } of paused.judgement ? later : [stoppedAt, ...later]) {
    Object.assign(built, { when: undefined, act: refuse });
  }
}

export function prepareScenario(replay: Replay, notes: RunNotes, run: TestRun): PreparedTest {
  const { paused, context, options } = replay;
  const { id } = run.device.info;
  if (paused && paused.device !== id) {
    const message = `Cannot resume on ${id}: the run stopped on ${paused.device}`;
    throw new Failure("WORKFLOW_IDENTITY_MISMATCH", message, { hint: paused.resume });
  }
  if (options.runId) runFolder(context.workspace, options.runId);
  const waiting = run.device.state.get(waitingState);
  if (paused) recallVariables(replay, waiting.get(notes.key));
  const lastCall = run.device.state.get(lastCallState);
  // An included scenario goes on from where the test around it has got to.
  const isIncluded = (options.inclusion?.files.length ?? 0) > 0;
  const follows = paused
    ? paused.follows === true
    : !isIncluded && lastCall.signal === context.signal;
  const builder = new StepBuilder(replay);
  const steps = [
    ...builder.preconditions(follows),
    ...builder.steps(replay.file.scenario.steps, "/steps"),
  ];
  paused?.done.forEach((done, at) =>
    Object.assign(builder.order[at].built, { done, preflight: undefined })
  );
  if (paused?.displacedBy) refuseWhatRemains(builder.order, paused, replay);
  let earlier: string | undefined;

  return {
    steps,
    crashWatch: paused?.crashWatch,
    isResumedScenario: paused !== undefined,
    async begin() {
      // From here on the note is out of date, and going by it again would repeat a change.
      await notes.removePaused();
      waiting.delete(notes.key);
      lastCall.signal = context.signal;
      replay.runId = paused?.runId ?? options.runId ?? reserveRunId(context.workspace);
      if (!paused && options.runId) {
        earlier = await setEarlierRunAside(context.workspace, options.runId);
      }
      if (!paused) replay.app = await appOn(run.device, replay.app);
    },
    async end(test) {
      const entries = test.steps.map((result, at) => ({ ...builder.order[at], result }));
      const known = notes.drift;
      if (replay.drift.size > 0 || Object.keys(known).length > 0) {
        await notes.saveDrift({ ...replay.paused && known, ...Object.fromEntries(replay.drift) });
      }
      if (test.status === "incomplete") {
        waiting.set(notes.key, replay.variables);
        const checkpoint = {
          ...context.host.secrets.mask(pausedAt(replay, entries, test, run)),
          // A package's name holds a secret only by chance, and the resumed run needs it whole.
          ...!URL.canParse(replay.app) && { app: replay.app },
          ...await flagsToKeep(run.options),
          follows,
          runId: replay.runId,
          workflowId: notes.workflowId,
          file: replay.file.path,
          planHash: await hashOf(replay.file),
          device: id,
          roleDevices: idsOfRoles(run.device),
          startedAt: Date.now(),
          crashWatch: await savedCrashWatch(run.device),
        };
        await notes.savePaused(checkpoint);
        await noteWaiting(context.workspace, checkpoint, options.inclusion?.files[0]);
      }
      await writeOutcome(replay, entries, test, run.device);
      if (earlier) test.data = { ...test.data, earlier_result: relative(context.cwd, earlier) };
    },
  };
}
