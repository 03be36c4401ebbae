/** A recorded check fails every page that the call itself would have failed. */
import assert from "node:assert/strict";
import { page } from "../chromium/pages.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";
import { caller, FILES } from "./recording.ts";

const go = (script) => `<button onclick="this.textContent = 'Sent'; ${script}">Go</button>`;
const checks = (type, args) => [["tap", { text: "Go" }], ["assert", { type, ...args }]];
const ROWS = Array.from({ length: 60 }, (_, at) => `<li>Item ${at}`).join("");

/** By name: the page, broken or sound, the calls, and the formats if not only Argent's. */
const CASES = {
  "a link has the words of the heading": [
    (isBroken) =>
      `<a href="#">Orders</a><h1 id="caption">Home</h1>
      ${go(`caption.textContent = '${isBroken ? "Lost" : "Orders"}'`)}`,
    checks("element_visible", { role: "heading", text: "Orders" }),
  ],
  "the words show below the box": [
    (isBroken) =>
      `<section id="cart"><h2>Cart</h2><p id="line"></p></section><p>Blue mug</p>
      ${go(isBroken ? "" : "line.textContent = 'Blue mug'")}`,
    checks("element_exists", { text: "Blue mug", within: "cart" }),
  ],
  "a row only moves out of view": [
    (isBroken) =>
      `${go(isBroken ? "list.append(mug)" : "mug.remove()")}
      <ul id="list"><li id="mug">Blue mug${ROWS}</ul>`,
    checks("element_not_exists", { text: "Blue mug" }),
    ["flow", "maestro"],
  ],
  "a placeholder has the value": [
    (isBroken) =>
      `<input id="city" placeholder="Berlin">${go(isBroken ? "" : "city.value = 'Berlin'")}`,
    checks("element_text", { id: "city", expected: "Berlin" }),
  ],
  "a field keeps what was sent": [
    (isBroken) => `<input id="note" placeholder="Note">${go(isBroken ? "" : "note.value = ''")}`,
    [["type", { id: "note", value: "Hello" }], ...checks("element_not_exists", { text: "Hello" })],
  ],
  "a code loses its capitals": [
    (isBroken) => `<p id="code">-</p>${go(`code.textContent = '${isBroken ? "ab12" : "AB12"}'`)}`,
    checks("element_text", { id: "code", expected: "AB12" }),
  ],
  "only the first of two has the text": [
    (isBroken) =>
      `<p data-testid="state">Paid</p><p data-testid="state">${isBroken ? "Open" : "Paid"}</p>
      ${go("")}`,
    checks("element_text", { id: "state", expected: "Paid" }),
  ],
  "a button has a label beside its text": [
    (isBroken) =>
      `<button id="follow" aria-label="Toggle">${isBroken ? "Follow" : "Following"}</button>${
        go("")
      }`,
    checks("element_text", { id: "follow", expected: "Following" }),
  ],
  "a text stays as it was": [
    (isBroken) => `<h1 id="state">Open</h1>${go(isBroken ? "" : "state.textContent = 'Paid'")}`,
    [
      ["assert", { type: "element_text", id: "state", expected: "Open" }],
      ...checks("text_changed", { id: "state" }),
    ],
    ["flow", "maestro"],
  ],
};

Deno.test("a recorded check asks no less than its call", async (t) => {
  const pages = {};
  await using site = servePages(pages);
  await using box = await sandbox();
  await box.ok("devices", "use", "chromium");
  await using m = caller(box);

  for (const [title, [html, calls, formats = ["flow"]]] of Object.entries(CASES)) {
    for (const format of formats) {
      await t.step(`${title}, in a ${format}`, async () => {
        pages["/"] = page(html(false));
        await m.ok("record start", { name: "check", format, force: true });
        await m.ok("open-url", { url: site.url() });
        for (const [verb, args] of calls) await m.ok(verb, args);
        await m.ok("record finish");
        const file = FILES[format]("check");
        // A broken page would take all of a step's time.
        await box.write(file, (await box.read(file)).replaceAll("15000", "1000"));
        for (const isBroken of [false, true]) {
          pages["/"] = page(html(isBroken));
          const reply = await m.call("run", { paths: file, timeout_ms: 1500 });
          assert.equal(reply.ok, !isBroken, `${await box.read(file)}\n${JSON.stringify(reply)}`);
        }
      });
    }
  }

  await t.step("a text_changed that comes too late has a warning", async () => {
    pages["/"] = page(`<p id="state">Open</p>${go("state.textContent = 'Paid'")}
      <button onclick="say('Closed')">Close</button>`);
    await m.ok("record start", { name: "late", format: "maestro", force: true });
    await m.ok("open-url", { url: site.url() });
    await m.ok("assert", { type: "element_text", id: "state", expected: "Open" });
    for (const text of ["Go", "Close"]) await m.ok("tap", { text });
    const { hint } = await m.call("assert", { type: "text_changed", id: "state" });
    assert.match(hint, /right after the action/);
  });
});
