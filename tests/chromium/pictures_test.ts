/** Comparisons with a baseline on a page that answers late. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const saving = (script) =>
  page(`<button onclick="this.textContent = 'Sent'; ${script}">Save</button>
    <div id="card" style="height: 400px; background: teal"></div>`);
const paint = (colour) => `card.style.background = '${colour}'`;
const afterReply = (script) => `fetch('/slow', { method: 'POST' }).then(() => ${script})`;

Deno.test("a picture is of the app's answer", async (t) => {
  const pages = { "/slow": () => new Promise((done) => setTimeout(done, 2500, new Response(""))) };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  function run(script, ...flags) {
    pages["/"] = saving(script);
    const steps = [{ tap: "Save" }, { maestro: { assertScreenshot: "saved" } }];
    return lab.run("maestro", site.url("/"), steps, { flags });
  }

  await t.step("a baseline is written once the reply has come", async () => {
    assertVerdict(await run(afterReply(paint("gold")), "--update-references"), "pass");
    assertVerdict(await run(paint("gold")), "pass");
  });

  await t.step("a reply that spoils the picture fails", async () => {
    assertVerdict(await run(`${paint("gold")}; ${afterReply(paint("red"))}`), "TEST_FAILED");
  });

  await t.step("a late change of colour is waited for", async () => {
    assertVerdict(await run(`setTimeout(() => ${paint("gold")}, 1500)`), "pass");
  });

  await t.step("an error that goes by itself is not", async () => {
    const error = "card.textContent = 'Refused'";
    const recovers = `setTimeout(() => (card.textContent = '', ${paint("gold")}), 3000)`;
    assertVerdict(await run(`${error}; ${recovers}`), "TEST_FAILED");
  });

  const toast = "const toast = document.body.appendChild(document.createElement('p')); " +
    "Object.assign(toast, { role: 'alert', textContent: 'Note', style: " +
    "'position: fixed; inset: 50% 0 0; background: black; transition: opacity 0.3s' })";
  const timedToast = (hide) => `${toast}; setTimeout(() => toast.${hide}, 1800)`;
  const slowRequest = afterReply("{}");

  await t.step("nor is a toast that fades, or goes during a request", async () => {
    for (
      const script of [timedToast("style.opacity = 0"), `${timedToast("remove()")}; ${slowRequest}`]
    ) {
      assertVerdict(await run(`${paint("gold")}; ${script}`), "TEST_FAILED");
    }
  });

  await t.step("a toast that goes with the reply is not in the picture", async () => {
    const answer = afterReply(`(toast.remove(), ${paint("gold")})`);
    assertVerdict(await run(`${toast}; ${answer}`), "pass");
  });

  await t.step("a toast is in the picture, however long a request takes", async () => {
    assertVerdict(await run(timedToast("remove()"), "--update-references"), "pass");
    assertVerdict(await run(`${timedToast("remove()")}; ${slowRequest}`), "pass");
  });

  await t.step("a crop is of the answer too", async () => {
    const cropped = (script, ...flags) => {
      pages["/"] = saving(`card.id = 'order'; ${script}`);
      const shot = { assertScreenshot: { path: "card", cropOn: { id: "order" } } };
      return lab.run("maestro", site.url("/"), [{ tap: "Save" }, { maestro: shot }], { flags });
    };
    assertVerdict(await cropped("", "--update-references"), "pass");
    assertVerdict(await cropped(afterReply("order.remove()")), "warn");
    const beside = `${timedToast("remove()")}; toast.style.top = '90%'`;
    assertVerdict(
      await cropped(`${beside}; ${afterReply("order.style.background = 'red'")}`),
      "TEST_FAILED",
    );
  });

  await t.step("a picture that is compared with itself is a warning", async () => {
    const steps = [{ maestro: { takeScreenshot: "now" } }, {
      maestro: { assertScreenshot: "now" },
    }];
    assertVerdict(await lab.run("maestro", site.url("/"), steps), "warn");
  });
});

Deno.test("a comparison that can see too little has a warning", async (t) => {
  const pages = {};
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  function run(html, options, ...flags) {
    pages["/"] = html;
    const steps = [{ maestro: { assertScreenshot: { path: "shot", ...options } } }];
    return lab.run("maestro", site.url("/"), steps, { flags });
  }
  const sparse = "<h1>Sign in</h1>";

  await t.step("a sparse page has gone blank", async () => {
    await run(sparse, {}, "--update-references");
    assertVerdict(await run("<h1>Sign on</h1>", {}), "pass");
    assertVerdict(await run("<div id=root></div>", {}), "warn");
  });

  await t.step("the threshold is a fraction", async () => {
    assertVerdict(await run(sparse, { thresholdPercentage: 0.99 }), "warn");
  });

  await t.step("the element is cut off, and would fit", async () => {
    for (
      const [top, height, verdict] of [[0, 400, "pass"], [650, 400, "warn"], [0, 2000, "pass"]]
    ) {
      const card = page(
        `<div style="margin-top: ${top}px; overflow-x: auto">
          <div id="card" style="height: ${height}px">Sales</div><hr style="width: 200%"></div>`,
      );
      assertVerdict(await run(card, { cropOn: { id: "card" } }, "--update-references"), verdict);
    }
  });
});
