/** Clearing an app's data leaves nothing that signs it in again, and spares other apps. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

const withHeaders = (body, headers, status = 200) => new Response(body, { status, headers });

Deno.test("clearing a web app's data", async (t) => {
  let priceRequests = 0;
  const pages = {
    "/sso": (request) => {
      const user = request.headers.has("cookie") ? "Known" : "Stranger";
      return withHeaders(null, { "set-cookie": "sso=1", location: site.url(`/home?${user}`) }, 302);
    },
    "/home": page(`<script>say(location.search.slice(1))</script>`),
    "/price": () => withHeaders(`Price ${++priceRequests}`, { "cache-control": "max-age=600" }),
    "/shop": page(`<script>fetch("/price").then((it) => it.text()).then(say)</script>`),
    "/named": page(`<script>say(name || "Unnamed"); name = "Named"</script>`),
    "/draft": page(`<script>say(localStorage.draft ?? "No draft");
      onpagehide = () => localStorage.draft = "Draft"</script>`),
    "/saving": page(`<a href="/named" target="_blank">Help</a>
      <button onclick="say('Editing'); tabs.onmessage = () => tabs.postMessage(0)">Edit</button>
      <script>say("No draft"); const tabs = new BroadcastChannel("tabs");
      tabs.onmessage = () => say("Draft of another tab"); tabs.postMessage(0)</script>`),
    "/place": page(`<script>
      navigator.permissions.query({ name: "geolocation" }).then(({ state }) => say(state))</script>`),
    "/login": () => withHeaders(null, { location: site.otherSite("/sso") }, 302),
  };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  const passes = async (url, ...steps) =>
    assertVerdict(await lab.run("maestro", url, steps), "pass");
  const afresh = (url, text) => [{ clear: url }, { launch: url }, { see: text }];

  await t.step("clears what a page saves as it is left", async () => {
    const url = site.url("/draft");
    const reset = afresh(url, "No draft");
    await passes(url, { launch: url }, { see: "Draft" }, ...reset, ...reset, ...reset);
  });

  await t.step("ends the tab that has opened another", async () => {
    const url = site.url("/saving");
    const leave = [{ tap: "Edit" }, { tap: "Help" }, { see: "Unnamed" }];
    await passes(url, ...leave, ...afresh(url, "No draft"), { absent: "Draft of another tab" });
  });

  await t.step("empties the cache and the window's name", async () => {
    const [shop, named] = [site.url("/shop"), site.url("/named")];
    await passes(shop, { see: "Price 1" }, ...afresh(shop, "Price 2"));
    assert.equal(priceRequests, 2);
    await passes(named, { see: "Unnamed" }, ...afresh(named, "Unnamed"));
  });

  await t.step("takes back a permission", async () => {
    const url = site.url("/place");
    const granted = { maestro: { launchApp: { permissions: { location: "allow" } } } };
    await passes(url, granted, { see: "granted" }, ...afresh(url, "prompt"));
  });

  await t.step("signs out of the site that the app has signed in with", async () => {
    const url = site.url("/login");
    await passes(url, { launch: url }, { see: "Known" }, ...afresh(url, "Stranger"));
  });

  await t.step("spares a site that was opened by itself", async () => {
    await lab.mauto("open-url", site.otherSite("/sso"));
    await passes(site.url("/login"), ...afresh(site.url("/login"), "Known"));
  });
});
