import assert from "node:assert/strict";
import { schemaErrors } from "../../src/workspace/schemas.ts";
import { phoneLab } from "../support/phone.ts";
import { claim, scenario, sideBySide, statusesOf, step, stepsOf, tapsOf } from "./scenarios.ts";

Deno.test("a run asks once, is bound, resumes after a restart, and then passes alone", async () => {
  await using lab = await phoneLab([{ serverInstalled: true, screen: "products" }, {}]);
  const { box, phone, serials: [device, other] } = lab;
  const trial = scenario([
    step("open", "tap", "Red mug"),
    step("add", "tap", "Add to cart", {
      sub_steps: [step("note", "capture_value", "product detail price", { capture_to: "price" })],
    }),
    step("cart", "tap", "Cart"),
  ], [claim("total", "cart", "element_text", "total", { expected_value: "Total: ${price}" })]);
  const file = await box.write("my shop's.json", trial);

  const asked = await box.mauto("run", file, "--device", device, "-e", "who=Ada L");
  assert.deepEqual([asked.exit, asked.error.code, asked.data.status], [
    7,
    "NEEDS_AGENT",
    "incomplete",
  ]);
  const { candidates: [best], commands, outline, screenshot } = asked.error.details;
  assert.match(best.element, /#product_price/);
  assert.ok(outline.includes(`${best.ref} text "$5.00"`));
  assert.ok((await Deno.stat(box.path(screenshot))).size > 0);
  assert.equal(
    commands.resume,
    `mauto run 'my shop'\\''s.json' --resume --device ${device} -e 'who=Ada L'`,
  );
  await box.ok("bind", file, "product detail price", "--ref", best.ref);
  assert.doesNotMatch(await box.read("my shop's.bindings.json"), /5\.00/);

  await box.ok("session", "end");
  const codeOf = async (...flags) =>
    (await box.mauto("run", file, "--resume", ...flags)).error?.code;
  assert.equal(await codeOf("--device", other), "WORKFLOW_IDENTITY_MISMATCH");
  await box.write(file, { ...trial, steps: trial.steps.slice(1) });
  assert.equal(await codeOf(), "WORKFLOW_PLAN_MISMATCH");
  await box.write(file, trial);
  const resumed = await box.ok("run", file, "--resume");
  assert.deepEqual(tapsOf(phone), ["row", "add_to_cart", "tab_cart"]);
  assert.equal(resumed.run_id, asked.data.run_id);
  const result = await box.readJson(resumed.result);
  assert.deepEqual(await schemaErrors("result", result), []);
  assert.deepEqual([result.status, result.captured_variables], ["passed", { price: "$5.00" }]);
  assert.equal(await codeOf(), "WORKFLOW_NOT_FOUND");

  phone.app.cart = [];
  phone.open("products");
  await box.ok("run", file, "--device", device);
});

Deno.test("bindings and judgements", (t) =>
  sideBySide(t, {
    async "a tie is asked about, and bound for each step apart"(
      { phone, write, run, exits, file },
    ) {
      phone.open("products");
      await write([step("one", "tap", "Add"), step("two", "tap", "Add")]);
      const { details } = (await run(7)).error;
      assert.match(details.commands.bind, / Add --ref REF --step one /);
      assert.deepEqual(tapsOf(phone), []);
      await exits(0, "bind", file, "Add", "--ref", details.candidates[1].ref, "--step", "one");
      await run(7, "--resume");
      await exits(0, "bind", file, "Add", "--text", "Add", "--within", "Blue mug", "--step", "two");
      await run(0, "--resume");
      assert.deepEqual(phone.app.cart, ["Red mug", "Blue mug"]);
    },

    async "drift is reported, fails with --strict, and can be accepted"(
      { phone, write, run, exits, file },
    ) {
      phone.open("detail");
      await write([step("buy", "tap", "the main action")]);
      await exits(0, "bind", file, "the main action", "--id", "add_to_cart");
      phone.bugs.add("renamed_id");
      await run(6, "--strict");
      assert.deepEqual(tapsOf(phone), []);
      assert.match(stepsOf(await run(0)).buy.drift.accept, /'the main action' --accept$/);
      await exits(0, "bind", file, "the main action", "--accept");
      assert.equal(stepsOf(await run(0, "--strict")).buy.drift, undefined);
    },

    async "a number that the description names may not change unnoticed"(
      { phone, write, run, exits, file },
    ) {
      const show = (text) =>
        phone.showScreen([{ kind: "button", id: "go", text, onTap: () => show("Done") }]);
      for (const [description, exit] of [["the way to pay", 0], ["Pay $4.50", 6]]) {
        await write([step("pay", "tap", description)]);
        show("Pay $4.50");
        await exits(0, "bind", file, description, "--id", "go");
        show("Pay $45.00");
        await run(exit, "--strict");
      }
      assert.deepEqual(tapsOf(phone), ["go"]);
      await exits(0, "bind", file, "Pay $4.50", "--accept");
      show("Pay $9.00");
      await run(0, "--strict");

      const cases = [
        ["Cart (3 items)", "Cart (3 items)", "Cart (4 items)", 0],
        ["the badge of tab 2", "2 unread", "5 unread", 0],
        ["the button for 2 photos", "Delete 2 photos?", "Delete 250 photos?", 6],
        ["delete order 1042", "Delete #1042", "Delete #1043", 6],
        ["Step 3", "Step 3/10", "Step 4/10", 6],
        ["the day 12/03", "Book 12/03", "Book 12/04", 6],
        ["the 10:30 slot", "10:30", "11:45", 6],
        ["one of 12 items", "2 items", "3 items", 0],
      ];
      for (const [description, was, now, exit] of cases) {
        await write([step("go", "tap", description)]);
        show(was);
        await exits(0, "bind", file, description, "--id", "go");
        show(now);
        await run(exit, "--strict");
      }
    },

    async "a description is bound with its variables filled in"({ phone, write, exits, file }) {
      phone.open("detail");
      await write([step("buy", "tap", "buy ${item}")]);
      await exits(3, "bind", file, "buy ${item}", "--id", "add_to_cart");
      await exits(0, "bind", file, "buy mug", "--id", "add_to_cart");
    },

    async "only the last run's drift can be accepted"({ phone, write, run, exits, file }) {
      phone.open("detail");
      await write([step("buy", "tap", "the main action")]);
      await exits(0, "bind", file, "the main action", "--id", "add_to_cart");
      phone.bugs.add("renamed_id");
      await run(6, "--strict");
      phone.bugs.delete("renamed_id");
      await run(0, "--strict");
      await exits(3, "bind", file, "the main action", "--accept");
    },

    async "a message that is bound again by its new words still needs them"(
      { phone, write, run, exits, file },
    ) {
      const show = (text) => phone.showScreen([{ text: "Notes" }, { id: "status", text }]);
      show("Saved");
      await write([step("see", "wait_for_element", "Notes")], [
        claim("kept", "see", "element_exists", "the success message"),
      ]);
      await exits(0, "bind", file, "the success message", "--id", "status");
      show("All saved");
      await run(7);
      await exits(0, "bind", file, "the success message", "--text", "All saved");
      await run(0);
      show("Failed");
      await run(6);
    },

    async "another element in the same place is not taken for it"(
      { phone, write, run, exits, file },
    ) {
      const around = (view) => [{ id: "top", text: "Top" }, view, { id: "end", text: "End" }];
      phone.showScreen(around({ kind: "button", id: "keep", text: "Keep" }));
      await write([step("keep", "tap", "the safe choice")]);
      await exits(0, "bind", file, "the safe choice", "--id", "keep");
      phone.showScreen(around({ kind: "button", id: "erase", text: "Erase" }));
      await run(6);
      assert.deepEqual(tapsOf(phone), []);
    },

    async "a judgement holds for one run, and a proof for all"({ phone, write, run, exits, file }) {
      phone.open("cart");
      const bare = claim("bare", "see", "visual_state", undefined, {
        expected_visual_state: "empty",
      });
      await write([step("see", "wait_for_element", "Your cart")], [bare]);
      await run(7);
      await exits(3, "judge", file, "other", "--pass", "true", "--reason", "No lines");
      await exits(0, "judge", file, "bare", "--pass", "false", "--reason", "It has lines");
      await run(6, "--resume");
      await run(7);
      await exits(0, "judge", file, "bare", "--pass", "true", "--reason", "No lines");
      assert.equal(stepsOf(await run(0, "--resume")).bare.judge.reason, "No lines");
      await exits(4, "bind", file, "--assertion", "bare", "--text", "Receipt", "--wait-ms", 0);
      await exits(0, "bind", file, "--assertion", "bare", "--text", "Nothing here yet");
      await run(0);
      const steps = [step("see", "wait_for_element", "Your cart")];
      await write(steps, [{ ...bare, description: "It has no offers" }]);
      await run(7);
      await write(steps, [bare]);
      phone.app.cart.push("Blue mug");
      await run(6);
    },

    async "an image proves a look, and one wrong price breaks it"(
      { phone, write, run, exits, file },
    ) {
      phone.open("detail");
      const look = claim("look", "see", "visual_state", undefined, {
        expected_visual_state: "loaded",
      });
      await write([step("see", "wait_for_element", "Blue mug")], [look]);
      await exits(0, "bind", file, "--assertion", "look", "--image");
      await run(0);
      phone.bugs.add("wrong_detail_price");
      await run(6);
    },

    async "a paraphrase that never matched proves no absence"({ phone, write, run, exits, file }) {
      phone.open("login");
      await write([step("see", "wait_for_element", "Sign in")], [
        claim("plain", "see", "element_not_exists", "Wrong email or password"),
        claim("calm", "see", "element_not_exists", "complaint banner"),
      ]);
      assert.equal(statusesOf(await run(7)), "see passed, plain passed, calm needs_agent");
      await exits(0, "bind", file, "complaint banner", "--id", "error");
      await run(0, "--resume");
      phone.app.session.error = "Try later";
      await run(6);
    },
  }));
