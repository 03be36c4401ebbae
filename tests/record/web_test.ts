import assert from "node:assert/strict";
import { connect } from "../mcp/client.ts";
import { sandbox } from "../support/sandbox.ts";
import { serveTodoMvc } from "../support/web.ts";
import { caller, pointOf } from "./recording.ts";

const FILES = { scenario: "mobile-automator/scenarios/todo.json", flow: ".argent/flows/todo.yaml" };

Deno.test("TodoMVC is recorded in Chromium, from the shell and over MCP, and replays", async (t) => {
  await using site = await serveTodoMvc();
  await using box = await sandbox();
  await using m = caller(box);
  await using mcp = await connect(box);
  const app = site.vanillajs;
  await box.ok("devices", "use", "chromium");

  await box.ok("open-url", app);
  // Overlapping screenshots must leave the emulated screen as it was, or the taps below miss.
  await Promise.all([1, 2, 3].map((n) => box.ok("screenshot", `${n}.png`)));

  const todos = async () => {
    await m.ok("tap", { text: "All" });
    const { matches } = await m.ok("find", { role: "checkbox", within: "todo-list" });
    return matches.map(({ checked }) => checked);
  };

  for (const [format, file] of Object.entries(FILES)) {
    await t.step(`as a ${format}`, async () => {
      await m.ok("app clear", { app });
      await m.ok("record start", { name: "todo", format });
      await m.ok("open-url", { url: app });
      await m.ok("tap", { at: await pointOf(m, { id: "new-todo" }) });
      await m.ok("type", { value: "Buy milk" });
      await m.ok("press", { button: "ENTER" });
      await mcp.call("type", { id: "new-todo", value: "Walk the dog", submit: true });
      await m.ok("tap", { at: await pointOf(m, { role: "checkbox", within: "Walk the dog" }) });
      await m.ok("tap", { text: "Active", expect_gone: "Walk the dog" });
      const cleanUp = { id: "clear-completed", expected: "Clear completed (1)" };
      await m.ok("assert", { type: "element_text", ...cleanUp });
      const { summary, warnings } = await m.ok("record finish");
      assert.equal(warnings, undefined);
      assert.equal(summary.filter((line) => /type into/i.test(line)).length, 2, summary.join("\n"));
      assert.equal(
        summary.filter((line) => /\. (mauto )?tap/i.test(line)).length,
        2,
        summary.join("\n"),
      );
      await box.ok("validate", file, "--strict");

      // With the recording's two still stored, the count would be wrong.
      await m.ok("run", { paths: [file], device: "chromium" });
      assert.deepEqual(await todos(), [false, true]);
    });
  }
});
