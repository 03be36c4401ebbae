import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { ACCOUNT, PRODUCTS, SHOP } from "../../src/virtual/phone.ts";
import { phoneLab } from "../support/phone.ts";
import { caller, filesHolding, pointOf } from "./recording.ts";

const PASSWORD = ACCOUNT.password;
const PRODUCT = PRODUCTS[19].name;
const PRICE = "14.00";
const SCENARIO = "mobile-automator/scenarios/buy.json";
const FLOW = ".argent/flows/buy.yaml";

/** Signs in by points and refs, scrolls to a far row and pays for it. */
async function buy(m, password) {
  await m.ok("launch", { app: SHOP, restart: true });
  await m.ok("tap", { at: await pointOf(m, { id: "email" }) });
  await m.ok("type", { value: ACCOUNT.email });
  await m.ok("type", { id: "password", ...password });
  await m.ok("tap", { text: "Log in" });
  const { matches: [{ ref }] } = await m.ok("find", { text: "Products" });
  await m.ok("tap", { ref });
  await m.ok("scroll", { direction: "down" });
  await m.ok("scroll", { direction: "down" });
  await m.ok("tap", { text: "Add", within: PRODUCT });
  await m.ok("tap", { id: "tab_cart" });
  await m.ok("assert", { type: "element_text", id: "cart_count", expected: "1 item" });
  await m.ok("tap", { text: "Pay" });
  await m.ok("tap", { text: "Confirm", expect_text: "Receipt", timeout_ms: 1000 });
}

