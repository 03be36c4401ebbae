import assert from "node:assert/strict";
import { Failure } from "../../src/core/failure.ts";
import { htmlReport } from "../../src/reports/html/page.ts";
import { parseJunit } from "../../src/reports/junit_import.ts";
import { junitReport } from "../../src/reports/junit_report.ts";
import { mergeReports } from "../../src/reports/merge.ts";
import { parseRecord } from "../../src/reports/record.ts";
import { phoneLab } from "../support/phone.ts";
import { seeded } from "../support/random.ts";
import { elementsOf } from "../workspace/xml_tree.ts";
import { flow, miss, statusesOf, tap } from "./flows.ts";

Deno.test("shards are run apart and merged", async (t) => {
  const size = { width: 540, height: 1200 };
  await using lab = await phoneLab({ screen: "gestures", serverInstalled: true, size });
  const { box, phone } = lab;
  await box.write("suite/a.yaml", flow(tap("pad")));
  await box.write("suite/b.yaml", flow(tap("pad"), miss("Receipt")));
  await box.write("suite/c.yaml", flow(tap("pad")));
  const merge = (...args) => box.mauto("report", "merge", ...args);
  const whole = { "suite/a.yaml": "passed", "suite/b.yaml": "failed", "suite/c.yaml": "passed" };

  await t.step("each test is in one shard, and a spare shard passes", async () => {
    const exits = [];
    for (const n of [1, 2, 3, 4]) {
      const reports = ["--json", `${n}.json`, "--junit", `${n}.xml`];
      exits.push((await box.mauto("run", "suite", "--shard", `${n}/4`, ...reports)).exit);
    }
    assert.deepEqual([exits, phone.touches.length], [[0, 6, 0, 0], 3]);
  });

  await t.step("records merge without the runs' files, and exit as the whole run", async () => {
    await Deno.remove(box.path("mobile-automator/runs"), { recursive: true });
    const reports = ["--html", "all.html", "--junit", "all.xml", "--json", "all.json"];
    const reply = await merge("3.json", "1.json", "4.json", "2.json", ...reports);
    assert.deepEqual([reply.exit, statusesOf(reply)], [6, whole]);
    assert.match(reply.error.message, /suite\/b.yaml:3.*Receipt/);
    assert.match(
      await box.read("all.html"),
      /1 of 3 tests failed[^]*data:image\/\w+;base64,[\w+/]{99}/,
    );
    assert.equal(elementsOf(await box.read("all.xml"))("testcase").length, 3);
    assert.equal((await merge("all.json")).exit, 6);
  });

  await t.step("JUnit files merge too", async () => {
    const reply = await merge("1.xml", "2.xml", "3.xml", "4.xml", "--junit", "joined.xml");
    assert.deepEqual([reply.exit, statusesOf(reply)], [6, whole]);
    const [[was], [now]] = [await box.read("2.xml"), await box.read("joined.xml")]
      .map((xml) => elementsOf(xml)("failure"));
    assert.deepEqual([now.message, now.type, now.content], [was.message, was.type, was.content]);
  });

  await t.step(
    "a missing, repeated or damaged shard is an error, and leaves no report",
    async () => {
      const record = await box.readJson("2.json");
      await box.write("cut.json", (await box.read("2.json")).slice(0, 300));
      await box.write("later.json", { ...record, version: 2 });
      await box.write("overlap.json", { ...await box.readJson("1.json"), shard: "2/4" });
      await box.write("third.json", { ...record, shard: "2/3" });
      for (
        const [second, reason] of [
          [[], /shard 2\/4 is missing/],
          [["1.xml"], /both shard 1\/4/],
          [["absent.json"], /no such file/],
          [["cut.json"], /cut off/],
          [["later.json"], /version 2/],
          [["overlap.json"], /a.yaml is in both/],
          [["third.json"], /others are of 4/],
          [["all.json"], /not a shard/],
        ]
      ) {
        const { exit, error } = await merge(
          "1.json",
          ...second,
          "3.json",
          "4.xml",
          "--junit",
          "all.xml",
        );
        assert.equal(exit, 3);
        assert.match(error.message, reason);
        await assert.rejects(box.read("all.xml"), Deno.errors.NotFound);
      }
      assert.match((await merge("all.json", "./all.json")).error.message, /same run/);
      assert.match((await merge("--json", "1.json", "2.json")).error.message, /a shard's report/);
      assert.equal((await box.readJson("1.json")).shard, "1/4");
    },
  );

  await t.step("a mangled report is refused or written, and nothing else", async () => {
    const random = seeded(8);
    const json = JSON.stringify({ ...await box.readJson("all.json"), pictures: {} });
    for (const [parse, text] of [[parseRecord, json], [parseJunit, await box.read("joined.xml")]]) {
      for (let round = 0; round < 300; round++) {
        const mangled = new TextDecoder().decode(random.mutate(new TextEncoder().encode(text)));
        try {
          const report = mergeReports([{ file: "f", report: parse(mangled, "f") }]);
          elementsOf(junitReport(report, "plain"));
          await htmlReport(report);
        } catch (error) {
          assert.ok(error instanceof Failure, error.stack);
        }
      }
    }
  });
});
