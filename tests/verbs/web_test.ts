import assert from "node:assert/strict";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";

const SIZES = Array.from({ length: 20 }, (_, n) => `<p>Size ${n + 1}</p>`).join("");
const PAGE =
  `<meta name="viewport" content="width=device-width"><div style="height:1500px">Top</div>
  <div style="height:200px;overflow:auto">${SIZES}</div><div style="height:1500px">Bottom</div>`;

Deno.test("a search scrolls the page to a nested scroller, then that scroller", async () => {
  await using site = servePages({ "/": PAGE });
  await using box = await sandbox();
  await box.ok("open-url", site.url("/"), "--device", "chromium");
  const { matches } = await box.ok("find", "--text", "Size 18", "--scroll");
  assert.deepEqual(matches.map(({ text }) => text), ["Size 18"]);
});
