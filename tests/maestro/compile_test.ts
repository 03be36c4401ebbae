import assert from "node:assert/strict";
import { stepVerb } from "../../src/app/step_verb.ts";
import { Failure } from "../../src/core/failure.ts";
import { dirname } from "../../src/core/path.ts";
import { Secrets } from "../../src/device/secrets.ts";
import { sourceAt } from "../../src/formats/compile.ts";
import { COMMANDS } from "../../src/formats/maestro/commands/table.ts";
import { compileMaestro } from "../../src/formats/maestro/compile.ts";
import { folderRules } from "../../src/formats/maestro/folder.ts";
import { seeded } from "../support/random.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { SHARED, sharedFiles, sharedTest } from "../support/shared_data.ts";
import { flowOf, HEADER } from "./flows.ts";

const compile = (source, cwd) =>
  compileMaestro(source, { cwd, env: {}, host: { secrets: new Secrets(), stepVerb } }, {
    variables: {},
  });

sharedTest("every real flow compiles, but for the 16 that name an absent file", async () => {
  const files = sharedFiles("flows/maestro", "ml");
  const configs = files.filter((path) => /config\.ya?ml$/.test(path));
  const faults = [];
  for (const path of files.filter((it) => !configs.includes(it))) {
    await compile(sourceAt(path, SHARED), SHARED).catch((error) => faults.push(error.message));
  }
  assert.equal(files.length - configs.length, 112);
  assert.deepEqual(faults.filter((it) => !/no such file: (runScript|addMedia)/.test(it)), []);
  assert.equal(faults.length, 16);
  for (const path of configs) {
    assert.ok(folderRules(sourceAt(path, SHARED), dirname(path)).files.length > 0);
  }
});

Deno.test("a fault in a flow is named with its place, before any device is sought", async () => {
  await using box = await sandbox();
  await box.write("loop.yaml", flowOf("runFlow: flow.yaml"));
  await box.write("ai.yaml", flowOf("back", "onFlowStart: [{assertWithAI: {assertion: a}}]\n"));
  for (let level = 0; level < 6; level++) {
    const command = level === 5 ? "back\n" : `runFlow: wide${level + 1}.yaml\n`;
    await box.write(`wide${level}.yaml`, flowOf(command.repeat(10)));
  }
  const faults = [
    [flowOf("tapon: a"), /^flow.yaml:3:3: .*did you mean "tapOn"/],
    [flowOf("tapOn: {txet: a}"), /^flow.yaml:3:11: .*did you mean "text"/],
    [flowOf("tapOn: {below: {idd: a}}"), /tapOn.below has no key "idd"/],
    [flowOf("back:"), /empty value/],
    [flowOf("tapOn"), /needs a value/],
    [flowOf("assertVisible: {point: '1,1'}"), /names no element/],
    [flowOf("{tapOn: a, optional: true}"), /a command has only one key/],
    [flowOf("tapOn: {point: '101%,5%'}"), /must be a point/],
    [flowOf("pressKey: Entr"), /must be one of Enter/],
    [flowOf("swipe: {start: '1,1'}"), /needs `end`/],
    [flowOf("runFlow: {file: a, commands: []}"), /either `file` or `commands`/],
    [flowOf("assertNotVisible: '\\p{InGreek}'"), /3:21: .*does not support/],
    [flowOf("runScript: absent.js"), /no such file/],
    [flowOf("runFlow: loop.yaml"), /^loop.yaml:3:12: .*flow.yaml → loop.yaml → flow.yaml/],
    [flowOf("runFlow: ai.yaml"), /^ai.yaml:2:16: assertWithAI .*assertVisible/],
    [flowOf("runFlow: wide0.yaml"), /limit of 10000 steps/],
    [flowOf("back", "jsEngine: rhino\n"), /rhino/],
    ["name: a\n---\n- back", /needs `appId` or `url`/],
    [HEADER, /has no commands/],
  ];
  for (const [text, message] of faults) {
    await box.write("flow.yaml", text);
    await assert.rejects(compile(sourceAt(box.path("flow.yaml"), box.dir), box.dir), { message });
  }
  await box.write(
    "flow.yaml",
    `\ufeff${flowOf("assertTrue: 1 == 2", "androidWebViewHierarchy: devtools\n")}`.replaceAll(
      "\n",
      "\r\n",
    ),
  );
  const { warnings } = await box.ok("validate", "flow.yaml");
  assert.deepEqual(warnings.map((it) => [it.code, it.path]), [["ALWAYS_TRUE", "flow.yaml:4:15"]]);
});

Deno.test("a config's globs reach the hidden folders that they name", async () => {
  await using box = await sandbox();
  for (const name of [".maestro/a", ".maestro/sub/b", ".other/c", "d"]) {
    await box.write(`${name}.yaml`, "");
  }
  const { files } = folderRules(
    { shownAs: "config.yaml", text: "flows: ['.maestro/*', '**']" },
    box.dir,
  );
  assert.deepEqual(files, [".maestro/a.yaml", "d.yaml"].map(box.path));
});

Deno.test("the compiler answers any file with a test or a Failure", async () => {
  const random = seeded(8);
  const path = `${REPO}/examples/maestro/flows/checkout.yaml`;
  const sample = await Deno.readFile(path);
  const keys = [...COMMANDS.values()].flatMap((entry) => entry.keys ?? []);
  const scalars = [
    "a",
    "1",
    "-1",
    "true",
    "null",
    "''",
    "'${x}'",
    "'5%,5%'",
    "up",
    "'[a'",
    "'\\0'",
    "__proto__",
  ];
  const value = (depth, names = keys) =>
    depth === 0 || random.chance(0.3)
      ? random.pick(scalars)
      : random.chance(0.2)
      ? `[${command(depth - 1)}]`
      : `{${
        [...new Set([random.pick(names), random.pick(names)])].map((key) =>
          `${key}: ${value(depth - 1)}`
        )
      }}`;
  function command(depth) {
    const [name, entry] = random.pick([...COMMANDS]);
    return `{${name}: ${value(depth, [...entry.keys ?? [], "label"])}}`;
  }
  let compiled = 0;
  for (let round = 0; round < 1000; round++) {
    const text = round % 4
      ? flowOf(command(random.int(1, 3)))
      : new TextDecoder().decode(random.mutate(sample));
    await compile({ path, shownAs: "flow.yaml", text }, REPO).then(
      () => compiled++,
      (error) => assert.ok(error instanceof Failure, `${text}\n${error.stack}`),
    );
  }
  assert.ok(compiled > 50);
});
