/** Runs inside the network namespace: takes a `Race` as JSON, and prints its rows as JSON. */
import { join } from "../../src/core/path.ts";
import { inTurn, type Row } from "../measure.ts";
import { type Program, Project } from "../project.ts";
import { openTodoMvc } from "./page.ts";

export interface Race {
  mauto: Program;
  argent: Program;
  playwright: Program;
  /** As YAML. */
  flow: string;
  site: string;
}

async function run(race: Race): Promise<Row[]> {
  await using page = await openTodoMvc(race.site);
  await using mauto = new Project(race.mauto);
  await using playwright = new Project(race.playwright);
  await using argent = new Project(race.argent);
  const stopArgent = () => argent.succeed(["server", "stop"], "");
  await using _server = { [Symbol.asyncDispose]: async () => void await stopArgent() };
  for (const { dir } of [mauto, argent]) {
    await Deno.writeTextFile(join(dir, "todomvc.yaml"), race.flow);
  }

  async function timed(project: Project, args: string[], expected: RegExp): Promise<number> {
    const { ms } = await project.succeed(args, expected);
    await page.checkUsed();
    return ms;
  }
  const flowRun = [
    "flow",
    "run",
    "todomvc.yaml",
    "--device",
    `chromium-cdp-${page.port}`,
    "--json",
  ];
  const flow = (project: Project) => timed(project, flowRun, /"ok": ?true/);

  const [warm, argentWarm, library] = await inTurn(
    { rounds: 3, warmUp: 1 },
    () => flow(mauto),
    () => flow(argent),
    () => timed(playwright, [String(page.port)], /^passed$/m),
  );
  const [cold, argentCold] = await inTurn(
    { rounds: 3, warmUp: 0 },
    () => mauto.endDaemon().then(() => flow(mauto)),
    () => stopArgent().then(() => flow(argent)),
  );

  const row = (
    state: string,
    ours: number,
    other: number,
    against: string,
    faster: number,
  ): Row => {
    const work = `TodoMVC flow, daemon ${state}`;
    return { work, unit: "ms", ours, other, against, target: { faster } };
  };
  return [
    row("running", warm, argentWarm, "Argent, server running", 8),
    row("not running", cold, argentCold, "Argent, server not running", 8),
    row("running", warm, library, "playwright-core", 1.5),
    row("not running", cold, library, "playwright-core", 1.5),
  ];
}

console.log(JSON.stringify(await run(JSON.parse(Deno.args[0]))));
