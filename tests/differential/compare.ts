/** Gives the same calls to both programs, and holds them to the differences that a case states. */
import assert from "node:assert/strict";
import { bothSides } from "./sides.ts";

/** Sentences, whose wording is free: both must have one, or neither. */
const WORDING = /^(error\.message|data\.next|text)$|^data\.(agents\.\d+\.)?message$/;
/** Lists in any order, to which `mauto` may add. */
const COLLECTIONS = /^data\.(agents\.\d+\.)?(written|created|errors)$/;

const isObject = (value) => typeof value === "object" && value !== null;

function valueAt(outcome, path) {
  if (!path) return outcome;
  const key = Object.keys(outcome ?? {}).find((it) => path === it || path.startsWith(`${it}.`));
  return key === undefined ? undefined : valueAt(outcome[key], path.slice(key.length + 1));
}

/** An error is known by its JSON pointer, and a path by itself. */
const heads = (list) => new Set(list.map((item) => item.split(/:? /)[0]));

function compare(theirs, ours, path, found) {
  if (COLLECTIONS.test(path) && Array.isArray(ours)) {
    if (!heads(theirs).isSubsetOf(heads(ours))) found.changed.push(path);
  } else if (WORDING.test(path)) {
    if (typeof theirs !== typeof ours || !theirs !== !ours) found.changed.push(path);
  } else if (isObject(theirs) && isObject(ours) && theirs.length === ours.length) {
    for (const key of Object.keys({ ...theirs, ...ours })) {
      const below = path ? `${path}.${key}` : key;
      if (key in theirs) compare(theirs[key], ours[key], below, found);
      else found.added.push(below);
    }
  } else if (theirs !== ours) found.changed.push(path);
  return found;
}

/** A hint may come and go, but a failure always has the key. A schema is held to its outline. */
function comparable({ hint, schema, ...outcome }) {
  if (outcome.ok === false) outcome.hasHint = hint !== undefined;
  if (!schema) return outcome;
  const { $schema, type, required, properties } = schema;
  const names = Object.fromEntries(Object.keys(properties).map((name) => [name, true]));
  return { ...outcome, schema: { $schema, type, required, names, modes: properties.mode?.enum } };
}

function wordsOf(line) {
  return (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^'(.*)'$/s, "$1"));
}

function assertValue(actual, expected, what) {
  if (expected instanceof RegExp) assert.match(JSON.stringify(actual) ?? "", expected, what);
  else assert.deepEqual(actual, expected, `${what} is ${JSON.stringify(actual)}`);
}

export const ERROR_KEYS = ["code", "details", "recoverable", "recovery"].map((it) => `error.${it}`);

/** `differs` maps a path to `[theirs, ours]`, as values or patterns. Gives the added keys. */
async function compareCall(sides, line, differs = {}) {
  const outcomes = await Promise.all(sides.map((side) => side.outcomeOf(wordsOf(line))));
  const [theirs, ours] = outcomes.map(comparable);
  for (const [path, expected] of Object.entries(differs)) {
    const values = outcomes.map((outcome) => valueAt(outcome, path));
    assert.notDeepEqual(values[0], values[1], `${line}: ${path} no longer differs`);
    values.forEach((value, at) =>
      assertValue(value, expected[at], `${line}: ${["their", "our"][at]} ${path}`)
    );
  }
  // A failure and a success have nothing more in common.
  if (differs.exit) return [];
  const { changed, added } = compare(theirs, ours, "", { changed: [], added: [] });
  const stated = (path) => Object.keys(differs).some((it) => `${path}.`.startsWith(`${it}.`));
  const shown = (path) =>
    [theirs, ours].map((it) => JSON.stringify(valueAt(it, path))?.slice(0, 300)).join(" became ");
  const unstated = changed.filter((path) => !stated(path)).map((it) => `${it}: ${shown(it)}`);
  const why = ours.error ? ` (${ours.error.message})` : "";
  assert.ok(unstated.length === 0, `${line}${why}\n  ${unstated.join("\n  ")}`);
  return added.filter((path) => !stated(path));
}

/**
 * A case has `calls`, each a command line or `[line, differs]`, and may have `files`, `screen` and
 * `scene`. `added` lists the keys and files that only `mauto` gives, with `*` for any part: nothing
 * else may be added, and each entry must turn up.
 */
export function differentialTest(name, { phones, added }, cases) {
  Deno.test(name, async (t) => {
    await using sides = await bothSides(phones);
    const seen = new Set();
    for (const [name, one] of Object.entries(cases)) {
      await t.step(name, async () => {
        for (const side of sides) await side.reset(one);
        const faults = [];
        for (const call of one.calls) {
          const paths = await compareCall(sides, ...[call].flat()).catch((error) => {
            faults.push(error.message);
            return [];
          });
          for (const path of paths) seen.add(path.replace(/\.\d+(?=\.|$)/g, ".*"));
        }
        assert.ok(faults.length === 0, faults.join("\n"));
      });
    }
    await t.step("the added keys are those listed", () => {
      const patternOf = (entry) =>
        new RegExp(`^${entry.split("*").map(RegExp.escape).join(".*")}$`);
      const entries = [...seen].map((path) => added.find((it) => patternOf(it).test(path)) ?? path);
      assert.deepEqual([...new Set(entries)].sort(), added.toSorted());
    });
  });
}
