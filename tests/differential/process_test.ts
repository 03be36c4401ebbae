/** What does not show in one call's reply and the project's files. */
import assert from "node:assert/strict";
import { exists } from "../../src/workspace/files.ts";
import { realAdbLab } from "../support/phone.ts";
import { replyOf, sandbox } from "../support/sandbox.ts";
import { spawnUpstream } from "./sides.ts";

const SPAWNERS = [spawnUpstream, (box, args, stdin) => box.spawn(args, { stdin })];

/** Gives `[theirs, ours]`. `work` gets a function that starts the program. */
const onBoth = (work) => Promise.all(SPAWNERS.map(work));

Deno.test("fault: the log keeps typed text, and nothing keeps it out of git", async () => {
  const seen = await onBoth(async (spawn) => {
    await using lab = await realAdbLab({ screen: "login" });
    const { box, phone } = lab;
    phone.app.focus = "password";
    const typed = await replyOf(spawn(box, ["type", "s3cr3t-Zx9"]));
    await replyOf(spawn(box, ["session", "end"]));
    assert.equal(phone.app.fields.password, "s3cr3t-Zx9", typed.stdout);
    return {
      logged: (await box.read("mobile-automator/.session/daemon.log")).includes("s3cr3t-Zx9"),
      ignored: exists(box.path("mobile-automator/.session/.gitignore")),
    };
  });
  assert.deepEqual(seen, [{ logged: true, ignored: false }, { logged: false, ignored: true }]);
});

Deno.test("devices fails when adb cannot be asked, where mobile-automator lists none", async () => {
  using rude = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (const connection of rude) connection.close();
  })().catch(() => {});
  const [theirs, ours] = await onBoth(async (spawn) => {
    await using box = await sandbox({ ADB_SERVER_SOCKET: `tcp:127.0.0.1:${rude.addr.port}` });
    const reply = await replyOf(spawn(box, ["devices"]));
    await replyOf(spawn(box, ["session", "end"]));
    return reply;
  });
  assert.deepEqual([theirs.exit, theirs.data], [0, []]);
  assert.equal(ours.ok, false);
});

/** The results, in the order of the requests. */
async function mcpResults(child, requests) {
  const input = child.stdin.getWriter();
  const lines = requests.map((request, id) => JSON.stringify({ jsonrpc: "2.0", id, ...request }));
  await input.write(new TextEncoder().encode(`${lines.join("\n")}\n`));
  let text = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.split("\n").length === requests.length + 1 && text.endsWith("\n")) await input.close();
  }
  await child.stderr.cancel();
  assert.equal((await child.status).code, 0);
  return text.trim().split("\n").map((line) => JSON.parse(line)).sort((a, b) => a.id - b.id)
    .map(({ result }) => result);
}

Deno.test("mcp serves the same prompts, under the same name", async () => {
  const topics = ["execute", "generate", "setup"];
  const clientInfo = { name: "test", version: "1" };
  const [theirs, ours] = await onBoth(async (spawn) => {
    await using box = await sandbox();
    const [{ serverInfo }, { prompts }, ...got] = await mcpResults(spawn(box, ["mcp"], "piped"), [
      {
        method: "initialize",
        params: { protocolVersion: "2025-03-26", capabilities: {}, clientInfo },
      },
      { method: "prompts/list" },
      ...topics.map((name) => ({ method: "prompts/get", params: { name } })),
    ]);
    for (const [at, { description, messages }] of got.entries()) {
      const { stdout: text } = await replyOf(spawn(box, ["guide", topics[at]]));
      assert.ok(description);
      assert.deepEqual(
        messages.map(({ role, content }) => [role, content.type, content.text.trim()]),
        [["user", "text", text.trim()]],
      );
    }
    return { name: serverInfo.name, prompts: prompts.map(({ name }) => name).sort() };
  });
  assert.deepEqual(theirs, { name: "mauto", prompts: topics });
  assert.deepEqual({ ...ours, prompts: ours.prompts.filter((it) => topics.includes(it)) }, theirs);
});
