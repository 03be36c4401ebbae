import assert from "node:assert/strict";
import { javaPattern } from "../../src/formats/maestro/java_regex.ts";
import { scanTemplate } from "../../src/formats/maestro/template.ts";
import { commandWords } from "../../src/formats/verb_step.ts";
import { parseYaml } from "../../src/parsing/yaml.ts";
import { literalPattern } from "../../src/recording/literal_pattern.ts";
import { commandValue, inline, literalTemplate } from "../../src/recording/maestro/text.ts";
import { wordsOf } from "../../src/recording/verb_steps.ts";
import { looksGenerated } from "../../src/screen/lasting_id.ts";
import { ACCOUNT, PRODUCTS, SHOP } from "../../src/virtual/phone.ts";
import { phoneLab } from "../support/phone.ts";
import { AWKWARD, seeded } from "../support/random.ts";
import { caller, filesHolding, pointOf } from "./recording.ts";

const PIECES = [...AWKWARD, ..."\n\r\u0085\u2028\u200b\ufeff", "${", "${a}", "\\${", "no", "null"];

Deno.test("a user's text stays text to YAML, to ${} and to a pattern", () => {
  const random = seeded(17);
  const valueIn = (value) =>
    parseYaml(`- k: ${inline(value)}\n`, "f")[0].items[0].entries.get("k").value;
  const filled = ({ text }) =>
    scanTemplate(text).map((it) => typeof it === "string" ? it : JSON.parse(it.expression)).join(
      "",
    );
  for (let round = 0; round < 1500; round++) {
    const text = Array.from({ length: random.int(1, 6) }, () => random.pick(PIECES)).join("");
    const shown = JSON.stringify(text);
    assert.equal(filled(valueIn(literalTemplate(text))), text, shown);

    const pattern = javaPattern(
      filled(valueIn({ text: literalPattern(text) }).entries.get("text").value),
    );
    assert.ok(pattern.test(text), shown);
    const [first, ...rest] = text;
    for (const other of [rest.join(""), `Q${rest.join("")}`, text + first]) {
      assert.ok(!pattern.test(other), `${shown} matches ${JSON.stringify(other)}`);
    }

    const line = valueIn(commandValue(["type", text]));
    const words = commandWords(line.items?.map(filled) ?? filled(line), { file: "f" });
    assert.deepEqual(words, ["type", text], shown);
  }
});

Deno.test("an id that a program made up is told from one that a person wrote", () => {
  const anywhere = ":r1: «ra» _r_b_ _R_1b5_ radix-:rc: headlessui-menu-button-_r_d_ " +
    "row-5f3a9c1e 3f2504e0-4f89-11d3-9a0c-0305e82c3301 item_1718000000 mantine-x7k2p9q1z";
  const inAPage = "mui-12 ember341 mat-input-0 react-select-3-input rc_select_2 input-17 v-0-1 " +
    "flt-semantic-node-9 ext-gen1018 __button4 j_idt12 ion-input-0 sc-bdVaJa kXhTqw xkcdq";
  const written = "email new-todo btnOk ddlState user_name firstName userID form:email " +
    "html-view add_to_cart order_r_name поиск";
  const verdicts = (id) => [true, false].map((isAttribute) => looksGenerated(id, { isAttribute }));
  for (const id of anywhere.split(" ")) assert.deepEqual(verdicts(id), [true, true], id);
  for (const id of inAPage.split(" ")) assert.equal(verdicts(id)[0], true, id);
  for (const id of written.split(" ")) assert.deepEqual(verdicts(id), [false, false], id);
  for (const id of ["button1", "row-40", "address_line2"]) assert.equal(verdicts(id)[1], false, id);
});

Deno.test("a verb that the recorder does not know is written with paths from the test's file", () => {
  const verb = { name: "upload", positionals: ["files"] };
  const place = { cwd: "/p/src", recording: { path: "/p/.maestro/a.yaml" } };
  const args = { files: ["a.png", "/p/b.png"], text: "a.png", all: true, none: false };
  assert.deepEqual(
    wordsOf(verb, args, place),
    ["upload", "../src/a.png", "../b.png", "--text", "a.png", "--all"],
  );
});

