/** Pages on free loopback ports, and a browser to attach to. Use each with `await using`. */
import { packageDir } from "../../scripts/packages.ts";
import { extname, isInside, join } from "../../src/core/path.ts";
import { Connection } from "../../src/drivers/chromium/connection.ts";
import { launchChromium } from "../../src/drivers/chromium/launch.ts";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** Third-party pages name analytics hosts. With this the browser asks none of them. */
const LOOPBACK_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: " +
  "http://127.0.0.1:* http://localhost:*";

export function respond(body, path) {
  const type = TYPES[extname(path) || ".html"] ?? "application/octet-stream";
  return new Response(body ?? "Not found", {
    status: body === undefined ? 404 : 200,
    headers: { "content-type": type, "content-security-policy": LOOPBACK_ONLY },
  });
}

export async function respondWithFile(dir, path) {
  const file = join(dir, path.endsWith("/") ? `${path}index.html` : path);
  const body = isInside(dir, file) ? await Deno.readFile(file).catch(() => undefined) : undefined;
  return respond(body, file);
}

/** `origin` has no final slash. `url(path)` is on it; `otherSite(path)` is the same, cross-site. */
export function serve(handle) {
  const stopped = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stopped.signal },
    (request) => handle(decodeURIComponent(new URL(request.url).pathname), request),
  );
  const { port } = server.addr;
  const origin = `http://127.0.0.1:${port}`;
  return {
    origin,
    url: (path = "/") => new URL(path, origin).href,
    otherSite: (path = "/") => new URL(path, `http://localhost:${port}`).href,
    async [Symbol.asyncDispose]() {
      stopped.abort();
      await server.finished;
    },
  };
}

export function serveFolder(dir) {
  return serve((path) => respondWithFile(dir, path));
}

/**
 * `pages` maps a path to its HTML, or to a function of the request that gives HTML or a Response.
 * It is read at each request, so a test may change it. `add(html)` serves one more page, and gives
 * its address.
 */
export function servePages(pages = {}) {
  const site = serve(async (path, request) => {
    const page = pages[path] ?? pages[path.slice(1)];
    const body = typeof page === "function" ? await page(request) : page;
    return body instanceof Response ? body : respond(body, path);
  });
  let added = 0;
  function add(html) {
    pages[`/added-${++added}`] = html;
    return site.url(`/added-${added}`);
  }
  return { ...site, add };
}

/** npm's `todomvc`. `vanillajs` and `backbone` are the URLs of two of its apps. */
export async function serveTodoMvc() {
  const site = serveFolder(await packageDir("todomvc"));
  const app = (name) => site.url(`/examples/${name}/`);
  return { ...site, vanillajs: app("vanillajs"), backbone: app("backbone") };
}

const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1)).join("");

const IONIC_PAGE = `<!doctype html>
<html mode="md">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Pantry</title>
<link rel="stylesheet" href="/css/ionic.bundle.css">
<script type="module" src="/dist/ionic/ionic.esm.js"></script>
<ion-app>
  <ion-header><ion-toolbar>
    <ion-title id="title">Pantry</ion-title>
    <ion-note slot="end" id="status" style="padding: 0 16px">Ready</ion-note>
  </ion-toolbar></ion-header>
  <ion-content id="content">
    <ion-item><ion-input id="name" label="Name" placeholder="Your name"></ion-input></ion-item>
    <ion-item><ion-input id="pin" label="PIN" type="password"></ion-input></ion-item>
    <ion-item><ion-toggle id="notify">Notifications</ion-toggle></ion-item>
    <ion-item><ion-checkbox id="terms">Accept terms</ion-checkbox></ion-item>
    <ion-button id="save">Save</ion-button>
    <ion-button id="hold" fill="outline">Hold me</ion-button>
    <ion-list id="fruit">${
  ["Apples", "Bananas"].map((fruit) =>
    `<ion-item-sliding id="row-${fruit.toLowerCase()}">
      <ion-item><ion-label>${fruit}</ion-label></ion-item>
      <ion-item-options><ion-item-option id="delete-${fruit.toLowerCase()}" color="danger"
        onclick="say('Deleted ${fruit}'); this.closest('ion-item-sliding').remove()"
      >Delete</ion-item-option></ion-item-options>
    </ion-item-sliding>`
  ).join("")
}</ion-list>
    <div id="chips" style="overflow-x: auto; white-space: nowrap">${
  numbered(
    20,
    (n) => `<ion-chip id="chip-${n}" onclick="say('Tag ${n} chosen')">Tag ${n}</ion-chip>`,
  )
}</div>
    <div id="sizes" style="height: 150px; overflow-y: auto">${
  numbered(20, (n) =>
    `<ion-item button id="size-${n}" onclick="say('Size ${n} chosen')">Size ${n}</ion-item>`)
}</div>
    <ion-list id="rows">${
  numbered(40, (n) =>
    `<ion-item button id="row-${n}" onclick="say('Row ${n} chosen')">Row ${n}</ion-item>`)
}</ion-list>
  </ion-content>
</ion-app>
<script>
  const byId = (id) => document.getElementById(id);
  const say = (text) => byId("status").textContent = text;
  byId("save").onclick = () => say("Saved " + byId("name").value);
  byId("notify").addEventListener("ionChange", (e) => say(e.detail.checked ? "Alerts on" : "Alerts off"));
  byId("terms").addEventListener("ionChange", (e) => say(e.detail.checked ? "Agreed" : "Declined"));
  let pressedAt;
  byId("hold").onpointerdown = (e) => pressedAt = e.timeStamp;
  byId("hold").onpointerup = (e) => say(e.timeStamp - pressedAt > 500 ? "Held" : "Tapped");
</script>`;

