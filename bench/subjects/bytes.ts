/** What an agent has to read to see a screen, over dumps captured from real phones. */
import { filesBelow } from "../../scripts/shell.ts";
import type { Size } from "../../src/core/geometry.ts";
import { join } from "../../src/core/path.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { exists } from "../../src/workspace/files.ts";
import { SHARED_DATA, type Subject } from "../measure.ts";
import { behindRealAdb } from "../phones.ts";
import { Project } from "../project.ts";

const DUMPS = join(SHARED_DATA, "screens/android");

/** The unrotated display that holds every node, so that nothing is saved by clipping. */
function displayFor(xml: string): Size {
  const corners = [...xml.matchAll(/\]\[(\d+),(\d+)\]/g)];
  const [across, down] = [1, 2].map((axis) => Math.max(...corners.map((it) => Number(it[axis]))));
  const sideways = /<hierarchy[^>]* rotation="[13]"/.test(xml);
  return sideways ? { width: down, height: across } : { width: across, height: down };
}

async function replyBytes(project: Project, verb: string): Promise<number> {
  return new TextEncoder().encode((await project.succeed([verb])).stdout).length;
}

export const bytes: Subject = async (bench) => {
  if (!exists(DUMPS)) {
    bench.note("Reply sizes are left out: they need the real dumps in `../shared/data`.");
    return [];
  }
  const phone = new VirtualPhone({ screen: "home" });
  await using adb = await behindRealAdb(phone);
  await using mauto = new Project(bench.mauto, adb.env);
  await using upstream = new Project(await bench.upstream(), adb.env);
  const dumps = filesBelow(DUMPS).filter((path) => path.endsWith(".xml"));
  let [ours, other] = [0, 0];
  for (const path of dumps) {
    const xml = await Deno.readTextFile(path);
    phone.size = displayFor(xml);
    phone.showDump(xml);
    ours += await replyBytes(mauto, "observe");
    other += await replyBytes(upstream, "elements");
  }
  const work = `\`observe\` of ${dumps.length} real screens`;
  const against = "mobile-automator's `elements`";
  return [{ work, unit: "bytes", ours, other, against, target: { atMost: 1 / 3 } }];
};
