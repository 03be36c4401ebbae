/** A recorded tap in a list goes to the same row once the list has changed. */
import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { refIn } from "../support/until.ts";
import { caller, FILES } from "./recording.ts";

const RANKS = ["1", "2", "3", "4"];
const DAYS = ["Today", "Yesterday", "Monday", "Sunday"];

Deno.test("a row is not recorded by what belongs to its place", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  const { box, phone } = lab;
  await using m = caller(box);
  let removed;

  function show(leads, names) {
    removed = undefined;
    const rows = names.map((name, at) => ({
      kind: "row",
      height: 220,
      children: [
        { text: leads[at], at: [40, 10, 300, 50] },
        { text: name, at: [40, 90, 300, 60] },
        { kind: "button", text: "Remove", at: [700, 40, 300, 130], onTap: () => removed = name },
      ],
    }));
    phone.showScreen(() =>
      removed ? [{ text: "Done" }] : [{ kind: "list", at: [0, 200, 1080, 1900], children: rows }]
    );
  }

  async function secondButton() {
    const lines = (await m.ok("observe")).outline.split("\n");
    return { ref: refIn(lines.filter((it) => it.includes("Remove"))[1], "Remove") };
  }

  const ways = {
    ranked: [RANKS, secondButton],
    dated: [DAYS, () => ({ text: "Remove", within: "Bob" })],
  };
  for (const [format, fileOf] of Object.entries(FILES)) {
    for (const [name, [leads, target]] of Object.entries(ways)) {
      await t.step(`${name} rows in a ${format}`, async () => {
        show(leads, ["Ada", "Bob", "Cy"]);
        await m.ok("record start", { name, format, prerequisite: "The list is open" });
        await m.ok("tap", { ...await target(), expect_text: "Done" });
        await m.ok("record finish");
        show(leads, ["Zed", "Ada", "Bob", "Cy"]);
        await m.ok("run", { paths: [fileOf(name)], strict: true });
        assert.equal(removed, "Bob");
      });
    }
  }
});

Deno.test("a scenario swipes the row that was swiped by its points", async () => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  await using m = caller(lab.box);
  let swiped;
  const rows = ["Ada", "Bob", "Cy", "Di", "Ed", "Flo", "Gus"].map((text) => ({
    kind: "row",
    height: 200,
    onGesture: () => swiped = text,
    children: [{ text }],
  }));
  const list = { kind: "list", at: [0, 200, 1080, 1900], children: rows };
  lab.phone.showScreen(() => swiped ? [{ text: "Done" }] : [list]);
  await m.ok("record start", { name: "archive", prerequisite: "The list is open" });
  await m.ok("swipe", { from: "900,500", to: "150,500", expect_text: "Done" });
  assert.match((await m.ok("record finish")).warnings.join(), /900,500 is kept/);
  swiped = undefined;
  await m.ok("run", { paths: [FILES.scenario("archive")], strict: true });
  assert.equal(swiped, "Bob");
});
