import assert from "node:assert/strict";
import { jsonlSession } from "../support/jsonl.ts";
import { realAdbLab } from "../support/phone.ts";
import { HYBRID, showHybridApp } from "../support/phone/hybrid_app.ts";
import { serveIonic } from "../support/web.ts";

const BRIEFLY = ["--timeout-ms", 200];

Deno.test("a WebView is read through its DevTools socket, and touched natively, through the real adb", async (t) => {
  await using site = await serveIonic();
  await using lab = await realAdbLab({ serverInstalled: true });
  const { phone, box } = lab;
  await using hybrid = await showHybridApp(phone, site.url());
  await using session = jsonlSession(box);
  const { mauto } = session;
  const ok = async (...args) => {
    const reply = await mauto(...args);
    assert.equal(reply.exit, 0, JSON.stringify(reply));
    return reply.data;
  };
  const inPage = (id, property) =>
    hybrid.browser.evaluate(`document.getElementById("${id}").${property}`);

  await t.step("a tap and typing work with stock commands", async () => {
    await ok("wait", "--text", "Accept terms", "--timeout-ms", 30_000);
    assert.equal((await ok("type", "--text", "Your name", "Ada Lovelace")).status, "VERIFIED");
    await ok("tap", "--text", "Save", "--expect-text", "Saved Ada Lovelace");
    assert.equal(await inPage("status", "textContent"), "Saved Ada Lovelace");
    assert.deepEqual(phone.touches.map(({ id }) => id), ["web", "web"]);
  });

  await t.step("with the server, a field is cleared and takes any text", async () => {
    await ok("config", "set", "android.server", "required");
    assert.equal((await ok("type", "--text", "Your name", "--clear", "Zoë")).status, "VERIFIED");
    assert.equal(await inPage("name", "value"), "Zoë");
  });

  await t.step("the keyboard and native views cover the page", async () => {
    const covered = async (...query) =>
      (await mauto("tap", ...query, "--wait-ms", 0)).error?.message;
    assert.match(await covered("--text", "Size 2"), /covered by the keyboard/);
    await ok("press", "dismiss_keyboard");
    hybrid.app.overlay = [{
      kind: "button",
      id: "banner",
      text: "Offer",
      at: [0, 168, 1080, 1200],
    }];
    assert.match(await covered("--text", "Save"), /covered by button "Offer"/);
    hybrid.app.overlay = [];
  });

  await t.step("it follows a navigation and a restart of the app", async () => {
    await hybrid.browser.goto(site.url("/?again"));
    await ok("wait", "--text", "Ready", "--timeout-ms", 30_000);
    await ok("launch", HYBRID, "--restart");
    hybrid.setDebuggable(true);
    await ok("wait", "--text", "Accept terms", "--timeout-ms", 30_000);
  });

  await t.step("a WebView that cannot be read proves no absence", async () => {
    hybrid.setDebuggable(false);
    const { error } = await mauto("wait", "--text", "Pantry", "--gone", ...BRIEFLY);
    assert.equal(error?.code, "SCREEN_UNREADABLE");
    assert.match(error.details.notices.join(), /setWebContentsDebuggingEnabled/);
    const sought = await mauto("wait", "--text", "Pantry", ...BRIEFLY);
    assert.match(
      sought.error?.message,
      /only part of the screen could be read \(a WebView shows no elements/,
    );
    hybrid.setDebuggable(true);
  });

  await t.step("a page behind a dialog that fills the screen is not seen", async () => {
    await ok("config", "set", "android.webview", "devtools");
    await ok("wait", "--text", "Pantry", "--timeout-ms", 30_000);
    hybrid.app.dialog = { fullWidth: true, height: 2400, views: [{ text: "Session expired" }] };
    const shown = JSON.stringify(await ok("elements"));
    hybrid.app.dialog = null;
    assert.deepEqual([shown.includes("Session expired"), shown.includes("Pantry")], [true, false]);
  });

  await t.step(
    "the config turns it off, and a flow's header turns it on for that flow",
    async () => {
      await ok("config", "set", "android.webview", "off");
      const isSeen = async () => JSON.stringify(await ok("elements")).includes("Pantry");
      assert.equal(await isSeen(), false);
      const flow =
        `appId: ${HYBRID}\nandroidWebViewHierarchy: devtools\n---\n- tapOn: Notifications\n`;
      await ok("run", await box.write("web.yaml", flow));
      assert.equal(await inPage("status", "textContent"), "Alerts on");
      assert.equal(await isSeen(), false);
    },
  );
});