Deno.test("what is done on a phone is recorded, and replays", async (t) => {
  await using lab = await phoneLab([{}, {}], {
    PASSWORD,
    SHOP_PASSWORD: PASSWORD,
    ARGENT_SECRET_SHOP_PASSWORD: PASSWORD,
  });
  const { box, phone, phones } = lab;
  await box.ok("devices", "use", "phone");
  await using m = caller(box);

  async function replays(file) {
    phone.stop(SHOP);
    const paid = phone.app.payments;
    await m.ok("run", { paths: [file] });
    assert.equal(phone.app.screen, "receipt");
    assert.equal(phone.app.payments, paid + 1);
    assert.ok(JSON.stringify(await m.ok("observe")).includes(`Paid $${PRICE}`));
  }

  async function failsWhenBroken(file) {
    phone.bugs.add("dead_confirm");
    const reply = await m.call("run", { paths: [file], timeout_ms: 700 });
    phone.bugs.clear();
    assert.equal(reply.error?.code, "TEST_FAILED");
    assert.match(reply.error.message, /Receipt/);
  }

  await t.step("as a scenario, with a password typed in the open", async () => {
    await box.ok("record", "start", "buy");
    await buy(m, { value: PASSWORD });
    assert.deepEqual(await filesHolding(box.dir, PASSWORD), []);
    const done = await box.ok("record", "finish");
    assert.deepEqual([done.path, done.secrets, done.warnings], [SCENARIO, ["PASSWORD"], undefined]);
    const { steps, assertions, variables } = await box.readJson(SCENARIO);
    assert.deepEqual(steps.map(({ action, target }) => `${action} ${target ?? ""}`.trim()), [
      ...["launch_app", "wait_for_element Sign in", "type Email", "type Password", "tap Log in"],
      ...["wait_for_element Welcome, Demo", "tap Products", "wait_for_element All products"],
      ...[`scroll_to_element Add in ${PRODUCT}`, `tap Add in ${PRODUCT}`, "tap Cart"],
      ...["wait_for_element Your cart", "tap Pay", "wait_for_element Confirm payment"],
      ...["tap Confirm", "wait_for_element Receipt"],
    ]);
    assert.equal(variables.password.secret, true);
    assert.equal(assertions[0].expected_value, "1 item");
    assert.deepEqual((await box.ok("validate", SCENARIO, "--strict")).warnings ?? [], []);
    await replays(SCENARIO);
    await failsWhenBroken(SCENARIO);
  });

  await t.step("as a flow", async () => {
    await m.ok("record start", { name: "buy", format: "flow" });
    await buy(m, { secret_env: "SHOP_PASSWORD" });
    await m.ok("record finish");
    const text = await box.read(FLOW);
    for (
      const line of [
        `- launch: ${SHOP}`,
        `- type: { into: { id: email }, text: ${ACCOUNT.email}, submit: false }`,
        `text: "{{secret:SHOP_PASSWORD}}"`,
        `- scroll-to: { target: { text: Add, next: { text: ${PRODUCT} } } }`,
      ]
    ) assert.ok(text.includes(line), `${line} in\n${text}`);
    assert.doesNotMatch(text, /swipe|x:|phone/);
    await replays(FLOW);
    await failsWhenBroken(FLOW);
    assert.deepEqual(await filesHolding(box.dir, PASSWORD), []);
  });

  await t.step("only what really ran is recorded, and the rest is said", async () => {
    await m.ok("record start", { name: "few" });
    phone.showScreen([{ kind: "button", id: "dead", text: "Dead" }, { kind: "field", id: "city" }]);
    const typing = { id: "city", value: "Oslo", operation_id: "once" };
    await m.ok("type", typing);
    await m.ok("type", typing);
    await m.ok("observe");
    assert.equal((await m.call("tap", { text: "Absent", wait_ms: 0 })).ok, false);
    const hints = [
      [["tap", { id: "dead", timeout_ms: 50 }], /had no effect/],
      [["press", { button: "HOME", device: "phone-2" }], /belongs to the device phone\b/],
      [
        ["assert", { type: "element_exists", target: "Absent" }],
        /Not recorded: the assertion did not pass/,
      ],
    ];
    for (const [call, hint] of hints) assert.match((await m.call(...call)).hint, hint);
    await m.ok("permission grant", { app: SHOP, name: "camera" });
    assert.deepEqual(phones[1].keys, ["HOME"]);
    const { summary, warnings } = await m.ok("record status");
    assert.deepEqual(summary, [
      `1. Start ${SHOP}`,
      '2. Type into "city"',
      `3. mauto permission grant ${SHOP} camera`,
    ]);
    assert.match(warnings.join(), /Nothing checks/);
  });

  await t.step("nothing is lost without --force", async () => {
    const before = await box.read(SCENARIO);
    assert.match((await m.call("record start", { name: "b" })).error.message, /few is in progress/);
    assert.match((await m.call("record finish", { name: "buy" })).error.message, /exists/);
    assert.equal(await box.read(SCENARIO), before);
    await m.ok("record finish", { name: "buy", force: true });
    assert.equal((await box.readJson(SCENARIO)).steps.length, 3);
    const { targets } = await box.readJson(SCENARIO.replace(".json", ".bindings.json"));
    assert.deepEqual(Object.keys(targets), ["city"]);
    assert.equal((await m.ok("record status")).recording, false);
  });

  await t.step("a damaged recording stops no verb, and can be discarded", async () => {
    await box.write("mobile-automator/.session/recording.json", '{"version":');
    assert.match((await m.call("press", { button: "HOME" })).hint, /record discard/);
    assert.equal((await m.ok("record discard")).discarded, true);
  });

  await t.step("a point on a canvas is kept by a flow, and refused by a scenario", async () => {
    for (const [format, hint] of [["flow", /point is kept/], ["scenario", /cannot tap a point/]]) {
      phone.open("canvas");
      await m.ok("record start", { name: "game", format, force: true });
      assert.match((await m.call("tap", { at: "540,1200" })).hint, hint);
      const { summary } = await m.ok("record status");
      assert.deepEqual(summary, format === "flow" ? ["1. tap (0.5, 0.5)"] : []);
    }
    await m.ok("record discard");
  });

  await t.step("Argent's tools record a fragment, and a flow that runs it", async () => {
    phone.open("login");
    const step = (name, command, args, more) =>
      m.call("flow-add-step", { name, command, args: JSON.stringify(args), ...more });
    const tap = async (id) => {
      const [x, y] = (await pointOf(m, { id })).split(",");
      return step("in", "gesture-tap", { udid: "phone", x: x / 1080, y: y / 2400 });
    };
    const relative = await m.call("flow-start-recording", { name: "in", project_root: "." });
    assert.equal(relative.error.details.flow_code, "FLOW_PROJECT_ROOT_INVALID");
    const early = await step("in", "button", { button: "back" });
    assert.equal(early.error.details.flow_code, "FLOW_NO_ACTIVE_RECORDING");
    const start = { name: "in", project_root: box.dir, execution_prerequisite: "Signed out" };
    await m.ok("flow-start-recording", start);
    await tap("email");
    await step("in", "keyboard", { text: ACCOUNT.email });
    await tap("password");
    await step("in", "keyboard", { text: PASSWORD });
    await tap("login");
    const selector = { text: "Absent" };
    const unmet = await step("in", "await-ui-element", {
      condition: "visible",
      selector,
      timeoutMs: 1,
    });
    assert.equal(unmet.ok, false);
    assert.equal((await step("in", "gesture-tpa", {})).error.code, "INVALID_FILE");
    await m.ok("flow-add-echo", { name: "in", message: "Signed in" });
    const { path, summary } = await m.ok("flow-finish-recording", { name: "in" });
    assert.equal(path, join(box.dir, ".argent/flows/in.yaml"));
    assert.deepEqual(summary, [
      `1. type into id=email ← "${ACCOUNT.email}"`,
      '2. type into id=password ← "{{secret:PASSWORD}}"',
      "3. tap id=login",
      "4. echo Signed in",
    ]);
    assert.match((await m.call("flow-start-recording", start)).error.message, /exists/);

    await box.write(".argent/secrets.env", `PASSWORD=${PASSWORD}\n`);
    await box.write(".argent/flows/cart.yaml", "steps:\n  - tap: tab_cart\n");
    await m.ok("flow-start-recording", { name: "whole" });
    await step("whole", "restart-app", { bundleId: SHOP });
    phone.open("login");
    assert.ok((await m.ok("flow-execute", { name: "in" })).notice);
    assert.equal(phone.app.screen, "login");
    await step("whole", "flow-execute", { name: "in", prerequisiteAcknowledged: true });
    await m.ok("run", { paths: [".argent/flows/cart.yaml"] });
    await step("whole", "gesture-tap", { x: 0.1, y: 0.5 }, { delay_ms: 1 });
    const { flowFile } = await m.ok("flow-finish-recording", { name: "whole" });
    assert.equal(
      flowFile,
      [
        ...["steps:", `  - launch: ${SHOP}`, "  - run: in.yaml", "  - run: cart.yaml"],
        ...["  - tool: gesture-tap", "    args: { x: 0.1, y: 0.5 }", "    delayMs: 1", ""],
      ].join("\n"),
    );
    phone.open("login");
    assert.equal((await m.ok("flow-execute", { name: "whole" })).ok, true);
    assert.equal(phone.app.screen, "cart");
  });
});

Deno.test("a recording outlives a daemon that is killed in the middle of a verb", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const { box, phone } = lab;
  await box.ok("record", "start", "tabs", "--format", "flow", "--app", SHOP);
  await box.ok("tap", "--id", "tab_search");
  const { pid } = await box.ok("session", "status");
  phone.faults.onChange = () => {
    phone.faults = {};
    Deno.kill(pid, "SIGKILL");
  };
  assert.equal((await box.mauto("tap", "--id", "tab_cart")).ok, false);
  await box.ok("tap", "--id", "tab_settings");
  const { summary, warnings } = await box.ok("record", "finish");
  assert.deepEqual(summary.flatMap((line) => line.match(/tap .*/) ?? []), [
    "tap id=tab_search",
    "tap id=tab_settings",
  ]);
  assert.match(warnings[0], /tap was interrupted/);
  await box.ok("run", ".argent/flows/tabs.yaml");
  assert.equal(phone.app.screen, "settings");
});
