/** Runs inside the network namespace: takes a `MaestroRace` as JSON, and prints its rows as JSON. */
import { join } from "../../src/core/path.ts";
import { check, inTurn, type Row } from "../measure.ts";
import { type Program, Project } from "../project.ts";
import { serveTodoMvc } from "./site.ts";

export interface MaestroRace {
  mauto: Program;
  maestroRunner: Program;
  chromium: string;
  site: string;
}

/** The size that `mauto` gives a Maestro flow by itself. */
const WINDOW = "1024x768";

async function rowFor(race: MaestroRace, flows: number, faster: number): Promise<Row> {
  await using site = serveTodoMvc(race.site);
  await using mauto = new Project(race.mauto, { MAUTO_CHROMIUM: race.chromium });
  await using runner = new Project(race.maestroRunner);
  const flow = (await Deno.readTextFile(new URL("flow.yaml", import.meta.url)))
    .replace("${SITE}", site.url);
  for (const { dir } of [mauto, runner]) {
    await Deno.mkdir(join(dir, "flows"));
    for (let n = 1; n <= flows; n++) await Deno.writeTextFile(join(dir, `flows/${n}.yaml`), flow);
  }

  async function timed(project: Project, args: string[], expected: RegExp): Promise<number> {
    const before = site.loads;
    const { ms } = await project.succeed(args, expected);
    check(site.loads - before >= flows, "the page was not loaded for each flow");
    return ms;
  }

  const ourArgs = ["run", "flows", "--device", "chromium", "--strict"];
  const theirArgs = ["--platform", "web", "--browser", race.chromium, "--window-size", WINDOW];
  const [ours, other] = await inTurn(
    { rounds: 5, warmUp: 1 },
    () =>
      timed(mauto, ourArgs, new RegExp(`"passed":${flows}\\b`)).finally(() => mauto.endDaemon()),
    () => timed(runner, [...theirArgs, "test", "flows"], new RegExp(`TOTAL +${flows}/${flows}\\b`)),
  );
  const work = `${
    flows === 1 ? "One Maestro flow" : `${flows} Maestro flows`
  } on TodoMVC, from cold`;
  return { work, unit: "ms", ours, other, against: "maestro-runner", target: { faster } };
}

const race: MaestroRace = JSON.parse(Deno.args[0]);
console.log(JSON.stringify([await rowFor(race, 10, 2.5), await rowFor(race, 1, 1.5)]));
