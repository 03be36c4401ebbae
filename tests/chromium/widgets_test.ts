/** Pages that are built as libraries build them, where the state lies beside the named element. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

const ENABLED = [{ mauto: "assert element_state --id pay --expected enabled --wait-ms 0" }];
const webComponent = (isBroken) =>
  `<x-button id="pay" style="cursor: pointer"><template shadowrootmode="open">
    <button ${isBroken ? "disabled" : ""}><slot></slot></button></template>Pay</x-button>`;

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a web component's own button is disabled": [webComponent, ENABLED, "TEST_FAILED"],
  "Maestro reads only the component's attribute": [
    webComponent,
    [{ maestro: { assertVisible: { id: "pay", enabled: true } } }],
    "warn",
  ],
  "a box holds only a disabled button, or words beside it too": [
    (isBroken) => `<div id="pay">${isBroken ? "" : "Order 12"} <button disabled>Pay</button></div>`,
    ENABLED,
    "TEST_FAILED",
  ],
  "a code editor keeps the words that were not sent": [
    (isBroken) =>
      `<div id="note" class="CodeMirror" onclick="keys.focus()"><pre id="line">Type here</pre>
        <div style="height: 0; overflow: hidden">
          <textarea id="keys" oninput="line.textContent = value"></textarea></div></div>
      <button onclick="say(${isBroken} ? 'Try later' : keys.value)">Send</button>`,
    [{ type: "Hello team", into: "note" }, { tap: "Send" }, { see: "Hello team" }],
    "warn",
  ],
  "a code editor that had no keys only shows its code": [
    (isBroken) =>
      `<div class="CodeMirror"><pre>${isBroken ? "undefined" : "npm install"}</pre></div>
      <button onclick="say('Copied')">Copy</button>`,
    [{ tap: "Copy" }, { mauto: 'wait --text "npm install" --timeout-ms 300' }],
    "NODE_NOT_FOUND",
  ],
};

const LAZY = {
  "a section fails to load once it has come into view": [
    (isBroken) =>
      `<button onclick="section.hidden = false">Invoices</button><p id="section" hidden>Yours</p>
      <script>new IntersectionObserver(([{ isIntersecting }]) => isIntersecting &&
        fetch("/slow").then(() => say("${isBroken ? "Could not load" : "3 invoices"}"))
      ).observe(section)</script>`,
    [{ tap: "Invoices" }, { argent: { assert: { hidden: { text: "Could not load" } } } }],
    "TEST_FAILED",
  ],
};

Deno.test("a library's widget does not hide a broken page", async (t) => {
  const pages = { "/slow": () => new Promise((done) => setTimeout(done, 300, "")) };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro", "argent"]);
  let shown = 0;
  const show = (html) => (pages[`/${++shown}`] = page(html), site.url(`/${shown}`));
  await checkTwins(t, lab, "maestro", show, CASES);
  await checkTwins(t, lab, "argent", show, LAZY);
});
