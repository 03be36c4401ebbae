/** A paused scenario or plan goes on from the screen where it stopped, until another test takes the device. */
import { digestOf } from "../core/bytes.ts";
import { Failure } from "../core/failure.ts";
import { commandLine } from "../core/shell.ts";
import { jsonObjectIn } from "../parsing/json.ts";
import { realPath, removeIfPresent, textIfPresent, writeJson } from "../workspace/files.ts";
import type { Workspace } from "../workspace/locate.ts";
import { type Checkpoint, Checkpoints, workflowFile } from "./checkpoints.ts";

/** By workflow id, the real path of the outermost test whose resume goes on with it, if any. */
type Waiting = Record<string, string | null>;

async function listFor(workspace: Workspace, device: string) {
  const path = workflowFile(workspace, `${await digestOf(device)}.waiting`);
  return { path, waiting: jsonObjectIn(textIfPresent(path)) as Waiting | undefined };
}

function devicesOf({ device, roleDevices }: Checkpoint): string[] {
  return roleDevices ?? [device];
}

/** Call it once the checkpoint is saved. */
export async function noteWaiting(workspace: Workspace, paused: Checkpoint, partOf?: string) {
  for (const device of devicesOf(paused)) {
    const { path, waiting } = await listFor(workspace, device);
    await writeJson(path, { ...waiting, [paused.workflowId]: partOf ?? null });
  }
}

/** Call it before the test changes anything on the device. */
export async function takeOverScreen(
  workspace: Workspace,
  device: string,
  test: { path: string; shownAs: string; resumes: boolean },
): Promise<void> {
  const { path, waiting } = await listFor(workspace, device);
  if (!waiting) return;
  const store = new Checkpoints(workspace, () => true);
  for (const [id, partOf] of Object.entries(waiting)) {
    if (test.resumes && partOf === realPath(test.path)) continue;
    // A damaged one cannot be resumed anyway.
    const paused = await store.load(id).catch(() => undefined);
    if (paused && devicesOf(paused).includes(device)) {
      await store.save({ ...paused, displacedBy: test.shownAs });
    }
  }
  removeIfPresent(path);
}

export function runAloneHint(file: string): string {
  return `Run it alone from its start, and answer when it pauses: ${commandLine("run", file)}`;
}

/** `goal` completes "Cannot ". */
export function screenIsGone(goal: string, file: string, { displacedBy }: Checkpoint): Failure {
  const message = `Cannot ${goal}: ${displacedBy} has used the device since ${file} paused`;
  return new Failure("WORKFLOW_NOT_FOUND", message, { hint: runAloneHint(file) });
}
