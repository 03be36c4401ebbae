/** What a finished run leaves behind: its result, observations, references and history. */
import type * as Stored from "../../workspace/result.ts";
import { orientationOf } from "../../actions/change.ts";
import { LEAST_SIMILARITY, readBaseline, similarityTo } from "../../actions/snapshot.ts";
import { recordRun } from "../../agent/memory/history.ts";
import { messageOf } from "../../core/failure.ts";
import { relative } from "../../core/path.ts";
import type { Device } from "../../device/device.ts";
import { isOutOfReach } from "../../device/idempotency.ts";
import {
  addNotice,
  type StepResult,
  type TestResult,
  warningLine,
  warningsIn,
} from "../../runner/result.ts";
import { confine } from "../../workspace/confine.ts";
import { exists, writeAtomic } from "../../workspace/files.ts";
import { completeResult } from "../../workspace/result.ts";
import { saveResult } from "../../workspace/result_store.ts";
import type { Replay } from "./replay.ts";
import type { ScenarioAssertion, ScenarioStep } from "./scenario.ts";

/** An entry of the run with the part of the file that it came from. A precondition has neither. */
export interface RunEntry {
  result: StepResult;
  step?: ScenarioStep;
  assertion?: ScenarioAssertion;
}

type Shown = (path: string | undefined) => string | null;

/** Only a run that waits may use `needs_agent`, which mobile-automator's schema lacks. */
function closed(entry: RunEntry): RunEntry {
  const { result, assertion } = entry;
  const open = result.status === "needs_agent" || (assertion && result.status === "error");
  if (!open) return entry;
  return { ...entry, result: { ...result, status: assertion ? "skipped" : "error" } };
}

function stepsOf(entries: RunEntry[], shown: Shown): Stored.StepResult[] {
  const steps: Stored.StepResult[] = [];
  for (const { result, step } of entries.filter(({ assertion }) => !assertion)) {
    const { id, status, message, attempts, evidence, depth, started } = result;
    const error_message = status === "passed" ? null : message;
    const own = { step_id: id, status, screenshot: shown(evidence.after), error_message };
    if (depth > 0) {
      (steps.at(-1)!.sub_steps_executed ??= []).push(own);
      continue;
    }
    steps.push({
      ...own,
      retried: attempts > 1,
      retry_count: Math.max(0, attempts - 1),
      step_duration_ms: result.durationMs,
      condition_evaluated: step?.condition && started ? attempts > 0 : null,
      observations: null,
    });
  }
  return steps;
}

/** The schema has no status for an assertion that was not run, so those are listed apart. */
function assertionsOf(replay: Replay, entries: RunEntry[], shown: Shown): Stored.AssertionResult[] {
  return entries.flatMap(({ result, assertion }) => {
    const { status, message, data = {}, evidence, artifacts } = result;
    if (!assertion || status === "skipped") return [];
    const { expected = null, actual = null } = replay.compared.get(result) ?? data;
    return {
      assertion_id: assertion.id,
      status,
      message,
      expected,
      actual,
      step_id: assertion.after_step,
      type: assertion.type,
      mechanical: !data.judge && (status === "passed" || status === "failed"),
      judge: data.judge,
      reference_screenshot: shown(artifacts?.reference),
      actual_screenshot: shown(evidence.after),
      similarity_score: data.similarity ?? null,
    } as Stored.AssertionResult;
  });
}

async function stateOf(device: Device): Promise<string> {
  const flag = async (
    name: "keyboardShown" | "darkMode" | "wifi" | "airplaneMode",
    label: string,
  ) => device.can(name) && `${label} ${await device.ask(name) ? "on" : "off"}`;
  const screen = device.state.reads.at(-1)?.screen;
  const facts = await Promise.all([
    orientationOf(device),
    ...[flag("keyboardShown", "keyboard"), flag("darkMode", "dark mode")],
    ...[flag("wifi", "Wi-Fi"), flag("airplaneMode", "airplane mode")],
  ].map((fact) => fact.catch(() => false)));
  const front = screen?.app && `${screen.systemUi ? "the system's " : ""}${screen.app} in front`;
  return [front, ...facts].filter(Boolean).join(", ");
}

