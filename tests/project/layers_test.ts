import assert from "node:assert/strict";
import { filesBelow, mustRun } from "../../scripts/shell.ts";
import { join, pathOfUrl, relative } from "../../src/core/path.ts";
import { REPO } from "../support/sandbox.ts";

/** From the bottom up, as in docs/architecture.md. */
const LAYERS = [
  ["core"],
  ["screen", "image", "source"],
  ["drivers", "workspace", "virtual"],
  ["engine"],
  ["runner"],
  ["formats", "assertions", "recording", "reports", "memory", "guides", "agents"],
  ["verbs"],
  ["app"],
  ["daemon", "mcp", "cli"],
];
/** Imports that the order alone would allow. */
const FORBIDDEN = {
  virtual: ["drivers"],
  engine: ["drivers", "virtual"],
  runner: ["drivers", "virtual"],
};

const SRC = join(REPO, "src");
const nameOf = (specifier) =>
  specifier.startsWith("file:") ? relative(SRC, pathOfUrl(new URL(specifier))) : specifier;
const folderOf = (name) => name.split("/")[0];
const layerOf = (name) => LAYERS.findIndex((folders) => folders.includes(folderOf(name)));

async function graphOf(entry) {
  const { modules } = JSON.parse(await mustRun(Deno.execPath(), ["info", "-q", "--json", entry]));
  return modules.filter(({ specifier }) => specifier.startsWith("file:")).map((module) => ({
    name: nameOf(module.specifier),
    imports: (module.dependencies ?? []).map(({ code, type, isDynamic }) => ({
      name: nameOf((code ?? type).specifier),
      loads: code !== undefined && !isDynamic,
    })),
  }));
}

const workers = filesBelow(SRC).filter((path) => path.endsWith("_worker.ts"));
const graph = (await Promise.all(["main.ts", ...workers].map(graphOf))).flat();

Deno.test("a layer imports only from those below it", () => {
  const inSrc = graph.filter(({ name }) => !name.startsWith(".."));
  assert.ok(inSrc.length > 100);
  const faults = inSrc.flatMap(({ name, imports }) => {
    assert.ok(layerOf(name) >= 0, `${name} is in no layer`);
    return imports.filter((it) =>
      layerOf(it.name) > layerOf(name) || FORBIDDEN[folderOf(name)]?.includes(folderOf(it.name)) ||
      it.name.startsWith("..") || (it.name.startsWith("npm:commander") && name !== "cli/flags.ts")
    ).map((it) => `${name} imports ${it.name}`);
  });
  assert.deepEqual(faults, []);
});

Deno.test("the thin client loads no library, verb or engine", () => {
  const loaded = new Set(["../main.ts"]);
  for (const name of loaded) {
    for (const it of graph.find((module) => module.name === name)?.imports ?? []) {
      if (it.loads) loaded.add(it.name);
    }
  }
  assert.ok(loaded.has("daemon/exchange.ts"));
  assert.deepEqual(
    [...loaded].filter((name) =>
      /^(npm:|node:|engine|screen|drivers)|^verbs(?!.*table)/.test(name)
    ),
    [],
  );
});
