/** Comparing the screen, or one element, with a stored baseline. */
import { Failure } from "../core/failure.ts";
import type { Size } from "../core/geometry.ts";
import { checkLimit } from "../core/limits.ts";
import type { Bitmap } from "../image/bitmap.ts";
import { decodeImage, encodeImage, imageFormatOf } from "../image/codec.ts";
import {
  compareOptionsOf,
  diffImage,
  mismatchOf,
  type PixelTolerance,
  sameSize,
} from "../image/compare.ts";
import { similarityOf } from "../image/similarity.ts";
import { invalidFile } from "../parsing/position.ts";
import { unlessAbsent, writeAtomic } from "../workspace/files.ts";
import type { ActionContext } from "./context.ts";
import { unfinishedWork } from "./reaction.ts";
import { type Capture, isPaintedAt, paintedOver, type View } from "./screenshot.ts";
import { laterPicture, type Picture, pictureOfAnswer } from "./snapshot_timing.ts";

export interface Snapshot extends View {
  /** For messages. */
  name: string;
  /** The baseline's file for a screenshot of that size, and where a mismatch's evidence goes. */
  files(size: Size): { baseline: string; current: string; diff: string };
  tolerance: PixelTolerance;
  /** Writes the baseline in place of comparing with it. */
  renew?: boolean;
}

type Pixels = Pick<Capture, "bitmap" | "secrets">;

const RENEW = "If the screen is right, run again with --update-baselines.";

/** Undefined if there is none. */
export async function readBaseline(path: string): Promise<Bitmap | undefined> {
  const size = unlessAbsent(() => Deno.statSync(path).size);
  if (size === undefined) return;
  checkLimit("replyBytes", size, path);
  try {
    return await decodeImage(await Deno.readFile(path));
  } catch (error) {
    if (!(error instanceof Failure) || error.code === "LIMIT_EXCEEDED") throw error;
    const hint =
      "If it is kept in Git LFS, fetch it. Otherwise replace it with --update-baselines.";
    throw invalidFile({ file: path }, error.message, hint);
  }
}

/**
 * The real pixels, to compare with `baseline`. Only where the baseline itself was painted over is
 * a secret painted over too, since nothing is left there to compare it with.
 */
function comparable({ bitmap, secrets }: Pixels, baseline: Bitmap): Bitmap {
  const fits = sameSize(bitmap, baseline);
  return paintedOver(bitmap, secrets.filter((rect) => fits && isPaintedAt(baseline, rect)));
}

/** mobile-automator's default. */
export const LEAST_SIMILARITY = 0.9;

/**
 * A scenario asks how alike two screens look, from 0 to 1, where a flow limits the pixels that
 * differ. Undefined if the baseline is blank or of another shape.
 */
export function similarityTo(baseline: Bitmap, current: Pixels, platform?: string) {
  return similarityOf(baseline, comparable(current, baseline), platform !== "chromium");
}

function isBlank(bitmap: Bitmap, { screen, area }: Picture): boolean {
  const hasBar = !area && screen?.platform !== "chromium";
  return similarityOf(bitmap, bitmap, hasBar) === undefined;
}

async function save(path: string, bitmap: Bitmap): Promise<void> {
  await writeAtomic(path, await encodeImage(bitmap, imageFormatOf(path), 95));
}

/** In percent of the pixels. Infinite for another size. */
function mismatchBetween(baseline: Bitmap, picture: Picture, tolerance: PixelTolerance): number {
  if (!sameSize(baseline, picture.bitmap)) return Infinity;
  return mismatchOf(baseline, comparable(picture, baseline), tolerance);
}

/** It reports `mismatch`, in percent of the pixels, if it compared any. */
export async function snapshot(
  context: ActionContext,
  action: Snapshot,
): Promise<{ baseline: string }> {
  const { report } = context;
  const { name, tolerance } = action;
  let picture = await pictureOfAnswer(context, action);
  const files = action.files(picture.whole);
  if (picture.isCutOff) {
    report.warnings.push(
      `a part of ${action.cropOn!.name} is out of view, and so not in the picture`,
    );
  }
  if (action.renew) {
    await save(files.baseline, paintedOver(picture.bitmap, picture.secrets));
    report.artifacts = { baseline: files.baseline };
    const work = picture.screen && unfinishedWork(context, picture.screen);
    if (work) report.warnings.push(`the baseline may be too early: ${work}`);
    return { baseline: files.baseline };
  }

  const baseline = await readBaseline(files.baseline);
  async function failure(why: string, diff?: Bitmap): Promise<Failure> {
    const { bitmap, secrets } = picture;
    await save(files.current, paintedOver(bitmap, secrets));
    if (diff) await save(files.diff, paintedOver(diff, secrets));
    report.artifacts = {
      ...baseline && { baseline: files.baseline },
      current: files.current,
      ...diff && { diff: files.diff },
    };
    return new Failure("TEST_FAILED", `Snapshot "${name}" ${why}`, { hint: RENEW });
  }
  if (!baseline) throw await failure(`has no baseline at ${files.baseline}`);
  let exact = mismatchBetween(baseline, picture, tolerance);
  while (exact > tolerance.maxPercent) {
    const next = await laterPicture(context, action, picture);
    if (!next) break;
    picture = next;
    exact = mismatchBetween(baseline, picture, tolerance);
  }
  const { bitmap } = picture;
  if (!sameSize(baseline, bitmap)) {
    const [now, was] = [bitmap, baseline].map(({ width, height }) => `${width}x${height}`);
    throw await failure(`is ${now} pixels, and its baseline is ${was}`);
  }
  const current = comparable(picture, baseline);
  if (current !== bitmap) report.warnings.push("areas that show a secret were not compared");
  const mismatch = Number(exact.toPrecision(3));
  report.data = { ...report.data, mismatch };
  if (exact <= tolerance.maxPercent) {
    // A few lines on a white page are within any usual tolerance.
    if (exact > 0 && isBlank(bitmap, picture) && !isBlank(baseline, picture)) {
      report.warnings.push("the picture is blank, and its baseline is not");
    }
    return { baseline: files.baseline };
  }
  const why =
    `differs from its baseline in ${mismatch}% of its pixels; the limit is ${tolerance.maxPercent}%`;
  throw await failure(why, diffImage(baseline, current, compareOptionsOf(tolerance, current)));
}
