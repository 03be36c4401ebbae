import assert from "node:assert/strict";
import { sleep } from "../../src/core/clock.ts";
import { join } from "../../src/core/path.ts";
import { startChromiumApp } from "../../src/drivers/chromium/electron.ts";
import { findChromium, QUIET_FLAGS } from "../../src/drivers/chromium/launch.ts";
import { createChromiumProvider } from "../../src/drivers/chromium/provider.ts";
import { writeTest } from "../situations/formats.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { until } from "../support/until.ts";
import { servePages } from "../support/web.ts";
import { drive } from "./page_steps.ts";
import { page } from "./pages.ts";

const soon = () => AbortSignal.timeout(90_000);
const settingsOf = (box, env = {}) => ({ env: { ...box.env, ...env }, config: {}, cwd: box.dir });
const filesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name);

/** The processes whose command line names that folder. */
async function processesIn(folder) {
  const { stdout } = await new Deno.Command("ps", { args: ["-eww", "-o", "pid=,args="] }).output();
  return new TextDecoder().decode(stdout).split("\n").filter((line) => line.includes(folder));
}

async function assertNothingLeft(box) {
  const left = async () => [...await processesIn(box.tmp), ...filesIn(box.tmp)];
  for (let tries = 0; tries < 300 && (await left()).length > 0; tries++) await sleep(100);
  assert.deepEqual(await left(), []);
}

async function script(box, name, text) {
  await box.write(name, `#!/bin/sh\n${text}\n`);
  await Deno.chmod(box.path(name), 0o755);
  return box.path(name);
}

/** The id of its main process. */
async function browserIn(box) {
  const isMain = (line) => line.includes("--remote-debugging-port") && !line.includes("--type=");
  return parseInt((await processesIn(box.tmp)).find(isMain));
}

Deno.test("a browser that dies fails the change in flight, and is started anew", async () => {
  await using box = await sandbox();
  const pressed = Promise.withResolvers();
  await using site = servePages({
    "/": page(`<script>onpointerdown = () => fetch("/pressed")</script>`),
    "/pressed": () => pressed.resolve(),
  });
  const ended = await new Deno.Command("true").spawn();
  await ended.status;
  const stale = join(box.tmp, `mauto-chromium-${ended.pid}-old`);
  await Deno.mkdir(stale);

  const provider = createChromiumProvider();
  try {
    const driver = await provider.open({ id: "chromium-3" }, settingsOf(box), soon());
    const it = drive(driver);
    assert.deepEqual((await provider.list(settingsOf(box), soon())).map(({ id }) => id), [
      "chromium-3",
    ]);
    await it.call("openUrl", { url: site.url() });
    const press = it.call("longPress", { at: { x: 50, y: 50 }, durationMs: 1500 });
    const failed = assert.rejects(press, (error) => {
      return error.code === "TRANSPORT_DEGRADED" && !error.options.unsent;
    });
    await pressed.promise;
    Deno.kill(await browserIn(box), "SIGKILL");
    await failed;

    assert.equal((await it.call("readScreen")).partial, "the browser was restarted");
    assert.match(driver.takeNotices().join(), /new one was started/);
    await it.call("openUrl", { url: site.url() });
    await it.says("Ready");
  } finally {
    await provider.close();
  }
  assert.deepEqual(await provider.list(settingsOf(box), soon()), []);
  await assertNothingLeft(box);
});

Deno.test("a test whose browser dies between two steps goes no further", async () => {
  await using box = await sandbox();
  let opened = 0;
  await using site = servePages({
    "/": () => page(`Opened ${++opened}`),
    async "/kill"() {
      opened = 0;
      const pid = await browserIn(box);
      Deno.kill(pid, "SIGKILL");
      // Its socket closes with its last thread, which may be after it is listed as ended.
      const ps = new Deno.Command("ps", { args: ["-p", String(pid)] });
      await until("it has been reaped", async () => !(await ps.output()).success);
      return "";
    },
  });
  const kill = { maestro: { evalScript: `\${http.get("${site.url("/kill")}").ok}` } };
  for (const rest of [[], [{ launch: site.url() }]]) {
    const steps = [{ launch: site.url() }, kill, ...rest];
    const flow = await writeTest(box, "maestro", "dies", steps, { app: site.url() });
    const { stdout } = await box.call(["run", flow, "--device", "chromium"]);
    assert.match(JSON.parse(stdout).error.message, /ended during the test/);
    assert.equal(opened, 0);
  }
});

