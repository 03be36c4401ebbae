/** What a page holds after a choice in its list, or after typing. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const select = (options, onchange = "say('Chose ' + value)") =>
  `<select aria-label="Status" onchange="${onchange}">
    ${["Choose", ...options].map((it) => `<option>${it}`).join("")}</select>
  <ul style="margin-top: 200px"><li onclick="say('Wrong one')">Active</ul>`;
const choose = (text) => ({ mauto: `set-value ${text} --label Status` });

/** As CodeMirror 5 does, it draws its text itself, and takes keys in a textarea out of sight. */
const EDITOR = `<pre id="code" onclick="keys.focus()">select 1</pre>
  <div style="height: 0; overflow: hidden"><textarea id="keys"></textarea></div>
  <script>
    let kept = code.textContent, isSelected;
    keys.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === "Backspace" && isSelected) kept = "";
      isSelected = key === "a" && (ctrlKey || metaKey);
    };
    keys.oninput = () => say("Holds " + kept + keys.value);
  </script>`;

/** It shows its blanks as it takes the focus, and each digit fills the one at the caret. */
const MASK = `<input id="date"><script>
    date.onclick = () => (date.value = "dd/mm", date.setSelectionRange(0, 0));
    date.onkeydown = (event) => {
      event.preventDefault();
      const at = date.selectionStart;
      if (at < 5) date.setRangeText(event.key, at, at + 1, "end");
      say("Holds " + date.value);
    };
  </script>`;

const notes = (more) => `<textarea id="notes" ${more}></textarea>`;
const ADDRESS = { type: "Flat 1\n2 Main St", into: "notes" };

const order = (field, more = "") =>
  `<form onsubmit="say('Sent ' + amount.value + ' #' + ++sent); ${more}; return false">
    <input id="amount" ${field}><button>Save</button>
    <button type="button" onmousedown="amount.value++">More</button>
  </form><script>let sent = 0</script>`;
const save = (text) => [{ type: text, into: "amount" }, { tap: "Save" }];
const CLAMPS = `onblur="value = Math.min(value, 100)"`;

