/** Starting, looking at, finishing and discarding a recording. */
import { Failure } from "../core/failure.ts";
import { dirname, extname, join, relative } from "../core/path.ts";
import { withDevice } from "../device/lease.ts";
import type { Context } from "../runner/context.ts";
import { exists } from "../workspace/files.ts";
import { recordingPath } from "../workspace/locate.ts";
import {
  type Draft,
  dropPassingWaits,
  type RecordedAction,
  type Recording,
  type Writer,
} from "./model.ts";
import {
  holdingRecording,
  noteInterruption,
  readRecording,
  removeRecording,
  requireRecording,
  saveRecording,
} from "./store.ts";
import { writerOf } from "./writers.ts";

export type Opening = Pick<
  Recording,
  "name" | "format" | "path" | "force" | "app" | "prerequisite" | "keepStorage" | "device"
>;

/** Gives the file that finishing would have to replace, if there is one. */
export function startRecording({ workspace }: Context, opening: Opening) {
  return holdingRecording(workspace, async () => {
    const current = opening.force ? undefined : readRecording(workspace);
    if (current && current.acts.length > 0) {
      const message = `Cannot record ${opening.name}: the recording ${current.name} is in progress`;
      throw new Failure("ACTION_REJECTED", message, {
        hint: "Keep it with `mauto record finish`, or drop it with --force.",
      });
    }
    const empty = { acts: [], secrets: [], warnings: [] };
    await saveRecording(workspace, { version: 1, id: crypto.randomUUID(), ...opening, ...empty });
    return (await writerOf(opening.format)).filesAt(opening.path).find(exists);
  });
}

function isCheck(action: RecordedAction): boolean {
  const step = action.kind === "directive" ? action.step : undefined;
  return ["wait", "claim", "seek"].includes(action.kind) || !!action.autoWaits?.length ||
    action.kind === "verb" && action.purpose === "check" || step?.kind === "run" ||
    step?.kind === "tool" && step.tool === "await-ui-element";
}

function warningsOf(recording: Recording, draft: Draft): string[] {
  const acts = recording.acts.filter((action) =>
    action.kind !== "directive" || action.step.kind !== "echo"
  );
  const stops = acts.flatMap((action) =>
    action.kind === "stop" && recording.format !== "maestro"
      ? [`Stopping ${action.app} is left out: no launch of it came next.`]
      : []
  );
  const unchecked = acts.length > 0 && !isCheck(acts.at(-1)!)
    ? [
      "Nothing checks the last action, so a replay passes whatever its result. End with an assert.",
    ]
    : [];
  return [...recording.warnings, ...stops, ...draft.warnings, ...unchecked];
}

function reportOn(recording: Recording, writer: Writer, draft: Draft, cwd: string) {
  const { name, format, device, path, secrets } = recording;
  const warnings = warningsOf(recording, draft);
  return {
    name,
    format,
    device,
    path: relative(cwd, path),
    steps: draft.summary.length,
    summary: draft.summary.map((line, at) => `${at + 1}. ${line}`),
    secrets: secrets.length > 0 ? secrets.map((it) => writer.variableFor(it)) : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

export async function recordingStatus({ workspace, cwd }: Context) {
  const recording = readRecording(workspace);
  if (!recording) return;
  noteInterruption(recording);
  const writer = await writerOf(recording.format);
  const nothing = { summary: [], warnings: [], text: "", save: () => Promise.resolve([]) };
  const draft = recording.acts.length > 0 ? writer.draft(recording) : nothing;
  return reportOn(recording, writer, draft, cwd);
}

/** No later call will show whether the last action's waits have lasted. Without a device, they stay. */
async function lastScreen(context: Context, { device: id, acts }: Recording) {
  const { devices, traces } = context.host;
  if (!acts.at(-1)?.autoWaits?.length || !id || !devices.isOpen(id)) return;
  const trace = traces.begin("record finish");
  try {
    const choice = await devices.choose(context, { id });
    return await withDevice(context, choice, { access: "read", trace }, (it) => it.read());
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  } finally {
    trace.end("ok");
  }
}

/** The recording is kept until the test is on disk. */
export async function finishRecording(
  context: Context,
  { force, name, keepStorage }: { force?: boolean; name?: string; keepStorage?: boolean },
) {
  const { workspace, cwd } = context;
  const earlier = requireRecording(workspace);
  const screen = await lastScreen(context, earlier);
  return await holdingRecording(workspace, async () => {
    const recording = requireRecording(workspace);
    const writer = await writerOf(recording.format);
    if (recording.acts.length === earlier.acts.length) dropPassingWaits(recording, writer, screen);
    recording.keepStorage ||= keepStorage;
    if (name !== undefined && name !== recording.name) {
      const path = join(dirname(recording.path), name + extname(recording.path));
      Object.assign(recording, { name, path, force: false });
    }
    const refusal = (why: string, hint: string) =>
      new Failure("ACTION_REJECTED", `Cannot finish ${recording.name}: ${why}`, { hint });
    if (recording.acts.every(({ kind }) => kind === "stop")) {
      throw refusal("nothing has been recorded", "Run some verbs, or `mauto record discard`.");
    }
    const taken = writer.filesAt(recording.path).find(exists);
    if (taken && !force && !recording.force) {
      const hint = "The recording is kept. Add --force to replace the test, or " +
        "run `mauto record finish --name OTHER`.";
      throw refusal(`${relative(cwd, taken)} exists`, hint);
    }
    noteInterruption(recording);
    const draft = writer.draft(recording);
    const [bindings] = await draft.save();
    removeRecording(workspace);
    const report = reportOn(recording, writer, draft, cwd);
    return { ...report, bindings: bindings && relative(cwd, bindings), text: draft.text };
  });
}

/** Says whether there was one. A damaged one goes too. */
export function discardRecording({ workspace }: Context): Promise<boolean> {
  return holdingRecording(workspace, () => {
    const existed = exists(recordingPath(workspace));
    removeRecording(workspace);
    return existed;
  });
}
