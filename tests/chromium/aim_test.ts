/** A tap reaches what was named, though the page has something else in the same place or words. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const DESKTOP = ["--viewport", "900x600"];

const CARD = `<style>.card:not(:hover) button { display: none }</style>
  <div class="card" style="position: relative; width: 200px; margin: 40px">
    <p style="height: 200px; margin: 0" onclick="say('Opened')">Blue mug</p>
    <button style="position: absolute; inset: 80px 50px" onclick="say('Added')">Add</button>
  </div>`;

const ROW = `<style>.row:not(:hover) button { display: none }</style>
  <div class="row" style="position: relative; margin: 450px 100px 0" onclick="say('Opened')">
    <span style="float: right">12 March</span><span>Invoice</span>
    <button style="position: absolute; inset: -5px 0 -5px auto; width: 120px"
      onclick="event.stopPropagation(); say('Deleted')">Delete</button>
  </div>`;

const SWAP = `<style>.row:hover span, .row:not(:hover) button { display: none }</style>
  <div class="row" style="margin: 20px 0 0 500px; height: 30px">
    <span>Following</span><button style="width: 100px" onclick="say('Unfollowed')">Unfollow</button>
  </div><p id="list">Following</p>
  <script>list.addEventListener("click", () => say("Wrong one"))</script>`;

const REPLACED = `<div style="margin: 560px 0 0 700px; width: 100px"
    onmouseenter="innerHTML = '<button style=width:100px onclick=say(&quot;Removed&quot;)>Remove</button>'">
    <a href="#file">report.pdf</a></div>`;

const LINKED = `<style>.card:not(:hover) a { display: none }</style>
  <div class="card" style="position: relative; width: 200px; margin: 300px 0 0 600px">
    <p style="height: 80px; margin: 0">Blue shirt</p>
    <a href="#shirt" style="position: absolute; inset: 0; background: #ccc" onclick="say('Opened')">View</a>
  </div>`;

Deno.test("a button that comes up under the mouse does not take the tap", async (t) => {
  // Each lies elsewhere, so that the last case has not left the mouse on it.
  await using site = servePages({
    "/card": page(CARD),
    "/framed": page(`<iframe src="/card" style="margin-left: 350px; height: 400px"></iframe>`),
    "/row": page(ROW),
    "/swap": page(SWAP),
    "/linked": page(LINKED),
    "/replaced": page(REPLACED),
  });
  await using lab = await browserLab(["plan", "maestro"], DESKTOP);
  const run = (format, path, ...steps) => lab.run(format, site.url(path), steps, { waitMs: 3000 });

  for (const path of ["/card", "/framed"]) {
    await t.step(`a card is tapped beside it: ${path}`, () =>
      lab.inEachFormat(async (format) => {
        assertVerdict(await run(format, path, { tap: "Blue mug" }, { see: "Opened" }), "pass");
      }));
  }

  await t.step("words that it hides wholly are covered", async () => {
    const refused = await run("plan", "/row", { tap: "12 March" });
    assertVerdict(refused, "TARGET_COVERED");
    assert.match(refused.replies[0].error.details.outline, /"Ready" #out/);
    assertVerdict(await run("maestro", "/row", { tap: "12 March" }), "warn");
  });

  await t.step("words that give way to it are not sought elsewhere", async () => {
    const result = await run("maestro", "/swap", { tap: "Following" });
    assertVerdict(result, "TARGET_COVERED");
    assert.match(result.replies[0].error.details.outline, /"Ready" #out/);
  });

  await t.step("nor does a button that replaces a link", async () => {
    assertVerdict(await run("plan", "/replaced", { tap: "report.pdf" }), "TARGET_COVERED");
  });

  await t.step("a link over the whole card takes the tap", async () => {
    assertVerdict(await run("plan", "/linked", { tap: "Blue shirt" }, { see: "Opened" }), "pass");
  });

  await t.step("the rest of the row, and then the button, take their taps", async () => {
    const steps = [{ tap: "Invoice" }, { see: "Opened" }, { tap: "Delete" }, { see: "Deleted" }];
    assertVerdict(await run("plan", "/row", ...steps), "pass");
  });
});

Deno.test("an open list's option comes before the same words on the page", async () => {
  await using site = servePages({
    "/": page(`<button onclick="say('Wrong one')">No</button>
      <select><option>No<option>Yes</select>
      <select onchange="say('Insured ' + value)"><option>Choose<option>No<option>Yes</select>`),
  });
  await using lab = await browserLab(["plan", "maestro", "argent"]);
  const steps = [{ tap: "Choose" }, { tap: "No" }, { see: "Insured No" }];
  await lab.inEachFormat(async (format) =>
    assertVerdict(await lab.run(format, site.url("/"), steps, { waitMs: 3000 }), "pass")
  );
});

Deno.test("a tap waits for the end of a view transition", async () => {
  const save = `<button onclick="say('Saved')">Save</button>`;
  const opening = (content, style = "") =>
    page(`<style>::view-transition-group(*) { animation-duration: 1.2s } ${style}</style>
      <button onclick="document.startViewTransition(() => panel.hidden = false)">Edit</button>
      <div id="panel" hidden>${content}</div>`);
  await using site = servePages({
    "/save": page(save),
    "/whole": opening(save),
    "/framed": opening(`<iframe src="/save"></iframe>`),
    "/part": opening(
      save,
      `:root { view-transition-name: none } #panel { view-transition-name: panel }
      ::view-transition { pointer-events: none } ::view-transition-new(panel) { animation-duration: 1.2s }`,
    ),
  });
  await using lab = await browserLab(["maestro"]);
  const steps = [{ tap: "Edit" }, { tap: "Save" }, { see: "Saved" }];
  for (const path of ["/whole", "/framed", "/part"]) {
    assertVerdict(await lab.run("maestro", site.url(path), steps), "pass");
  }
});

Deno.test("a touch enters a frame from another site", async (t) => {
  const pages = { "/pay": page(`<button onclick="say('Paid')">Pay</button>`) };
  await using site = servePages(pages);
  await using lab = await browserLab(["plan"]);
  for (const top of [100, 740]) {
    await t.step(`${top} px from the top`, async () => {
      pages[`/${top}`] = page(
        `<iframe style="margin-top: ${top}px" src="${site.otherSite("/pay")}"></iframe>`,
      );
      const steps = [{ tap: "Pay" }, { see: "Paid" }];
      assertVerdict(await lab.run("plan", site.url(`/${top}`), steps), "pass");
    });
  }
});

const task = (gap) =>
  `<div style="font-size: 12px; margin-bottom: ${gap}px"><span id="task">Task 1</span></div>
  <button onclick="event.stopPropagation(); say('Deleted')">Delete task</button>
  <script>document.addEventListener("click", () => say("Opened"))</script>`;

Deno.test("an input changes nothing beside its target", async (t) => {
  await using site = servePages({
    "/near": page(task(0)),
    "/far": page(task(30)),
    "/card": page(`<style>h3:hover { color: red }</style><a href="#post" onclick="say('Opened')">
      <div><small id="topic">Travel</small></div><h3 style="margin: 0">Ten days in Peru</h3></a>`),
    "/terms": page(`<input id="box" type="checkbox" onchange="say('Ticked')">
      <label id="terms" for="box" style="display: inline-block">
        I agree to the <a href="#t" onclick="say('Read')">Terms of Service</a></label>`),
    "/number": page(`<input id="amount" type="number"
        style="display: block; margin: 35vh 0 200vh; width: 95%; height: 30vh">
      <button onclick="say('Sent ' + amount.value)">Save</button>
      <script>document.body.addEventListener("wheel", () => {}, { passive: true })</script>`),
  });
  await using lab = await browserLab(["maestro"]);
  const rows = {
    "a touch stays on words with room around them": ["/far", { tapId: "task" }, { see: "Opened" }],
    "a touch may move inside one link": ["/card", { tapId: "topic" }, { see: "Opened" }],
    "a label is tapped beside its link": ["/terms", { mauto: "tap --id terms" }, { see: "Ticked" }],
    "a scroll does not count in a number field": [
      "/number",
      { type: "50", into: "amount" },
      { scrollTo: "Save" },
      { tap: "Save" },
      { see: "Sent 50" },
    ],
  };
  for (const [name, [path, ...steps]] of Object.entries(rows)) {
    await t.step(name, async () => {
      assertVerdict(await lab.run("maestro", site.url(path), steps, { waitMs: 3000 }), "pass");
    });
  }

  await t.step("a touch that the browser gives to a button nearby warns", async () => {
    const steps = [{ tapId: "task" }, { see: "Deleted" }];
    assertVerdict(await lab.run("maestro", site.url("/near"), steps, { waitMs: 3000 }), "warn");
  });
});
