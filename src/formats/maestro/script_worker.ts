/** The thread in which one flow's scripts run, in QuickJS. They reach only what is lent here. */
import variant from "@jitl/quickjs-singlefile-browser-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from "quickjs-emscripten-core";
import { messageOf } from "../../core/failure.ts";
import { LIMITS } from "../../core/limits.ts";
import { shorten } from "../../core/shorten.ts";
import { fake } from "./script/faker.ts";
import { localize } from "./script/locale.ts";
import { PRELUDE } from "./script/prelude.ts";
import { HEADER_BYTES, type Job, type Notice, type Outcome, WORD } from "./script/protocol.ts";

const PAGE_BYTES = 65_536;
/** The interpreter's own data and stack, and the least that it starts with. */
const OWN_BYTES = 6 * 1024 * 1024;
const FIRST_PAGES = 256;
const STACK_BYTES = 200 * 1024;
const LOG = { lines: 100, length: 2000 };

const port = self as unknown as {
  postMessage(notice: Notice): void;
  onmessage(event: MessageEvent<Job>): void;
};

/** QuickJS cannot measure its allocations in WebAssembly, so the memory itself is bounded. */
class BoundedMemory extends WebAssembly.Memory {
  exhausted = false;

  override grow(pages: number): number {
    this.exhausted = true;
    const before = super.grow(pages);
    this.exhausted = false;
    return before;
  }
}

const memory = new BoundedMemory({
  initial: FIRST_PAGES,
  maximum: (LIMITS.scriptBytes.max + OWN_BYTES) / PAGE_BYTES,
});
const quickjs = await newQuickJSWASMModuleFromVariant(
  newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory: memory }),
);
const vm = quickjs.newContext();
let words: Int32Array = new Int32Array(HEADER_BYTES / 4);
let log: string[] = [];
vm.runtime.setMaxStackSize(STACK_BYTES);
vm.runtime.setInterruptHandler(() => Atomics.load(words, WORD.stop) === 1);

function request(request: string): string {
  Atomics.store(words, WORD.answered, 0);
  port.postMessage({ kind: "http", request });
  if (Atomics.load(words, WORD.stop) === 0) Atomics.wait(words, WORD.answered, 0);
  const answer = new Uint8Array(words.buffer, HEADER_BYTES, Atomics.load(words, WORD.length));
  return new TextDecoder().decode(answer.slice());
}

function print(line: string): string {
  log = [...log.slice(1 - LOG.lines), shorten(line, LOG.length)];
  return "";
}

/** Takes the arguments as JSON, and gives the value or the error as JSON. */
function overJson<Args extends unknown[]>(service: (...args: Args) => unknown) {
  return (json: string): string => {
    try {
      return JSON.stringify({ value: service(...JSON.parse(json) as Args) });
    } catch (error) {
      return JSON.stringify({ error: messageOf(error) });
    }
  };
}

const services = [request, print, overJson(fake), overJson(localize)].map((service) =>
  vm.newFunction(service.name, (text) => vm.newString(service(vm.getString(text))))
);
const ready = vm.callFunction(vm.evalCode(PRELUDE).unwrap(), vm.undefined, services).unwrap();
/** A direct `eval` gives the value of the last statement, and keeps declarations to itself. */
const evaluate = vm.evalCode(`(function () { "use strict"; return eval(arguments[0]); })`).unwrap();
/** Maestro writes an array with its brackets, so `[]` and `[0]` are true in a condition. */
const toText = vm.evalCode(`((text, json, isArray) => (value) =>
  json(isArray(value) ? "[" + value.join(", ") + "]" : text(value))
)(String, JSON.stringify, Array.isArray)`).unwrap();
/** It calls no getter, and looks into no array, whose entries have no names. */
const listOutput = vm.evalCode(`((json, entries, propertiesOf, isArray) => {
  const fieldsOf = (it) => Object(it) !== it || isArray(it)
    ? []
    : entries(propertiesOf(it)).map(([name, { value }]) => [name, value]);
  return () => json(fieldsOf(output)
    .flatMap((field) => [field, ...fieldsOf(field[1])])
    .filter(([, value]) => typeof value === "string" && value.length < 5000));
})(JSON.stringify, Object.entries, Object.getOwnPropertyDescriptors, Array.isArray)`).unwrap();

class Thrown extends Error {
  constructor(readonly value: unknown) {
    super();
  }
}

function call(fn: QuickJSHandle, argument: QuickJSHandle): QuickJSHandle {
  const result = argument.consume((it) => vm.callFunction(fn, vm.undefined, it));
  if (result.error) throw new Thrown(result.error.consume(vm.dump));
  return result.value;
}

/** An `async` function goes on after the script's end, and what it throws is kept in its promise. */
function finishPromises(value: QuickJSHandle): void {
  const jobs = vm.runtime.executePendingJobs();
  if (jobs.error) throw new Thrown(jobs.error.consume(vm.dump));
  const state = vm.getPromiseState(value);
  if (state.type === "rejected") throw new Thrown(state.error.consume(vm.dump));
  if (state.type === "fulfilled" && !state.notAPromise) state.value.dispose();
}

function run({ code, wantsValue, variables, maestro }: Job): Outcome {
  memory.exhausted = false;
  try {
    call(ready, vm.newString(JSON.stringify({ variables, maestro }))).dispose();
    const value = call(evaluate, vm.newString(code));
    finishPromises(value);
    if (wantsValue) {
      return {
        kind: "value",
        text: JSON.parse(call(toText, value).consume((it) => vm.getString(it))),
      };
    }
    value.dispose();
    return { kind: "value", text: "" };
  } catch (error) {
    if (memory.exhausted) return { kind: "out_of_memory" };
    if (error instanceof Thrown) return outcomeOf(error.value);
    return { kind: "thrown", message: String(error), broken: true };
  }
}

function outcomeOf(thrown: unknown): Outcome {
  const { name, message, stack } = Object(thrown) as Record<string, unknown>;
  if (name === "InternalError" && /out of memory|string too long/.test(String(message))) {
    return { kind: "out_of_memory" };
  }
  const text = message === undefined ? JSON.stringify(thrown) : `${name ?? "Error"}: ${message}`;
  const line = Number(/<input>:(\d+)/.exec(String(stack))?.[1]) || undefined;
  return { kind: "thrown", message: shorten(String(text), LOG.length), line };
}

/** A script may have replaced `output`, or broken the interpreter. */
function outputTexts(): [name: string, text: string][] {
  try {
    return JSON.parse(call(listOutput, vm.newString("")).consume((it) => vm.getString(it)));
  } catch {
    return [];
  }
}

port.onmessage = ({ data: job }) => {
  words = new Int32Array(job.shared, 0, HEADER_BYTES / 4);
  log = [];
  port.postMessage({ kind: "done", outcome: run(job), log, output: outputTexts() });
};
port.postMessage({ kind: "ready" });
