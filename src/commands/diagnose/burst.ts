/** `burst`: a run of screenshots kept in memory. It skips the queue, to film what another call does. */
import * as z from "zod";
import { looksSame } from "../../actions/screenshot.ts";
import { clock } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import type { Device } from "../../device/device.ts";
import { withDevice } from "../../device/lease.ts";
import type { DeviceState } from "../../device/state.ts";
import { encodeImage, imageFormatOf } from "../../image/codec.ts";
import { decodePng } from "../../image/png.ts";
import { writeAtomic } from "../../workspace/files.ts";
import { DEVICE_ARGS, rejected, withDriverFlag } from "../arguments.ts";
import { UNCHANGED } from "../device/captures.ts";
import { IMAGE_PATH } from "../device/screenshot.ts";
import { definePlainVerb, type Reply, type Verb } from "../verb.ts";

const MOST_SECONDS = 60;
const MOST_FRAMES = 120;
const MOST_BYTES = 48 * 1024 * 1024;
const KEPT_MS = 120_000;

interface Frame {
  atMs: number;
  png: Uint8Array;
}

/** A device's bursts by id, oldest first. */
const burstsState = () => new Map<string, Frame[]>();

const BURST = z.strictObject({
  duration: z.number().gt(0).optional().describe("For how many seconds, at most 60 (default: 2)"),
  interval: z.int().min(1).max(60_000).optional().describe("Ms between frames (default: 250)"),
  frame: z.string().regex(/^[^.]+\.\d+$/, "must be ID.N, as a burst lists it").optional()
    .describe("Instead, save this frame of an earlier burst"),
  output: IMAGE_PATH.optional().describe("With --frame: where to save it"),
  ...DEVICE_ARGS,
});

export const burst: Verb = definePlainVerb({
  name: "burst",
  summary: "Take a series of screenshots and say which changed, or save one",
  examples: ["mauto burst --duration 3 --interval 200", "mauto burst --frame b12.4 -o toast.png"],
  args: BURST,
  aliases: { output: "-o" },
  effect: "none",
  step: false,
  long: true,
  async run(args, caller) {
    check(args);
    const { duration = 2, interval = 250, frame, output } = args;
    const context = withDriverFlag(caller, args.driver);
    const choice = await context.host.devices.choose(context, { id: args.device });
    const trace = context.host.traces.begin("burst");
    const work = frame && output ? saveFrame(choice.state, frame, output, context.cwd) : withDevice(
      context,
      choice,
      { access: "none", trace },
      (it) => film(it, duration, interval),
    );
    const reply = await work.catch((error) => {
      trace.end(error instanceof Failure ? error.code : "INTERNAL");
      throw error;
    });
    trace.end("ok");
    const mark = { device: choice.state.info.id, trace_id: trace.id };
    const timing = args.timing ? trace.timing : undefined;
    return { ...reply, data: { ...reply.data as object, ...mark, timing } };
  },
});

function check({ duration, interval, frame, output }: z.output<typeof BURST>): void {
  if ((frame === undefined) !== (output === undefined)) {
    throw rejected(burst, frame ? "output" : "frame", "--frame and -o go together");
  }
  if (frame && (duration ?? interval) !== undefined) {
    throw rejected(burst, "frame", "--frame takes no --duration or --interval");
  }
  if ((duration ?? 0) > MOST_SECONDS) {
    const message = `Cannot capture for ${duration} s: a burst lasts at most ${MOST_SECONDS} s`;
    throw new Failure("LIMIT_EXCEEDED", message, {
      details: { limit: "duration", max: MOST_SECONDS },
    });
  }
}

function bytesOf(frames: Frame[]): number {
  return frames.reduce((sum, { png }) => sum + png.length, 0);
}

async function film(device: Device, seconds: number, intervalMs: number): Promise<Reply> {
  const { frames, limit } = await takeFrames(device, seconds * 1000, intervalMs);
  const id = keep(device.state, frames);
  const listed = [];
  for (const [n, { atMs, png }] of frames.entries()) {
    const changed = n > 0 && !await looksSame(frames[n - 1].png, png, UNCHANGED);
    listed.push({ frame: `${id}.${n}`, at_ms: atMs, changed });
    // Comparing is all computing, and the daemon has other callers.
    await device.sleep(0);
  }
  return {
    data: { burst_id: id, count: frames.length, stopped_by: limit, frames: listed },
    hint: limit && `It stopped early, at the limit of ${limit}. Use a longer --interval.`,
  };
}

async function takeFrames(device: Device, durationMs: number, intervalMs: number) {
  const frames: Frame[] = [];
  const began = clock.now();
  const elapsed = () => clock.now() - began;
  for (let dueMs = 0; dueMs < durationMs; dueMs = Math.max(dueMs + intervalMs, elapsed())) {
    if (frames.length === MOST_FRAMES) return { frames, limit: `${MOST_FRAMES} frames` };
    await device.sleep(Math.max(0, dueMs - elapsed()));
    const atMs = Math.round(elapsed());
    const png = await device.ask("screenshot");
    if (bytesOf(frames) + png.length > MOST_BYTES) return { frames, limit: "48 MiB" };
    frames.push({ atMs, png });
  }
  return { frames };
}

/** Older bursts make room, so that the limits hold for all of a device's together. */
function keep(state: DeviceState, frames: Frame[]): string {
  const bursts = state.get(burstsState);
  const id = `b${state.snapshots.nextNumber()}`;
  bursts.set(id, frames);
  for (const oldest of bursts.keys()) {
    if (bytesOf([...bursts.values()].flat()) > MOST_BYTES) bursts.delete(oldest);
  }
  forgetLater(bursts, id);
  return id;
}

/** Apart from `keep`, so that the timer does not hold on to frames that have made room. */
function forgetLater(bursts: Map<string, Frame[]>, id: string): void {
  Deno.unrefTimer(setTimeout(() => bursts.delete(id), KEPT_MS));
}

async function saveFrame(
  state: DeviceState,
  frame: string,
  path: string,
  cwd: string,
): Promise<Reply> {
  const [id, n] = frame.split(".");
  const frames = state.get(burstsState).get(id);
  if (!frames) {
    const why = `${state.info.id} has no burst ${id}; frames are kept for ${KEPT_MS / 1000} s`;
    throw new Failure("STALE_CAPTURE", `Cannot save frame ${frame}: ${why}`, {
      hint: "mauto burst",
    });
  }
  const found = frames.at(Number(n));
  if (!found) throw rejected(burst, "frame", `${id} has the frames 0 to ${frames.length - 1}`);
  const format = imageFormatOf(path);
  const bytes = format === "png"
    ? found.png
    : await encodeImage(await decodePng(found.png), format);
  const file = resolve(cwd, path);
  await writeAtomic(file, bytes, { durable: false });
  return { data: { path, frame, at_ms: found.atMs }, image: file };
}
