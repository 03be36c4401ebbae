import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { seeded } from "../support/random.ts";

const request = (id, ...argv) => JSON.stringify({ id, argv });

Deno.test("session --jsonl answers every line", async (t) => {
  await using lab = await phoneLab({ screen: "login" });
  const { box, phone } = lab;
  async function answersTo(input) {
    const { exit, stdout, stderr } = await box.call(["session", "--jsonl"], { input });
    assert.deepEqual([exit, stderr], [0, ""]);
    return stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
  }

  await t.step("in order, through bad, overlong, BOM and CRLF lines", async () => {
    const secret = { id: "s", argv: ["type", "--id", "password", "--secret"], stdin: "demo1234" };
    const answers = await answersTo([
      `\ufeff${request("1", "observe")}\r`,
      "\r",
      '{"stdin": demo1234',
      "x".repeat(9 * 1024 * 1024),
      '{"id":"2","argv":"observe"}',
      "null",
      request("3", "mcp"),
      request("4", "session", "--jsonl"),
      request("5", "dance"),
      JSON.stringify(secret),
      request(6, "--version"),
    ].join("\n"));
    assert.deepEqual(answers.map(({ id, exit, output }) => [id, exit, output.error?.code]), [
      ["1", 0, undefined],
      [null, 3, "INVALID_JSON"],
      [null, 3, "LIMIT_EXCEEDED"],
      ["2", 3, "ACTION_REJECTED"],
      [null, 3, "ACTION_REJECTED"],
      ["3", 3, "ACTION_REJECTED"],
      ["4", 3, "ACTION_REJECTED"],
      ["5", 3, "METHOD_NOT_FOUND"],
      ["s", 0, undefined],
      [6, 0, undefined],
    ]);
    assert.match(answers[0].output.data.outline, /Sign in/);
    assert.match(answers.at(-1).output.data.text, /^\d+\.\d+/);
    assert.equal(phone.app.fields.password, "demo1234");
    assert.doesNotMatch(JSON.stringify(answers), /demo1234/);
  });

  await t.step("before the next one is sent", async () => {
    const child = box.spawn(["session", "--jsonl"], { stdin: "piped" });
    const [input, output] = [child.stdin.getWriter(), child.stdout.getReader()];
    await input.write(new TextEncoder().encode(`${request("a", "explain", "busy")}\n`));
    assert.equal(JSON.parse(new TextDecoder().decode((await output.read()).value)).id, "a");
    await input.close();
    assert.equal((await child.status).code, 0);
    await Promise.all([output.cancel(), child.stderr.cancel()]);
  });

  await t.step("until its reader has gone", async () => {
    const child = box.spawn(["session", "--jsonl"], { stdin: "piped" });
    await child.stdout.cancel();
    const touches = phone.touches.length;
    const taps = ["a", "b"].map((id) => `${request(id, "tap", "--id", "email")}\n`);
    await new Blob(taps).stream().pipeTo(child.stdin);
    assert.equal((await child.status).code, 130);
    assert.equal(phone.touches.length, touches + 1);
    await child.stderr.cancel();
  });

  await t.step("whatever bytes came before it", async () => {
    const random = seeded(9);
    const line = new TextEncoder().encode(request("x", "explain", "NODE_NOT_FOUND"));
    const ids = Array.from({ length: 300 }, (_, n) => n + 0.5);
    const parts = ids.flatMap((id) => [random.mutate(line), `\n${request(id, "--version")}\n`]);
    const answers = await answersTo(new Blob(parts));
    assert.deepEqual(answers.map(({ id }) => id).filter((id) => ids.includes(id)), ids);
    assert.deepEqual([...new Set(answers.map(({ exit }) => exit))].sort(), [0, 3]);
  });
});
