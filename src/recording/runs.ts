/** Calls during a recording that hold no device of their own: the run of a test, or a plain verb. */
import type { Outcome } from "../core/envelope.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { basename, dirname, resolve } from "../core/path.ts";
import { flatten, loadProgram } from "../formats/argent/program.ts";
import { compile, formatOf, outermost, sourceAt } from "../formats/compile.ts";
import { variablesOf } from "../formats/include.ts";
import { type Context, inScopeOf } from "../runner/context.ts";
import type { Source } from "../runner/test.ts";
import { exists, realPath } from "../workspace/files.ts";
import { noteCaptured, withVariables } from "./captured.ts";
import { withReceipt } from "./interceptor.ts";
import {
  isSetUp,
  type RecordedAction,
  type Recording,
  Unwritable,
  type VerbCall,
} from "./model.ts";
import { elsewhere, type Receipt } from "./recorded_call.ts";
import { readRecording, updateRecording, warn } from "./store.ts";
import { wordsOf } from "./verb_steps.ts";
import { writerOf } from "./writers.ts";

export interface Ran {
  /** Absolute. Absent when it was not one file. */
  file?: string;
  device?: string;
  passed: boolean;
  /** Its `-e` pairs. */
  env?: string[];
}

const unrecorded = (why: string): Receipt => ({ steps: [], notes: [`Not recorded: ${why}.`] });

/** Argent's own step, for a flow in the same folder. */
function siblingStep({ format, path }: Recording, source: Source, cwd: string) {
  const isSibling = realPath(dirname(source.path)) === realPath(dirname(path));
  if (format !== "flow" || !isSibling || formatOf(source) !== "argent") return;
  const { file: own, steps } = loadProgram(source, cwd);
  const files = [own, ...flatten(steps).map((placed) => placed.file)];
  if (files.includes(realPath(path) ?? path)) throw new Unwritable("a flow cannot run itself");
  return { kind: "directive", step: { kind: "run", path: basename(source.path) } } as const;
}

/** The step that runs it, and the app that it is of. */
async function includeOf(recording: Recording, ran: Ran, context: Context) {
  const { cwd } = context;
  const { file, passed, env = [] } = ran;
  if (!passed) throw new Unwritable("it did not pass");
  if (!file || !exists(file)) throw new Unwritable("only the run of one file can be a step");
  const source = sourceAt(file, cwd);
  const sibling = env.length === 0 && siblingStep(recording, source, cwd);
  if (sibling) return { action: sibling, notes: [] };

  const own = realPath(recording.path) ?? recording.path;
  if (realPath(file) === own) throw new Unwritable("a test cannot run itself");
  const variables = variablesOf(env);
  const secrets = context.host.secrets.forTest();
  // As a replay will, which refuses a cycle and learns which variables are secrets.
  const inclusion = { ...outermost(), files: [own] };
  const test = await compile(source, inScopeOf(context, secrets), { variables, inclusion });
  const isSecret = (pair: string) => secrets.holds(pair);
  const args = { file, env: env.filter((pair) => !isSecret(pair)) };
  const named = withVariables(args, recording);
  const words = wordsOf({ name: "run", positionals: ["file"] }, named ?? args, { cwd, recording });
  return {
    action: { kind: "verb", words, purpose: "check", hasVariables: named && true } as const,
    app: test.address ?? test.app,
    notes: env.filter(isSecret)
      .map((pair) =>
        `A replay needs -e ${pair.split("=")[0]}=VALUE, which is not saved in the test.`
      ),
  };
}

async function append(recording: Recording, action: RecordedAction): Promise<string[]> {
  const steps = (await writerOf(recording.format)).describe(action, recording);
  recording.acts.push(action);
  return steps;
}

/** The call has run, so this never fails. `add` throws `Unwritable` for what is no step. */
async function record(
  { workspace }: Context,
  { what, device }: { what?: string; device?: string },
  add: (recording: Recording) => Promise<Receipt>,
): Promise<Receipt> {
  try {
    const current = readRecording(workspace);
    if (!current) return { steps: [], notes: [] };
    if (device && (current.device ?? device) !== device) return unrecorded(elsewhere(current));
    return await updateRecording(
      workspace,
      current,
      (recording) =>
        add(recording).catch((error) => {
          if (!(error instanceof Unwritable || error instanceof Failure)) throw error;
          if (what) warn(recording, `Not recorded (${what}): ${error.message}.`);
          return unrecorded(error.message);
        }),
    );
  } catch (error) {
    return unrecorded(messageOf(error));
  }
}

export function recordRun(context: Context, ran: Ran): Promise<Receipt> {
  const { device } = ran;
  return record(context, { what: device && "a test was run", device }, async (recording) => {
    const { action, app, notes } = await includeOf(recording, ran, context);
    const steps = await append(recording, action);
    recording.device ??= device;
    recording.front ??= app;
    if (device?.startsWith("chromium")) recording.platform = "chromium";
    for (const note of notes) warn(recording, note);
    return { steps, notes };
  });
}

/** For a verb that needs no device, such as one that calls the app's back end. */
export async function recordPlainCall(
  call: VerbCall,
  context: Context,
  outcome: Outcome,
): Promise<Outcome> {
  if (!outcome.envelope.ok) return outcome;
  const receipt = await record(context, { what: call.name }, async (recording) => {
    const named = withVariables(call.args, recording);
    const words = wordsOf(call, named ?? call.args, { cwd: context.cwd, recording });
    if (words.some((it) => context.host.secrets.holds(it))) {
      throw new Unwritable("it contains a secret");
    }
    // Before the first step it prepares the test, and after that it checks what came of it.
    const purpose = recording.acts.every(isSetUp) ? "setUp" : "check";
    const action = { kind: "verb", words, purpose, hasVariables: named && true } as const;
    const steps = await append(recording, action);
    const { captured = {} } = outcome.envelope.data as { captured?: Record<string, string> } ?? {};
    noteCaptured(recording, captured);
    return { steps, notes: [] };
  });
  return { ...outcome, envelope: withReceipt(outcome.envelope, receipt) };
}

interface RunData {
  /** From `flow run`. */
  ok?: boolean;
  flow?: string;
  device?: string | null;
  /** From `run`. */
  tests?: { file: string }[];
}

export async function recordTestRun(
  { args, context }: { args: Record<string, unknown>; context: Context },
  outcome: Outcome,
): Promise<Outcome> {
  const { cwd } = context;
  const { ok = outcome.envelope.ok, device, flow, tests } = outcome.envelope.data as RunData ?? {};
  const places = flow === undefined
    ? tests?.length === 1 ? [tests[0].file] : []
    : [`.argent/flows/${args.flow}.yaml`, String(args.flow)];
  const file = places.map((place) => resolve(cwd, place)).find(exists);
  const receipt = await recordRun(context, {
    file,
    device: device || undefined,
    passed: ok,
    env: args.env as string[] | undefined,
  });
  // A raw report has no place for a hint.
  if (outcome.raw !== undefined) receipt.notes.forEach((note) => context.progress(note));
  return { ...outcome, envelope: withReceipt(outcome.envelope, receipt) };
}