Deno.test("what is done on a phone is recorded as a Maestro flow, and replays", async (t) => {
  await using lab = await phoneLab({}, { shop_pw: ACCOUNT.password });
  const { box, phone } = lab;
  await using m = caller(box);
  const finish = async () => {
    const { path, warnings } = await m.ok("record finish");
    assert.equal(warnings, undefined);
    return (await box.read(path)).trimEnd().split("\n");
  };
  const run = (name, more) => m.call("run", { paths: [`.maestro/${name}.yaml`], ...more });

  await t.step("a login reads its secret from the variable that it was recorded with", async () => {
    await m.ok("record start", { name: "login", format: "maestro" });
    await m.ok("launch", { app: SHOP, restart: true });
    await m.ok("tap", { at: await pointOf(m, { id: "email" }) });
    await m.ok("type", { value: ACCOUNT.email });
    await m.ok("type", { id: "password", secret_env: "shop_pw" });
    await m.ok("tap", { text: "Log in" });
    assert.ok((await finish()).includes("- mauto: type --secret-env shop_pw"));
  });

  await t.step("a test that was run, and what Maestro cannot say, are mauto steps", async () => {
    await m.ok("record start", { name: "buy", format: "maestro" });
    await m.ok("run", { paths: [".maestro/login.yaml"] });
    await m.ok("tap", { text: "Products" });
    await m.ok("scroll", { direction: "down" });
    await m.ok("scroll", { direction: "down" });
    await m.ok("tap", { text: "Add", within: PRODUCTS[19].name });
    await m.ok("network wifi", { state: "on" });
    await m.ok("tap", { id: "tab_cart" });
    await m.ok("assert", { type: "element_text", id: "cart_count", expected: "1 item" });
    const { matches: [{ ref }] } = await m.ok("find", { text: "Pay" });
    await m.ok("assert", { type: "element_state", ref, expected: "enabled" });
    await m.ok("tap", { ref });
    await m.ok("tap", { text: "Confirm", expect_text: "Receipt" });
    const lines = await finish();
    assert.deepEqual(lines.filter((it) => it.includes("mauto:")), [
      "- mauto: run login.yaml",
      "- mauto: network wifi on",
      "- mauto: assert element_state --expected enabled --id pay --wait-ms 15000",
    ], lines.join("\n"));

    const reply = await run("buy", { strict: true });
    assert.equal(reply.exit, 0, JSON.stringify(reply));
    assert.equal(phone.app.payments, 2);
    phone.bugs.add("dead_confirm");
    assert.match((await run("buy", { timeout_ms: 1500 })).error.message, /Receipt/);
    phone.bugs.clear();
    assert.deepEqual(await filesHolding(box.dir, ACCOUNT.password), []);
  });

  await t.step("a text that has gone by the end of the recording is not waited for", async () => {
    const onTap = () => phone.showScreen([{ text: "Please hold on" }]);
    phone.showScreen([{ kind: "button", text: "Send", onTap }]);
    await m.ok("record start", { name: "send", format: "maestro", prerequisite: "It shows" });
    const { recorded } = await m.ok("tap", { text: "Send" });
    assert.deepEqual(recorded, ["tapOn: Send", "assertVisible: Please hold on"]);
    phone.showScreen([{ text: "Sent" }]);
    const { summary, warnings } = await m.ok("record finish");
    assert.deepEqual(summary, ["1. tapOn: Send"]);
    assert.match(warnings.join(), /Nothing checks the last action/);
  });

  await t.step("a list's only row is named by its number, and not by every row's id", async () => {
    const opened = [];
    const rowOf = (text) => ({
      kind: "row",
      onTap: () => opened.push(text),
      children: [{ id: "name", text }],
    });
    const show = (...names) => {
      opened.length = 0;
      phone.showScreen(
        () => [
          { kind: "list", height: 900, children: names.map(rowOf) },
          ...opened.map(() => ({ text: "Open" })),
        ],
      );
    };
    show("Order 1002");
    await m.ok("record start", { name: "row", format: "maestro", prerequisite: "It shows" });
    await m.ok("tap", { text: "Order 1002" });
    await finish();
    show("Order 1001", "Order 1002");
    await run("row");
    assert.deepEqual(opened, ["Order 1002"]);
  });

  await t.step("a permission prompt that was answered shows again", async () => {
    await m.ok("permission revoke", { app: SHOP, name: "camera" });
    await m.ok("record start", { name: "camera", format: "maestro" });
    await m.ok("launch", { app: SHOP, restart: true });
    await m.ok("open-url", { url: "shop://camera" });
    await m.ok("tap", { id: "use_camera" });
    await m.ok("permission respond", { decision: "allow" });
    assert.equal((await finish())[2], "- launchApp: { permissions: { all: unset } }");
    const reply = await run("camera", { strict: true });
    assert.equal(reply.exit, 0, JSON.stringify(reply));
  });

  await t.step(
    "awkward texts, a cleared field and an idle key replay with no warning",
    async () => {
      const [taps, text] = [[], "${a} \\${ 'b' #c"];
      const button = (text) => ({ kind: "button", text, onTap: () => taps.push(text) });
      const show = () => {
        phone.showScreen(() => [
          { kind: "field", id: "note", hint: "Note (optional)" },
          ...["1x10", "1.10", "no", "${x}: #1"].map(button),
          { text: `Taps ${taps.length}` },
        ]);
        [taps.length, phone.app.fields.note] = [0, "old"];
      };
      show();
      await m.ok("record start", { name: "odd", format: "maestro", prerequisite: "It shows" });
      await m.ok("press", { button: "VOLUME_UP" });
      for (const text of ["1.10", "no", "${x}: #1"]) await m.ok("tap", { text });
      await m.ok("type", { id: "note", clear: true, value: text });
      await m.ok("wait", { text: "Taps 3" });
      const lines = await finish();
      show();
      const reply = await run("odd", { strict: true });
      assert.equal(reply.exit, 0, lines.join("\n") + JSON.stringify(reply));
      assert.deepEqual([taps, phone.app.fields.note], [["1.10", "no", "${x}: #1"], text]);
    },
  );
});
