/** Device verbs through a real adb server, on a phone with no delays. */
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { check, inTurn, type Row, type Subject, type Target } from "../measure.ts";
import { behindRealAdb } from "../phones.ts";
import { Project } from "../project.ts";

/** On the title of the product list, where a tap changes nothing. */
export const TAP = ["tap", "--at", "200,170"];

export const verbs: Subject = async (bench) => {
  const phone = new VirtualPhone({ screen: "products" });
  await using adb = await behindRealAdb(phone);
  await using mauto = new Project(bench.mauto, adb.env);
  await using upstream = new Project(await bench.upstream(), adb.env);

  async function tap(project: Project): Promise<number> {
    const before = phone.touches.length;
    const { ms } = await project.succeed(TAP);
    check(phone.touches.length === before + 1, "the phone did not get exactly one touch");
    return ms;
  }

  async function elements(project: Project): Promise<number> {
    const before = phone.treeReads;
    const { ms } = await project.succeed(["elements"], '"Blue mug"');
    check(phone.treeReads > before, "the phone's tree was not read");
    return ms;
  }

  async function first(project: Project): Promise<number> {
    await project.endDaemon();
    return await elements(project);
  }

  async function rowOf(
    work: string,
    run: typeof tap,
    rounds: number,
    target?: Target,
  ): Promise<Row> {
    const warmUp = Math.ceil(rounds / 5);
    const [ours, other] = await inTurn({ rounds, warmUp }, () => run(mauto), () => run(upstream));
    return { work, unit: "ms", ours, other, against: "mobile-automator", target };
  }

  return [
    await rowOf("Warm `tap --at`", tap, 21),
    await rowOf("Warm `elements`", elements, 21),
    await rowOf("First device verb, daemon not running", first, 7, { faster: 4 }),
  ];
};
