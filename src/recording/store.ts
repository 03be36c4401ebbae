/** The recording in progress. It is on disk, so it outlives the daemon. */
import { Failure } from "../core/failure.ts";
import { coded } from "../formats/argent/codes.ts";
import { isJsonObject, parseJson } from "../parsing/json.ts";
import { invalidFile } from "../parsing/position.ts";
import { removeIfPresent, withLock, writeJson } from "../workspace/files.ts";
import { recordingPath, sessionFile, type Workspace } from "../workspace/locate.ts";
import { readStored } from "../workspace/stored.ts";
import { FORMATS, type RecordedAction, type RecordedTarget, type Recording } from "./model.ts";

const FILE = "recording.json";

export function readRecording(workspace: Workspace): Recording | undefined {
  const file = recordingPath(workspace);
  const text = readStored(file);
  if (text === undefined) return;
  const hint = "mauto record discard";
  let stored: unknown;
  try {
    stored = parseJson(text, file);
  } catch (error) {
    throw error instanceof Failure ? error.with({ hint }) : error;
  }
  if (isRecording(stored)) return { ...stored, acts: stored.acts.map(upgraded) };
  throw invalidFile({ file }, "it is not a recording that this mauto can read", hint);
}

/** Version 0.1.0 stored an action's waits under another key. */
function upgraded(
  { landmarks, ...action }: RecordedAction & { landmarks?: RecordedTarget[] },
): RecordedAction {
  return { autoWaits: landmarks, ...action };
}

function isRecording(value: unknown): value is Recording {
  return isJsonObject(value) && value.version === 1 && FORMATS.some((it) => it === value.format) &&
    [value.name, value.path].every((it) => typeof it === "string") &&
    [value.acts, value.secrets, value.warnings].every(Array.isArray);
}

export function noRecording(which = "no recording is in progress"): Failure {
  const hint = "mauto record start NAME";
  const failure = new Failure("ACTION_REJECTED", `Cannot continue: ${which}`, { hint });
  return coded("FLOW_NO_ACTIVE_RECORDING", failure);
}

export function requireRecording(workspace: Workspace): Recording {
  const recording = readRecording(workspace);
  if (!recording) throw noRecording();
  return recording;
}

export function holdingRecording<T>(workspace: Workspace, work: () => T | Promise<T>): Promise<T> {
  return withLock(sessionFile(workspace, `${FILE}.lock`), work);
}

export function saveRecording(workspace: Workspace, recording: Recording): Promise<void> {
  return writeJson(sessionFile(workspace, FILE), recording, { mode: 0o600 });
}

export function removeRecording(workspace: Workspace): void {
  removeIfPresent(recordingPath(workspace));
}

/** Changes the recording as it is on disk now, unless it has ended or given way to another. */
export function updateRecording<T>(
  workspace: Workspace,
  { id, name }: Recording,
  change: (recording: Recording) => T | Promise<T>,
): Promise<T> {
  return holdingRecording(workspace, async () => {
    const recording = readRecording(workspace);
    if (recording?.id !== id) throw noRecording(`the recording ${name} has ended`);
    const result = await change(recording);
    await saveRecording(workspace, recording);
    return result;
  });
}

export function warn({ warnings, acts }: Recording, message: string): void {
  warnings.push(`After action ${acts.length}: ${message}`);
}

/** Says so if a verb was cut off between sending and being recorded. */
export function noteInterruption(recording: Recording): void {
  if (recording.underWay === undefined) return;
  warn(
    recording,
    `${recording.underWay} was interrupted. It may have happened, and is not recorded.`,
  );
  recording.underWay = undefined;
}
