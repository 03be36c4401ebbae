import * as z from "zod";
import { poll, readSoon } from "../../actions/poll.ts";
import { describeSelector, finderFor, hasSelector, selectorOf } from "../../actions/selector.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { nearest } from "../../core/nearest.ts";
import { dirname, relative, resolve, stem } from "../../core/path.ts";
import type { Element, Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { withDevice } from "../../device/lease.ts";
import { sourceAt } from "../../formats/compile.ts";
import {
  type Binding,
  type BoundLocator,
  gistOf,
  keyFor,
  type Proof,
  readBindings,
  updateBindings,
} from "../../formats/scenario/bindings.ts";
import {
  bindingFor,
  describeLocator,
  findBound,
  nodesBy,
} from "../../formats/scenario/locators.ts";
import { RunNotes } from "../../formats/scenario/paused.ts";
import {
  parseScenario,
  type ScenarioFile,
  type Use,
  usesOf,
} from "../../formats/scenario/scenario.ts";
import { fillsIn, namesIn } from "../../formats/scenario/variables.ts";
import type { Context } from "../../runner/context.ts";
import { ScreenshotQueue } from "../../runner/evidence.ts";
import { runAloneHint, screenIsGone } from "../../runner/waiting_screen.ts";
import { lastingId } from "../../screen/lasting_id.ts";
import { findAll, type Query } from "../../screen/query.ts";
import { nameOf, quote, tidy } from "../../screen/text.ts";
import { deepName, describe, isField, ownerOf } from "../../screen/tree.ts";
import { DEVICE_ARGS, rejected, withDriverFlag } from "../arguments.ts";
import { checkSelector, SELECTOR_ALIASES, SELECTOR_ARGS } from "../device/selector.ts";
import { definePlainVerb, type Verb } from "../verb.ts";

const BIND = z.strictObject({
  file: z.string().min(1).describe("The scenario"),
  description: z.string().min(1).optional().describe("A target or element_description in it"),
  ...SELECTOR_ARGS,
  step: z.string().min(1).optional().describe("Bind it only in the step or assertion with this id"),
  accept: z.boolean().optional().describe(
    "Accept the element that the last run used when the binding drifted",
  ),
  assertion: z.string().min(1).optional().describe(
    "Bind this assertion, to an element or an image",
  ),
  image: z.boolean().optional().describe("With --assertion: the screen must look as it does now"),
  device: DEVICE_ARGS.device.describe("The device (default: the one that the run stopped on)"),
  driver: DEVICE_ARGS.driver,
});

type BindArgs = z.output<typeof BIND>;

interface Call {
  args: BindArgs;
  context: Context;
  file: ScenarioFile;
  notes: RunNotes;
}

const WAIT_MS = 1500;

function checkBind(args: BindArgs): void {
  const { description, assertion, accept, image } = args;
  checkSelector(bind, args);
  if ((description === undefined) === (assertion === undefined)) {
    throw rejected(bind, "description", "give a description or --assertion, and not both");
  }
  if (image && !assertion) throw rejected(bind, "image", "--image is for --assertion");
  if (accept && assertion) throw rejected(bind, "accept", "--accept is for a description");
  if (hasSelector(args) === (accept || image || false)) {
    const other = assertion ? "--image" : "--accept";
    throw rejected(bind, "ref", `give either an element, by --ref, --id or --text, or ${other}`);
  }
}

function unknown(field: string, name: string, known: string[], { shownAs }: ScenarioFile): Failure {
  const near = nearest(name, known);
  return new Failure("ACTION_REJECTED", `Cannot bind: ${shownAs} has no ${field} ${quote(name)}`, {
    hint: near ? `Did you mean ${quote(near)}?` : "Give it exactly as the scenario has it.",
    details: { field, allowed: [...new Set(known)].slice(0, 30) },
  });
}

async function onDevice<T>({ args, context, notes }: Call, work: (device: Device) => Promise<T>) {
  const id = args.device ?? (await notes.paused())?.device;
  const choice = await context.host.devices.choose(context, { id });
  const trace = context.host.traces.begin("bind");
  try {
    return await withDevice(context, choice, { access: "read", trace }, work);
  } finally {
    trace.end("ok");
  }
}

function findNow(device: Device, args: BindArgs): Promise<{ screen: Screen; node: ScreenNode }> {
  const finder = finderFor(device, selectorOf(args));
  const wait = {
    goal: `bind to ${describeSelector(selectorOf(args))}`,
    timeoutMs: args.wait_ms ?? WAIT_MS,
  };
  return poll(device, wait, (screen) => {
    const seen = finder(screen);
    return "found" in seen ? { found: { screen, node: seen.found } } : seen;
  });
}

function queryOf(args: BindArgs, { host }: Context): Query {
  const { ref: _ref, ...query } = selectorOf(args);
  if (!host.secrets.holds(Object.values(query).join("\n"))) return query;
  throw rejected(
    bind,
    "text",
    "the flags contain a secret, and bindings are meant to be committed",
  );
}

/**
 * Bound again to the same text element, which says something else: its text is one that varies,
 * unless the caller has named it by its new wording.
 */
function hasVaried({ args, file }: Call, key: string, screen: Screen, node: ScreenNode): boolean {
  const { targets } = readBindings(file.path);
  if (args.text !== undefined || !Object.hasOwn(targets, key)) return false;
  const { nodes, ambiguity } = findBound(screen, targets[key], args.description);
  return ambiguity !== undefined && nodes.length === 1 && nodes[0] === node;
}

/** The caller's query as the first way. Undefined if a replay could not go by it. */
function withQuery(
  query: Query,
  { screen, node }: Element,
  others: Binding | undefined,
  read: boolean,
): Binding | undefined {
  const way: Query = JSON.parse(JSON.stringify(query));
  const found = nodesBy(screen, way);
  if (found.length !== 1 || ownerOf(screen, found[0]) !== ownerOf(screen, node)) return;
  const isByText = (way.text ?? way.label) !== undefined;
  // What is captured or compared must not be found by what it says today.
  if (read && way.text !== undefined && !isField(node) && way.match !== "regex") return;
  // With an id to fall back on, "Saved" would be satisfied by "Failed".
  if (isByText || found[0] !== node) return { ways: [way] };
  const isOther = (it: BoundLocator) => describeLocator(it) !== describeLocator(way);
  return { ...others, ways: [way, ...others?.ways.filter(isOther) ?? []] };
}

async function bindToElement(
  call: Call,
  key: string,
  uses: Use[],
): Promise<Binding & { element?: string }> {
  const { args, context } = call;
  const asGiven = () => ({ ways: [queryOf(args, context)] });
  // What is to be absent, or counted, is whatever the query matches, now or later.
  const loose = !args.ref && uses.some((use) => use.loose);
  return await onDevice(call, async (device) => {
    const found = await findNow(device, loose ? { wait_ms: 0, ...args } : args).catch((error) => {
      if (!loose || !hasCode(error, "NODE_NOT_FOUND", "AMBIGUOUS_MATCH")) throw error;
    });
    if (!found) return asGiven();
    const { screen, node } = found;
    const element = describe(screen, node);
    const read = uses.some((use) => use.read) || hasVaried(call, key, screen, node);
    const isPattern = args.match === "contains" || args.match === "regex";
    if (uses.some((use) => use.counted) || (isPattern && !read)) {
      if (!args.ref) return { ...asGiven(), element };
      const id = lastingId(found);
      if (id) return { ways: [{ id }], element };
      throw rejected(
        bind,
        "ref",
        "the scenario counts these elements, so give an --id or --text that matches them all",
      );
    }
    const binding = bindingFor(screen, node, {
      read,
      within: args.within,
      isSecret: (it) => device.secrets.holds(it),
    });
    const given = args.ref ? undefined : withQuery(queryOf(args, context), found, binding, read);
    if (given ?? binding) return { ...given ?? binding!, element };
    if (!args.ref && !(read && args.text && !isPattern)) return { ...asGiven(), element };
    throw new Failure(
      "ACTION_REJECTED",
      `Cannot bind to ${element}: it has no stable id, text or neighbour to find it by`,
      {
        hint: "Give it an id in the app, or bind with flags such as --role text --nth 2.",
      },
    );
  });
}

async function bindDescription(call: Call, description: string) {
  const { args: { step, accept }, file, notes } = call;
  const all = usesOf(file);
  const named = all.filter((use) => fillsIn(use.description, description));
  if (named.length === 0) {
    throw unknown(
      "description",
      description,
      all.map((it) => it.description),
      file,
    );
  }
  if (namesIn(description).length > 0) {
    const why = "a run fills its variables in first, so give it with their values, as the run does";
    throw rejected(bind, "description", why);
  }
  const uses = named.filter(({ id }) => id === (step ?? id));
  if (uses.length === 0) throw unknown("step", step!, named.map(({ id }) => id), file);

  const key = keyFor(description, step);
  const drift = new Map(Object.entries(notes.drift));
  const made: (Binding & { element?: string }) | undefined = accept
    ? drift.get(key)
    : await bindToElement(call, key, uses);
  if (!made) {
    throw rejected(bind, "accept", `the last run reported no drift for ${quote(description)}`);
  }
  const { element, ...binding } = made;
  const path = await updateBindings(file.path, (bindings) => {
    bindings.targets = { ...bindings.targets, [key]: binding };
  });
  if (drift.delete(key)) await notes.saveDrift(Object.fromEntries(drift));
  return {
    path,
    data: { bound: key, element: element ?? (accept ? undefined : null), ...binding },
  };
}

/** By its text where it has one: an id such as `title` would prove any screen. */
async function elementProof({ args, context }: Call, device: Device): Promise<Query> {
  if (!args.ref) {
    const query = queryOf(args, context);
    await findNow(device, { ...args, nth: args.nth ?? 0 });
    return query;
  }
  const { screen, node } = await findNow(device, args);
  const text = tidy(node.role === "textfield" ? nameOf(node) : deepName(screen, node));
  const query = text && !node.password ? { text } : { id: lastingId({ screen, node }) ?? "" };
  if (findAll(screen, query).length > 0) return queryOf({ file: args.file, ...query }, context);
  throw rejected(bind, "ref", `${describe(screen, node)} has no text or id to check for`);
}

async function imageProof({ file, notes }: Call, device: Device, id: string): Promise<string> {
  const paused = await notes.paused();
  if (paused?.displacedBy) throw screenIsGone(`bind ${id} to this screen`, file.shownAs, paused);
  const image = `${stem(file.path)}.${id}.png`;
  // The tree tells the camera what to paint over.
  await readSoon(device);
  const screenshots = new ScreenshotQueue(dirname(file.path));
  screenshots.save(device, resolve(screenshots.folder, image));
  await screenshots.written();
  if (screenshots.missing.size === 0) return image;
  throw new Failure("FILE_SYSTEM", `Cannot bind ${id}: ${image} could not be taken or saved`, {
    hint: `To see why: mauto screenshot ${id}.png`,
  });
}

async function bindAssertion(call: Call, id: string) {
  const { args, file } = call;
  const { assertions } = file.scenario;
  const assertion = assertions.find((it) => it.id === id);
  if (!assertion) throw unknown("assertion", id, assertions.map((it) => it.id), file);
  const by = await onDevice(
    call,
    async (device): Promise<Omit<Proof, "of">> =>
      args.image
        ? { image: await imageProof(call, device, id) }
        : { shows: await elementProof(call, device) },
  );
  const proof = { of: gistOf(assertion), description: assertion.description, ...by };
  const path = await updateBindings(file.path, (bindings) => {
    bindings.assertions = { ...bindings.assertions, [id]: proof };
  });
  return { path, data: { bound: id, ...by } };
}

export const bind: Verb = definePlainVerb({
  name: "bind",
  summary: "Save which element a scenario's description means, or what proves an assertion",
  examples: [
    'mauto bind login.json "product price" --ref e12',
    'mauto bind login.json "product price" --accept',
    "mauto bind login.json --assertion paid --text Receipt",
    "mauto bind login.json --assertion looks_right --image",
  ],
  args: BIND,
  positionals: ["file", "description"],
  aliases: SELECTOR_ALIASES,
  effect: "writes",
  step: false,
  async run(args, caller) {
    checkBind(args);
    const context = withDriverFlag(caller, args.driver);
    const { cwd, workspace } = context;
    const file = await parseScenario(sourceAt(resolve(cwd, args.file), cwd));
    const call = { args, context, file, notes: await RunNotes.of(workspace, file) };
    const { path, data } = args.assertion
      ? await bindAssertion(call, args.assertion)
      : await bindDescription(call, args.description!);
    const paused = await call.notes.paused();
    const next = paused?.displacedBy ? runAloneHint(file.shownAs) : paused?.resume;
    return {
      data: { ...data, file: relative(cwd, path) },
      hint: next ?? "Commit the bindings file with the scenario.",
    };
  },
});
