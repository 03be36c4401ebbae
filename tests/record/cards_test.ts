/** A ref, and a recorded tap, keep to their card or row of a page whose data changes. */
import assert from "node:assert/strict";
import { page } from "../chromium/pages.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";
import { caller, FILES } from "./recording.ts";

const NAMES = ["Red lamp", "Blue mug", "Green pot"];

const add = (name) => `<button onclick="say('Added ' + '${name}')">Add</button>`;

/** Each is given a name, its place, and its button if it has one. */
const LAYOUTS = {
  cards: (name, at, button) =>
    `<div style="float: left; width: 120px"><h3>${name}</h3>
      <div><span>$${10 + at}</span> <span>In stock</span> ${button}</div></div>`,
  badged: (name, at, button) =>
    `<div><div>${["New", "Sale", "Last"][at]}</div><div><h3>${name}</h3>${button}</div></div>`,
  "quantity-first": (name, at, button) =>
    `<table><tr><td>${7 - at}<td><button>${name}</button><td>${button}</table>`,
  "button-first": (name, _, button) => `<table><tr><td>${button}<td>Packed<td>${name}</table>`,
  "ids-first": (name, at, button) =>
    `<table><tr><td>#${100 + name.charCodeAt(0)}<td>${
      ["New", "Paid", "Sent"][at]
    }<td>${button}</table>`,
};

Deno.test("a control is told from its twins by its own card or row", async (t) => {
  const pages = {};
  await using site = servePages(pages);
  await using box = await sandbox();
  await box.ok("devices", "use", "chromium");
  await using m = caller(box);
  const said = async () => (await m.ok("find", { id: "out" })).matches[0].text;
  const secondRef = async () => (await m.ok("find", { text: "Add" })).matches[1].ref;

  for (const [layout, item] of Object.entries(LAYOUTS)) {
    const html = (names, soldOut) =>
      names.map((name, at) => item(name, at, name === soldOut ? "Sold out" : add(name))).join("");
    const serve = (...data) => pages["/"] = page(`<main>${html(...data)}</main>`);
    const moved = [...NAMES.slice(1), NAMES[0]];

    await t.step(`${layout}: a ref does not pass to the next`, async () => {
      pages["/"] = page(
        `<button onclick="list.innerHTML = sorted.innerHTML">Sort</button>
        <main id="list">${html(NAMES)}</main><template id="sorted">${html(moved)}</template>`,
      );
      await m.ok("open-url", { url: site.url() });
      const ref = await secondRef();
      await m.ok("tap", { text: "Sort" });
      const { error } = await m.call("tap", { ref, wait_ms: 0 });
      assert.ok(!error || error.code === "STALE_NODE_REF");
      assert.equal(await said(), error ? "Ready" : "Added Blue mug");
    });

    for (const [format, fileOf] of Object.entries(FILES)) {
      await t.step(`${layout}: a ${format} taps the same one`, async () => {
        serve(NAMES);
        await m.ok("record start", { name: layout, format });
        await m.ok("open-url", { url: site.url() });
        await m.ok("tap", { ref: await secondRef(), expect_text: "Added Blue mug" });
        await m.ok("record finish");
        serve(moved);
        await m.ok("run", { paths: [fileOf(layout)], strict: true });
        if (format !== "scenario") return;
        serve(NAMES, "Blue mug");
        assert.equal((await m.call("run", { paths: [fileOf(layout)], timeout_ms: 300 })).ok, false);
        assert.equal(await said(), "Ready");
      });
    }
  }

  await t.step("a flow whose `next` goes on to another card warns", async () => {
    const card = (name, at) =>
      `<div><h3>${name}</h3><p>In stock</p><div>${at === 1 ? "Sold out" : add(name)}</div></div>`;
    pages["/"] = page(NAMES.map(card).join(""));
    for (const [name, warnings] of [["Red lamp", undefined], ["Blue mug", 1]]) {
      const steps = `  - launch: ${site.url()}\n  - tap: { text: Add, next: { text: ${name} } }\n`;
      const flow = await box.write("next.yaml", `steps:\n${steps}`);
      assert.equal((await m.ok("run", { paths: [flow] })).counts.warnings, warnings);
    }
  });
});
