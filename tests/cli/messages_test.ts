/** A message names what is really wrong, and its next step works. */
import assert from "node:assert/strict";
import { split } from "shlex";
import { sh } from "../../src/core/shell.ts";
import { SHOP } from "../../src/virtual/phone.ts";
import { succeeds } from "../faults/samples.ts";
import { claim, scenario, step } from "../scenario/scenarios.ts";
import { label, node, page } from "../support/dumps.ts";
import { phoneLab } from "../support/phone.ts";
import { mautoCommand, replyOf } from "../support/sandbox.ts";
import { assertCode } from "../support/until.ts";

const isLinux = Deno.build.os === "linux";

/** Root may read and write anything, unless it gives that up. */
const AS_USER = Deno.uid() === 0
  ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
  : [];
const canBeDenied = await succeeds(...AS_USER, "true").catch(() => false);
const hasScript = isLinux && await succeeds("script", "--version").catch(() => false);

Deno.test("messages", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true, emulator: true });
  const { box, phone } = lab;
  const button = (text, more) => ({ kind: "button", text, ...more });
  const program = (...words) => Object.values(mautoCommand(words)).flat();
  const spawn = ([command, ...args], env) =>
    replyOf(
      new Deno.Command(command, {
        args,
        cwd: box.dir,
        clearEnv: true,
        env: box.childEnv(env),
        stdin: "null",
        stdout: "piped",
        stderr: "piped",
      }).spawn(),
    );
  /** Runs each command of a hint as it stands. */
  const follow = async (hint) => {
    const lines = [...hint.matchAll(/mauto (.*?)(?=`|, then |$)/g)].map(([, line]) => line);
    assert.ok(lines.length > 0, hint);
    for (const line of lines) await box.ok(...split(line));
  };
  const run = (file) => box.mauto("run", file, "--timeout-ms", 100);
  const bound = async (action, ways) => {
    await box.write("bound.bindings.json", { version: 1, targets: { Name: { ways } } });
    const steps = [step("it", action, "Name", action === "type" ? { value: "Ada" } : {})];
    return await run(await box.write("bound.json", scenario(steps)));
  };

  await t.step("a wrong flag or value is named in plain words", async () => {
    const cases = {
      "run a.yaml --on b": 'Unknown flag --on for "run". Did you mean --on-failure?',
      "run": "mauto run: <paths> is required",
      "tap --text": "mauto tap: a value for --text is required",
      "tap --text a --nth x": "mauto tap: --nth must be a number",
      "long-press --text a --duration 0": "mauto long-press: --duration must be at least 1",
      "run a.yaml --json --strict":
        "mauto run: --json needs a value, but the flag --strict follows it",
      "assert element_exists --text Hello planet --strict":
        'mauto assert: "planet" is an extra argument. Put text with spaces in quotes',
      "--token=hunter2 tap": "Expected a verb before the flag --token",
    };
    for (const [line, message] of Object.entries(cases)) {
      assert.equal((await box.mauto(...line.split(" "))).error.message, message);
    }
    assert.match((await box.mauto("assert", "element_text", "--id", "a")).hint, / --expected /);
    const unset = await box.mauto("type", "--secret-env", "PIN");
    assert.equal(unset.hint, "Export PIN in this shell.");
    assert.equal(
      (await box.mauto("launch", "--human")).stdout,
      "error [invalid_input]: mauto launch: <app> is required\n  code: ACTION_REJECTED\n" +
        "hint: For example: mauto launch com.example.shop\n",
    );
  });

  await t.step({
    name: "on a terminal each failure of a run is said once, and a pipe still gets JSON",
    ignore: !hasScript,
    async fn() {
      phone.showScreen([{ text: "Cart" }]);
      const file = await box.write(
        "twice.json",
        scenario([step("look", "wait_for_element", "Cart")], [
          claim("first", "look", "element_text", "Cart", { expected_value: "One" }),
          claim("second", "look", "element_text", "Cart", { expected_value: "Two" }),
        ]),
      );
      const onTerminal = (rest) => {
        const line = sh`${program("run", file, "--timeout-ms", "100")}` + rest;
        return spawn(["script", "-qec", line, "/dev/null"]);
      };
      for (const rest of ["", " --human"]) {
        const { stdout, exit } = await onTerminal(rest);
        assert.deepEqual(stdout.match(/should read "\w+"/g), [
          'should read "One"',
          'should read "Two"',
        ]);
        assert.match(stdout, /hint: See .*png\.\s*$/);
        assert.equal(/error \[test_failed\]: twice.json did not pass/.test(stdout), rest !== "");
        assert.doesNotMatch(stdout, /"ok"|error\.details/);
        assert.equal(exit, 6);
      }
      await onTerminal(" > reply.txt");
      assert.equal((await box.readJson("reply.txt")).error.code, "TEST_FAILED");
    },
  });

  await t.step("a word that is ignored is owned up to, and not repeated", async () => {
    phone.showScreen([{ text: "Hello" }]);
    const { hint, exit } = await box.mauto(
      "assert",
      "element_exists",
      "--text",
      "Hello",
      "hunter2",
    );
    assert.equal(exit, 0);
    assert.match(hint, /^1 extra word was ignored\./);
    assert.doesNotMatch(hint, /hunter2/);
    const { stdout } = await box.mauto("assert", "element_exists", "--text", "Bye", "--human");
    assert.match(stdout, /^ok: the check is FALSE: .*\n.*--strict/);
  });

  await t.step("a near miss gets the right guess", async () => {
    assert.equal(
      (await box.mauto("observe", "--device", "chrome")).hint,
      "Did you mean --device chromium?",
    );
    assert.match((await box.mauto("assert", "visible")).error.message, /mean element_visible\?$/);
    await box.write("plain.txt", "");
    const flow = await box.write("empty.yaml", `appId: ${SHOP}\n---\n- back`);
    const { error } = await box.mauto("run", flow, "--junit", "plain.txt/report.xml");
    assert.match(error.message, /a folder in that path is a file$/);
  });

  await t.step("validate lists every wrong command of a flow", async () => {
    const commands = ["inputText hello", "tapon: Pay", "assertVisible: { text: Paid, timeout: 9 }"];
    const text = `appId: ${SHOP}\n---\n${commands.map((it) => `- ${it}\n`).join("")}`;
    const { error, hint } = await box.mauto("validate", await box.write("wrong/a.yaml", text));
    assert.equal(error.message, "wrong/a.yaml:3:3: a colon is missing after inputText");
    assert.deepEqual(error.details.more_errors, [
      'wrong/a.yaml:4:3: there is no command "tapon"; did you mean "tapOn"?',
      'wrong/a.yaml:5:32: assertVisible has no key "timeout"',
    ]);
    const folder = await box.mauto("validate", "wrong");
    assert.deepEqual([folder.hint, folder.data.tests[0].errors.length], [hint, 3]);
  });

  await t.step(
    "a flow's failure says what would find the element, and what went before",
    async () => {
      const run = async (commands, ...flags) => {
        const file = await box.write("find.yaml", `appId: ${SHOP}\n---\n${commands}`);
        return await box.mauto("run", file, "--timeout-ms", 100, ...flags);
      };
      const rows = label(200, "Sign in") + label(1500, "Terms");
      phone.showDump(page(node("ScrollView", 100, 1000, 'scrollable="true"', rows)));
      using _dump = { [Symbol.dispose]: () => phone.capture = undefined };
      const below = await run("- tapOn: Terms");
      assert.match(below.error.message, /"Terms".* is scrolled out of view$/);
      assert.match(below.hint, /scrollUntilVisible/);
      assert.equal(below.error.details.reason, "not visible");
      assert.match((await run("- assertVisible: Sign")).hint, /must match as a whole/);
      const { stdout } = await run("- tapOn: Sign in\n- assertVisible: Welcome", "--human");
      assert.match(stdout, /Cannot find "Welcome".*\n {4}warning: step 1: no effect was seen/);
      assert.equal(stdout.match(/no effect was seen/g).length, 1);
    },
  );

  await t.step("a missing reference image is settled by an image", async () => {
    phone.showScreen([{ text: "Cart" }, button("Pay")]);
    const looks = claim("looks", "look", "screenshot_match", undefined, {
      reference_screenshot: "cart.png",
    });
    const file = await box.write(
      "looks.json",
      scenario([step("look", "wait_for_element", "Cart")], [looks]),
    );
    const paused = await run(file);
    assertCode(paused, "NEEDS_AGENT", 7);
    assert.match(paused.error.message, /no reference screenshot cart\.png/);
    assert.doesNotMatch(paused.hint, /--text/);
    await follow(paused.hint);

    const check = ["assert", "screenshot_match", "--expected", "my cart.png"];
    await follow((await box.mauto(...check)).hint);
    assert.equal((await box.ok(...check)).pass, true);
  });

  await t.step("assert offers result add-assertion only while a result is written", async () => {
    phone.showScreen([{ text: "Cart" }]);
    const hint = async () => (await box.mauto("assert", "element_exists", "--text", "Cart")).hint;
    assert.equal(await hint(), undefined);
    const id = ["--run-id", "run_20260103_141500"];
    await box.ok("result", "add-step", ...id, "--step-id", "open", "--status", "pass");
    assert.match(await hint(), /add-assertion --run-id run_20260103_141500 .* --pass true$/);
    await box.ok("record", "start", "trial", "--app", SHOP);
    assert.equal(await hint(), undefined);
    await box.ok("record", "discard");
    await box.ok("result", "finalize", ...id);
    assert.equal(await hint(), undefined);
  });

  await t.step("an element is singled out by its role where that will do", async () => {
    const form = (control) => ({
      kind: "group",
      height: 600,
      children: [{ text: "Forgot it?" }, control],
    });
    const labelled = {
      kind: "group",
      onTap() {},
      height: 200,
      children: [{ text: "Sign in" }],
    };
    for (const control of [button("Sign in"), labelled]) {
      phone.showScreen([{ text: "Sign in" }, form(control)]);
      const { error } = await box.mauto("tap", "--text", "Sign in", "--wait-ms", 0);
      assert.equal(error.details.candidates[1].flag, "--role button");
      assert.equal((await box.ok("find", "--text", "Sign in", "--role", "button")).count, 1);
    }
  });

  await t.step("a binding says what it looked for, and which of its ways disagree", async () => {
    phone.showScreen([button("Send", { id: "send" }), {
      kind: "field",
      id: "mail",
      hint: "Email",
    }]);
    const lost = await bound("wait_for_element", [{ id: "name" }]);
    assert.match(
      lost.error.message,
      /"Name" did not appear within [\d.]+ s: nothing matches id "name", to which "Name" is bound$/,
    );
    // That only one of the two is a field does not make it the one that was meant.
    phone.touches.length = 0;
    const disputed = await bound("type", [{ id: "send" }, { text: "Email" }]);
    assertCode(disputed, "NEEDS_AGENT", 7);
    assert.match(
      disputed.error.message,
      /"Name": .*id "send" finds button "Send" #send, but text "Email" finds textfield "Email"/,
    );
    assert.deepEqual(phone.touches, []);
  });

  await t.step("what comes before the JSON in a .json file is a fault of JSON", async () => {
    const json = JSON.stringify(scenario([step("go", "launch_app")]), null, 2);
    const cases = {
      "// Log in\n": /JSON has no comments/,
      "/* Log in */ ": /JSON has no comments/,
      "# Log in\n": /JSON has no comments/,
      "```json\n": /code fence; keep only the JSON/,
    };
    for (const [start, reason] of Object.entries(cases)) {
      const { error } = await box.mauto("validate", await box.write("odd.json", start + json));
      assert.match(error.message, /^odd\.json:1:1: /);
      assert.match(error.message, reason);
    }
  });

  await t.step({
    name: "a permission error names its path, and asks for no disk space",
    ignore: !canBeDenied,
    async fn() {
      const closed = box.path("closed");
      await Deno.mkdir(closed, { mode: 0o000 });
      const asUser = (words, env) => spawn([...AS_USER, ...program(...words)], env);
      const listed = await asUser(["validate", "closed"]);
      const temporary = await asUser(["demo"], { TMPDIR: closed });
      await Deno.remove(closed);
      assertCode(listed, "FILE_SYSTEM", 5);
      assert.equal(listed.error.message, `Cannot list the folder ${closed}: Permission denied`);
      assert.match(listed.hint, /^Give this user access/);
      assert.equal(
        temporary.error.message,
        `Cannot create a folder in ${closed}: Permission denied`,
      );
      assert.match(temporary.hint, /TMPDIR/);
    },
  });
});