Deno.test("a retry after a browser died during a check warns of the taps that it repeats", async () => {
  await using box = await sandbox();
  let payments = 0;
  const kill = async () => Deno.kill(await browserIn(box), "SIGKILL");
  await using site = servePages({
    "/": () =>
      page(`<button onclick="fetch('/pay').then((it) => it.text())
        .then((text) => out.textContent = text)">Pay</button><p id=out></p>`),
    "/pay"() {
      if (++payments > 1) return "Paid";
      setTimeout(kill, 600);
      return "Queued";
    },
  });
  const steps = [{ launch: site.url() }, { tap: "Pay" }, { see: "Paid" }];
  const flow = await writeTest(box, "maestro", "dies", steps, { app: site.url() });
  const flags = ["--device", "chromium", "--retries", "1", "--timeout-ms", "2500"];
  const { stdout } = await box.call(["run", flow, ...flags]);
  assert.equal(payments, 2);
  assert.match(stdout, /the app may have received these twice/);
});

Deno.test("no browser or profile is left when the owner is killed", async () => {
  await using box = await sandbox();
  const provider = import.meta.resolve("../../src/drivers/chromium/provider.ts");
  const code = `const { createChromiumProvider } = await import(${JSON.stringify(provider)});
    const settings = { env: Deno.env.toObject(), config: {}, cwd: "/" };
    await createChromiumProvider().open({ id: "chromium" }, settings, new AbortController().signal);
    console.log("open");`;
  const owner = new Deno.Command(Deno.execPath(), {
    args: ["eval", "--config", join(REPO, "deno.json"), code],
    env: box.childEnv(),
    stdout: "piped",
  }).spawn();
  for await (const _ of owner.stdout) break;
  assert.ok((await processesIn(box.tmp)).length > 1);
  owner.kill("SIGKILL");
  await owner.status;
  await assertNothingLeft(box);
});

Deno.test("a browser that was started ahead of the tests ends if none of them can run", async () => {
  await using box = await sandbox();
  const chromium = await script(box, "slow-browser", "sleep 600");
  await box.write("broken.yaml", "appId: x\n---\n- tapOn: [");
  await box.ok("session", "start");
  const before = filesIn(box.tmp);
  const run = ["run", "broken.yaml", "--device", "chromium"];
  const { error } = await box.call(run, { env: { MAUTO_CHROMIUM: chromium } });
  assert.equal(error.code, "INVALID_FILE");
  assert.deepEqual(await processesIn(chromium), []);
  assert.deepEqual(filesIn(box.tmp), before);
});

Deno.test("a browser that is missing, fails or hangs is named, and leaves nothing", async () => {
  await using box = await sandbox();
  const open = (id, env, signal = soon()) =>
    createChromiumProvider().open({ id }, settingsOf(box, env), signal);

  await assert.rejects(open("chromium", { MAUTO_CHROMIUM: "absent" }), {
    code: "BROWSER_NOT_FOUND",
    message: /MAUTO_CHROMIUM names absent/,
  });
  const broken = await script(box, "broken", "echo no display >&2; exit 3");
  await assert.rejects(open("chromium", { MAUTO_CHROMIUM: broken }), {
    code: "BROWSER_NOT_FOUND",
    message: /status 3: no display/,
  });
  const hung = await script(box, "hung", "sleep 600");
  await assert.rejects(open("chromium", { MAUTO_CHROMIUM: hung }, AbortSignal.timeout(300)), {
    name: "TimeoutError",
  });
  await assertNothingLeft(box);

  await using notABrowser = servePages({ "/json/version": "<p>Hello" });
  for (const id of [`chromium-cdp-${new URL(notABrowser.origin).port}`, "chromium-cdp-0"]) {
    await assert.rejects(open(id), { code: "DEVICE_NOT_FOUND" });
  }
});

Deno.test("an Electron project is started with a debugging port, and stopped", async () => {
  await using box = await sandbox();
  await box.write("app/package.json", {});
  await box.write("app/index.html", "<h1>Desktop app</h1>");
  const start = (path, args) =>
    startChromiumApp({ path: box.path(path), args, env: box.env }, soon());
  await assert.rejects(start("absent"), { code: "APP_NOT_INSTALLED" });

  // Chromium stands in for Electron, which takes the project's folder first.
  const chromium = findChromium(box.env, "/");
  const run = `page="file://$1/index.html"; shift; exec "${chromium}" "$@" "$page"`;
  await script(box, "node_modules/.bin/electron", run);
  const app = await start("app", [
    "--headless",
    ...QUIET_FLAGS,
    `--user-data-dir=${box.path("data")}`,
  ]);
  try {
    const driver = await createChromiumProvider().open({ id: app.id }, settingsOf(box), soon());
    await drive(driver).node("Desktop app").finally(driver.close);
  } finally {
    await app.stop();
  }
  const reopened = createChromiumProvider().open({ id: app.id }, settingsOf(box), soon());
  await assert.rejects(reopened, { code: "DEVICE_NOT_FOUND" });
});
