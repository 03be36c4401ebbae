/** Where a plan's run stands, on disk. It holds no value of the plan's, but what a warning quotes. */
import type { Code } from "../../core/catalog.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { quoted } from "../../parsing/position.ts";
import { type Checkpoint, Checkpoints } from "../../runner/checkpoints.ts";
import type { Workspace } from "../../workspace/locate.ts";

/**
 * - `ACCEPTED`: the device took a change that has no effect to see, such as a stub.
 * - `DISPATCHED`: the plan asked for no check.
 * - `UNVERIFIED`: sent before a pause, with no evidence.
 */
export type StepOutcome = "VERIFIED" | "ACCEPTED" | "DISPATCHED" | "UNVERIFIED";

export interface PlanCheckpoint extends Checkpoint {
  /** Sets this run's operation ids and digests apart from any other's. */
  nonce: string;
  token: string;
  stepIds: string[];
  /** Of the steps that are done, so its length is the place of the current one. */
  outcomes: StepOutcome[];
  /** The changes of the current step that have left, or may have. */
  sent: (keyof Changes)[];
  /** The current step runs a scenario, which waits for its agent. */
  includedWaits?: boolean;
  /** The operation in which the last of them left. */
  operationId?: string;
  /** By a step's place: digests by which what it found can be known again on a screen. */
  found: Record<number, { text: string; element: string }>;
  /** By a step's place, for the steps that are done. Secrets are masked. */
  warnings?: Record<number, string[]>;
  /** Why it stopped. Absent while it runs, and when its daemon died. */
  cause?: Code;
  /** The steps at which the app crashed. A resume goes on from there, and still tells of it. */
  crashedAt?: string[];
}

const MOST_LISTED = 10;

export function planCheckpoints(workspace: Workspace): Checkpoints<PlanCheckpoint> {
  return new Checkpoints(
    workspace,
    ({ stepIds, outcomes, sent, found }) =>
      [stepIds, outcomes, sent].every(Array.isArray) && !!found,
  );
}

/** It names the unfinished ones, since a caller whose daemon died was never told a generated id. */
export function workflowNotFound(workspace: Workspace, id: string): Failure {
  const unfinished = planCheckpoints(workspace).all().filter(({ finished }) => !finished)
    .slice(0, MOST_LISTED).map((it) => it.workflowId);
  const message = `Cannot find workflow ${quoted(id)}: none has that id, or it is over a day old`;
  return new Failure("WORKFLOW_NOT_FOUND", message, { details: { unfinished } });
}
