import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { elementsOf } from "../workspace/xml_tree.ts";
import { flow, maestro, miss, see, statusesOf, tap, writeMany } from "./flows.ts";

/** Holds each phone's first change until all have had one, so that all must work at once. */
function meet(phones) {
  const all = Promise.withResolvers();
  const waiting = new Set(phones);
  for (const phone of phones) {
    phone.faults.onChange = (command) => {
      if (!/input tap|actions/.test(command)) return;
      waiting.delete(phone);
      if (waiting.size === 0) all.resolve();
      return all.promise;
    };
  }
}

Deno.test("a suite is shared among phones", async (t) => {
  const options = { screen: "gestures", serverInstalled: true };
  await using lab = await phoneLab([options, options, options]);
  const { box, phones, serials } = lab;
  const [first, second] = phones;
  const both = ["--device", serials[0], "--device", serials[1]];
  const taps = () => phones.map(({ touches }) => touches.length);
  const step = (name, body) =>
    t.step(name, () => {
      for (const phone of phones) {
        phone.faults = {};
        phone.touches.length = 0;
        phone.open("gestures");
      }
      return body();
    });
  const files = await writeMany(box, "six", 6, flow(tap("pad"), see("Last: ")));

  await step("named phones work at once, and each test runs once", async () => {
    meet([first, second]);
    const { tests } = await box.ok("run", "six", ...both);
    assert.deepEqual(tests.map(({ file }) => file), files);
    const ran = serials.map((serial) => tests.filter(({ device }) => device === serial).length);
    assert.deepEqual(taps(), ran);
    assert.equal(ran[0] + ran[1], 6);
  });

  await step("all means every connected phone", async () => {
    meet(phones);
    const { tests } = await box.ok("run", "six", "--device", "all");
    assert.deepEqual(new Set(tests.map(({ device }) => device)), new Set(serials));
  });

  await step("all names a phone that it leaves out", async () => {
    phones[2].state = "offline";
    try {
      const { notes } = await box.ok("run", "six", "--device", "all");
      assert.deepEqual(notes, [`${serials[2]} is offline, so no test ran on it.`]);
      assert.equal(taps()[2], 0);
    } finally {
      phones[2].state = "device";
    }
  });

  await step("the longest test starts first", async () => {
    await writeMany(box, "uneven", 3, flow(tap("pad")));
    await box.write("uneven/z_long.yaml", flow(tap("pad"), see("Last: "), see("Taps")));
    const { stderr } = await box.mauto("run", "uneven", ...both, "--human");
    assert.equal(stderr.split("\n")[0], `[${serials[0]}] z_long`);
    assert.match(stderr, new RegExp(`^\\[${serials[1]}\\] +✓ tap`, "m"));
  });

  await step("--shard-all runs every test on each phone, as cases of their own", async () => {
    await box.ok("run", ...files.slice(0, 2), "--shard-all", 3, "--junit", "each.xml");
    assert.deepEqual(taps(), [2, 2, 2]);
    const cases = elementsOf(await box.read("each.xml"))("testcase");
    assert.equal(new Set(cases.map(({ classname, name }) => classname + name)).size, 6);
    const tooFew = await box.mauto("run", "six", "--shard-all", 4);
    assert.deepEqual([tooFew.exit, taps()], [3, [2, 2, 2]]);
  });

  await step("--last-failed after --shard-all still runs on the phone that failed", async () => {
    second.showScreen([{ text: "Broken" }]);
    await box.write("each.yaml", flow(miss("Taps")));
    for (const flags of [["--shard-all", 2], ["--last-failed"], ["--last-failed"]]) {
      const { exit, data } = await box.mauto("run", "each.yaml", ...both, ...flags);
      const failed = data.tests.filter(({ status }) => status === "failed");
      assert.deepEqual([exit, failed.map(({ device }) => device)], [6, [serials[1]]]);
    }
  });

  await step("tags choose the tests", async () => {
    for (const [name, tags] of [["a", "smoke"], ["b", "smoke, slow"], ["c", "nightly"]]) {
      await box.write(`tagged/${name}.yaml`, maestro(`tags: [${tags}]`, "tapOn: { id: pad }"));
    }
    const run = (...flags) => box.mauto("run", "tagged", "--device", serials[0], ...flags);
    const chosen = await run("--include-tags", "smoke,nightly", "--exclude-tags", "slow");
    assert.deepEqual(Object.keys(statusesOf(chosen)), ["tagged/a.yaml", "tagged/c.yaml"]);
    assert.equal((await run("--include-tags", "absent")).exit, 3);
    assert.deepEqual(taps(), [2, 0, 0]);
  });

  await step("two runs that start together keep apart", async () => {
    meet([first, second]);
    await box.write("fails.yaml", flow(tap("pad"), miss("Receipt")));
    const runs = await Promise.all(
      serials.slice(0, 2).map((serial) => box.mauto("run", "fails.yaml", "--device", serial)),
    );
    assert.deepEqual(runs.map(({ exit, data }) => [exit, data.device]), [
      [6, serials[0]],
      [6, serials[1]],
    ]);
    const screens = runs.map(({ data }) => data.tests[0].steps[1].screenshot);
    assert.notEqual(screens[0], screens[1]);
    for (const path of screens) assert.ok(Deno.statSync(box.path(path)).size > 0);
    assert.deepEqual(taps(), [1, 1, 0]);
  });

  await step("an unplugged phone's other tests go to the rest", async () => {
    const unplugged = Promise.withResolvers();
    first.faults.onChange = () => unplugged.promise;
    second.faults.onChange = () => {
      second.faults.state = "unplugged";
      unplugged.resolve();
    };
    const reply = await box.mauto("run", "six", ...both);
    assert.deepEqual([reply.exit, reply.data.counts], [2, { passed: 5, error: 1 }]);
    assert.equal(reply.data.tests.find(({ status }) => status === "error").device, serials[1]);
    assert.equal(taps()[0], 5);
  });

  await step("with its only phone hung, the run ends and lists the rest", async () => {
    const hung = phones[2];
    hung.faults.onChange = () => hung.touches.length === 3 && (hung.faults.hang = true);
    const reply = await box.call(
      ["run", "six", "--device", serials[2], "--junit", "hung.xml", "--html", "hung.html"],
      { env: { MAUTO_CALL_TIMEOUT_MS: "2500" } },
    );
    assert.deepEqual([reply.exit, reply.data.counts], [2, { passed: 2, error: 1, skipped: 3 }]);
    const all = elementsOf(await box.read("hung.xml"));
    assert.deepEqual(["testcase", "failure", "error"].map((tag) => all(tag).length), [6, 0, 1]);
    assert.deepEqual(all("skipped").map(({ parent }) => parent.file), files.slice(3));
    assert.match(all("skipped")[0].message, /Not run: .* was lost/);
    assert.match(await box.read("hung.html"), /4 of 6 tests did not pass/);
  });
});
