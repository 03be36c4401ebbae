/** A toggle's state, where a test names it by its label. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const REFUSES = `onclick="say('Not saved'); return false"`;

/** By name: the page, the words to tap, and the verdict. */
const TAPS = {
  "a label around a box": [`<label><input type="checkbox"> News</label>`, "News", "pass"],
  "a label around a box that refuses": [
    `<label><input type="checkbox" ${REFUSES}> <span>News</span></label>`,
    "News",
    "warn",
  ],
  "a label of two parts, whose box refuses": [
    `<label><input type="checkbox" ${REFUSES}> <span>News</span> <small>Each day</small></label>`,
    "News",
    "warn",
  ],
  "a label beside a box that refuses": [
    `<input id="box" type="checkbox" ${REFUSES}><label for="box">News</label>`,
    "News",
    "warn",
  ],
  "a label of the chosen radio button": [
    `<label><input type="radio" checked onclick="say('Same')"> News</label>`,
    "News",
    "pass",
  ],
  "a link in a label": [
    `<label><input type="checkbox"> I accept the
      <a href="#terms" onclick="say('The terms'); return false">Terms</a></label>`,
    "Terms",
    "pass",
  ],
  "words in a label that act as a link": [
    `<label><input type="checkbox"> I accept the <a id="terms">Terms</a></label>
      <script>terms.addEventListener("click", (it) => (it.preventDefault(), say("Read")))</script>`,
    "Terms",
    "pass",
  ],
  "the label of a hidden box": [
    `<label><input type="checkbox" hidden> News</label>`,
    "News",
    "pass",
  ],
  "the label of a hidden box that refuses": [
    `<label><input type="checkbox" hidden ${REFUSES}> News</label>`,
    "News",
    "warn",
  ],
};

Deno.test("a toggle that is named by its label", async (t) => {
  const pages = {};
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  const run = (html, steps) => {
    const path = `/${Object.keys(pages).length}`;
    pages[path] = page(html);
    return lab.run("maestro", site.url(path), steps);
  };
  for (const [name, [html, tap, verdict]] of Object.entries(TAPS)) {
    await t.step(
      `a tap on ${name}`,
      async () => assertVerdict(await run(html, [{ tap }]), verdict),
    );
  }

  await t.step("a mixed box is not unchecked", async () => {
    const steps = [{ maestro: { assertVisible: { text: "All", checked: false } } }];
    for (const [isMixed, verdict] of [[true, "warn"], [false, "pass"]]) {
      const html = `<label><input id="all" type="checkbox"> All</label>
        <script>document.getElementById("all").indeterminate = ${isMixed}</script>`;
      assertVerdict(await run(html, steps), verdict);
    }
  });
});
