/** Verbs that need no device, as whole processes. */
import { inTurn, type Row, type Subject } from "../measure.ts";
import { Project } from "../project.ts";
import { shortScenario } from "../scenarios.ts";

const CALLS: [args: string[], expected: string | RegExp][] = [
  [["--version"], /^\d+\.\d+\.\d+\n$/],
  [["validate", "scenario.json"], '"valid":true'],
  [["guide", "generate"], "mauto validate"],
];

export const startup: Subject = async (bench) => {
  await using ours = new Project(bench.mauto);
  await using theirs = new Project(await bench.upstream());
  const projects = [ours, theirs];
  for (const project of projects) await project.writeJson("scenario.json", shortScenario("short"));

  const rows: Row[] = [];
  for (const [args, expected] of CALLS) {
    const [oursMs, other] = await inTurn(
      { rounds: 21, warmUp: 3 },
      ...projects.map((project) => async () => (await project.succeed(args, expected)).ms),
    );
    rows.push({
      work: `\`${args[0]}\``,
      unit: "ms",
      ours: oursMs,
      other,
      against: "mobile-automator",
      target: { faster: 4 },
    });
  }
  return rows;
};
