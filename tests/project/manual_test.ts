import assert from "node:assert/strict";
import { generatedReferences } from "../../scripts/references.ts";
import { filesBelow } from "../../scripts/shell.ts";
import { parseCommandLine } from "../../src/app/command_line/parse.ts";
import { VERBS } from "../../src/commands/registry.ts";
import { CATALOG } from "../../src/core/catalog.ts";
import { dirname, join, relative } from "../../src/core/path.ts";
import { exists } from "../../src/workspace/files.ts";
import { REPO } from "../support/sandbox.ts";

const pages = [
  ...["README.md", "CONTRIBUTING.md", "tests/README.md"].map((name) => join(REPO, name)),
  ...["docs", "guides"].flatMap((name) => filesBelow(join(REPO, name))),
]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ name: relative(REPO, path), path, text: Deno.readTextFileSync(path) }));

/** As a shell splits it, up to a comment, a pipe or a redirection. */
function wordsOf(line) {
  const words = line.match(/(?:"(?:\\.|[^"])*"|'[^']*'|[^\s"']+)+/g).slice(1);
  const end = words.findIndex((word) => /^(#|\||&&|;|\d?>|<)/.test(word));
  const unquote = (word) =>
    word.replace(/"((?:\\.|[^"])*)"|'([^']*)'/g, (_, a, b) => b ?? a.replace(/\\(.)/g, "$1"));
  return words.slice(0, end < 0 ? undefined : end).map(unquote);
}

/** A command in a block must be whole. One in a sentence may only name a verb and some flags. */
function commandsIn(text) {
  const blocks = [...text.matchAll(/^ *```[^]*?^ *```|^ {4}mauto .*/gm)].map(([block]) => block);
  const lines = blocks.flatMap((
    block,
  ) => [...block.replace(/\\\n/g, " ").matchAll(/(?:^ *|\| |\$ |run: )(mauto .*)/gm)]);
  const prose = blocks.reduce((rest, block) => rest.replace(block, ""), text);
  return [
    ...lines.map(([, line]) => ({ line, whole: true })),
    ...[...prose.matchAll(/`(mauto [^`]*)`/g)].map(([, line]) => ({ line, whole: false })),
  ];
}

async function faultIn({ line, whole }) {
  const words = wordsOf(line.replace(/\$\{\{.*?\}\}/g, "1"));
  if (words.length === 0 || /^[<[{]/.test(words[0])) return;
  const error = (await parseCommandLine(words)).outcome?.envelope.error;
  const onlyUnfinished = /is required|argument missing|needs a verb|: (give|name) /.test(
    error?.message,
  );
  if (error && (whole || !onlyUnfinished)) return `${line}: ${error.message}`;
}

async function faultsIn(commands) {
  return (await Promise.all(commands.map(faultIn))).filter(Boolean);
}

Deno.test("every mauto command in the README, the docs and the guides parses", async () => {
  const written = pages.filter(({ name }) => name !== "docs/reference/verbs.md");
  const commands = written.flatMap(({ text }) => commandsIn(text));
  assert.ok(commands.length > 200);
  assert.deepEqual(await faultsIn(commands), []);
  assert.equal(
    (await faultsIn(commandsIn("`mauto tap --txt A`\n```\nmauto launch\n```"))).length,
    2,
  );
});

Deno.test("every verb has an example that parses as a call of it", async () => {
  for (const [name, load] of Object.entries(VERBS)) {
    const verb = await load();
    assert.ok(verb.name === name && verb.examples.length > 0, name);
    for (const example of verb.examples) {
      const line = example.slice(example.indexOf("mauto "));
      assert.equal((await parseCommandLine(wordsOf(line))).call?.verb, name, example);
    }
  }
});

Deno.test("every recovery command parses", async () => {
  const steps = Object.values(CATALOG).flatMap(({ recovery }) => recovery);
  const commands = steps.flatMap((step) =>
    step.startsWith("mauto ") ? [{ line: step, whole: true }] : commandsIn(step)
  );
  assert.deepEqual(await faultsIn(commands), []);
});

Deno.test("the generated references are up to date (./dev generate)", async () => {
  for (const [path, content] of Object.entries(await generatedReferences())) {
    assert.equal(Deno.readTextFileSync(join(REPO, path)), content, path);
  }
});

/** As GitHub names a page's headings. */
function anchorsIn(text) {
  return [...text.matchAll(/^#+ (.*)/gm)]
    .map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

/** Each link's file, and its heading if it names one. */
function linksIn({ path, text }) {
  return [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
    .map(([link, to, anchor]) => ({ link, file: to ? join(dirname(path), to) : path, anchor }));
}

Deno.test("every link between pages leads to a file, and to its heading", () => {
  const isBroken = ({ file, anchor }) =>
    !exists(file) || (anchor && !anchorsIn(Deno.readTextFileSync(file)).includes(anchor));
  const broken = pages.flatMap((page) =>
    linksIn(page).filter(isBroken).map(({ link }) => `${page.name}: ${link}`)
  );
  assert.deepEqual(broken, []);
});

Deno.test("the manual's index lists each page", () => {
  const index = pages.find(({ name }) => name === "docs/README.md");
  const listed = [index.path, ...linksIn(index).map(({ file }) => file)];
  const unlisted = pages.filter(({ name, path }) =>
    name.startsWith("docs/") && !listed.includes(path)
  );
  assert.deepEqual(unlisted.map(({ name }) => name), []);
});
