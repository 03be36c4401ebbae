import assert from "node:assert/strict";
import { tabs } from "../situations/apps.ts";
import { maestro } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";

const button = (id, text, onTap) => ({ kind: "button", id, text, onTap });

Deno.test("a Maestro flow's doubts", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  const run = async (...commands) =>
    box.mauto("run", await box.write("flow.yaml", maestro("", ...commands)), "--strict");

  await t.step("a count that has just gone down is no countdown, and is tapped once", async () => {
    let count = 2;
    const empty = () => setTimeout(() => count = 0, 600);
    phone.showScreen(() => [
      { text: `Cart (${count})` },
      button("empty", "Empty", empty),
      button("add", "Add", () => count++),
    ]);
    const reply = await run(
      "mauto: tap --text Empty --verify none",
      "assertVisible: Cart .0.",
      "tapOn: {text: Add, retryTapIfNoChange: true}",
    );
    assert.deepEqual([reply.exit, count], [0, 1], reply.stdout);
  });

  await t.step("a field that fills itself as it is erased", async () => {
    for (const [fallback, exit] of [["1", 6], ["", 0]]) {
      phone.showScreen([{ kind: "field", id: "count", filter: (value) => value || fallback }]);
      phone.app.fields.count = "3";
      assert.equal((await run("tapOn: {id: count}", "eraseText")).exit, exit);
    }
  });

  await t.step("a field is erased only up to the caret", async () => {
    const values = { "ada.lovelace@example-company.com": 6, "ada@example.com": 0 };
    for (const [value, exit] of Object.entries(values)) {
      phone.showScreen([{ kind: "field", id: "email" }]);
      phone.app.fields.email = value;
      const reply = await run("tapOn: {id: email}", "eraseText");
      assert.deepEqual([reply.exit, phone.app.fields.email === ""], [exit, exit === 0]);
      phone.app.fields.email = value;
      const twice = await run("tapOn: {id: email}", "eraseText", "tapOn: {id: email}", "eraseText");
      assert.deepEqual([twice.exit, phone.app.fields.email], [0, ""], twice.stdout);
    }
  });

  await t.step("an app in front is not killed", async () => {
    const { pid } = phone.app;
    assert.match((await run("killApp")).error.message, /is still running/);
    assert.equal(phone.app.pid, pid);
    assert.equal((await run("pressKey: Home", "killApp", "launchApp")).exit, 0);
  });

  await t.step("a label's state is not that of its control", async () => {
    const row = (checked) => ({ kind: "checkbox", checked, children: [{ text: "Emails" }] });
    for (const checked of [true, false]) {
      phone.showScreen([{ text: "Settings" }, row(checked)]);
      const { exit } = await run("assertVisible: {text: Emails, checked: false}");
      assert.equal(exit, checked ? 6 : 0);
      const beside = [
        { text: "Emails", at: [40, 20, 500, 80] },
        { kind: "switch", checked, at: [800, 20, 200, 80] },
      ];
      phone.showScreen([{ text: "Settings" }, { kind: "group", height: 120, children: beside }]);
      assert.equal((await run("assertVisible: {text: Emails, checked: false}")).exit, exit);
    }
  });

  await t.step("a checked neighbour with words of its own is not that control", async () => {
    const chips = [
      { text: "Emails", at: [40, 20, 400, 80] },
      { kind: "checkbox", text: "Calls", checked: true, at: [600, 20, 400, 80] },
    ];
    phone.showScreen([{ text: "Settings" }, { kind: "group", height: 120, children: chips }]);
    const reply = await run("assertVisible: {text: Emails, checked: false}");
    assert.equal(reply.exit, 0, reply.stdout);
  });

  await t.step("that control may have a name, or a heading may have its words", async () => {
    const titles = {
      kind: "group",
      at: [40, 20, 600, 140],
      children: [{ text: "Emails", height: 60 }],
    };
    const cases = {
      "{text: Emails, checked: false}": (checked) => [{
        kind: "group",
        children: [titles, { kind: "switch", desc: "Weekly", checked, at: [800, 20, 200, 80] }],
      }],
      "{text: Sign in, enabled: true}": (isOff) => [
        { text: "Sign in" },
        { kind: "button", text: "Sign in", enabled: !isOff },
      ],
    };
    for (const [selector, views] of Object.entries(cases)) {
      for (const isBroken of [true, false]) {
        phone.showScreen(views(isBroken));
        const reply = await run(`assertVisible: ${selector}`);
        assert.equal(reply.exit, isBroken ? 6 : 0, reply.stdout);
      }
    }
  });

  await t.step("a check waits for the button that has a heading's words", async () => {
    const first = phone.treeReads;
    phone.showScreen(() => [
      { text: "Sign in" },
      { kind: "button", text: "Sign in", enabled: phone.treeReads > first + 4 },
    ]);
    assert.equal((await run("assertVisible: {text: Sign in, enabled: true}")).exit, 0);
  });

  await t.step("nor does a label show that no control has that state", async () => {
    const children = [{ text: "Emails" }];
    const controls = {
      "checked: true": (checked) => [{ kind: "checkbox", checked, children }],
      "enabled: false": (isOff) => [{ kind: "group", enabled: !isOff, onTap() {}, children }],
      "selected: true": (isOpen) => tabs(["Emails", "Calls"], isOpen ? "Emails" : "Calls"),
    };
    for (const [state, views] of Object.entries(controls)) {
      for (const hasState of [true, false]) {
        phone.showScreen([{ text: "Settings" }, ...views(hasState)]);
        const reply = await run(`assertNotVisible: {text: Emails, ${state}}`);
        assert.equal(reply.exit, hasState ? 6 : 0, reply.stdout);
        if (hasState) assert.match(reply.error.message, /stands for a control/);
      }
    }
    phone.showScreen(tabs(["Emails", "Calls"], "Emails"));
    assert.equal((await run("assertVisible: {text: Emails, selected: false}")).exit, 6);
    assert.equal((await run("assertVisible: {text: Calls, selected: false}")).exit, 0);
  });

  await t.step("the status bar's clock is no time in the app", async () => {
    for (const [text, exit] of [["NaN:NaN", 6], ["14:05", 0]]) {
      phone.showScreen([{ text: "Settings" }, { text }]);
      const reply = await run("assertVisible: '\\d+:\\d\\d'");
      assert.equal(reply.exit, exit, reply.stdout);
    }
  });

  await t.step("an earlier run's picture is no reference", async () => {
    phone.showScreen([{ text: "Settings" }]);
    const header = "onFlowComplete: [takeScreenshot: cart]\n";
    const flow = await box.write("shot.yaml", maestro(header, "assertScreenshot: cart"));
    for (const round of ["first", "second"]) {
      const reply = await box.mauto("run", flow, "--test-output-dir", "out");
      assert.match(reply.error?.message ?? "", /has no baseline/, round);
    }
  });

  await t.step("a check's flag is neither ignored nor dropped for a later one", async () => {
    const ignored = await run("mauto: assert element_exists --text Settings --count 3");
    assert.match(ignored.error.message, /--count is ignored by element_exists/);
    const twice = await run("mauto: wait --text Nothing --text Settings");
    assert.match(twice.error.message, /--text is given twice/);
  });
});
