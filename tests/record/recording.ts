/** Calls by name and arguments, and looking at what a recording left on disk. */
import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { jsonlSession } from "../support/jsonl.ts";

const BARE = ["name", "app", "url", "button", "direction", "type", "state", "paths", "value"];
const BARE_IN = {
  "permission grant": ["app", "name"],
  "permission revoke": ["app", "name"],
  "record start": ["name"],
};
const ALL_FLAGS = ["record finish", "swipe"];

/** Where each format's recording of that name is written. */
export const FILES = {
  scenario: (name) => `mobile-automator/scenarios/${name}.json`,
  flow: (name) => `.argent/flows/${name}.yaml`,
  maestro: (name) => `.maestro/${name}.yaml`,
};

function argvOf(verb, args = {}) {
  const bare = BARE_IN[verb] ?? (ALL_FLAGS.includes(verb) ? [] : BARE);
  const flags = Object.entries(args).filter(([key]) => !bare.includes(key))
    .map(([key, value]) => `--${key.replaceAll("_", "-")}${value === true ? "" : `=${value}`}`);
  return [...verb.split(" "), ...flags, "--", ...bare.flatMap((key) => args[key] ?? [])];
}

/** Use with `await using`. */
export function caller(box) {
  const session = jsonlSession(box);
  const call = (verb, args) => session.mauto(...argvOf(verb, args));
  return {
    call,
    async ok(verb, args) {
      const reply = await call(verb, args);
      assert.equal(reply.exit, 0, `${argvOf(verb, args).join(" ")}\n${JSON.stringify(reply)}`);
      assert.doesNotMatch(reply.hint ?? "", /Not recorded/, JSON.stringify(reply));
      return reply.data;
    },
    [Symbol.asyncDispose]: session[Symbol.asyncDispose],
  };
}

export async function pointOf(m, query) {
  return (await m.ok("find", query)).matches[0].center.join(",");
}

export async function filesHolding(folder, text) {
  const found = [];
  for await (const { name, isDirectory, isFile } of Deno.readDir(folder)) {
    const path = join(folder, name);
    if (isDirectory) found.push(...await filesHolding(path, text));
    if (isFile && (await Deno.readTextFile(path).catch(() => "")).includes(text)) found.push(path);
  }
  return found;
}
