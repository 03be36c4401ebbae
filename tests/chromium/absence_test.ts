/** Errors that a page shows where, or when, an absence might not look. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

const FIXED = "position: fixed; inset: 200px 20px; background: white";

/** Pay puts this into a wrapper that has no height of its own. */
const wrapping = (broken, sound) => (isBroken) =>
  `<button id="pay">Pay</button><div id="failure"></div><script>pay.onclick = () => {
    say("Sent");
    failure.innerHTML = ${JSON.stringify(isBroken ? broken : sound)};
  }</script>`;
const WRAPPER_IS_GONE = [{ tap: "Pay" }, { mauto: "wait --id failure --gone --timeout-ms 600" }];

const splitting = (style, styleOfWord) => (isBroken) =>
  `<div style="${style}"><b style="${styleOfWord}">Payment</b> ${
    isBroken ? "failed" : "sent"
  }</div>`;
const NOT_FAILED = [{ absent: "Payment failed" }];

const embedding = (tag) => (isBroken) =>
  `<${tag}="${isBroken ? "/refused" : "/saved"}" type="text/html" width="300" height="100">`;
const NO_ERROR = { mauto: "assert element_not_exists --text Refused --wait-ms 0" };

/** `debounce` calls `check` some time after the last key. */
const validating = (debounce) => (isBroken) =>
  `<input id="user"><input id="city"><script>let timer;
    const check = () => fetch("/slow").then(() => say("${isBroken ? "Refused" : "Free"}"));
    user.oninput = () => { clearTimeout(timer); timer = ${debounce} };</script>`;
const FILL_IN = [{ type: "Ada", into: "user" }, { type: "Rome", into: "city" }, NO_ERROR];

const charging = (isBroken) =>
  `<button id="pay">Pay</button><script>pay.onclick = async () => {
    say("Paying");
    fetch("/slower");
    await fetch("/slower", { method: "POST" });
    ${isBroken ? 'fetch("/slower", { method: "POST" });' : ""}
    say("Paid");
  }</script>`;
const counting = (method) => ({ mauto: `network expect "**/slower" --method ${method} --count 1` });
const COUNT = [{ tap: "Pay" }, counting("POST")];

/** As RxJS does, with an interval that is cleared at its first tick. */
const retrying = (isBroken) =>
  `<button id="pay">Pay</button><script>
    const delay = (ms, work) => { const id = setInterval(() => (work(), clearInterval(id)), ms) };
    const post = () => fetch("/failing", { method: "POST" });
    const send = () => post().then(() => say("${isBroken ? "Refused" : "Queued"}"));
    pay.onclick = () => { say("One moment"); post().then(() => delay(700, send)) }</script>`;

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a modal in a wrapper, which is then empty": [
    wrapping(
      `<div><p style="${FIXED}">Refused</p></div>`,
      `<div id="layer" style="${FIXED}"></div>`,
    ),
    WRAPPER_IS_GONE,
    "VERIFY_TIMEOUT",
  ],
  "a float in a wrapper, which is then out of view": [
    wrapping(
      `<p style="float: left">Refused</p>`,
      `<p style="position: fixed; left: 100%">Menu</p>`,
    ),
    WRAPPER_IS_GONE,
    "VERIFY_TIMEOUT",
  ],
  "a sentence in a grid": [
    splitting("display: grid; grid: auto / auto 1fr", ""),
    NOT_FAILED,
    "warn",
  ],
  "a sentence with a float": [splitting("", "float: left"), NOT_FAILED, "warn"],
  "a retry that an interval delays": [
    retrying,
    [{ tap: "Pay" }, { mauto: "wait --text Refused --gone --timeout-ms 1500" }],
    "VERIFY_TIMEOUT",
  ],
  "a second request on a slow reply": [
    charging,
    [...COUNT, { see: "Paying" }, { see: "Paid" }],
    "warn",
  ],
  "that request, after a last step that counts others": [
    charging,
    [...COUNT, counting("GET")],
    "warn",
  ],
  "a page in an object": [embedding("object data"), [{ see: "Form" }, NO_ERROR], "TEST_FAILED"],
  "a page in an embed": [embedding("embed src"), [{ see: "Form" }, NO_ERROR], "TEST_FAILED"],
  "the debounce of the field before": [
    validating("setTimeout(check, 700)"),
    FILL_IN,
    "TEST_FAILED",
  ],
  "that debounce sets its timer again": [
    validating("setTimeout(() => timer = setTimeout(check, 400), 600)"),
    FILL_IN,
    "TEST_FAILED",
  ],
};

Deno.test("an absence holds only on the sound page", async (t) => {
  const after = (ms) => () => new Promise((done) => setTimeout(done, ms, new Response("")));
  const pages = {
    "/failing": () => after(400)().then(() => new Response("", { status: 500 })),
    "/slow": after(400),
    "/slower": after(1600),
    "/refused": page("<p>Form</p><p>Refused</p>"),
    "/saved": page("<p>Form</p><p>Saved</p>"),
  };
  await using site = servePages(pages);
  await using lab = await browserLab(["argent"]);
  const show = (html) => site.add(page(html));
  await checkTwins(t, lab, "argent", show, CASES);
});
