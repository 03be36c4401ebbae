/** What a call to a running daemon costs beyond starting Deno at all. */
import { dirname, join } from "../../src/core/path.ts";
import { BUNDLE_FLAGS, PERMISSIONS } from "../../src/core/self.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { exists } from "../../src/workspace/files.ts";
import { check, inTurn, type Subject } from "../measure.ts";
import { behindBuiltInAdb } from "../phones.ts";
import { Project } from "../project.ts";

const TIMES = { rounds: 61, warmUp: 10 };

export const daemon: Subject = async ({ mauto }) => {
  const phone = new VirtualPhone({ serial: "phone", screen: "home" });
  await using adb = behindBuiltInAdb([phone]);
  await using client = new Project(mauto, adb.env);
  const shipped = join(dirname(mauto.command), "lib/deno");
  await using empty = new Project({
    command: exists(shipped) ? shipped : Deno.execPath(),
    args: ["run", "-q", "--no-prompt", ...PERMISSIONS, ...BUNDLE_FLAGS],
    env: { DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" },
  });
  await Deno.writeTextFile(join(empty.dir, "empty.js"), "");

  // Only the daemon can answer a device verb, and this one asks little of the phone.
  const press = ["press", "VOLUME_UP", "--verify", "none"];
  const [ours, other] = await inTurn(
    TIMES,
    async () => (await client.succeed(press)).ms,
    async () => (await empty.succeed(["empty.js"], /^$/)).ms,
  );
  check(phone.keys.length === TIMES.rounds + TIMES.warmUp, "the phone did not get each key once");
  const work = "A call to a running daemon";
  return [{ work, unit: "ms", ours, other, against: "empty Deno script", target: { atMost: 1.5 } }];
};
