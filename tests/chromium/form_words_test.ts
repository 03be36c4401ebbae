/** Words that a page has without saying them: a form's own values, icons' names and asterisks. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const icon = (name) => `<i style="font-family: 'Material Icons'" aria-hidden="true">${name}</i>`;
const SAVE_NAME = [{ type: "Ada", into: "who" }, { tap: "Save" }];

/** By name: the page, which says `result`, the steps, and the words that a sound page says. */
const CASES = {
  "a select keeps its choice": [
    (result) =>
      `<select><option>Open<option>Shipped</select>
      <button onclick="say('${result}')">Update</button>`,
    [{ tap: "Open" }, { tap: "Shipped" }, { tap: "Update" }],
    "Shipped",
  ],
  "a field keeps its text through a question": [
    (result) =>
      `<input id="who"><button onclick="confirm('Sure?'); say('${result}')">Save</button>`,
    [...SAVE_NAME, { tap: "OK" }],
    "Ada",
  ],
  "a field gets a new id": [
    (result) =>
      `<label>Name <input id="who"></label>
      <button onclick="who.id = 'who2'; say('${result}')">Save</button>`,
    SAVE_NAME,
    "Ada",
  ],
  "an icon has the name": [
    (result) => `<button onclick="say('${result}')">${icon("done")} <span>Finish</span></button>`,
    [{ tap: "Finish" }],
    "Done",
  ],
};

Deno.test("a form's own value and an icon's name are no result", async (t) => {
  await using site = servePages();
  await using lab = await browserLab(["maestro"]);
  for (const [name, [html, steps, words]] of Object.entries(CASES)) {
    await t.step(name, async () => {
      for (const [result, verdict] of [["Oops", "warn"], [words, "pass"]]) {
        const url = site.add(page(html(result)));
        const all = [...steps, { see: words }];
        assertVerdict(await lab.run("maestro", url, all), verdict);
      }
    });
  }
});

Deno.test("a control is named without its icon or its asterisk", async () => {
  await using site = servePages({
    "/": page(`<label>Email<span aria-hidden="true">*</span> <input id="email"></label>
      <button onclick="say('Paid by ' + email.value)">${icon("payment")}Pay</button>`),
  });
  await using lab = await browserLab(["scenario", "plan"]);
  await lab.inEachFormat(async (format) => {
    const typing = format === "plan"
      ? { mauto: "type Ada --label Email" }
      : { type: "Ada", into: "Email" };
    const steps = [typing, { see: "Pay" }, { tap: "Pay" }, { see: "Paid by Ada" }];
    assertVerdict(await lab.run(format, site.url("/"), steps), "pass");
  });
});

Deno.test("an untouched select is no input, and a full name comes before a plain one", async () => {
  await using site = servePages({
    "/": page(`<select><option>10 per page</select>
      <button onclick="say('Wrong one')">${icon("navigate_next")}Next</button>
      <button onclick="say('Page 2')">Next</button>`),
  });
  await using lab = await browserLab(["scenario", "plan"]);
  const steps = [{ tap: "Next" }, { see: "10 per page" }, { see: "Page 2" }];
  await lab.inEachFormat(async (format) =>
    assertVerdict(await lab.run(format, site.url("/"), steps), "pass")
  );
});