/** By name: the page, the steps, the verdict, and what the page has then said. */
const CASES = {
  "the entry's words are on the page too": [
    select(["Active", "Paused"]),
    [choose("Active")],
    "pass",
    "Chose Active",
  ],
  "they are only on the page": [select(["Paused"]), [choose("Active")], "NODE_NOT_FOUND", "Ready"],
  "entries differ in case alone": [
    select(["MB", "Mb"]),
    [choose("Mb"), choose("MB")],
    "pass",
    "Chose MB",
  ],
  "one entry is listed twice": [select(["Ada", "Ada"]), [choose("Ada")], "pass", "Chose Ada"],
  "two entries read the same": [
    select(["Ada", "Ada"]).replace("<option>Ada", "<option value=7>Ada"),
    [choose("Ada")],
    "AMBIGUOUS_MATCH",
    "Ready",
  ],
  "a choice removes its list": [
    select(["Paused"], "say('Chose ' + value); this.remove()"),
    [choose("Paused")],
    "warn",
    "Chose Paused",
  ],
  "it does so, and shows what was expected": [
    select(["Paused"], "say('Chose ' + value); this.remove()"),
    [choose('Paused --expect-text "Chose Paused"')],
    "pass",
    "Chose Paused",
  ],
  "a code editor is cleared": [
    EDITOR,
    [{ tap: "select 1" }, { mauto: 'type --clear "select 2"' }],
    "pass",
    "Holds select 2",
  ],
  "a mask's blanks are letters": [MASK, [{ type: "14/03", into: "date" }], "pass", "Holds 14/03"],
  "a time is written as people do": [
    `<input id="at" type="time" value="08:15" onchange="say('At ' + value)">`,
    [{ type: "1230AM", into: "at" }, { see: "At 00:30" }, { type: "9:30 PM", into: "at" }],
    "pass",
    "At 21:30",
  ],
  "a time has seconds": [
    `<input id="at" type="time" step="1" onchange="say('At ' + value)">`,
    [{ type: "09:30:15 PM", into: "at" }],
    "pass",
    "At 21:30:15",
  ],
  "a unit names the field before it": [
    `<input oninput="say('Weight ' + value)"> <span>kg</span><p>Notes</p><input>`,
    [{ mauto: "type 5 --text kg" }],
    "pass",
    "Weight 5",
  ],
  "a number is clamped as Save takes the focus": [
    order(CLAMPS, "this.remove()"),
    save("500"),
    "warn",
    "Sent 100 #1",
  ],
  "a text is cut then": [
    order(`onchange="value = value.slice(0, 3)"`),
    save("Adaline"),
    "warn",
    "Sent Ada #1",
  ],
  "a number is only formatted then": [
    order(`onblur="value = (+value).toFixed(2)"`, "this.reset()"),
    save("500"),
    "pass",
    "Sent 500.00 #1",
  ],
  "only the field shows the number that it formatted then": [
    order(`onblur="value = (+value).toFixed(2)"`, "say('Server error')"),
    [...save("25"), { see: "25.00" }],
    "warn",
    "Server error",
  ],
  "the field shows other words that it has made of the text then": [
    order(`onblur="value = 'https://' + value"`),
    [...save("a.org"), { see: "https://a.org" }],
    "pass",
    "Sent https://a.org #1",
  ],
  "a phone number takes its national form then": [
    order(`onblur="value = '07700 900123'"`),
    save("+447700900123"),
    "pass",
    "Sent 07700 900123 #1",
  ],
  "a year is shortened then": [
    order(`onblur="value = '12/30'"`),
    save("12/2030"),
    "pass",
    "Sent 12/30 #1",
  ],
  "an amount's mask puts the caret before its cents": [
    order(`onclick="value = '.00'; setSelectionRange(0, 0)"`),
    save("12"),
    "pass",
    "Sent 12.00 #1",
  ],
  "a tap that lands before the cents does not choose the caret": [
    order(`value="00.00" style="text-align: center; font-family: monospace; padding-left: 10px"`),
    save("5"),
    "pass",
    "Sent 00.005 #1",
  ],
  "a date is completed then": [
    order(`onblur="value = '01.02.2030'"`),
    save("1.2.30"),
    "pass",
    "Sent 01.02.2030 #1",
  ],
  "a stepper acts on the release": [
    order("").replace("onmousedown", "onpointerup"),
    [{ type: "5", into: "amount" }, { tap: "More" }, { tap: "Save" }],
    "pass",
    "Sent 6 #1",
  ],
  "a stepper acts on the press": [
    order(CLAMPS),
    [{ type: "5", into: "amount" }, { tap: "More" }, { tap: "Save" }],
    "pass",
    "Sent 6 #1",
  ],
  "a text that ends in a line break is sent once": [
    order(""),
    [{ mauto: 'type "5\n" --id amount --submit' }],
    "pass",
    "Sent 5 #1",
  ],
  "a line break arrives": [notes(""), [ADDRESS], "pass", "Ready"],
  "a line break is lost": [
    notes(`onkeydown="return event.key !== 'Enter'"`),
    [ADDRESS],
    "VERIFY_TIMEOUT",
    "Ready",
  ],
};

Deno.test("a page takes the value that was meant, or the step fails", async (t) => {
  const pages = {};
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  for (const [name, [html, steps, verdict, said]] of Object.entries(CASES)) {
    await t.step(name, async () => {
      const path = `/${Object.keys(pages).length}`;
      pages[path] = page(html);
      assertVerdict(await lab.run("maestro", site.url(path), steps), verdict);
      assert.equal((await lab.mauto("find", "--id", "out")).data.matches[0].text, said);
    });
  }

  await t.step("the warning names the new value, unless it is left of a secret", async () => {
    pages["/cut"] = page(order(`onchange="value = value.slice(0, 5)"`, "say('Sent')"));
    const flags = ["-e", "API_TOKEN=Bernadette9"];
    const replyTo = async (text) =>
      JSON.stringify((await lab.run("maestro", site.url("/cut"), save(text), { flags })).replies);
    assert.match(await replyTo("Adaline"), /changed it to \\"Adali\\"/);
    const secret = await replyTo("${API_TOKEN}");
    assert.match(secret, /changed it/);
    assert.doesNotMatch(secret, /Berna/);
  });
});
