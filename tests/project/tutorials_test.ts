/** Follows the README and each page that one reads through. tests/README.md has the conventions. */
import assert from "node:assert/strict";
import { quote } from "shlex";
import { webShop } from "../../examples/web/server.ts";
import { join } from "../../src/core/path.ts";
import { mautoCommand, replyOf, REPO, sandbox } from "../support/sandbox.ts";
import { serve } from "../support/web.ts";

const PAGES = [
  "README.md",
  "docs/getting-started.md",
  "docs/web.md",
  "docs/agents.md",
  "docs/writing-tests.md",
  "docs/ci.md",
  "docs/migrating.md",
  "docs/troubleshooting.md",
];

/** Each fenced block, with the paragraph that leads to it. */
function blocksIn(text) {
  return [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```$/gm)].map((match) => ({
    lead: text.slice(0, match.index).trimEnd().split("\n\n").at(-1),
    language: match[2],
    body: match[3],
  }));
}

const withoutTimes = (line) => line.trim().replace(/\b[\d.]+ m?s\b/g, "TIME");

/** The lines must come in this order, perhaps with others between them. `…` is any text. */
function assertShows(output, lines) {
  let rest = output.split("\n").map(withoutTimes);
  for (const line of lines.split("\n").map(withoutTimes).filter(Boolean)) {
    const pattern = new RegExp(`^${line.split("…").map(RegExp.escape).join(".*")}$`);
    const at = rest.findIndex((it) => pattern.test(it));
    assert.ok(at >= 0, `The page shows\n${line}\nbut the output is\n${output}`);
    rest = rest.slice(at + 1);
  }
}

/** Runs each line in a shell, and gives all that they printed. */
async function runCommands(box, lines) {
  const { command, args } = mautoCommand([]);
  const mauto = `mauto() { ${[command, ...args].map(quote).join(" ")} "$@"; }`;
  let output = "";
  for (const line of lines.replace(/\\\n/g, "").split("\n").filter(Boolean)) {
    const exported = /^export (\w+)=(\S+)$/.exec(line);
    if (exported) {
      box.env[exported[1]] = exported[2];
      continue;
    }
    const { exit, stdout, stderr } = await replyOf(new Deno.Command("sh", {
      args: ["-c", `exec 2>&1; ${mauto}; ${line}`],
      cwd: box.dir,
      clearEnv: true,
      env: box.childEnv(),
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn());
    assert.equal(exit, Number(/# exits (\d+)/.exec(line)?.[1] ?? 0), `${line}\n${stdout}${stderr}`);
    output += stdout;
  }
  return output;
}

/** Does what the page says in an empty folder. Only the web shop's port differs: it is a free one. */
async function follow(page) {
  const shop = webShop();
  await using site = serve((_, request) => shop(request));
  await using box = await sandbox();
  const blocks = blocksIn(page.replace(/:3000\b/g, `:${new URL(site.origin).port}`));
  const runnable = blocks.filter(({ lead }) => !/^<!-- not run: .+ -->$/.test(lead));
  assert.ok(runnable.some(({ language }) => language === "sh"), "The page runs no command");
  assert.ok(blocks.length - runnable.length <= 2, "The page has over two blocks that are not run");
  let output = "";
  for (const { lead, language, body } of runnable) {
    const toSave = /[Ss]ave this as `([^`]+)`/.exec(lead)?.[1];
    const written = /`([^`]+)`:$/.exec(lead)?.[1];
    if (toSave) await box.write(toSave, body);
    else if (language === "sh") output = await runCommands(box, body);
    else if (language === "text") assertShows(output, body);
    else if (written) assert.equal(await box.read(written), body);
    else assert.fail(`This block is no command, output or file:\n${body}`);
  }
}

for (const name of PAGES) {
  Deno.test(`${name} works as it stands`, () => follow(Deno.readTextFileSync(join(REPO, name))));
}

Deno.test("a page with a wrong command, output or file does not pass", async () => {
  const block = (language, body) => `\n\n\`\`\`${language}\n${body}\n\`\`\`\n\n`;
  const start = block("sh", "echo one | tee a.yaml");
  await follow(`${start}${block("text", "o…")}It wrote \`a.yaml\`:${block("yaml", "one")}`);
  for (
    const wrong of [
      block("sh", "false"),
      block("sh", "true # exits 6"),
      block("text", "on"),
      block("yaml", "one"),
      `It wrote \`a.yaml\`:${block("yaml", "two")}`,
    ]
  ) await assert.rejects(follow(start + wrong), assert.AssertionError, wrong);
});
