import assert from "node:assert/strict";
import { filesBelow } from "../../scripts/shell.ts";
import { sameBytes } from "../../src/core/bytes.ts";
import { exists } from "../../src/workspace/files.ts";
import { claim, scenario, step } from "../scenario/scenarios.ts";
import { flow, maestro } from "../suite/flows.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { seeded } from "../support/random.ts";
import { writeTest } from "./formats.ts";

const REPORTS = ["--junit", "out/r.xml", "--html", "out/r.html", "--json", "out/r.json"];

Deno.test("a secret stays in its scope, and out of all output", async (t) => {
  const size = { width: 540, height: 1200 };
  await using lab = await phoneLab({ screen: "home", serverInstalled: true, emulator: true, size });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  const run = (...args) => mauto("run", ...args, "--timeout-ms", 100);

  /** A field, and below it what the app makes of its value. */
  function showForm(echo = (value) => value) {
    phone.app.fields.code = "";
    phone.showScreen(() => [
      { kind: "field", id: "code", hint: "Code" },
      { id: "echo", text: `Got ${echo(phone.app.fields.code ?? "")}` },
    ]);
  }

  function assertNowhere(part, ...replies) {
    assert.ok(!JSON.stringify(replies).includes(part), JSON.stringify(replies));
    for (
      const path of ["out", "mobile-automator"].map(box.path).filter(exists).flatMap(filesBelow)
    ) {
      if (Deno.statSync(path).isFile) assert.ok(!Deno.readTextFileSync(path).includes(part), path);
    }
  }

  await t.step("a long -e value with a secret's name is masked in every format", async () => {
    const random = seeded(3);
    const token = Array.from({ length: 250 }, () => random.pick([..."abcdefXYZ0189"])).join("");
    const check = { mauto: "assert element_text --id code --expected other" };
    const typed = {
      scenario: "${API_TOKEN}",
      maestro: "${API_TOKEN}",
      argent: "{{secret:API_TOKEN}}",
    };
    for (const format of ["scenario", "maestro", "argent", "plan"]) {
      showForm();
      if (format === "plan") phone.app.fields.code = token;
      const steps = format === "plan" ? [check] : [{ type: typed[format], into: "code" }, check];
      const file = await writeTest(box, format, format, steps);
      const reply = await run(file, "-e", `API_TOKEN=${token}`, ...REPORTS);
      assert.equal(phone.app.fields.code, token);
      assert.match(reply.error.message, /\[secret\]/, format);
      for (const at of [0, 100, 230]) assertNowhere(token.slice(at, at + 12), reply);
    }
  });

  await t.step(
    "the rest of an erased secret is masked, and so is an address's password",
    async () => {
      const cases = {
        PASSWORD: "Zq8xKangaroo",
        SERVER: "postgres://app:Zq8xKoala bear@db.example/shop",
      };
      for (const [name, value] of Object.entries(cases)) {
        showForm();
        const steps = ["tapOn: {id: code}", `inputText: \${${name}}`, "eraseText: 2"];
        await box.write("erase.yaml", maestro("", ...steps, "assertTrue: ${false}"));
        const reply = await run("erase.yaml", "-e", `${name}=${value}`, ...REPORTS);
        assert.equal(phone.app.fields.code, value.slice(0, -2));
        assert.match(reply.error.details.outline, /\[secret\]/);
        assertNowhere("Zq8xK", reply);
      }
    },
  );

  await t.step("an unchecked Backspace leaves the rest of a secret masked", async () => {
    showForm();
    const steps = [
      { type: "${PASSWORD}", into: "code" },
      { mauto: "press BACKSPACE" },
      { mauto: "assert element_text --id code --expected other" },
    ];
    const file = await writeTest(box, "maestro", "backspace", steps);
    const reply = await run(file, "-e", "PASSWORD=Zq8xWombat", ...REPORTS);
    assert.equal(phone.app.fields.code, "Zq8xWomba");
    assert.match(reply.error.message, /\[secret\]/);
    assertNowhere("Zq8xW", reply);
  });

  await t.step("a sentence with an address and an email address is no secret", async () => {
    showForm();
    const sentence = "https://acme.example:8443 is down, mail ops@acme.example";
    const steps = ["tapOn: {id: code}", `inputText: ${sentence}`, "assertTrue: ${false}"];
    await box.write("sentence.yaml", maestro("", ...steps));
    assert.ok((await run("sentence.yaml")).error.details.outline.includes(sentence));
  });

  await t.step("a variable that lacks its -e is refused without its value", async () => {
    const reply = await run("maestro.yaml", "-e", "USER=ada", "API_TOKEN=Zq8xForgotten");
    assert.match(reply.error.message, /API_TOKEN=.* put -e before/);
    assertNowhere("Zq8xForgotten", reply);
  });

  await t.step("a script that cannot parse a secret does not show its first word", async () => {
    await box.write("parse.yaml", maestro("", "evalScript: ${JSON.parse(API_SECRET)}"));
    const reply = await run("parse.yaml", "-e", "API_SECRET=Kangaroo91!x", ...REPORTS);
    assert.match(reply.error.message, /\[secret\]/);
    assertNowhere("Kangaroo", reply);
  });

  await t.step("a launch argument with a secret's name is in no report", async () => {
    const launch = "launchApp: { arguments: { password: Wombat77x, skipPin: 1 } }";
    await box.write("launch.yaml", maestro("", launch));
    const reply = await run("launch.yaml", ...REPORTS);
    assert.deepEqual([reply.exit, reply.data.tests[0].steps[0].id], [0, "1"]);
    assertNowhere("Wombat", reply);
    await box.write("short.yaml", maestro("", "launchApp: { arguments: { cvv: x~q } }"));
    assertNowhere("x~q", await run("short.yaml", ...REPORTS));
  });

  await t.step("one flow's secret hides nothing from the next, and breaks no path", async () => {
    let error = "all is well";
    phone.showScreen(() => [{ text: "Status" }, { text: error }]);
    await box.write("admins/a.yaml", maestro("env: { PASSWORD: admin }", "assertVisible: Status"));
    await box.write("admins/b_admin.yaml", flow({ snapshot: { name: "status", maxMismatch: 0 } }));
    assert.equal((await run("admins", "--update-references")).exit, 0);
    assert.equal((await run("admins")).exit, 0);
    error = "ERROR 500: admin is locked out";
    const reply = await run("admins");
    assert.deepEqual(reply.data.tests.map(({ file, status }) => [file, status]), [
      ["admins/a.yaml", "passed"],
      ["admins/b_admin.yaml", "failed"],
    ]);
    assert.ok(reply.error.details.outline.includes(error));
    assert.ok((await mauto("observe")).data.outline.includes(error));
  });

  await t.step("a test's own secret is masked on its screen, and not in its paths", async () => {
    const year = String(new Date().getUTCFullYear());
    phone.showScreen([{ text: `PIN ${year}, password test` }]);
    const check = { mauto: "assert element_exists --text Absent" };
    for (const format of ["scenario", "maestro"]) {
      const file = await writeTest(box, format, "my tests/test", [check]);
      const { data, error } = await run(file, "-e", `PIN=${year}`, "-e", "password=test");
      assert.match(error.details.outline, /PIN \[secret\], password \[secret\]/);
      const [{ file: shown, result = file, steps: [{ file: source, screenshot }] }] = data.tests;
      for (const path of [shown, result, source, screenshot]) {
        assert.ok(exists(box.path(path)), path);
      }
    }
  });

  await t.step(
    "a recorded secret is taken from -e, and is masked while its run waits",
    async () => {
      showForm();
      const variables = {
        pw: { type: "string", description: "From --secret-env PW", secret: true },
      };
      const steps = [step("fill", "type", "code", { value: "${pw}" })];
      const looks = [claim("nice", "fill", "visual_state", "the form looks tidy")];
      await box.write("waits.json", scenario(steps, looks, { variables }));
      const paused = await run("waits.json", "-e", "PW=opensesame");
      assert.deepEqual([paused.exit, phone.app.fields.code], [7, "opensesame"]);
      const meanwhile = await mauto("observe");
      await mauto("judge", "waits.json", "nice", "--pass", "true", "--reason", "Tidy");
      const resumed = await run("waits.json", "--resume", ...REPORTS);
      assert.equal(resumed.exit, 0);
      assertNowhere("opensesame", paused, meanwhile, resumed);
      assert.match((await mauto("observe")).data.outline, /Got opensesame/);
    },
  );

  await t.step("a code that boxes hold a digit at a time is masked", async () => {
    phone.showScreen(() => [
      { kind: "field", id: "code", hint: "Code" },
      ...[...phone.app.fields.code].map((text) => ({ kind: "button", text })),
    ]);
    const steps = ["tapOn: {id: code}", "inputText: ${OTP}", "assertVisible: {id: welcome}"];
    await box.write("otp.yaml", maestro("", ...steps));
    const pictures = [];
    for (const code of ["739182", "405566"]) {
      phone.app.fields.code = "";
      const { data, error } = await run("otp.yaml", "-e", `OTP=${code}`);
      assert.equal(error.details.outline.match(/e\d+ \[secret\]/g).length, 6);
      pictures.push(Deno.readFileSync(box.path(data.tests[0].steps.at(-1).screenshot)));
    }
    assert.ok(sameBytes(...pictures), "the screenshots tell the two codes apart");
  });

  await t.step("the next run's reports have nothing of a screen that has gone", async () => {
    showForm();
    await box.write(
      "token.yaml",
      maestro("", "tapOn: {id: code}", "inputText: ${API_TOKEN}"),
    );
    assert.equal((await run("token.yaml", "-e", "API_TOKEN=Zq7hunter2Zq")).exit, 0);
    phone.stop("com.example.shop");
    await box.write("next.yaml", maestro("", "launchApp"));
    const next = await run("next.yaml", ...REPORTS);
    assert.equal(next.exit, 0);
    assertNowhere("Zq7hunter2Zq", next);
  });

  await t.step("a token that only a link or a script has is masked", async () => {
    const cases = [
      [
        "output.link = 'none://reset?sort_key=name&token=' + 'zq81' + 'Kd93'",
        "openLink: ${output.link}",
      ],
      [
        "output.user = { token: 'zq81' + 'Kd93' }; throw Error('name ' + output.user.token)",
        "back",
      ],
    ];
    const pageObject = "output.login = { password: 'com.example.shop:id/password' };";
    for (const [script, command] of cases) {
      await box.write("seed.js", pageObject + script);
      await box.write("seeded.yaml", maestro("", "runScript: seed.js", command));
      const reply = await run("seeded.yaml", ...REPORTS);
      assert.match(reply.error.message, /name.*\[secret\]/);
      assert.match(JSON.stringify(reply), /com\.example\.shop/);
      assertNowhere("zq81Kd93", reply);
    }
  });

  await t.step("a password that a flow spells out is not in Argent's report", async () => {
    phone.showScreen([{ kind: "field", id: "word", hint: "Password", password: true }]);
    const type = { type: { into: { id: "word" }, text: "swordfish", submit: false } };
    await box.write("plain.yaml", flow(type, { echo: "typed swordfish" }));
    const { stdout } = await box.mauto("flow", "run", "plain.yaml", "--json");
    assert.deepEqual([JSON.parse(stdout).ok, stdout.includes("swordfish")], [true, false]);
  });

  await t.step("what the app encodes or formats is masked, in the journal too", async () => {
    for (
      const [secret, echo, part] of [
        ["p@ss w0rd!", (value) => `/in?${new URLSearchParams({ pw: value })}`, "w0rd"],
        ["4111222233334444", (value) => value.replace(/\d{4}/g, "$& "), "2222 3333"],
      ]
    ) {
      showForm(echo);
      const typed = await box.call(["type", "--id", "code", "--secret"], { input: secret });
      const seen = await mauto("observe");
      assert.match(seen.data.outline, /Got (\/in\?pw=)?\[secret\]/);
      assertNowhere(part, typed, seen);
    }
  });
});
