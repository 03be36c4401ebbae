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
