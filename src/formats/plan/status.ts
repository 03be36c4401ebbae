/** Where a plan's run stands, as `run --status` and a pause report it. */
import { expiryOf, isRunning } from "../../runner/checkpoints.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { type PlanCheckpoint, planCheckpoints, workflowNotFound } from "./checkpoint.ts";

export function unverifiedIn({ stepIds, outcomes }: PlanCheckpoint): string[] | undefined {
  const ids = stepIds.filter((_, at) => ["DISPATCHED", "UNVERIFIED"].includes(outcomes[at]));
  return ids.length > 0 ? ids : undefined;
}

/** What a caller needs to go on with a run that has stopped. */
export function pauseOf({ token, stepIds, outcomes, sent, cause }: PlanCheckpoint) {
  return {
    resume_token: token,
    paused_at: stepIds.at(outcomes.length),
    cause: cause ?? "INTERRUPTED",
    sent: sent.length > 0,
    not_run: stepIds.slice(outcomes.length + 1),
  };
}

function progressOf(workspace: Workspace, checkpoint: PlanCheckpoint) {
  const { workflowId, finished, cause, stepIds, outcomes: { length } } = checkpoint;
  if (isRunning(workspace, workflowId)) {
    return { status: "RUNNING", at: stepIds.at(length), not_run: stepIds.slice(length + 1) };
  }
  if (finished) return { status: cause ? "FAILED" : "COMPLETED", cause, not_run: [] };
  return { status: "PAUSED", ...pauseOf(checkpoint) };
}

export async function workflowStatus(workspace: Workspace, id: string): Promise<object> {
  const checkpoint = await planCheckpoints(workspace).load(id);
  if (!checkpoint) throw workflowNotFound(workspace, id);
  return {
    workflow_id: id,
    ...progressOf(workspace, checkpoint),
    done: checkpoint.stepIds.slice(0, checkpoint.outcomes.length),
    unverified: unverifiedIn(checkpoint),
    device: checkpoint.device,
    expires_at: new Date(expiryOf(checkpoint)).toISOString(),
  };
}
