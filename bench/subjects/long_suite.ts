/** Whether the daemon's memory grows with the number of tests in a run. */
import { join } from "../../src/core/path.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { exists } from "../../src/workspace/files.ts";
import { type Bench, check, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { Project } from "../project.ts";
import { shortScenario } from "../scenarios.ts";
import { canReadMemory, peakMegabytes } from "./memory.ts";

const [FEW, MANY] = [30, 300];

async function peakFor({ mauto }: Bench, tests: number): Promise<number> {
  const phone = new VirtualPhone({ serial: "phone", screen: "home" });
  await using adb = behindBuiltInAdb([phone]);
  await using project = new Project(mauto, adb.env);
  for (let test = 1; test <= tests; test++) {
    await project.writeJson(`tests/test_${test}.json`, shortScenario(`test_${test}`));
  }
  await project.succeed(["run", "tests", "--html", "report.html"], `"passed":${tests}`);
  check(phone.touches.length === tests, `the phone got ${phone.touches.length} taps`);
  check(exists(join(project.dir, "report.html")), "no report was written");
  return peakMegabytes(project.daemonPid());
}

export const longSuite: Subject = async (bench) => {
  if (!canReadMemory()) {
    bench.note("The memory of a long suite is left out: it is read from Linux's `/proc`.");
    return [];
  }
  return [{
    work: `Peak memory for ${MANY} tests with \`--html\``,
    unit: "MB",
    ours: await peakFor(bench, MANY),
    other: await peakFor(bench, FEW),
    against: `for ${FEW}`,
    target: { atMost: 1.25 },
  }];
};
