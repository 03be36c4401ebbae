import assert from "node:assert/strict";
import { Site } from "../../src/actions/site.ts";
import { FORMATS, writeTest } from "../situations/formats.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";

Deno.test("only the addresses of a test's own site are moved, and only once", () => {
  const site = new Site({ own: "http://old:3000/login", base: "https://new/pr-7/" });
  const moves = {
    "http://old:3000": "https://new/pr-7",
    "HTTP://OLD:3000/a%20b?c=http://old:3000#d": "https://new/pr-7/a%20b?c=http://old:3000#d",
    "http://old:3000/pr-7/a": "https://new/pr-7/a",
    "http://old:3000/pr-70": "https://new/pr-7/pr-70",
  };
  for (const [from, to] of Object.entries(moves)) assert.equal(site.moved(site.moved(from)), to);
  for (
    const kept of ["http://old:30001/", "https://old:3000/", "shop://cart", "See http://old:3000"]
  ) {
    assert.equal(site.moved(kept), kept);
  }
});

Deno.test("--base-url moves a test of any format, and --url alone warns", async (t) => {
  const visits = [];
  const siteNamed = (name) => {
    const page = ({ url }) => {
      visits.push(name + new URL(url).pathname);
      return `<h1>${name}</h1>`;
    };
    return servePages({ "/": page, "/cart": page });
  };
  await using staging = siteNamed("staging");
  await using preview = siteNamed("preview");
  await using other = siteNamed("other");
  await using box = await sandbox();
  await using session = jsonlSession(box);
  await session.mauto("open-url", "about:blank", "--device", "chromium");
  const run = (...words) => {
    visits.length = 0;
    return session.mauto("run", "--device", "chromium", ...words);
  };
  const opening = (site, path) => ({ mauto: `open-url ${site.url(path)}` });
  const steps = [{ launch: staging.url() }, opening(other), opening(staging, "/cart")];
  const write = (format) => writeTest(box, format, format, steps, { app: staging.url() });

  for (const format of FORMATS.filter((it) => it !== "verb")) {
    await t.step(format, async () => {
      const { data } = await run(await write(format), "--base-url", preview.origin);
      assert.deepEqual(data.counts, { passed: 1 });
      assert.deepEqual(visits, ["preview/", "other/", "preview/cart"]);
    });
  }

  await t.step(
    "--url warns if the test goes elsewhere, and a test with no address does",
    async () => {
      const { hint } = await run("maestro.yaml", "--url", preview.url());
      assert.match(hint, /opens its own address, .* in place of --url .* use --base-url/);
      assert.deepEqual((await run("maestro.yaml", "--url", staging.origin)).data.counts, {
        passed: 1,
      });
      const fragment = await writeTest(box, "argent", "fragment", [{ see: "staging" }]);
      assert.match(
        (await run(fragment, "--base-url", preview.origin)).hint,
        /--base-url had no effect/,
      );
    },
  );

  await t.step("a password in an address reaches no reply or report", async () => {
    const signedIn = (password) => preview.origin.replace("//", `//ada:${password}@`);
    const reports = ["--junit", "out.xml", "--html", "out.html"];
    await box.ok("config", "set", "run.base_url", signedIn("Zq7config"));
    const fails = { maestro: { assertTrue: "${false}" } };
    const file = await writeTest(box, "maestro", "fails", [steps[0], fails], {
      app: staging.url(),
    });
    for (const flags of [[], ["--base-url", signedIn("Zq7base")], ["--url", signedIn("Zq7url")]]) {
      const reply = JSON.stringify(await run(file, ...reports, ...flags));
      assert.match(reply, /\[secret\]@/);
      assert.doesNotMatch(reply + await box.read("out.xml") + await box.read("out.html"), /Zq7/);
    }
    // They end with their tests.
    const { data } = await session.mauto("open-url", signedIn("Zq7url"), "--device", "chromium");
    assert.match(JSON.stringify(data), /ada:Zq7url@/);
  });

  await t.step("a resumed scenario opens its address with its password", async () => {
    await using guarded = servePages({
      "/": ({ headers }) =>
        headers.get("authorization") === `Basic ${btoa("ada:Zq7own")}`
          ? "<h1>preview</h1>"
          : new Response("Sign in", { status: 401, headers: { "www-authenticate": "Basic" } }),
    });
    const app = guarded.url().replace("//", "//ada:Zq7own@");
    const steps = [{ launch: app }, { see: "the name of the site" }, { launch: app }];
    const file = await writeTest(box, "scenario", "paused", steps, { app });
    await box.ok("config", "set", "run.base_url", "");
    assert.equal((await run(file, "--timeout-ms", "100")).exit, 7);
    const saved = "mobile-automator/.session/workflows";
    const [{ name }] = [...Deno.readDirSync(box.path(saved))].filter((it) => /json$/.test(it.name));
    assert.doesNotMatch(await box.read(`${saved}/${name}`), /Zq7/);
    await session.mauto("bind", file, steps[1].see, "--text", "preview", "--device", "chromium");
    assert.deepEqual((await run(file, "--resume")).data.counts, { passed: 1 });
  });

  await t.step("the config has it too, and a wrong one is refused", async () => {
    await box.ok("config", "set", "run.base_url", preview.origin);
    await run("argent.yaml");
    assert.deepEqual(visits, ["preview/", "other/", "preview/cart"]);
    const { error } = await run("argent.yaml", "--base-url", "localhost:3000");
    assert.deepEqual([error.details.field, visits], ["base_url", []]);
  });
});
