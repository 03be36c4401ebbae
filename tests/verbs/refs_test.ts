/** A ref does not pass to a look-alike that takes its element's place. */
import assert from "node:assert/strict";
import { confirmDialog } from "../../src/virtual/system/dialogs.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";

const list = (children) => [{ kind: "list", at: [0, 200, 1080, 1900], children }];
const button = (text) => ({ kind: "button", text, at: [700, 20, 300, 130], onTap() {} });

const queue = (...names) =>
  list(names.map((name, at) => ({
    kind: "row",
    children: [
      { text: `${at + 1}`, at: [20, 50, 60, 60] },
      { text: name, at: [120, 50, 300, 60] },
      button("Remove"),
    ],
  })));

/** What is left in the tree of a post that is scrolled out but for its last `height` pixels. */
const feed = (height, title) =>
  list([
    { kind: "row", height, children: [{ ...button("Like"), at: [700, height - 150, 300, 130] }] },
    { kind: "row", height: 700, children: [{ text: title, at: [40, 20, 400, 60] }] },
  ]);

const inbox = (age) =>
  list(["Lunch?", "Invoice"].map((subject, at) => ({
    kind: "row",
    children: [
      ...["Ada", `${age + at} min ago`, subject].map((text, cell) => ({
        text,
        at: [cell * 220, 50, 200, 60],
      })),
      button("Delete"),
    ],
  })));

const form = (caption) => [{ text: "Sign up" }, { text: caption }, { kind: "field", id: "input" }];

Deno.test("a ref goes stale when a look-alike takes its place", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  const { phone, box } = lab;
  await using session = jsonlSession(box);
  const show = (views) => () => phone.showScreen(views);
  const ask = (message) => () => phone.app.dialog = confirmDialog("Sure?", message, () => {});
  const cases = {
    "a row takes over a rank": [
      ["--text", "Remove"],
      show(queue("Ada", "Bob")),
      show(queue("Bob")),
    ],
    "another row has its title scrolled out": [
      ["--text", "Like"],
      show(feed(400, "Post 1")),
      show(feed(300, "Post 2")),
    ],
    "a row takes over an age": [["--text", "Delete"], show(inbox(2)), show(inbox(1))],
    "a field has another caption": [["--id", "input"], show(form("Name")), show(form("City"))],
    "an alert has another message": [["--text", "Confirm"], ask("Delete one"), ask("Delete all")],
  };
  await t.step("it stays valid when only a later text of its row changes", async () => {
    const cart = (total) =>
      list(["Apples", "Pears"].map((text) => ({
        kind: "row",
        children: [{ text, at: [20, 50, 300, 60] }, {
          text: `${total} ${text}`,
          at: [340, 50, 300, 60],
        }, button("More")],
      })));
    const refs = [];
    for (const total of [1, 2]) {
      phone.showScreen(cart(total));
      refs.push((await session.mauto("find", "--text", "More")).data.matches[0].ref);
    }
    assert.equal(refs[0], refs[1]);
  });

  for (const [name, [query, before, after]] of Object.entries(cases)) {
    await t.step(name, async () => {
      before();
      const [{ ref }] = (await session.mauto("find", ...query)).data.matches;
      const tap = () => session.mauto("tap", "--ref", ref, "--verify", "none", "--wait-ms", 0);
      assert.equal((await session.mauto("find", ...query)).data.matches[0].ref, ref);
      after();
      assertCode(await tap(), "STALE_NODE_REF");
      assert.deepEqual(phone.touches, []);
    });
  }
});
