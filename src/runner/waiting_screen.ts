/** A paused scenario goes on from the screen where it stopped, until another test takes the device. */
import { digestOf } from "../core/bytes.ts";
import { Failure } from "../core/failure.ts";
import { commandLine } from "../core/shell.ts";
import { removeIfPresent, textIfPresent, writeAtomic } from "../workspace/files.ts";
import type { Workspace } from "../workspace/locate.ts";
import { type Checkpoint, Checkpoints, workflowFile } from "./checkpoints.ts";

/** Holds the id of the run that waits on the device. */
async function markerOf(workspace: Workspace, device: string): Promise<string> {
  return workflowFile(workspace, `${await digestOf(device)}.waits`);
}

/** Call it once the checkpoint is saved. */
export async function noteWaiting(workspace: Workspace, checkpoint: Checkpoint): Promise<void> {
  await writeAtomic(await markerOf(workspace, checkpoint.device), checkpoint.workflowId);
}

/** Call it before `test` changes anything on the device. */
export async function takeOverScreen(workspace: Workspace, device: string, test: string) {
  const marker = await markerOf(workspace, device);
  const id = textIfPresent(marker);
  if (id === undefined) return;
  const store = new Checkpoints(workspace, () => true);
  // A damaged one cannot be resumed anyway.
  const waiting = await store.load(id).catch(() => undefined);
  if (waiting?.device === device) await store.save({ ...waiting, displacedBy: test });
  removeIfPresent(marker);
}

export function runAloneHint(file: string): string {
  return `Run it alone from its start, and answer when it pauses: ${commandLine("run", file)}`;
}

/** `goal` completes "Cannot ". */
export function screenIsGone(goal: string, file: string, { displacedBy }: Checkpoint): Failure {
  const message = `Cannot ${goal}: ${displacedBy} has used the device since ${file} paused`;
  return new Failure("WORKFLOW_NOT_FOUND", message, { hint: runAloneHint(file) });
}
