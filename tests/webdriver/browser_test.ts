import assert from "node:assert/strict";
import { createChromiumProvider } from "../../src/drivers/chromium/provider.ts";
import { createWebDriverProvider } from "../../src/drivers/webdriver/provider.ts";
import { drive, pageSteps } from "../chromium/page_steps.ts";
import { PAGES } from "../chromium/pages.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";
import { chromeCapabilities, startChromedriver } from "./chromedriver.ts";

/** The pages on which this driver does more than run the reader that it shares. */
const OWN_CODE =
  ("about:blank /facts /clips /select /nested /typing /pointer /dialogs /links /storage " +
    "/moving /rendering /fields").split(" ");

async function open(provider, id, env) {
  const settings = { env, config: {}, cwd: "/", viewport: { width: 800, height: 657 } };
  const driver = await provider.open({ id }, settings, AbortSignal.timeout(90_000));
  return { ...driver, [Symbol.asyncDispose]: driver.close };
}

Deno.test("a browser is driven through the real chromedriver", async (t) => {
  await using site = servePages(PAGES);
  await using server = await startChromedriver();
  await using driver = await open(createWebDriverProvider(), "webdriver", server.env);
  await pageSteps(t, driver, site, OWN_CODE);

  await t.step("the mouse hovers, and a range input is set", async () => {
    const page = `<body style="margin: 0">
      <p style="margin: 0 0 0 10px; height: 50px" onmouseover="textContent = 'Hovered'">Menu</p>
      <input type="range" style="margin: 0; height: 50px" onchange="previousElementSibling.append(' ', value)">`;
    await using own = servePages({ "/": page });
    const { call, until } = drive(driver);
    const shows = (text) => until(({ nodes }) => nodes.some((it) => it.text.includes(text)));
    // An earlier step may have left the mouse where the menu will be.
    await call("hover", { at: { x: 400, y: 400 } });
    await call("openUrl", { url: own.url("/") });
    await shows("Menu");
    await call("hover", { at: { x: 20, y: 20 } });
    await shows("Hovered");
    await call("setValue", { at: { x: 20, y: 75 }, value: "35" });
    await shows("Hovered 35");
  });

  await t.step("its screens equal those over CDP", async () => {
    await using direct = await open(createChromiumProvider(), "chromium", Deno.env.toObject());
    for (const path of ["/facts", "/nested"]) {
      const [overWebDriver, overCdp] = await Promise.all([driver, direct].map(async (each) => {
        await drive(each).call("openUrl", { url: site.url(path) });
        const { nodes, size, app } = await drive(each).until((screen) => screen.atRest);
        return { size, app, nodes: nodes.map((node) => ({ ...node, parent: 0, children: 0 })) };
      }));
      assert.deepEqual(overWebDriver, overCdp);
    }
  });

  await t.step("closing ends the session", async () => {
    assert.equal((await server.sessions()).length, 1);
    await driver.close();
    assert.deepEqual(await server.sessions(), []);
  });
});

Deno.test("a request is waited for though the page kept `fetch` as it loaded", async () => {
  await using site = servePages({
    "/": `<p id="row">Milk</p><button>Delete</button><script>
      const kept = fetch;
      document.querySelector("button").onclick = async () => {
        row.hidden = true;
        row.hidden = (await kept("/delete", { method: "POST" })).ok;
      };</script>`,
    "/delete": () =>
      new Promise((reply) => setTimeout(reply, 1500, new Response("", { status: 500 }))),
  });
  await using server = await startChromedriver();
  await using box = await sandbox(server.env);
  const device = ["--device", "webdriver"];
  await box.ok("open-url", site.url("/"), ...device);
  const gone = ["--expect-gone", "Milk", "--timeout-ms", 2500];
  const reply = await box.mauto("tap", "--text", "Delete", ...gone, ...device);
  assert.equal(reply.error?.code, "VERIFY_TIMEOUT", reply.stdout);
});

Deno.test("a Chrome that emulates a phone is scrolled and tapped by touch", async () => {
  await using site = servePages({
    "/": `<meta name="viewport" content="width=device-width"><p style="height: 1200px">Top</p>
      <button onpointerup="textContent = event.pointerType">End</button>`,
  });
  await using server = await startChromedriver();
  const capabilities = chromeCapabilities();
  capabilities["goog:chromeOptions"].mobileEmulation = {
    deviceMetrics: { width: 400, height: 700 },
  };
  const env = { ...server.env, MAUTO_WEBDRIVER_CAPABILITIES: JSON.stringify(capabilities) };
  await using box = await sandbox(env);
  await box.ok("open-url", site.url("/"), "--device", "webdriver");
  await box.ok(
    "tap",
    "--text",
    "End",
    "--scroll",
    "--expect-text",
    "touch",
    "--device",
    "webdriver",
  );
});
