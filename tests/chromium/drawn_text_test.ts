/** What a page draws, where its elements alone would say otherwise. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const CLIP_PATHS = {
  Point: "circle(0 at 100% 0)",
  Edge: "inset(0 0 100% 0 round 4px)",
  Line: "polygon(0 0, 100% 0, 100% 0, 0 0)",
  Open: "circle(150% at 100% 0)",
  Rounded: "inset(0 round 50%)",
  Slanted: "polygon(0 0, 100% 0, 90% 100%, 0 100%)",
};

const masked = (colour, text) =>
  `<div class="masked" style="position: relative; --fill: ${colour}"><p>${text}</div>`;

const PAGES = {
  "/clips": page(
    Object.entries(CLIP_PATHS)
      .map(([name, path]) => `<nav style="clip-path: ${path}"><p>${name}</nav>`).join(""),
  ),
  "/heights": page(`<div style="max-height: 0; overflow: hidden; border: 1px solid">Folded</div>
    <div style="height: 0">Overflowing</div><br><hr id="rule">`),
  "/flex": page(`<div style="display: flex; gap: 4px"><b>Payment</b> failed</div>
    <div style="display: flex; flex-direction: column"><b>Upload</b> failed</div>
    <div style="display: flex; gap: 4px"><b>Login</b><span>failed</span></div>
    <style>i { display: inline-block }</style><p><i>Sync</i> <i>failed</i></p>`),
  "/masks": page(
    `<style>.masked::after { content: ""; position: absolute; inset: 0; background: var(--fill) }</style>
    <style>.masked::before { content: ""; position: absolute; inset: 0 99% 0 0; background: red }</style>
    ${masked("#eee", "Hidden")}${masked("#eee3", "Tinted")}`,
  ),
  "/card": page(`<div style="position: relative; content-visibility: auto">Card
    <p style="position: absolute; top: 60px">Archive</div>
    <textarea id="note">Old</textarea><script>note.value = "New"</script>`),
  "/curtain": page(
    `<style>body::after { content: ""; position: fixed; inset: 0; background: #fff }</style>
    <p>Hidden<p style="height: 3000px">`,
  ),
  "/blur": page(`<input id="sum" onblur="value = parseFloat(value).toFixed(2)"><input id="note">
    <button onclick="say('Saved')">Save</button>`),
  "/padding": page(`<div style="display: grid; grid-template-rows: 0fr">
      <p style="overflow: hidden; margin: 0; padding: 16px 16px 0">Shut</div>
    <div style="overflow: hidden"><template shadowrootmode="open">Hosted</template></div>
    <p style="font: 16px monospace; overflow: hidden; width: 8.5ch">12,345.67</p>
    <p style="font-size: 0; padding: 10px">Tiny<p style="overflow: hidden; text-overflow: ellipsis; width: 30px">Shortened
    <p style="overflow: hidden; line-height: 1; font-size: 96px">Whole`),
  "/layers": page(`<style>p, nav { position: fixed; margin: 0 } p { pointer-events: none }</style>
    <nav style="inset: 0 0 auto; height: 200px; background: #eee; z-index: 1"></nav>
    <p style="top: 50px">Under<p style="top: 100px; z-index: 2">Over</p>
    <h2 style="margin-top: 300px">Shaded</h2>
    <div style="position: fixed; inset: 250px 0 0; background: linear-gradient(#0000, #0003)"></div>`),
  "/tables": page(`<table id="plain"><tr><th>Name<tr role="button"><td>Mug<tr><th>Mug</table>
    <table id="parts"><thead><tr><td>Name<tbody><tr><td>A<tr><td>B<tbody><tr><td>C
      <tfoot><tr><td>Total</table>
    <table id="none"><thead><tr><th>Name<tbody></table>`),
};

Deno.test("a page is read as it is drawn", async (t) => {
  await using site = servePages(PAGES);
  await using lab = await browserLab(["plan", "argent"]);
  const run = (path, ...steps) => lab.run("plan", site.url(path), steps, { waitMs: 1000 });
  const shows = (text, pass) => ({
    mauto: `assert element_visible --text ${text} --expected ${pass}`,
  });

  await t.step("what a clip path leaves nothing of does not show", async () => {
    const steps = Object.keys(CLIP_PATHS).map((name, at) => shows(name, at >= 3));
    assertVerdict(await run("/clips", ...steps), "pass");
  });

  await t.step("a box of no height shows its text, unless it clips it", async () => {
    assertVerdict(
      await run("/heights", shows("Overflowing", true), shows("Folded", false), {
        mauto: "assert element_visible --id rule",
      }),
      "pass",
    );
  });

  await t.step("a sentence that flex or inline boxes split is not absent", async () => {
    assertVerdict(await run("/flex", { absent: "Payment failed" }), "VERIFY_TIMEOUT");
    assertVerdict(await run("/flex", { absent: "Sync failed" }), "VERIFY_TIMEOUT");
    assertVerdict(await run("/flex", { absent: "Login failed" }), "warn");
    assertVerdict(await run("/flex", { absent: "Upload failed" }), "pass");
  });

  await t.step("a solid generated box covers what it is drawn over", async () => {
    assertVerdict(await run("/masks", { see: "Hidden" }), "warn");
    assertVerdict(await run("/curtain", { see: "Hidden" }), "warn");
    assertVerdict(await run("/masks", { see: "Tinted" }), "pass");
  });

  await t.step("a box that has room for its padding alone shows no text", async () => {
    const steps = [
      shows("Shut", false),
      shows("Tiny", false),
      shows("Shortened", true),
      shows("Hosted", true),
    ];
    assertVerdict(await run("/padding", ...steps), "pass");
  });

  await t.step("a text that its own box cuts short is not fully visible", async () => {
    const fully = (text) => ({ mauto: `assert element_fully_visible --text ${text}` });
    assertVerdict(await run("/padding", fully("Shortened")), "TEST_FAILED");
    assertVerdict(await run("/padding", fully("12,345.67")), "TEST_FAILED");
    assertVerdict(await run("/padding", fully("Whole")), "pass");
  });

  await t.step("neither a card's clipped menu nor a field's first value shows", async () => {
    assertVerdict(await run("/card", shows("Archive", false), shows("Card", true)), "pass");
    assertVerdict(await lab.run("argent", site.url("/card"), [{ absent: "Old" }]), "pass");
  });

  await t.step("a toast that takes no touches lies where it is drawn", async () => {
    assertVerdict(await run("/layers", { see: "Under" }), "warn");
    assertVerdict(await run("/layers", { see: "Over" }, shows("Over", true)), "pass");
  });

  await t.step("a faint gradient hides nothing", async () => {
    assertVerdict(await run("/layers", { see: "Shaded" }, shows("Shaded", true)), "pass");
  });

  await t.step("a field that changes its number as it loses the focus is a doubt", async () => {
    const typing = (amount) => [{ type: amount, into: "sum" }, { type: "Rent", into: "note" }];
    assertVerdict(await run("/blur", ...typing("12,50")), "warn");
    assertVerdict(await run("/blur", ...typing("12.5")), "pass");
    assertVerdict(await run("/blur", typing("12,50")[0], { tap: "Save" }), "warn");
  });

  await t.step("a table's items are the rows of its bodies", async () => {
    await lab.mauto("open-url", site.url("/tables"));
    for (const [id, count] of Object.entries({ plain: 2, parts: 3, none: 0 })) {
      const { data } = await lab.mauto("assert", "list_item_count", "--id", id, "--count", count);
      assert.equal(data.pass, true, data.message);
    }
  });
});
