/** Whether a call starts a workflow, goes on with one, or may do neither. */
import { Failure } from "../../core/failure.ts";
import { quoted } from "../../parsing/position.ts";
import { nothingWaits } from "../../runner/checkpoints.ts";
import type { RunOptions } from "../../runner/test.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { type PlanCheckpoint, planCheckpoints, workflowNotFound } from "./checkpoint.ts";

/**
 * `--resume` stands for the id and the token of the plan's last run. An earlier run is not meant
 * even if it is still paused: the later one may have done its remaining steps.
 */
export async function withResumeToken(
  workspace: Workspace,
  options: RunOptions,
  { path, shownAs, planHash }: { path: string; shownAs: string; planHash: string },
  device?: string,
): Promise<RunOptions> {
  if (!options.resume || options.resumeToken !== undefined) return options;
  const store = planCheckpoints(workspace);
  const runs = options.workflowId === undefined
    ? store.all().filter((it) => it.file ? it.file === path : it.planHash === planHash)
    : [await store.load(options.workflowId) ?? []].flat();
  const lastRuns = [...Map.groupBy(runs, (it) => it.device).values()].map(([last]) => last);
  const paused = lastRuns.filter(({ finished }) => !finished);
  const run = paused.find((it) => it.device === device) ?? paused[0];
  if (!run) throw nothingWaits(shownAs, "resume");
  return { ...options, workflowId: run.workflowId, resumeToken: run.token };
}

/** Undefined for a new workflow. `device` is checked once it is known. */
export async function checkpointToResume(
  workspace: Workspace,
  { workflowId, resumeToken }: RunOptions,
  { planHash, device }: { planHash: string; device?: string },
): Promise<PlanCheckpoint | undefined> {
  if (workflowId === undefined) {
    if (resumeToken === undefined) return;
    throw new Failure("ACTION_REJECTED", "Cannot resume: --resume-token needs --workflow-id", {
      details: { field: "workflow_id" },
    });
  }
  const checkpoint = await planCheckpoints(workspace).load(workflowId);
  if (!checkpoint && resumeToken === undefined) return;
  if (!checkpoint) throw workflowNotFound(workspace, workflowId);

  const cannot = `Cannot run workflow ${quoted(workflowId)}`;
  if (checkpoint.planHash !== planHash) {
    throw new Failure("WORKFLOW_PLAN_MISMATCH", `${cannot}: the file has changed since it started`);
  }
  // A caller that lost the reply and repeats the call must not repeat the plan.
  if (checkpoint.finished) {
    throw new Failure("RESUME_TOKEN_REQUIRED", `${cannot}: it has already finished`, {
      hint: "To run the plan again, give a new --workflow-id or none.",
    });
  }
  if (resumeToken !== checkpoint.token) {
    const why = resumeToken ? "that is not its current token" : "it has already started";
    throw new Failure("RESUME_TOKEN_REQUIRED", `${cannot}: ${why}`);
  }
  if (device !== undefined && device !== checkpoint.device) {
    const message = `${cannot} on ${device}: it started on ${checkpoint.device}`;
    throw new Failure("WORKFLOW_IDENTITY_MISMATCH", message, {
      details: { started_on: checkpoint.device },
    });
  }
  return checkpoint;
}
