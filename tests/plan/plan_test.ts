import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { REPO } from "../support/sandbox.ts";
import { daemonPid, jsonl, sees, SHOP, statusesOf } from "./plans.ts";

Deno.test("a plan runs, pauses and resumes", async (t) => {
  await using lab = await phoneLab([{}, {}]);
  const { box, phone, serial, serials } = lab;
  const run = (...args) => box.mauto("run", ...args, "--device", serial);
  const start = async (id, steps, ...more) =>
    run(await box.write(`${id}.jsonl`, jsonl(steps)), "--workflow-id", id, ...more);
  const resume = ({ data: { workflow_id: id, resume_token } }) =>
    run(`${id}.jsonl`, "--workflow-id", id, "--resume-token", resume_token);
  const statusOf = (id) => box.ok("run", "--status", "--workflow-id", id);
  const checkpoints = () => {
    const folder = box.path("mobile-automator/.session/workflows");
    return [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`);
  };
  const checkpointOf = (id) =>
    checkpoints().find((path) => JSON.parse(Deno.readTextFileSync(path)).workflowId === id);

  await t.step("the example signs in and returns the screen", async () => {
    const { data } = await run(`${REPO}/examples/login.jsonl`, "--return-state");
    assert.equal(data.status, "passed");
    assert.match(data.state.outline, /Welcome, Demo/);
    assert.equal(phone.app.screen, "home");
  });

  await t.step("every kind of step runs, and results flow into later ones", async () => {
    phone.open("products");
    const reply = await start("all", [
      { id: "name", find: { query: { resourceId: "name", nth: 1 } } },
      { id: "price", find: { query: { text: "$5.00", within: "$name.text" } } },
      { id: "pick", tap: "$name" },
      sees("same", {
        resourceId: "product_price",
        text: { value: "^$price.text$", match: "REGEX" },
      }),
      { id: "back", key: "BACK" },
      { id: "far", scroll: { query: { text: "$10.00" }, direction: "FORWARD" } },
      { id: "drag", gesture: { kind: "SWIPE", x: 500, y: 900, x2: 500, y2: 1400, durationMs: 90 } },
      { id: "tab", action: "CLICK", find: { query: { text: "Search", role: "BUTTON" } } },
      { id: "first", type: { field: "query", text: "x" } },
      { id: "query", type: { field: "query", text: "$name.text" } },
      { id: "gone", wait: { condition: { nodeGone: { text: "Blue mug" } } } },
      { id: "shot", capture: {} },
      { id: "perf", diag: { kind: "perf", packageName: SHOP } },
    ]);
    assert.equal(reply.exit, 0, reply.stdout);
    assert.equal(phone.app.fields.query, "Red mug");
    const steps = Object.fromEntries(reply.data.tests[0].steps.map((step) => [step.id, step]));
    assert.equal(steps.name.matches[0].text, "Red mug");
    assert.ok(steps.shot.capture_id && Deno.statSync(box.path(steps.shot.artifacts.screenshot)));
    assert.equal(steps.perf.result.running, true);
    assert.equal((await statusOf("all")).status, "COMPLETED");
    assert.doesNotMatch(Deno.readTextFileSync(checkpointOf("all")), /mug|5\.00|10\.00|Search/);
  });

  await t.step("a repeated call does not run a finished workflow again", async () => {
    const before = phone.changes.length;
    const { error } = await run("all.jsonl", "--workflow-id", "all");
    assert.deepEqual([error.code, phone.changes.length], ["RESUME_TOKEN_REQUIRED", before]);
  });

  await t.step("a fault on the last line stops the first step", async () => {
    const before = phone.changes.length;
    const { exit, error } = await start("bad", [{ id: "a", key: "HOME" }, { id: "b", tapp: {} }]);
    assert.deepEqual([exit, error.details.line, error.details.column], [3, 2, 11]);
    assert.equal(phone.changes.length, before);
  });

  await t.step("a refused step runs on resume, for the same plan, token and device", async () => {
    phone.open("home");
    const steps = [
      { id: "tab", tap: { text: "Products" } },
      { id: "flip", tap: { resourceId: "notifications" } },
      sees("on", { text: "Notifications are on" }),
    ];
    const paused = await start("flip", steps, "--timeout-ms", "100");
    const { data, error } = paused;
    assert.deepEqual(
      [paused.exit, error.code, error.details.cause, data.tests[0].steps[1].code],
      [7, "PLAN_PAUSED", "NODE_NOT_FOUND", "NODE_NOT_FOUND"],
    );
    assert.deepEqual([data.status, data.sent, data.not_run], ["PAUSED", false, ["on"]]);
    assert.equal((await statusOf("flip")).resume_token, data.resume_token);

    const before = phone.changes.length;
    await box.write("other.jsonl", jsonl(steps.slice(1)));
    const token = ["--resume-token", data.resume_token];
    const flip = ["flip.jsonl", "--workflow-id", "flip"];
    const refusals = await Promise.all([
      run(...flip),
      run(...flip, "--resume-token", "r-0"),
      run("other.jsonl", "--workflow-id", "flip", ...token),
      box.mauto("run", ...flip, ...token, "--device", serials[1]),
      run("flip.jsonl", "--workflow-id", "flop", ...token),
      box.mauto("run", "--status", "--workflow-id", "../flop"),
      run("flip.jsonl", ...token),
    ]);
    assert.deepEqual(refusals.map(({ exit, error }) => `${exit} ${error.code}`), [
      "3 RESUME_TOKEN_REQUIRED",
      "3 RESUME_TOKEN_REQUIRED",
      "3 WORKFLOW_PLAN_MISMATCH",
      "3 WORKFLOW_IDENTITY_MISMATCH",
      "3 WORKFLOW_NOT_FOUND",
      "3 WORKFLOW_NOT_FOUND",
      "3 ACTION_REJECTED",
    ]);
    assert.deepEqual(refusals[5].error.details.unfinished, ["flip"]);
    assert.deepEqual([phone.changes.length, lab.phones[1].changes.length], [before, 0]);

    phone.open("settings");
    await box.write("flip.jsonl", `\ufeff${jsonl(steps).replaceAll("\n", "\r\n\r\n")}`);
    const command = paused.hint.split("mauto ")[1].split(" ");
    const twice = await Promise.all([box.mauto(...command), box.mauto(...command)]);
    const ends = twice.map(({ error }) => error?.code ?? "passed").sort();
    assert.deepEqual(ends, ["RESUME_TOKEN_REQUIRED", "passed"]);
    assert.deepEqual([phone.changes.length, phone.app.notifications], [before + 1, true]);
  });

  await t.step("a tap without effect is not sent again, nor called verified", async () => {
    phone.open("products");
    phone.app.scrollOffset = 0;
    phone.bugs.add("dead_row");
    const before = phone.touches.length;
    const tap = { id: "row", tap: { text: "Blue mug" }, verify: { timeoutMs: 100 } };
    const paused = await start("dead", [tap, { id: "shot", capture: {} }]);
    assert.deepEqual([paused.error.details.cause, paused.data.sent], ["VERIFY_TIMEOUT", true]);
    const resumed = await resume(paused);
    assert.deepEqual(statusesOf(resumed), { row: "skipped", shot: "passed" });
    assert.deepEqual([resumed.data.unverified, resumed.data.end_verified], [["row"], false]);
    assert.match(resumed.data.warning, /No later step confirms/);
    assert.equal(phone.touches.length, before + 1);
    phone.bugs.clear();
  });

  await t.step("a new window can be demanded, and a check waived", async () => {
    const add = { tap: { text: "Add", nth: 0 } };
    const { data } = await start("window", [
      { id: "blind", ...add, verify: { policy: "NONE" } },
      { id: "strict", ...add, verify: { policy: "WINDOW_CHANGED", timeoutMs: 100 } },
    ]);
    assert.deepEqual([data.paused_at, data.unverified], ["strict", ["blind"]]);
  });

  await t.step("what the screen contradicts stays paused, and is not sent again", async () => {
    for (const nth of [1, 2]) {
      phone.stop(SHOP);
      phone.open("form");
      phone.faults.drop = { when: "before", nth };
      const paused = await start(`lost${nth}`, [{ id: "n", type: { field: "name", text: "Ada" } }]);
      const before = phone.changes.length;
      const again = await resume(paused);
      assert.deepEqual([again.exit, phone.changes.length], [7, before], again.stdout);
      assert.match(again.error.message, nth === 1 ? /have the focus/ : /does not contain it/);
      assert.equal((await resume(paused)).error.code, "RESUME_TOKEN_REQUIRED");
      phone.app.fields.name = "Ada";
      assert.deepEqual(statusesOf(await resume(again)), { n: "passed" });
    }
  });

  await t.step("a result that is used must be one element", async () => {
    phone.open("products");
    const steps = [{ id: "add", find: { query: { text: "Add" } } }, { id: "go", tap: "$add" }];
    const { data } = await start("many", steps);
    assert.deepEqual([data.cause, data.paused_at], ["AMBIGUOUS_MATCH", "add"]);
  });

  await t.step("a crash is the app's fault, not a pause", async () => {
    phone.open("home");
    const { exit, error } = await start("crash", [{ id: "boom", tap: { text: "Crash" } }]);
    assert.deepEqual([exit, error.code], [6, "APP_CRASHED"]);
  });

  await t.step("a plan that is resumed after a crash still tells of it", async () => {
    phone.open("home");
    const crashed = await start("again", [
      { id: "boom", tap: { text: "Crash" } },
      { id: "look", find: { query: { text: "Your cart" } } },
    ]);
    phone.open("cart");
    const { exit, data } = await resume(crashed);
    assert.equal(exit, 0);
    assert.match(data.tests[0].warnings.join(), /the app crashed at step boom/);
  });

  await t.step(
    "a new daemon uses a found value only if the screen shows that same one",
    async () => {
      let [code, ready, used] = ["K-731", false, 0];
      phone.open("home");
      phone.showScreen(() => [
        { id: "code", text: code },
        { kind: "button", id: "use", text: "Use", onTap: () => code = `used ${++used}` },
        { kind: "field", id: "entry", hint: "Code" },
        ...ready ? [{ text: "Ready" }] : [],
      ]);
      const paused = await start("flow", [
        { id: "code", find: { query: { resourceId: "code" } } },
        { id: "use", find: { query: { text: "Use" } } },
        sees("ready", { text: "Ready" }, 0),
        { id: "enter", type: { field: "entry", text: "#$code.text" } },
        { id: "go", tap: "$use" },
      ]);
      Deno.kill(await daemonPid(box), "SIGKILL");
      [code, ready] = ["Z-999", true];
      const stale = await resume(paused);
      assert.deepEqual([stale.data.cause, phone.app.fields.entry ?? ""], ["STALE_NODE_REF", ""]);
      code = "K-731";
      assert.equal((await resume(stale)).exit, 0);
      assert.deepEqual([phone.app.fields.entry, used], ["#K-731", 1]);
    },
  );

  await t.step("a checkpoint expires, and a damaged one never restarts its plan", async () => {
    const [old, damaged] = [checkpointOf("many"), checkpointOf("window")];
    const startedAt = Date.now() - 25 * 3_600_000;
    Deno.writeTextFileSync(
      old,
      JSON.stringify({ ...JSON.parse(Deno.readTextFileSync(old)), startedAt }),
    );
    Deno.writeTextFileSync(damaged, "{");
    const expired = await box.mauto("run", "--status", "--workflow-id", "many");
    assert.equal(expired.error.code, "WORKFLOW_NOT_FOUND");
    assert.equal((await run("window.jsonl", "--workflow-id", "window")).error.code, "INVALID_FILE");
  });
});

Deno.test("tests of every format are saved, listed, run and deleted by name", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const { box, phone } = lab;
  const steps = [{ id: "s1", action: "CLICK", find: { query: { text: "Cart" } } }];
  const save = (name, json = JSON.stringify(steps)) =>
    box.mauto("scenario", "save", name, "--intent", "Open the cart", "--steps", json);
  const flow = "steps:\n  - echo: hello\n";
  await box.write(".argent/flows/hello.yaml", flow);
  await box.write("mobile-automator/scenarios/theirs.json", '{"scenario_id": "theirs"}');

  const refused = await Promise.all([
    save("../up"),
    save("cart", "[{"),
    save("cart", "{}"),
    save("cart", '[{"id":"a","key":"BACK"},{"id":"b","key":"SIDEWAYS"}]'),
    save("theirs"),
    save("hello"),
    box.mauto("scenario", "delete", "../config"),
    box.mauto("scenario", "get", "helo"),
  ]);
  assert.deepEqual(refused.map(({ error }) => error.code), [
    ...["ACTION_REJECTED", "INVALID_JSON", "ACTION_REJECTED", "INVALID_FILE"],
    ...["ACTION_REJECTED", "ACTION_REJECTED", "ACTION_REJECTED", "INVALID_FILE"],
  ]);
  assert.equal(refused[3].error.details.line, 2);
  assert.equal(refused[7].error.details.suggestion, "hello");

  assert.equal((await save("cart")).data.replaced, false);
  assert.equal((await save("cart")).data.replaced, true);
  const { scenarios } = await box.ok("scenario", "list");
  assert.deepEqual(scenarios.map(({ name }) => name), ["cart", "theirs", "hello"]);
  assert.deepEqual([scenarios[0].intent, !!scenarios[1].error], ["Open the cart", true]);
  assert.deepEqual((await box.ok("scenario", "get", "cart")).steps, steps);
  assert.equal((await box.ok("scenario", "get", "hello")).content, flow);
  assert.equal((await box.ok("scenario", "run", "cart")).status, "passed");
  assert.equal(phone.app.screen, "cart");

  await box.write(".argent/flows/cart.yaml", flow);
  assert.equal((await box.mauto("scenario", "delete", "cart")).error.details.files.length, 2);
  await box.ok("scenario", "delete", "cart.json");
  assert.equal((await box.ok("scenario", "get", "cart")).file, ".argent/flows/cart.yaml");
});
