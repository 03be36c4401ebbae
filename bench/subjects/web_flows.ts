/** The same Maestro flows by `mauto` and by maestro-runner, each starting its own Chromium. */
import { packageDir } from "../../scripts/packages.ts";
import { REPO } from "../../scripts/shell.ts";
import { join } from "../../src/core/path.ts";
import { findChromium } from "../../src/drivers/chromium/launch.ts";
import { canIsolate, NO_ISOLATION, rowsInIsolation } from "../isolated.ts";
import type { Subject } from "../measure.ts";
import { maestroRunner } from "../peers.ts";
import type { MaestroRace } from "../todomvc/maestro_race.ts";

export const flows: Subject = async ({ mauto, note }) => {
  if (!await canIsolate()) {
    note(`maestro-runner is left out: it phones home, and ${NO_ISOLATION}.`);
    return [];
  }
  const race: MaestroRace = {
    mauto,
    maestroRunner: await maestroRunner(),
    chromium: findChromium(Deno.env.toObject(), Deno.cwd()),
    site: await packageDir("todomvc"),
  };
  return await rowsInIsolation(join(REPO, "bench/todomvc/maestro_race.ts"), race);
};