/**
 * A page of npm's `@ionic/core` components, at `url()`. It shows `Pantry` (`title`) once they are
 * ready, and reports in `status`, which starts as `Ready`.
 *
 * | Id                           | What                           | `status` then reads       |
 * | ---------------------------- | ------------------------------ | ------------------------- |
 * | `name`, `pin`                | Inputs; `pin` is a password    |                           |
 * | `notify`                     | Toggle, "Notifications"        | `Alerts on`, `Alerts off` |
 * | `terms`                      | Checkbox, "Accept terms"       | `Agreed`, `Declined`      |
 * | `save`                       | Button, "Save"                 | `Saved NAME`              |
 * | `hold`                       | Button, "Hold me"              | `Held`, `Tapped`          |
 * | `row-apples`, `row-bananas`  | Slide left for "Delete"        |                           |
 * | `delete-apples`, `-bananas`  | Removes the row                | `Deleted Apples`          |
 * | `chip-1` to `-20` in `chips` | "Tag N", scrolls sideways      | `Tag N chosen`            |
 * | `size-1` to `-20` in `sizes` | "Size N", a nested scroller    | `Size N chosen`           |
 * | `row-1` to `-40` in `rows`   | "Row N", scrolls with the page | `Row N chosen`            |
 */
export async function serveIonic() {
  const dir = await packageDir("@ionic/core");
  return serve((path) => path === "/" ? respond(IONIC_PAGE, path) : respondWithFile(dir, path));
}

/**
 * A desktop Chromium showing `url`, as a user would start it for attaching. `id` is its device id,
 * and `evaluate(expression)` gives a value from its first tab.
 */
export async function startBrowser(url = "about:blank", window = { width: 800, height: 800 }) {
  const signal = AbortSignal.timeout(90_000);
  const browser = await launchChromium({ env: Deno.env.toObject(), cwd: "/", window }, signal);
  const connection = await Connection.to(browser.endpoint, signal);
  const targetId = await new Promise((resolve) => {
    connection.on("Target.targetCreated", ({ targetInfo }) => {
      if (targetInfo.type === "page") resolve(targetInfo.targetId);
    });
    connection.send("Target.setDiscoverTargets", { discover: true });
  });
  const { sessionId } = await connection.send("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => connection.send(method, params, sessionId);

  async function evaluate(expression) {
    const params = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send("Runtime.evaluate", params);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  /** Resolves when the page has loaded. */
  async function goto(url) {
    await send("Page.navigate", { url });
    await evaluate(`document.readyState === "complete" ||
      new Promise((done) => addEventListener("load", () => done(true)))`);
  }

  async function stop() {
    connection.close();
    await browser.stop();
  }

  if (url !== "about:blank") await goto(url);
  const port = Number(new URL(browser.endpoint).port);
  const id = `chromium-cdp-${port}`;
  return { id, port, pid: browser.pid, evaluate, goto, send, stop, [Symbol.asyncDispose]: stop };
}
