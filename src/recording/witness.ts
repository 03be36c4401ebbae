/** Sees each device verb while a recording is in progress, and records what really ran. */
import { messageOf } from "../core/failure.ts";
import type { Size } from "../core/geometry.ts";
import type { Witness } from "../engine/context.ts";
import { changesDevice, type Reply } from "../engine/verb.ts";
import { type Recording, Unwritable, writerOf } from "./acts.ts";
import { readRecording } from "./store.ts";
import { elsewhere, type Receipt, Take } from "./take.ts";
import { addExpectations, type Args, type Data, type Telling, TELLINGS } from "./tellings.ts";

/** It keeps its own record. */
export const ADD_STEP = "flow-add-step";

const NO_SIZE: Size = { width: 1, height: 1 };

const UNTOLD: Telling = {
  tell({ recording }) {
    throw new Unwritable(`a ${recording.format} has no such step`);
  },
};

export const witness: Witness = async ({ verb, args: given, context }, run) => {
  const telling = TELLINGS[verb.name] ?? (changesDevice(verb, given) ? UNTOLD : undefined);
  if (!telling || verb.name === ADD_STEP) return await run();
  const unrecorded = async (why: string) =>
    withReceipt(await run(), { steps: [], notes: [`Not recorded: ${why}.`] });
  let recording: Recording | undefined;
  try {
    recording = readRecording(context.workspace);
  } catch (error) {
    return await unrecorded(`${messageOf(error)}. Run \`mauto record discard\``);
  }
  if (!recording) return await run();
  const { device } = context;
  if ((recording.device ?? device.info.id) !== device.info.id) {
    return await unrecorded(elsewhere(recording));
  }

  const args = given as unknown as Args;
  const take = new Take(recording, await writerOf(recording.format), context, verb.name);
  if (telling.looks?.(args, take)) await take.lookBefore();
  const asksSize = telling.points && telling.looks?.(args, take) && !take.before;
  const size = asksSize ? await device.ask("screenSize") : NO_SIZE;
  const reply = await run(take.watch(telling.watch?.(args, take) ?? {}))
    .catch(async (error) => Promise.reject(await take.failed(error)));

  const data = reply.data as Data;
  const idle = data?.status === "NO_EFFECT";
  // What was expected is the wait, and the screen that showed it is the last one read.
  if (!idle && args.expect_text === undefined && telling.leads?.(args)) {
    await take.lookAfter(data.status === "VERIFIED");
  }
  const receipt = await take.commit(() => {
    if (idle) return take.note("Not recorded: it had no effect.");
    telling.tell(take, args, data, take.before?.size ?? size);
    addExpectations(take, args);
  });
  return withReceipt(reply, receipt);
};

export function withReceipt<R extends Pick<Reply, "data" | "hint">>(
  reply: R,
  { steps, notes }: Receipt,
): R {
  return {
    ...reply,
    data: steps.length > 0 ? { ...reply.data as object, recorded: steps } : reply.data,
    hint: [reply.hint, ...notes].filter(Boolean).join(" ") || undefined,
  };
}
