/** One flow on TodoMVC in one Chromium, by three tools, in a network that has only loopback. */
import { parse, stringify } from "yaml";
import { packageDir } from "../../scripts/packages.ts";
import { REPO } from "../../scripts/shell.ts";
import { join } from "../../src/core/path.ts";
import { exists } from "../../src/workspace/files.ts";
import { canIsolate, NO_ISOLATION, rowsInIsolation } from "../isolated.ts";
import { SHARED_DATA, type Subject } from "../measure.ts";
import { argent, playwrightCore } from "../peers.ts";
import type { Race } from "../todomvc/race.ts";

/** Argent's own Enter does not commit TodoMVC's field, so each text gets a newline instead. */
function exampleFlow(): string {
  const flow: { steps: { type?: { text: string } }[] } = parse(
    Deno.readTextFileSync(join(REPO, "examples/todomvc.yaml")),
  );
  for (const { type } of flow.steps) {
    if (type) Object.assign(type, { text: `${type.text}\n`, submit: false });
  }
  return stringify(flow);
}

export const todomvc: Subject = async ({ mauto, note }) => {
  if (!await canIsolate()) {
    note(`TodoMVC beside Argent is left out: its server looks for updates, and ${NO_ISOLATION}.`);
    return [];
  }
  const shared = join(SHARED_DATA, "flows/todomvc.yaml");
  const steps = exists(shared) ? "shared" : "example";
  if (steps === "example") note("The TodoMVC flow was `examples/todomvc.yaml`.");
  const script = join(REPO, "bench/todomvc/playwright_steps.mjs");
  const race: Race = {
    mauto,
    argent: await argent(),
    playwright: { command: "node", args: [script, await playwrightCore(), steps] },
    flow: steps === "shared" ? Deno.readTextFileSync(shared) : exampleFlow(),
    site: await packageDir("todomvc"),
  };
  return await rowsInIsolation(join(REPO, "bench/todomvc/race.ts"), race);
};