/** A reference is written only by a run that has passed. */
async function checkpoints(replay: Replay, entries: RunEntry[], test: TestResult) {
  const observations: Stored.Observation[] = [];
  const { updateReferences } = replay.options;
  for (const { result: { id, status, evidence: { after } }, step } of entries) {
    if (!step?.checkpoint || status !== "passed" || !after || !exists(after)) continue;
    const reference = replay.referencePath(id);
    if (updateReferences || !exists(reference)) {
      if (test.status === "passed") {
        await writeAtomic(confine(reference, replay.folders), await Deno.readFile(after));
      }
      continue;
    }
    try {
      const [was, now] = await Promise.all([reference, after].map(readBaseline));
      const similarity = similarityTo(was!, { bitmap: now!, secrets: [] }, test.platform);
      if (similarity === undefined) throw new Error("it is blank, or has another aspect ratio");
      if (similarity >= LEAST_SIMILARITY) continue;
      const message = `the screen differs from its reference (similarity ${similarity.toFixed(2)})`;
      observations.push({ type: "regression", step_id: id, message });
      addNotice(test, `at checkpoint ${id}, ${message}`);
    } catch (error) {
      addNotice(test, `${id} was not compared with its reference: ${messageOf(error)}`);
    }
  }
  return observations;
}

async function observe(replay: Replay, entries: RunEntry[], test: TestResult, device?: Device) {
  const observations = await checkpoints(replay, entries, test);
  for (const { result: { id, status, attempts } } of entries) {
    if (status !== "passed" || attempts < 2) continue;
    observations.push({ type: "flakiness", step_id: id, message: `passed on attempt ${attempts}` });
  }
  const failed = entries.findLast(({ result }) => result.status === "failed");
  if (failed && device) {
    const message = `at the end of the run: ${await stateOf(device)}`;
    observations.push({ type: "state_context", step_id: failed.result.id, message });
  }
  return observations;
}

export async function writeOutcome(
  replay: Replay,
  asRun: RunEntry[],
  test: TestResult,
  held: Device,
) {
  const entries = test.status === "incomplete" ? asRun : asRun.map(closed);
  const { context: { workspace, cwd, host }, file: { scenario }, paused, runId } = replay;
  const code = test.problem?.code;
  const device = code && isOutOfReach(code) ? undefined : held;
  const properties = await device?.ask("properties").catch(() => undefined);
  const observations = await observe(replay, entries, test, device);
  const shown: Shown = (path) => path ? relative(workspace.project, path) : null;
  const skipped = entries.filter(({ assertion, result }) =>
    assertion && result.status === "skipped"
  );
  for (const { result } of skipped) {
    if (result.started) {
      replay.unchecked.add(`assertion ${result.id}: ${result.message}`);
    }
  }
  const unchecked = replay.unchecked.size > 0 ? [...replay.unchecked] : undefined;
  const warnings = warningsIn(test).map(warningLine);
  const captured_variables = Object.fromEntries(replay.variables.captured);
  const stored = completeResult({
    run_id: runId,
    scenario_id: scenario.scenario_id,
    schema_version: "2.0",
    steps_executed: stepsOf(entries, shown),
    assertion_results: assertionsOf(replay, entries, shown),
    observations,
    captured_variables,
    ...unchecked && { unchecked },
    ...warnings.length > 0 && { warnings },
    ...skipped.length > 0 && { skipped_assertions: skipped.map(({ result }) => result.id) },
  }, {
    status: test.status,
    duration_seconds: (test.durationMs + (paused?.durationMs ?? 0)) / 1000,
    metadata: {
      app_version: scenario.metadata.app_version,
      environment: scenario.metadata.environment,
      device_model: properties?.model,
      api_level: properties && String(properties.apiLevel ?? properties.osVersion),
    },
  });
  const masked = host.secrets.mask(stored);
  const path = await saveResult(workspace, masked);
  test.data = {
    run_id: runId,
    result: relative(cwd, path),
    unchecked,
    observations: observations.length > 0 ? observations : undefined,
    captured_variables: replay.variables.captured.size > 0 ? captured_variables : undefined,
  };
  // A run that waits for its agent has not failed, and is counted when it ends.
  if (test.status === "incomplete" || test.status === "skipped") return;
  await recordRun(workspace, masked)
    .catch((error) => addNotice(test, `the run history was not updated: ${messageOf(error)}`));
}
