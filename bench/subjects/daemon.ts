/** What a call costs beyond starting Deno at all, also with no cache of compiled code. */

import { dirname, join } from "../../src/core/path.ts";
import { BUNDLE_FLAGS, PERMISSIONS } from "../../src/core/self.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { exists } from "../../src/workspace/files.ts";
import { type Bench, check, inTurn, type Row, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { type Program, Project } from "../project.ts";
import { shortScenario } from "../scenarios.ts";
import { TAP } from "./verbs.ts";

const TIMES = { rounds: 61, warmUp: 10 };

/** Deno as the launcher starts it. */
function denoOf({ mauto }: Bench, ...args: string[]): Program {
  const shipped = join(dirname(mauto.command), "lib/deno");
  return {
    command: exists(shipped) ? shipped : Deno.execPath(),
    args: ["run", "-q", "--no-prompt", ...PERMISSIONS, ...BUNDLE_FLAGS, ...args],
    env: { DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1", DENO_DISABLE_NODE_SHIM: "1" },
  };
}

function timing(project: Project, args: string[], expected?: string | RegExp) {
  return async () => (await project.succeed(args, expected)).ms;
}

export const daemon: Subject = async (bench) => {
  const phone = new VirtualPhone({ serial: "phone", screen: "products" });
  await using adb = behindBuiltInAdb([phone]);
  await using client = new Project(bench.mauto, adb.env);
  await using empty = new Project(denoOf(bench));
  await Deno.writeTextFile(join(empty.dir, "empty.js"), "");

  const calls: [work: string, args: string[], expected?: string][] = [
    ["Warm `tap --at`", TAP],
    ["Warm `observe`", ["observe"], "Blue mug"],
  ];
  const rows: Row[] = [];
  for (const [work, args, expected] of calls) {
    const [ours, other] = await inTurn(
      TIMES,
      timing(client, args, expected),
      timing(empty, ["empty.js"], /^$/),
    );
    const against = "empty Deno script";
    rows.push({ work, unit: "ms", ours, other, against, target: { atMost: 1.3 } });
  }
  check(
    phone.touches.length === TIMES.rounds + TIMES.warmUp,
    "the phone did not get each tap once",
  );
  return rows;
};

/** A compiled program keeps no compiled code for the chunks that it loads late. */
export const uncached: Subject = async (bench) => {
  const main = join(dirname(bench.mauto.command), "lib/app/main.js");
  if (!exists(main)) {
    bench.note("`--no-code-cache` is left out: it needs the launcher.");
    return [];
  }
  const phone = new VirtualPhone({ serial: "phone", screen: "products" });
  await using adb = behindBuiltInAdb([phone]);
  await using usual = new Project(denoOf(bench, main), adb.env);
  await using bare = new Project(denoOf(bench, "--no-code-cache", main), adb.env);
  for (const project of [usual, bare]) await project.writeJson("test.json", shortScenario("test"));

  const calls: [work: string, args: string[], atMost: number, expected?: string][] = [
    ["Warm `tap --at`", TAP, 1.1],
    ["Warm `observe`", ["observe"], 1.1],
    ["`validate`", ["validate", "test.json"], 1.5],
    ["`--help`", ["--help"], 1.5, "Usage"],
  ];
  const rows: Row[] = [];
  for (const [name, args, atMost, expected] of calls) {
    const [ours, other] = await inTurn(
      { rounds: 21, warmUp: 3 },
      ...[bare, usual].map((project) => timing(project, args, expected)),
    );
    const work = `${name} with \`--no-code-cache\``;
    rows.push({ work, unit: "ms", ours, other, against: "with the cache", target: { atMost } });
  }
  return rows;
};
