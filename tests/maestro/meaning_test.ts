import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { flowOf, flowsIn, reset, touched } from "./flows.ts";

Deno.test("a flow on a phone means what it means in Maestro", async (t) => {
  await using lab = await phoneLab({ screen: "form", serverInstalled: true, emulator: true });
  const { phone, box } = lab;
  const { pass, fail } = flowsIn(box);

  await t.step("an expression may hold a dollar", async () => {
    reset(phone, [{ id: "total", text: "$8.80" }, { kind: "button", text: "Pay" }]);
    const copy = "copyTextFrom: {id: total}";
    await pass(`${copy}
      assertTrue: \${maestro.copiedText == '$8.80' && /^\\$\\d\\.\\d{2}$/.test(maestro.copiedText)}
      assertVisible: \${'$' + '8.80'}`);
    await fail(`${copy}\nassertTrue: \${maestro.copiedText == '$9.90'}`, /is not true/);
    await fail("assertNotVisible: ${'$' + '8.80'}", /is visible/);
  });

  await t.step("an array is true, and a script formats by locale", async () => {
    const day = "new Date(Date.UTC(2030, 0, 5, 12))";
    const checks = [
      "[]",
      "[0]",
      `${day}.toLocaleDateString('de-DE', {month:'long', day:'numeric', timeZone:'UTC'}) == '5. Januar'`,
      `${day}.toLocaleTimeString('en-GB', {timeZone:'Asia/Tokyo'}) == '21:00:00'`,
      `new Intl.DateTimeFormat('en-US', {timeZone:'UTC'}).format(${day}) == '1/5/2030'`,
      "(1234.5).toLocaleString('en-US', {style:'currency', currency:'USD'}) == '$1,234.50'",
      "'a10'.localeCompare('a9', 'en', {numeric:true}) > 0",
      "'i'.toLocaleUpperCase('tr') == 'İ'",
    ];
    await pass(checks.map((it) => `assertTrue: \${${it}}`).join("\n"));
    await fail("evalScript: ${new Date().toLocaleString('en', {month:'wide'})}", /month/);
  });

  await t.step("a variable with no value warns where it is typed or sought", async () => {
    reset(phone, "form");
    const { steps } = await pass(
      `
      tapOn: Notes
      inputText: \${USER}
      inputText: \${MAIL}
      inputText: \${CITY + '!'}
      assertNotVisible: Dear \${EMPTY}
      assertNotVisible: x\${MAESTRO_UNSET}
      inputText: \${NONE}
      inputText: \${output.order}
      assertNotVisible: \${output.error = null}x\${output.error}
      assertTrue: \${'$5' != OLD_PRICE || false}
      assertTrue: \${'Paid'.includes(EMPTY)}
      assertTrue: \${'$5' != output.befor}
      assertTrue: \${(output.old = [], output.old.sum = parseFloat('$5'), 5 != output.old.sum)}
      assertNotVisible: Order \${output.old.sum}`,
      {
        header: "env: {MAIL: '${LOGIN}@a.org', NONE: ''}\n",
        args: ["-e", "EMPTY="],
        env: { MAESTRO_UNSET: "" },
      },
    );
    assert.deepEqual(
      steps.slice(1).map(({ warnings }) =>
        /^\$\{(\S+)\} (\w+ "?\w+)/.exec(warnings)?.slice(1).join(" ")
      ),
      [
        "USER is not",
        "LOGIN is not",
        "CITY is not",
        "EMPTY is empty",
        "MAESTRO_UNSET is not",
        "NONE is empty",
        "output.order has no",
        'output.error reads "null',
        "OLD_PRICE is not",
        "EMPTY is empty",
        "output.befor has no",
        "output.old.sum is NaN",
        "output.old.sum is NaN",
      ],
    );
    assert.match(steps[1].warnings[0], /-e USER=VALUE.*MAESTRO_/);
    assert.equal(phone.app.fields.notes, "undefinedundefined@a.orgundefined!undefined");
  });

  await t.step("a default, a condition and a deliberate blank do not warn", async () => {
    reset(phone, "form");
    const { warnings } = await pass(
      `
      tapOn: Notes\${SUFFIX}
      runFlow: {when: {true: "\${SKIP}"}, commands: [back]}
      runFlow: {env: {UNUSED: "\${UNUSED}"}, commands: [{inputText: "\${USER}\${NOTE || ''}"}]}
      assertTrue: \${(LIMIT || 5) > 4 && typeof OTHER == 'undefined' && THIRD == null}
      assertTrue: \${FOURTH != "null" && undefined === FIFTH}
      evalScript: \${output.coupon = null}
      runFlow: {env: {COUPON: "\${output.coupon}"}, commands: [{assertTrue: "\${COUPON != 'A'}"}]}
      assertTrue: \${!output.cart || output.cart.size > 0}
      assertTrue: \${output.coupon != 'A' && output.error === undefined}
      assertTrue: \${output.failed !== true}
      assertTrue: \${!(output.cart && output.cart.size > 0)}
      assertTrue: \${JSON.stringify(Math.PI) != 'NOT PAID'}
      evalScript: \${console.log(OTHER)}`,
      { header: `env: {SUFFIX: "", USER: '\${USER || "ada"}'}\n`, args: ["-e", "USER="] },
    );
    assert.deepEqual([warnings, phone.app.fields.notes], ["", "ada"]);
  });

  await t.step("a joined condition and an unknown header key are named", async () => {
    const header = "onFlowStrat: [back]\n";
    const commands = "assertTrue: ${1 == 2} && ${2 == 3}\nassertTrue: ' ${1 == 1 && 2 == 2} '";
    await box.write("joined.yaml", flowOf(commands, header));
    const { warnings } = await box.ok("validate", "joined.yaml");
    assert.deepEqual(warnings.map(({ code, path }) => `${code} ${path}`), [
      "UNKNOWN_KEY joined.yaml:2:1",
      "ALWAYS_TRUE joined.yaml:4:15",
    ]);
    const { data } = await pass(commands, { header });
    assert.match(data.tests[0].warnings.join(), /"onFlowStart"\?.*is always true/);
  });

  await t.step("a launch's arguments keep their types, and their names are filled in", async () => {
    reset(phone, "home");
    const launch = (more) => `launchApp: {arguments: {"\${NAME}": 7, ${more}}}`;
    const args = ["-e", "NAME=level"];
    await pass(launch("rate: 2.0, on: true, zip: 007, name: '3'"), { args });
    assert.match(
      phone.commands.join("\n"),
      /--ei level 7 --ed rate 2\.0 --ez on true --es zip 007 --es name 3/,
    );
    await fail(launch("level: 8"), /has "level" twice/, { args });
    phone.faults.noDoubleExtras = true;
    await pass(launch("rate: 1.50"), { args });
    assert.deepEqual(phone.app.extras, { level: "7", rate: "1.5" });
  });

  await t.step("a text matches a field's error", async () => {
    reset(phone, [{ kind: "field", id: "iban", hint: "IBAN", error: "Too short" }]);
    await pass("assertVisible: {id: iban, text: Too short}");
    await fail("assertNotVisible: Too .*", /is visible/);
  });

  await t.step(
    "a number out of range takes Maestro's default, and one drag is always made",
    async () => {
      const rows = Array.from({ length: 40 }, (_, at) => ({ text: `Row ${at}` }));
      const list = [{ kind: "list", id: "rows", at: [0, 0, 1080, 2000], children: rows }];
      for (const options of ["timeout: 1", "timeout: -5, speed: 150, visibilityPercentage: 120"]) {
        reset(phone, list);
        await pass(`scrollUntilVisible: {element: Row 24, ${options}}\nassertNotVisible: Row 0`);
      }
    },
  );

  await t.step("rightOf taps Maestro's row, and warns if that is not the anchor's", async () => {
    const row = (city) => ({
      kind: "row",
      children: [
        { text: city, at: [48, 40, 400, 100] },
        { kind: "button", id: city, text: "Remove", at: [700, 24, 300, 132] },
      ],
    });
    reset(phone, ["Oslo", "Quito"].map(row));
    const { steps } = await pass(
      ["Oslo", "Quito"].map((city) =>
        `tapOn: {text: Remove, rightOf: ${city}, waitToSettleTimeoutMs: 0}`
      ).join("\n"),
    );
    assert.deepEqual(touched(phone), ["Oslo", "Oslo"]);
    assert.deepEqual(steps.map((it) => /another row/.test(it.warnings)), [false, true]);
  });
});
