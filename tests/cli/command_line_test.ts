import assert from "node:assert/strict";
import { parseCommandLine } from "../../src/app/command_line/parse.ts";
import { VERBS } from "../../src/commands/registry.ts";
import { sleep } from "../../src/core/clock.ts";
import { outcomeOfFailure } from "../../src/core/envelope.ts";
import { PERMISSIONS, VERSION } from "../../src/core/self.ts";
import { phoneLab } from "../support/phone.ts";
import { AWKWARD, seeded } from "../support/random.ts";
import { mautoCommand, replyOf, REPO, sandbox } from "../support/sandbox.ts";
import { assertCode } from "../support/until.ts";

Deno.test("the command line", async (t) => {
  await using box = await sandbox();

  await t.step("prints its version, its verbs and a verb's examples", async () => {
    assert.equal((await box.mauto("-V")).stdout, `${VERSION}\n`);
    assert.match((await box.mauto()).stdout, /^ {2}tap +Tap the one element/m);
    assert.match((await box.mauto("help", "result")).stdout, /result add-step/);
    const help = await box.mauto("tap", "--help");
    assert.match(help.stdout, /--resource-id[^]*Examples:\n {2}mauto tap /);
    assert.equal(help.exit, 0);
  });

  await t.step("suggests the verb or flag that was meant", async () => {
    const verb = await box.mauto("obsreve");
    assertCode(verb, "METHOD_NOT_FOUND", 3);
    assert.match(verb.error.message, /Did you mean "observe"/);
    assert.match((await box.mauto("devices", "ues", "x")).error.message, /"devices use"/);
    assert.match((await box.mauto("result")).hint, /add-step\|/);
    const flag = await box.mauto("tap", "--txet=hunter2");
    assertCode(flag, "ACTION_REJECTED", 3);
    assert.match(flag.error.message, /Did you mean --text\?$/);
    assert.doesNotMatch(flag.stdout, /hunter2/);
    assert.match((await box.mauto("test", "a.yaml")).error.message, /Did you mean "run"/);
  });

  await t.step("names the field, the allowed values and an example", async () => {
    const { details } = (await box.mauto("swipe", "--direction", "sideways")).error;
    assert.deepEqual(details, {
      field: "direction",
      allowed: ["up", "down", "left", "right"],
      example: "mauto swipe --direction up",
    });
  });

  await t.step("speaks to people with --human, before or after the verb", async () => {
    assert.match(
      (await box.mauto("--human", "config", "set", "a", "b")).stdout,
      /^ok:\n {2}key: a\n {2}value: b\n/,
    );
    assert.match(
      (await box.mauto("launch", "--human")).stdout,
      /^error \[invalid_input\]: .*\n[^]*hint: /,
    );
    assert.equal((await box.ok("config", "set", "a", "--", "--human")).value, "--human");
  });

  await t.step("answers guide and validate the same with and without its shortcut", async () => {
    await box.write("bad.json", { scenario_id: 7 });
    const calls = [["guide", "execute"], ["guide", "nope"], [
      "validate",
      `${REPO}/examples/login.json`,
    ], ["validate", "bad.json"]];
    for (const [verb, word] of calls) {
      assert.deepEqual(await box.mauto(verb, word), await box.mauto(verb, "--", word));
    }
  });

  await t.step("runs the demo with no adb, browser or Node, and leaves nothing", async () => {
    await using empty = await sandbox({ PATH: "/nonexistent" });
    const demo = await empty.mauto("demo");
    assert.deepEqual([demo.exit, demo.data.status], [0, "passed"]);
    assert.ok(demo.stderr.split("\n").length > demo.data.tests[0].steps.length);
    assert.ok(!demo.stderr.includes("\x1b"));
    assert.deepEqual([...Deno.readDirSync(empty.dir), ...Deno.readDirSync(empty.tmp)], []);
  });

  await t.step("completes verbs and flags in bash", async () => {
    await box.write("complete.bash", (await box.mauto("completions", "bash")).stdout);
    const complete = async (...words) => {
      const script =
        'source complete.bash; COMP_WORDS=(mauto "$@"); COMP_CWORD=$#; _mauto mauto "${!#}"; echo "${COMPREPLY[*]}"';
      const { stdout } = await new Deno.Command("bash", {
        args: ["-c", script, "bash", ...words],
        cwd: box.dir,
      }).output();
      return new TextDecoder().decode(stdout).trim();
    };
    assert.equal(await complete("obs"), "observe");
    assert.equal(await complete("config", "s"), "set");
    assert.equal(await complete("tap", "--id", "pay", "--expect-t"), "--expect-text");
  });
});

