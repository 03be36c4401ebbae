/** A suite shared among four phones, against the same on one. */
import { PUBLISHED_DELAYS, VirtualPhone } from "../../src/virtual/phone.ts";
import { type Bench, check, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { Project } from "../project.ts";
import { shortScenario } from "../scenarios.ts";

const TESTS = 40;

async function timeOn({ mauto }: Bench, count: number): Promise<number> {
  const phones = Array.from({ length: count }, (_, at) =>
    new VirtualPhone({
      serial: `phone-${at + 1}`,
      screen: "home",
      emulator: true,
      serverInstalled: true,
      delays: PUBLISHED_DELAYS,
    }));
  await using adb = behindBuiltInAdb(phones);
  await using project = new Project(mauto, adb.env);
  for (let test = 1; test <= TESTS; test++) {
    await project.writeJson(`tests/test_${test}.json`, shortScenario(`test_${test}`));
  }
  const devices = phones.map(({ serial }) => `--device=${serial}`);
  await Promise.all(devices.map((device) => project.succeed(["observe", device])));

  const { ms } = await project.succeed(["run", "tests", ...devices], `"passed":${TESTS}`);
  const taps = phones.flatMap(({ touches }) => touches).length;
  check(taps === TESTS, `the phones got ${taps} taps from ${TESTS} tests`);
  return ms;
}

export const suite: Subject = async (bench) => [{
  work: `${TESTS} tests on 4 phones (a model)`,
  unit: "ms",
  ours: await timeOn(bench, 4),
  other: await timeOn(bench, 1),
  against: "on 1 phone",
  target: { faster: 3.5 },
}];
