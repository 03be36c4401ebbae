/** One flow on TodoMVC in one Chromium, by three tools, in a network that has only loopback. */
import { parse, stringify } from "yaml";
import { packageDir } from "../../scripts/packages.ts";
import { capture, REPO } from "../../scripts/shell.ts";
import { join } from "../../src/core/path.ts";
import { exists } from "../../src/workspace/files.ts";
import { check, SHARED_DATA, type Subject } from "../measure.ts";
import { argent, playwrightCore } from "../peers.ts";
import type { Race } from "../todomvc/race.ts";

const WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/** The arguments with which `unshare` works here: the second form needs no root. */
async function isolation(): Promise<string[] | undefined> {
  for (const flags of ["-n", "-rn"]) {
    const args = [flags, ...WITH_LOOPBACK];
    if ((await capture("unshare", [...args, "true"])).success) return args;
  }
}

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
  const isolated = await isolation();
  if (!isolated) {
    note(
      "TodoMVC is left out: Argent's server looks for updates and probes ports, " +
        "and `unshare` and `ip` cannot make a network namespace here to keep it in.",
    );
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
  const inside = [Deno.execPath(), "run", "-q", "-A", join(REPO, "bench/todomvc/race.ts")];
  const { success, output } = await capture("unshare", [
    ...isolated,
    ...inside,
    JSON.stringify(race),
  ]);
  check(success, output);
  return JSON.parse(output);
};
