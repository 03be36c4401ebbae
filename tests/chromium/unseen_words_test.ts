/** Words that cannot be read, though a part of their element shows. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const layer = (style) => `<div style="background: gray; ${style}">Menu</div>`;

/** By name: the page, broken or sound. */
const PAGES = {
  "a drawer lies over them": (isBroken) =>
    `<p>Order placed</p>${
      layer(`position: fixed; inset: 0 auto 0 ${isBroken ? 0 : 200}px; width: 150px`)
    }`,
  "the drawer over them has other words": (isBroken) =>
    `<p>Order placed</p><div style="position: fixed; inset: 0 auto 0 0; width: 150px; background: gray">
      ${isBroken ? "Menu" : "Order placed"}</div>`,
  "a layer inside their element lies over them": (isBroken) =>
    `<div style="position: relative; height: 90px">Order placed
      ${layer(`position: absolute; inset: 0; z-index: ${isBroken ? 1 : -1}`)}</div>`,
  "they are off to the side": (isBroken) =>
    `<div style="overflow: hidden">
      <p style="text-align: right; width: ${isBroken ? 200 : 100}%">Order placed</p></div>`,
  "they only label a section": (isBroken) =>
    `<section aria-labelledby="title"><h2 id="title" ${isBroken ? "hidden" : ""}>Order placed</h2>
      <p>Your cart</p></section>`,
};

Deno.test("words that cannot be read pass only with a warning", async (t) => {
  await using site = servePages();
  await using lab = await browserLab(["scenario", "plan"]);
  for (const [name, html] of Object.entries(PAGES)) {
    await t.step(name, async () => {
      for (const isBroken of [true, false]) {
        const url = site.add(page(html(isBroken)));
        await lab.inEachFormat(async (format) => {
          const result = await lab.run(format, url, [{ see: "Order placed" }]);
          assertVerdict(result, isBroken ? "warn" : "pass");
        });
      }
    });
  }
});
