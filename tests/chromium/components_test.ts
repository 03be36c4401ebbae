/** Components as Ionic, Vant, Framework7, antd-mobile and React Native Paper build them. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

/** It has no listener when it is broken. */
const onClick = (isBroken, script) => isBroken ? "" : `onclick="${script}"`;

const shadow = (id, html) =>
  `<script>${id}.attachShadow({ mode: "open" }).innerHTML = '${html}'</script>`;

/** Each Save is counted. Only the sound page shows a second toast, and `draw` makes one. */
const savingTwice = (draw) => [
  (isBroken) =>
    `<button onclick="say(++saves); if (saves < ${isBroken ? 2 : 3}) draw()">Save</button>
    <script>var saves = 0; function draw() { ${draw} }</script>`,
  [{ tap: "Save" }, { see: "Saved" }, { tap: "Save" }, { see: "Saved" }],
  "warn",
];

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a segment takes the touches of its own tab": [
    (isBroken) =>
      `<x-segment id="week" style="display: block; cursor: pointer"><b>Week</b></x-segment>
      ${shadow("week", '<button role="tab" style="pointer-events: none"><slot></slot></button>')}
      <script>week.onclick = () =>
        week.shadowRoot.firstChild.setAttribute("aria-selected", ${!isBroken}) || say("Tapped")
      </script>`,
    [{ tap: "Week" }, { mauto: "assert element_state --id week --expected selected --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a search bar is tapped on its field": [
    (isBroken) =>
      `<div id="bar" style="padding: 2px 60px"><input style="width: 100%; height: 40px"
        ${onClick(isBroken, "say('Searching')")}></div>`,
    [{ tapId: "bar" }, { mauto: "assert element_exists --text Searching --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a row with no action of its own leaves its button enabled": [
    (isBroken) =>
      `<div id="row" aria-disabled="true" style="pointer-events: none">Milk <input id="remove" type="button"
        style="pointer-events: ${isBroken ? "none" : "auto"}"></div>`,
    [{ mauto: "assert element_state --id row --expected disabled --wait-ms 0" }, {
      mauto: "assert element_state --id remove --expected enabled --wait-ms 0",
    }],
    "TEST_FAILED",
  ],
  "a box that only draws its tick is not known to be unchecked": [
    (isBroken) =>
      `<div id="news" role="checkbox" ${isBroken ? ">☑" : 'aria-checked="false">☐'} News</div>`,
    [{ maestro: { assertVisible: { id: "news", checked: false } } }],
    "warn",
  ],
  "a tap must change that tick": [
    (isBroken) =>
      `<div role="checkbox" onclick="say('Tapped'); if (${!isBroken}) tick.innerText = '☑'">
        <p id="tick">☐</p><p>News</p></div>`,
    [{ tap: "News" }],
    "warn",
  ],
  "a script fades out the tab that was left": [
    (isBroken) =>
      `<button onclick="say('Basket'); requestAnimationFrame(fade)">Open</button>
      <p id="shop" style="opacity: 1">Blue mug</p><p id="basket" hidden>Blue mug</p><script>
        function fade() {
          basket.hidden = ${isBroken};
          shop.style.opacity = Math.max(0, shop.style.opacity - 0.05);
          if (shop.style.opacity > 0) requestAnimationFrame(fade);
        }
      </script>`,
    [{ tap: "Open" }, { maestro: { extendedWaitUntil: { visible: "Blue mug", timeout: 700 } } }],
    "NODE_NOT_FOUND",
  ],
  "a page slides away without fading": [
    (isBroken) =>
      `<div id="list" style="height: 600px"><button onclick="leave()">Eggs</button><p>In stock</div>
      <script>function leave() {
        say("Details");
        list.style.pointerEvents = "none";
        list.animate({ translate: "0 20px" }, 400).onfinish = () => list.hidden = ${isBroken};
      }</script>`,
    [{ tap: "Eggs" }, { maestro: { extendedWaitUntil: { visible: "In stock", timeout: 700 } } }],
    "NODE_NOT_FOUND",
  ],
  "a list's two rows lie in a wrapper": [
    (isBroken) =>
      `<div id="list"><div><div><p>Eggs</p></div>
        <div>${isBroken ? "<p>Eggplant</p>" : "<h4>Fresh</h4>"}</div></div></div>`,
    [{ mauto: "assert list_item_count --id list --count 1 --wait-ms 0" }],
    "VISION_REQUIRED",
  ],
  "Ionic's toast is not fixed": savingTwice(`
    const toast = document.body.appendChild(document.createElement("ion-toast"));
    toast.style = "position: absolute; top: " + saves + "00px";
    toast.attachShadow({ mode: "open" }).innerHTML = '<p role="status" class="toast-content">Saved</p>'`),
  "Vant's toast is a dialog": savingTwice(`
    document.body.insertAdjacentHTML("beforeend", '<p role="dialog" class="van-toast" ' +
      'style="position: fixed; top: ' + saves + '00px">Saved</p>')`),
};

Deno.test("a component means what a person sees", async (t) => {
  await using site = servePages();
  await using lab = await browserLab(["maestro"]);
  const show = (html) => site.add(page(html));
  await checkTwins(t, lab, "maestro", show, CASES);

  await t.step("an empty backdrop may be a dialog's, if it covers the page", async () => {
    for (
      const [position, zIndex, pass] of [["fixed", 2, null], ["absolute", 2, null], [
        "fixed",
        0,
        false,
      ]]
    ) {
      const html =
        `<p style="position: relative; z-index: 1">Sign in</p><style>#out { z-index: 1 }</style>
        <div style="position: ${position}; z-index: ${zIndex}; inset: 0; background: #0006"></div>`;
      await lab.mauto("open-url", show(html));
      const reply = await lab.mauto("assert", "alert_present", "--wait-ms", "0");
      assert.equal(reply.data.pass, pass, JSON.stringify(reply));
    }
  });
});