Deno.test("a long reply reaches a slow reader whole", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const text = "東".repeat(100_000);
  lab.phone.showScreen([{ text }]);
  const child = lab.box.spawn(["observe"]);
  await sleep(1000);
  assert.ok((await replyOf(child)).data.outline.includes(text));
});

Deno.test("no command line crashes the parser", async () => {
  const random = seeded(11);
  const words = [
    "--at",
    "--text",
    "--nth",
    "--help",
    "--human",
    "--",
    "-e",
    "-1",
    "1,1",
    "",
    "__proto__",
    "--device=",
  ];
  for (let round = 0; round < 1500; round++) {
    const verb = random.chance(0.9) ? random.pick(Object.keys(VERBS)).split(" ") : [];
    const rest = Array.from(
      { length: random.int(0, 4) },
      () => random.chance(0.7) ? random.pick(words) : random.text(AWKWARD, 6),
    );
    const { outcome } = await parseCommandLine([...verb, ...rest]);
    assert.ok(
      !outcome?.envelope.error || outcome.envelope.error.kind === "invalid_input",
      outcome?.stack,
    );
  }
});

Deno.test("a bug of ours is INTERNAL, with its stack apart from the envelope", () => {
  const { envelope, exit, stack } = outcomeOfFailure(new TypeError("x is not a function"));
  assert.deepEqual([envelope.error.code, exit], ["INTERNAL", 1]);
  assert.match(stack, /command_line_test/);
});

Deno.test("each role is denied what it has given up", async () => {
  await using box = await sandbox();
  // Loaded into the real program, it tries each thing as that program exits.
  await box.write(
    "probe.js",
    `addEventListener("unload", () => {
    const tries = {
      net: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
      run: () => new Deno.Command("/bin/true").outputSync(),
      write: () => Deno.writeTextFileSync("probed", ""),
      ffi: () => Deno.dlopen("libc.so.6", {}),
    };
    const denied = Object.keys(tries).filter((name) => {
      try { tries[name](); } catch (error) { return error.name === "NotCapable"; }
    });
    console.error("denied: " + denied.join());
  });`,
  );
  const deniedAfter = async (...args) => {
    const built = mautoCommand([]).command.replace(/mauto$/, "lib/app/main.js");
    const entry = built.endsWith("main.js")
      ? ["--no-config", built]
      : mautoCommand([]).args.slice(-3);
    const child = new Deno.Command(Deno.execPath(), {
      args: [
        "run",
        "-q",
        "--no-prompt",
        ...PERMISSIONS,
        "--preload",
        box.path("probe.js"),
        ...entry,
        ...args,
      ],
      cwd: box.dir,
      clearEnv: true,
      env: box.childEnv(),
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    return /denied: (.*)/.exec((await replyOf(child)).stderr)?.[1];
  };
  assert.equal(await deniedAfter("session", "start"), "ffi");
  assert.equal(await deniedAfter("config", "get", "mode"), "net,run,ffi");
  assert.equal(await deniedAfter("observe", "--device", "virtual"), "net,run,write,ffi");
  assert.equal(await deniedAfter("--internal-mobile-mcp"), "net,ffi");
});
