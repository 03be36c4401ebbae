import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { assertCode, refIn } from "../support/until.ts";

Deno.test("a query reaches the one element that it names, or nothing", async (t) => {
  await using lab = await phoneLab({ screen: "home" });
  const { phone, box } = lab;
  const show = (views) => {
    phone.showScreen(views);
    phone.touches.length = 0;
  };
  const tap = (...flags) => box.mauto("tap", "--verify", "none", "--wait-ms", 0, ...flags);
  const hit = () => phone.touches.map(({ id }) => id);
  const button = (id, text, more) => ({ kind: "button", id, text, ...more });

  await t.step(
    "any space, case or Unicode form matches, and is shown as it is",
    async () => {
      show([button("trial", "Free\u00a0trial"), button("cafe", "\u200fCafe\u0301\nOlé")]);
      assert.equal(
        (await tap("--text", " free  TRIAL")).data.target,
        'button "Free\u00a0trial" #trial',
      );
      await tap("--text", "Café Olé");
      assertCode(await tap("--text", "Free trial", "--match", "exact"), "NODE_NOT_FOUND", 4);
      assert.deepEqual(hit(), ["trial", "cafe"]);
    },
  );

  await t.step("texts and ids are literal", async () => {
    show([button("x", "$4x50"), button("row[0]", "Sort (A-Z)"), button("row0", "+33")]);
    const miss = await tap("--text", "$4.50");
    assertCode(miss, "NODE_NOT_FOUND", 4);
    assert.equal(miss.error.details.nearest[0], "$4x50");
    assert.equal(miss.error.details.target_diagnosis, "gone");
    await tap("--resource-id", "com.example.shop:id/row[0]");
    await tap("--text", "+33");
    await tap("--text", "^\\$4.50$", "--match", "regex");
    assertCode(await tap("--text", "(", "--match", "regex"), "ACTION_REJECTED", 3);
    assert.deepEqual(hit(), ["row[0]", "row0", "x"]);
  });

  await t.step("a row beats the list that repeats its text", async () => {
    const names = ["Plan Inactive", "Plan Active", "Plan Inactive", "Plan Active soon"];
    const children = names.map((text, at) => button(`plan${at}`, text));
    show([{ kind: "list", desc: names.join(" "), at: [0, 0, 1080, 2000], children }]);
    await tap("--text", "Plan Active");
    await tap("--text", "Plan Active", "--match", "contains");
    assert.deepEqual(hit(), ["plan1", "plan1"]);
  });

  await t.step("several matches are refused, with a flag that singles out each", async () => {
    phone.open("products");
    phone.touches.length = 0;
    const reply = await tap("--text", "Add");
    assertCode(reply, "AMBIGUOUS_MATCH", 4);
    assert.deepEqual(phone.touches, []);
    assert.equal(reply.error.details.candidates[1].flag, '--within "Red mug"');
    await tap("--text", "Add", "--within", "Red mug");
    await tap("--role", "button", "--text", "Add", "--nth", 0);
    assert.deepEqual(phone.app.cart, ["Red mug", "Blue mug"]);
  });

  await t.step("a row without the element does not borrow its neighbour's", async () => {
    const row = (name, ...more) => ({
      kind: "group",
      height: 400,
      children: [{ text: name }, ...more],
    });
    show([{
      kind: "group",
      height: 900,
      children: [row("Sold out"), row("Mug", button("buy", "Buy"))],
    }]);
    assertCode(await tap("--text", "Buy", "--within", "Sold out"), "NODE_NOT_FOUND");
    await tap("--text", "Buy", "--within", "Mug");
    assert.deepEqual(hit(), ["buy"]);
  });

  await t.step("a ref is its element, not its place", async () => {
    show([button("next", "Verify")]);
    const ref = refIn((await box.ok("observe")).outline, "Verify");
    show([{ text: "Moved down" }, button("next", "Verify")]);
    assertCode(await tap("--ref", "e99999"), "STALE_NODE_REF");
    show([button("next", "Delete account")]);
    assertCode(await tap("--ref", ref), "STALE_NODE_REF", 4);

    const rows = (...names) =>
      names.map((name) => ({
        kind: "group",
        height: 400,
        children: [{ text: name }, button("delete", "Delete")],
      }));
    show(rows("Item 1", "Item 2", "Item 3"));
    const refs = (await box.ok("find", "--text", "Delete")).matches.map(({ ref }) => ref);
    show(rows("Item 2", "Item 3"));
    assertCode(await tap("--ref", refs[0]), "STALE_NODE_REF");
    assert.deepEqual(hit(), []);
    const moved = await tap("--ref", refs[2]);
    const now = await box.ok("find", "--text", "Delete", "--within", "Item 3");
    assert.deepEqual(moved.data.tapped, now.matches[0].center);
  });

  await t.step("what lies outside its scroller exists and is not visible", async () => {
    phone.showDump(`<hierarchy rotation="0"><node class="F" package="p" bounds="[0,0][1080,2400]">
      <node class="android.widget.ScrollView" scrollable="true" bounds="[0,200][1080,800]">
        <node class="android.widget.Button" text="Size 7" clickable="true" bounds="[0,700][1080,900]"/>
        <node class="android.widget.Button" text="Size 8" clickable="true" bounds="[0,900][1080,960]"/>
      </node></node></hierarchy>`);
    const reply = await tap("--text", "Size 8");
    assertCode(reply, "NODE_NOT_FOUND");
    assert.match(reply.error.message, /exists but is not visible/);
    const { target_diagnosis, reason } = reply.error.details;
    assert.deepEqual([target_diagnosis, reason], ["unknown", "not visible"]);
    assert.deepEqual((await tap("--text", "Size 7")).data.tapped, [540, 750]);
  });

  await t.step("a disabled or covered element is not touched, a half-covered one is", async () => {
    const overlay = { kind: "button", id: "ad", text: "Ad", at: [0, 0, 1080, 330] };
    show([
      button("pay", "Pay", { at: [0, 100, 1080, 100] }),
      button("half", "Half", { at: [0, 220, 1080, 200] }),
      button("off", "Off", { enabled: false, at: [0, 600, 1080, 100] }),
      overlay,
    ]);
    const covered = await tap("--text", "Pay");
    assertCode(covered, "TARGET_COVERED", 4);
    assert.equal(covered.error.details.target_diagnosis, "covered");
    assertCode(await tap("--text", "Off"), "TARGET_DISABLED", 4);
    await tap("--text", "Half");
    assert.deepEqual(hit(), ["half"]);
  });

  await t.step(
    "a moving target is waited for, a countdown beside it is not",
    async () => {
      let start;
      const top = () => Math.min(Date.now() - (start ??= Date.now()), 750);
      show(() => [button("slide", "Slide", { at: [0, top(), 1080, 100] })]);
      await tap("--text", "Slide");
      assert.deepEqual(hit(), ["slide"]);
      assert.ok(phone.touches[0].point.y > 750);

      phone.open("countdown");
      const reads = phone.treeReads;
      await tap("--text", "Skip");
      assert.equal(phone.app.screen, "home");
      assert.equal(phone.treeReads - reads, 2);

      show(() => [button("run", "Run", { at: [0, phone.treeReads * 7 % 2000, 1080, 100] })]);
      const restless = await tap("--text", "Run");
      assertCode(restless, "TARGET_MOVING", 4);
      assert.equal(restless.error.details.target_diagnosis, "moved");
      assert.deepEqual(hit(), []);
    },
  );

  await t.step(
    "a screen without a tree asks for vision, and proves no absence",
    async () => {
      phone.open("canvas");
      assertCode(await tap("--text", "Play"), "VISION_REQUIRED", 4);
      const gone = ["wait", "--text", "Error", "--gone", "--timeout-ms", 100];
      assertCode(await box.mauto(...gone), "VISION_REQUIRED");
      phone.open("home");
      for (const kind of ["empty", "cut_off", "no_windows"]) {
        phone.faults.dump = { kind };
        assertCode(await box.mauto(...gone), "SCREEN_UNREADABLE", 2);
      }
      phone.faults.dump = { kind: "null_root", reads: 2 };
      assert.equal((await box.ok("wait", "--text", "Error", "--gone")).gone, true);
      assertCode(
        await box.mauto("wait", "--id", "title", "--gone", "--timeout-ms", 0),
        "VERIFY_TIMEOUT",
        6,
      );
    },
  );

  await t.step("a pattern that would never end is stopped", async () => {
    show([{ text: "a".repeat(60) + "!" }]);
    assertCode(await tap("--text", "^(a+)+$", "--match", "regex"), "LIMIT_EXCEEDED", 3);
  });
});
