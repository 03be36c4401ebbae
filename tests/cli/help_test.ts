import assert from "node:assert/strict";
import { FLAG_GROUPS } from "../../src/app/command_line/flag_groups.ts";
import { flagsOf } from "../../src/app/command_line/help.ts";
import { parseCommandLine } from "../../src/app/command_line/parse.ts";
import { VERBS } from "../../src/commands/registry.ts";
import { sandbox } from "../support/sandbox.ts";

/** By heading, the names that start its rows. */
function sectionsOf(text) {
  const blocks = text.trimEnd().split("\n\n").map((block) => block.split("\n"));
  return Object.fromEntries(
    blocks.filter(([title]) => title.endsWith(":")).map(([title, ...rows]) => [
      title.slice(0, -1),
      rows.map((row) => row.trim().split("  ")[0]),
    ]),
  );
}

Deno.test("help", async (t) => {
  await using box = await sandbox();
  const help = async (...words) => (await box.mauto(...words)).stdout;

  await t.step("fits its first screen into 45 lines of 80 columns", async () => {
    const text = await help("--help");
    const heights = text.trimEnd().split("\n").map((line) => Math.ceil(line.length / 80) || 1);
    assert.ok(heights.reduce((a, b) => a + b) <= 45);
    const { Start, Drive, Test, More, ...others } = sectionsOf(text);
    assert.deepEqual([Start[0], Test[0], others], ["demo", "run", {}]);
    assert.ok(Drive.includes("tap") && [Start, Drive, Test].flat().length <= 18);
    assert.ok(More.includes("mauto help --all"));
  });

  await t.step("lists every verb once with --all, and other spellings last", async () => {
    const { More: _, ...groups } = sectionsOf(await help("help", "--all"));
    assert.deepEqual(Object.values(groups).flat().sort(), Object.keys(VERBS).sort());
    const apart = Object.entries(groups).slice(-3);
    for (const [title] of apart) assert.match(title, /prefer/);
    const overlaps = Object.keys(VERBS)
      .filter((name) => /^(flow|result |(scenario run|elements|watch)$)/.test(name));
    const listed = apart.flatMap(([, names]) => names);
    assert.deepEqual(overlaps.filter((name) => !listed.includes(name)), []);
  });

  await t.step("groups a verb's flags, the common ones first", async () => {
    const run = sectionsOf(await help("run", "--help"));
    assert.deepEqual(Object.keys(run).slice(0, 2), ["Arguments", "Common"]);
    assert.equal(run.Common[0], "--device VALUE");
    assert.ok(run.Devices.includes("--role VALUE"));
    const swipe = sectionsOf(await help("help", "swipe"));
    assert.deepEqual(
      Object.keys(swipe),
      ["Flags", "Target", "Check the effect", "Device", "Examples"],
    );
    assert.ok(swipe.Flags[0].startsWith("--direction") && swipe.Target.includes("--role VALUE"));
  });
});

Deno.test("each flag stands once in its verb's help, in a group of at most twelve", async () => {
  const keys = new Set();
  for (const [name, load] of Object.entries(VERBS)) {
    const flags = flagsOf(await load());
    for (const { key } of flags) keys.add(key);
    const { outcome } = await parseCommandLine(["help", ...name.split(" ")]);
    const groups = Object.values(sectionsOf(outcome.raw)).filter(([row]) => row.startsWith("--"));
    assert.deepEqual(
      groups.flat().map((row) => row.split(/[ ,]/)[0]).sort(),
      flags.map(({ spellings }) => spellings[0]).sort(),
    );
    assert.ok(groups.every(({ length }) => length <= 12), name);
  }
  const grouped = FLAG_GROUPS.flatMap(({ marker, keys }) => [marker, ...keys]);
  assert.deepEqual(grouped.filter((key) => !keys.has(key)), []);
});

Deno.test("the first screen of help loads only the verbs that it lists", async () => {
  const original = { ...VERBS };
  const loaded = [];
  for (const [name, load] of Object.entries(original)) {
    VERBS[name] = () => (loaded.push(name), load());
  }
  const { outcome } = await parseCommandLine(["--help"]);
  Object.assign(VERBS, original);
  const { Start, Drive, Test } = sectionsOf(outcome.raw);
  assert.deepEqual(loaded, [...Start, ...Drive, ...Test]);
});
