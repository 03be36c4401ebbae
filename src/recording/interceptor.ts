/** Sees each device verb while a recording is in progress, and records what really ran. */
import { SelectorCondition } from "../actions/selector.ts";
import type { Action, DeviceSession, Performed } from "../actions/session.ts";
import { type Failure, hasCode, messageOf } from "../core/failure.ts";
import type { Size } from "../core/geometry.ts";
import type { DeviceContext } from "../runner/context.ts";
import { isRecordable } from "./action_recorders.ts";
import { addCall, NO_EXPECTATION } from "./calls.ts";
import type { Recording, VerbCall } from "./model.ts";
import { elsewhere, type Receipt, RecordedCall } from "./recorded_call.ts";
import { readRecording } from "./store.ts";
import { writerOf } from "./writers.ts";

/** It keeps its own record. */
export const ADD_STEP = "flow-add-step";
const LOOKS = ["settle", "settleInput", "idle", "expect", "screenshot", "snapshot"];
const NO_SIZE: Size = { width: 1, height: 1 };

interface Reply {
  data?: unknown;
  hint?: string;
}

/** `run` is the verb, on the session that it is given. */
export async function recordCall(
  context: DeviceContext,
  verb: VerbCall,
  run: (session: DeviceSession) => Promise<Reply>,
): Promise<Reply> {
  const { device, session, workspace } = context;
  if (verb.name === ADD_STEP) return await run(session);

  async function unrecorded(why: string): Promise<Reply> {
    let acted = false;
    const listener = {
      before: (action: Action) => void (acted ||= isRecordable(action)),
      after() {},
    };
    const reply = await run(session.with({ listener }));
    return acted || verb.changes
      ? withReceipt(reply, { steps: [], notes: [`Not recorded: ${why}.`] })
      : reply;
  }

  let recording: Recording | undefined;
  try {
    recording = readRecording(workspace);
  } catch (error) {
    return await unrecorded(`${messageOf(error)}. Run \`mauto record discard\``);
  }
  if (!recording) return await run(session);
  if ((recording.device ?? device.info.id) !== device.info.id) {
    return await unrecorded(elsewhere(recording));
  }

  const call = new RecordedCall(recording, await writerOf(recording.format), context, verb);
  const reply = await run(call.watch()).catch(async (error) =>
    Promise.reject(
      await (missedOnlyExpectation(call, error)
        ? recordUnchecked(call, error)
        : call.failed(error)),
    )
  );
  const isStep = call.hasSent ||
    call.started.some((it) => isRecordable(it) || it.kind === "snapshot");
  return isStep || verb.changes ? withReceipt(reply, await record(call)) : reply;
}

/** It was sent and changed the screen, but not as `--expect-text` or `--expect-gone` had said. */
function missedOnlyExpectation({ verb: { args } }: RecordedCall, error: unknown): error is Failure {
  return hasCode(error, "VERIFY_TIMEOUT") && (args.expect_text ?? args.expect_gone) !== undefined &&
    (error.options.data as { status?: string } | undefined)?.status === "DISPATCHED";
}

/** The next steps start from the screen that it led to, so a replay needs it too. */
async function recordUnchecked(call: RecordedCall, failure: Failure): Promise<Failure> {
  const args = Object.entries(call.verb.args).filter(([key]) => !(key in NO_EXPECTATION));
  call.verb = { ...call.verb, args: Object.fromEntries(args) };
  const size = await screenSize(call).catch(() => undefined);
  if (!size) return await call.failed(failure);
  const { notes } = await call.commit(() => {
    addCall(call, size);
    call.warn(`The ${call.verb.name} is recorded without its expectation, which was not met.`);
  });
  return failure.with({ hint: [...notes, failure.hint].join(" ") });
}

/** That in which the call's points lie. */
async function screenSize({ before, performed, context }: RecordedCall): Promise<Size> {
  const hasPoints = performed.some(({ kind }) => kind === "tap" || kind === "swipe");
  return before?.size ?? (hasPoints ? await context.device.ask("screenSize") : NO_SIZE);
}

async function record(call: RecordedCall): Promise<Receipt> {
  const { performed } = call;
  const first = performed.find(({ kind }) => kind !== "settle");
  if (!first && !call.verb.changes) {
    return await call.commit(() => call.note("Not recorded: the assertion did not pass."));
  }
  // A verb may first find or scroll to its target, so the action that counts is the last change.
  const main = performed.findLast(({ kind }) => !LOOKS.includes(kind)) ?? first;
  const status = main?.result && "status" in main.result ? main.result.status : undefined;
  if (status === "NO_EFFECT") {
    return await call.commit(() => call.note("Not recorded: it had no effect."));
  }
  // An unchecked swipe may have moved nothing, of which Maestro's own would warn.
  const isDoubtful = main?.kind === "swipe" && status !== "VERIFIED" &&
    call.recording.format === "maestro";
  if (main && (mayBringScreen(main) || isDoubtful) && !performed.some(isExpectedText)) {
    await call.readAfter(status === "VERIFIED");
  }
  const { recording, context: { device } } = call;
  if (device.info.platform === "chromium" && !recording.viewport) {
    call.viewport = (await device.ask("properties").catch(() => undefined))?.viewport;
  }
  const size = await screenSize(call);
  return await call.commit(() => addCall(call, size));
}

function mayBringScreen({ kind, action }: Performed): boolean {
  if (kind === "type") return !!action.submit || action.text.includes("\n");
  return ![...LOOKS, "swipe", "scroll", "scrollTo", "hideKeyboard", "change"].includes(kind);
}

/** The caller has said what to wait for, so no wait is made up. */
function isExpectedText({ kind, action }: Performed): boolean {
  return kind === "expect" && action.condition instanceof SelectorCondition &&
    action.condition.purpose === "show";
}

export function withReceipt<R extends Pick<Reply, "data" | "hint">>(
  reply: R,
  { steps, notes }: Receipt,
): R {
  return {
    ...reply,
    data: steps.length > 0 ? { ...reply.data as object, recorded: steps } : reply.data,
    // The hint may end with a command, which a note after it would seem to be part of.
    hint: [...notes, reply.hint].filter(Boolean).join(" ") || undefined,
  };
}
