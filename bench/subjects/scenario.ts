/** A long scenario on a model of a real phone's delays, by each of the two Android paths. */
import { PUBLISHED_DELAYS, VirtualPhone } from "../../src/virtual/phone.ts";
import { type Bench, check, type Row, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { Project } from "../project.ts";
import { CHECKOUT } from "../scenarios.ts";

/** One run is enough: nearly all of its time is the model's fixed delays. */
async function runOn({ mauto }: Bench, server: "required" | "off") {
  const delays = PUBLISHED_DELAYS;
  const phone = new VirtualPhone({ serial: "phone", serverInstalled: true, delays });
  await using adb = behindBuiltInAdb([phone]);
  await using project = new Project(mauto, { ...adb.env, MAUTO_ANDROID_SERVER: server });
  const { ms } = await project.succeed(["run", CHECKOUT]);
  check(phone.app.payments === 1, "the phone was not paid once");
  return { ms, reads: phone.treeReads };
}

export const scenario: Subject = async (bench) => {
  const steps: number = JSON.parse(await Deno.readTextFile(CHECKOUT)).steps.length;
  const [fast, stock] = [await runOn(bench, "required"), await runOn(bench, "off")];
  const readsRow = (path: string, ours: number): Row => {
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
  }];
};
