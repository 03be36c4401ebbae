/** `./dev bench [NAME...] [--write]`. docs/performance.md has the method. */
import { build } from "../scripts/build.ts";
import { DIST, stop } from "../scripts/shell.ts";
import { messageOf } from "../src/core/failure.ts";
import { join, resolve } from "../src/core/path.ts";
import type { Bench, Row, Subject } from "./measure.ts";
import { mobileAutomator } from "./peers.ts";
import { describeMachine, tableOf, writeResults } from "./report.ts";
import { bytes } from "./subjects/bytes.ts";
import { daemon, uncached } from "./subjects/daemon.ts";
import { longSuite } from "./subjects/long_suite.ts";
import { memory } from "./subjects/memory.ts";
import { network } from "./subjects/network.ts";
import { scenario } from "./subjects/scenario.ts";
import { snapshot } from "./subjects/snapshot.ts";
import { startup } from "./subjects/startup.ts";
import { steadiness } from "./subjects/steadiness.ts";
import { suite } from "./subjects/suite.ts";
import { todomvc } from "./subjects/todomvc.ts";
import { tree } from "./subjects/tree.ts";
import { verbs } from "./subjects/verbs.ts";
import { flows } from "./subjects/web_flows.ts";

const SUBJECTS: Record<string, Subject> = {
  flows,
  startup,
  daemon,
  uncached,
  verbs,
  todomvc,
  scenario,
  steadiness,
  suite,
  tree,
  snapshot,
  bytes,
  memory,
  "long-suite": longSuite,
  network,
};

const write = Deno.args.includes("--write");
const named = Deno.args.filter((arg) => arg !== "--write");
if (named.some((name) => !Object.hasOwn(SUBJECTS, name)) || (write && named.length > 0)) {
  stop(`Usage: ./dev bench [NAME... | --write]\nNames: ${Object.keys(SUBJECTS).join(", ")}`);
}

const machine = await describeMachine();
const given = Deno.env.get("MAUTO_BIN");
const command = given
  ? resolve(Deno.cwd(), given)
  : await build({ launcher: true, out: join(DIST, "bench") });
const notes = new Set<string>();
const bench: Bench = {
  mauto: { command, args: [] },
  async upstream() {
    const upstream = await mobileAutomator();
    if (upstream.caveat) notes.add(upstream.caveat);
    return upstream;
  },
  note: (text) => void notes.add(text),
};

const rows: Row[] = [];
const broken: string[] = [];
for (const name of named.length > 0 ? named : Object.keys(SUBJECTS)) {
  const began = performance.now();
  try {
    rows.push(...await SUBJECTS[name](bench));
    console.error(`${name}: measured in ${Math.round((performance.now() - began) / 1000)} s`);
  } catch (error) {
    broken.push(name);
    console.error(`${name}: ${messageOf(error)}`);
  }
}

const resultsWith = (table: string) =>
  [table, machine, [...notes].map((note) => `- ${note}`).join("\n")].join("\n\n").trim();
console.log(resultsWith(tableOf(rows, { targets: true })));
if (broken.length > 0) stop(`\nCould not measure: ${broken.join(", ")}. Nothing was written.`);
if (write) await writeResults(resultsWith(tableOf(rows, { targets: false })));
