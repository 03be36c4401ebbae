import assert from "node:assert/strict";
import { sandbox } from "../support/sandbox.ts";
import { assertCode, until } from "../support/until.ts";
import { startBrowser } from "../support/web.ts";
import { checkExamples, echoSocket, heldStream, startBackEnd } from "./shop.ts";

const script = (code) => () =>
  new Response(code, { headers: { "content-type": "text/javascript" } });
const slowFailure = () =>
  new Promise((done) => setTimeout(() => done(new Response("", { status: 502 })), 1500));
const WORKER = `
  addEventListener("activate", (event) => event.waitUntil(clients.claim()));
  addEventListener("fetch", (event) => {
    if (event.request.url.endsWith("/alias")) event.respondWith(fetch("/api/orders"));
  });`;

Deno.test("a browser's requests", async (t) => {
  await using browser = await startBrowser();
  await using box = await sandbox();
  const flags = ["--device", browser.id];
  const network = (...args) => box.ok("network", ...args, ...flags);
  const fetched = (url, init = {}) =>
    browser.evaluate(`fetch(${JSON.stringify(url)}, ${JSON.stringify(init)})
      .then(async (it) => it.status + " " + await it.text(), () => "failed")`);

  await checkExamples(t, box, (origin) => `${origin}/`, flags);

  const stream = heldStream();
  const routes = {
    "/worker.js": script(WORKER),
    "/stream": stream.route,
    "/socket": echoSocket,
    "/slow": slowFailure,
  };
  await using server = startBackEnd(routes);
  await using other = startBackEnd();
  await browser.goto(server.origin);
  await browser.evaluate(`new Promise((done) => {
    navigator.serviceWorker.oncontrollerchange = () => done(true);
    navigator.serviceWorker.register("/worker.js");
  })`);

  await t.step("what was sent before anyone listened cannot be told", async () => {
    const args = ["expect", "**/worker.js", "--count", 0, "--timeout-ms", 0];
    assertCode(await box.mauto("network", ...args, ...flags), "TRAFFIC_UNSEEN", 2);
    assertCode(await box.mauto("network", ...args, "--method", "PSOT"), "ACTION_REJECTED");
  });

  await t.step("a stub answers a page and a service worker that were there before it", async () => {
    await network("stub", "**/api/orders", "--file", await box.write("o.json", "\ufeff[1]"));
    assert.deepEqual([await fetched("/api/orders"), await fetched("/alias")], [
      "200 [1]",
      "200 [1]",
    ]);
    assert.ok(!server.seen.includes("GET /api/orders"));
  });

  await t.step("a stub on another origin answers its preflight, which is not counted", async () => {
    await network("clear");
    await network("stub", `${other.origin}/**`, "--method", "put", "--status", 599, "--times", 1);
    const init = { method: "PUT", headers: { "X-A": "1" }, credentials: "include", body: "é=1" };
    assert.equal(await fetched(`${other.origin}/a`, init), "599 ");
    assert.deepEqual(other.seen, []);
    await network("expect", `${other.origin}/a`, "--body-contains", "é=1", "--count", 1);
  });

  await t.step("a count waits for the reply, on which an app may send again", async () => {
    await network("clear");
    await browser.evaluate(`void fetch("/slow").then(() => fetch("/slow"))`);
    const reply = await box.mauto("network", "expect", "**/slow", "--count", 1, ...flags);
    assert.match(reply.error.message, /2 were sent/);
  });

  await t.step("a count does not wait for a reply that a stub delays", async () => {
    await network("stub", "**/held", "--delay-ms", 4500, "--status", 204, "--times", 1);
    await browser.evaluate(`void fetch("/held").then(() => self.isAnswered = true)`);
    await network("expect", "**/held", "--count", 1);
    assert.equal(await browser.evaluate("!!self.isAnswered"), false);
  });

  await t.step("streams and WebSockets pass, and the log has a passed body", async () => {
    const first = `fetch("/stream").then((it) => it.body.getReader().read())
      .then(({ value }) => new TextDecoder().decode(value))`;
    assert.equal(await browser.evaluate(first), "first\n");
    stream.release();
    const echo = `new Promise((done) => {
      const socket = new WebSocket("/socket");
      socket.onopen = () => socket.send("hi");
      socket.onmessage = ({ data }) => (socket.close(), done(data));
    })`;
    assert.equal(await browser.evaluate(echo), "echo hi");
    await fetched("/api/orders");
    await until("the body is logged", async () => {
      const { requests } = await network("log", "--url", "**/api/orders", "--body");
      return requests[0].received === "[]";
    });
  });

  await t.step("a replay does not show the result of a write that was never sent", async () => {
    const entry = (method, text) => ({
      request: { method, url: `${server.origin}/api/items` },
      response: { status: 200, content: { text } },
    });
    const tracking = {
      ...entry("POST", ""),
      request: { method: "POST", url: `${server.origin}/api/track` },
    };
    const entries = [entry("GET", "Milk"), tracking, entry("POST", ""), entry("GET", "Milk, Eggs")];
    await box.write("items.har", { log: { entries } });
    for (const methods of [["GET", "GET"], ["GET", "POST", "GET"], ["GET"]]) {
      await network("clear");
      await network("replay", "items.har", "--url", "**/api/**");
      await fetched("/api/track", { method: "POST" });
      for (const method of methods) await fetched("/api/items", { method });
      const { warnings = [] } = await network("clear");
      assert.equal(
        /reply that follows POST/.test(warnings.join()),
        methods.length === 2,
        `${methods}`,
      );
    }
    await network("replay", "items.har", "--url", "**/api/**");
    await network("stub", "**/api/items", "--method", "POST", "--status", 201);
    for (const method of ["GET", "POST", "GET"]) await fetched("/api/items", { method });
    assert.equal((await network("clear")).warnings, undefined);
  });

  await t.step("an expected status is waited for", async () => {
    await box.ok("open-url", server.origin, ...flags);
    await network("stub", "**/slow", "--delay-ms", 500);
    await browser.evaluate(`void fetch("/slow")`);
    const expect = (...words) => box.mauto("network", "expect", "**/slow", ...words, ...flags);
    assertCode(await expect("--status", 502, "--count", 0, "--timeout-ms", 1), "TRAFFIC_UNSEEN");
    assert.equal((await expect("--status", 502)).exit, 0);
    assertCode(await expect("--status", 200, "--timeout-ms", 100), "TEST_FAILED");
    await network("clear");
  });

  await t.step("a request that a HAR lacks fails, and is named", async () => {
    const entry = (text) => ({
      request: { method: "GET", url: `${server.origin}/api/poll` },
      response: { status: 200, content: { text } },
    });
    await box.write("poll.har", { log: { entries: [entry("a"), entry("b")] } });
    await network("replay", "poll.har", "--url", "**/api/**");
    const answers = [];
    for (const name of ["poll", "poll", "poll", "orders"]) {
      answers.push(await fetched(`/api/${name}`));
    }
    assert.deepEqual(answers, ["200 a", "200 b", "200 b", "failed"]);
    const { warnings } = await network("clear", "--stop");
    assert.deepEqual(warnings, [
      `poll.har lacks GET ${server.origin}/api/orders, so that request failed`,
    ]);
    assert.equal(await fetched("/api/orders"), "200 []");
  });

  await t.step("bad input is refused by name", async () => {
    const attached = { request: { method: "GET", url: server.origin }, response: { status: 200 } };
    attached.response.content = { _file: "../outside.txt" };
    await box.write("../outside.txt", "not for the app");
    const refusals = [
      [["stub", "**", "--abort", "--status", 500], /--abort and --status/],
      [["replay", await box.write("a.har", { log: {} })], /a.har: this is not a HAR file/],
      [
        ["replay", await box.write("b.har", { log: { entries: [attached] } })],
        /outside the HAR file's folder/,
      ],
      [["serve", "--upstream", other.origin, "--port", server.port], /it is in use/],
    ];
    for (const [args, message] of refusals) {
      const reply = await box.mauto("network", ...args, ...flags);
      assert.match(reply.error.message, message);
      assert.equal(reply.exit, 3);
    }
  });

  await t.step("a request that an offline browser did not send does not count", async () => {
    const expect = ["expect", "**/queued", "--count", 1, "--timeout-ms", 0];
    await network("log");
    await browser.goto(other.origin);
    await box.ok("emulate", "--offline", ...flags);
    assert.equal(await fetched("/queued"), "failed");
    await box.ok("emulate", "reset", ...flags);
    assertCode(await box.mauto("network", ...expect, ...flags), "TEST_FAILED");
    await fetched("/queued");
    await network(...expect);
  });
});
