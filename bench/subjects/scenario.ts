/** A long scenario on a model of a real phone's delays, by each of the two Android paths. */
import { PUBLISHED_DELAYS, VirtualPhone } from "../../src/virtual/phone.ts";
import { baselineBuild } from "../baseline.ts";
import { type Bench, check, type Row, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { type Program, Project } from "../project.ts";
import { CHECKOUT } from "../scenarios.ts";

const SERVER_MODES = { fast: "required", stock: "off" };
type Path = keyof typeof SERVER_MODES;

/** One run is enough: nearly all of its time is the model's fixed delays. */
async function runOn(mauto: Program, path: Path) {
  const delays = PUBLISHED_DELAYS;
  const phone = new VirtualPhone({ serial: "phone", serverInstalled: true, delays });
  await using adb = behindBuiltInAdb([phone]);
  await using project = new Project(mauto, {
    ...adb.env,
    MAUTO_ANDROID_SERVER: SERVER_MODES[path],
  });
  const { ms } = await project.succeed(["run", CHECKOUT]);
  check(phone.app.payments === 1, "the phone was not paid once");
  return { ms, reads: phone.treeReads };
}

/** The baseline gets this checkout's phone and scenario, and not its own. */
async function againstBaseline(bench: Bench, times: Record<Path, number>): Promise<Row[]> {
  const baseline = baselineBuild();
  if (!baseline) {
    bench.note("The scenario is compared with another build only if `MAUTO_BASELINE` names one.");
    return [];
  }
  const rowOf = async (path: Path, faster: number): Promise<Row> => ({
    work: `That scenario on the ${path} path (a model)`,
    unit: "ms",
    ours: times[path],
    other: (await runOn(baseline, path)).ms,
    against: "the baseline build",
    target: { faster },
  });
  return [await rowOf("fast", 1.5), await rowOf("stock", 1)];
}

export const scenario: Subject = async (bench) => {
  const steps: number = JSON.parse(await Deno.readTextFile(CHECKOUT)).steps.length;
  const [fast, stock] = [await runOn(bench.mauto, "fast"), await runOn(bench.mauto, "stock")];
  const readsRow = (path: Path, ours: number): Row => {
    const work = `Tree reads in a scenario, ${path} path`;
    return { work, unit: "", ours, other: steps, against: "steps", target: { atMost: 2 } };
  };
  return [readsRow("stock", stock.reads), readsRow("fast", fast.reads), {
    work: "That scenario on the fast path (a model)",
    unit: "ms",
    ours: fast.ms,
    other: stock.ms,
    against: "stock path",
    target: { faster: 4 },
  }, ...await againstBaseline(bench, { fast: fast.ms, stock: stock.ms })];
};
