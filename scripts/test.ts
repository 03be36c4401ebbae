/** `./dev test [PATH...]`: installs what is missing, builds, and tests the build. */
import { join } from "../src/core/path.ts";
import { build } from "./build.ts";
import { DIST, mustRun, REPO } from "./shell.ts";
import { installSystemPackages } from "./system_packages.ts";

/** Most of a test's time is spent waiting, so more files run at once than there are cores. */
const FILES_AT_ONCE = String(Math.min(8, navigator.hardwareConcurrency + 4));

/** Each has a task of its own. */
const ON_DEMAND = ["tests/device", "tests/differential", "tests/peers"];

/** Prints the totals, and says whether all passed. */
export async function runTests(args: string[], env: Record<string, string> = {}): Promise<boolean> {
  await mustRun(Deno.execPath(), ["install", "-q", "--frozen"]);
  const MAUTO_BIN = Deno.env.get("MAUTO_BIN") ??
    await build({ launcher: true, out: join(DIST, "test") });
  const report = await Deno.makeTempFile({ suffix: ".xml" });
  const { success } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "-q", "--no-check", "--frozen", `--junit-path=${report}`, ...args],
    cwd: REPO,
    env: { MAUTO_BIN, ...env },
  }).spawn().status;
  const cases = (await Deno.readTextFile(report)).split("<testcase ").slice(1);
  await Deno.remove(report);

  const skipped = cases.filter((entry) => entry.includes("<skipped"));
  const failed = cases.filter((entry) => /<(failure|error)\b/.test(entry)).length;
  const unread = skipped.filter((entry) => entry.includes("[real inputs]")).length;
  if (unread > 0) {
    console.log(
      `Left out: ${unread} tests on real captures and flows, as ../shared/data is absent.`,
    );
  }
  const lacking = skipped.flatMap((entry) => /\[needs ([^\]]+)\]/.exec(entry)?.[1] ?? []);
  for (const program of new Set(lacking.flatMap((names) => names.split(", ")))) {
    console.log(`Left out: the checks against ${program}, which cannot be had here.`);
  }
  const others = skipped.length - unread - lacking.length;
  if (others > 0) console.log(`Left out: ${others} marked "ignored" above.`);
  const passed = cases.length - skipped.length - failed;
  console.log(`${passed} passed, ${success ? failed : Math.max(failed, 1)} failed`);
  return success && passed > 0;
}

if (import.meta.main) {
  await installSystemPackages();
  const paths = Deno.args.length > 0 ? Deno.args : ["tests"];
  const args = ["--parallel", `--ignore=${[...ON_DEMAND, "tests/fixtures"]}`, ...paths];
  Deno.exit(
    await runTests(args, { DENO_JOBS: Deno.env.get("DENO_JOBS") ?? FILES_AT_ONCE }) ? 0 : 1,
  );
}
