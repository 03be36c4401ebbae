/** Comparing two screenshots, against only decoding them. */
import { join } from "../../src/core/path.ts";
import { decodeImage } from "../../src/image/codec.ts";
import { countDifferences } from "../../src/image/compare.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { type Bench, check, median, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { Project } from "../project.ts";

const [WARM_UP, ROUNDS] = [5, 61];

/** The product list, before and after it has scrolled a little: most rows of pixels differ. */
async function screenshots({ mauto }: Bench): Promise<Uint8Array[]> {
  const phone = new VirtualPhone({ serial: "phone", screen: "products" });
  await using adb = behindBuiltInAdb([phone]);
  await using project = new Project(mauto, adb.env);
  const files: Uint8Array[] = [];
  for (const offset of [0, 90]) {
    phone.app.scrollOffset = offset;
    await project.succeed(["screenshot", "shot.png"]);
    files.push(await Deno.readFile(join(project.dir, "shot.png")));
  }
  return files;
}

export const snapshot: Subject = async (bench) => {
  const files = await screenshots(bench);
  // Both times come from one pass: collecting the bitmaps of a separate one would swamp them.
  const [decoding, both]: number[][] = [[], []];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    const began = performance.now();
    const [baseline, current] = await Promise.all(files.map(decodeImage));
    decoding.push(performance.now() - began);
    const { differing, total } = countDifferences(baseline, current, { maxDistanceSquared: 100 });
    both.push(performance.now() - began);
    check(total === 1080 * 2400 && differing > 0, "the screenshots did not differ at full size");
  }
  const [ours, other] = [both, decoding].map((times) => median(times.slice(WARM_UP)));
  const work = "Decode and compare two 1080x2400 PNGs";
  return [{ work, unit: "ms", ours, other, against: "decoding alone", target: { atMost: 1.5 } }];
};
