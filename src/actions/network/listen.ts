/** Opening the ways by which a device's requests reach the rules, and closing them with the test. */
import { clock } from "../../core/clock.ts";
import type { Env } from "../../core/driver.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { resolve } from "../../core/path.ts";
import { isLoopback } from "../../core/traffic.ts";
import type { Device } from "../../device/device.ts";
import { isSecretName, MASK } from "../../device/secrets.ts";
import { authorityFiles } from "../../network/authority.ts";
import { UrlGlob } from "../../network/glob.ts";
import { Recording } from "../../network/recording.ts";
import { Redactor } from "../../network/redact.ts";
import { Traffic } from "../../network/traffic.ts";
import { Watch } from "../../network/watch.ts";
import { readSource } from "../../parsing/text.ts";
import { textIfPresent } from "../../workspace/files.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { cleanUpLater, cleanUpNow, currentScope, type Scope } from "../clean_up.ts";
import type { ActionContext } from "../context.ts";
import { type LastAction, lastAction } from "../last_action.ts";
import { TIMEOUTS } from "../timeouts.ts";
import { doubtsOf, problemIn } from "./doubts.ts";
import { networkState } from "./state.ts";

/** Where the certificates come from. */
export interface Caller {
  workspace: Workspace;
  env: Env;
  cwd: string;
}

export interface Listening {
  traffic: Traffic;
  watch: Watch;
}

const RULES = "the network rules";
const ROUTE = "the route of the app's requests";
const LATE = "mauto began to listen only after the app had acted";
const servedTitle = (port: number) => `port ${port}`;

const listeningOf = () => ({
  traffic: new Traffic(),
  watches: new WeakMap<Scope, Watch>(),
  /** The authority's file, as it was when the signer was made. */
  authority: undefined as string | undefined,
  routing: undefined as Promise<void> | undefined,
  /** Outside a test: the last action before listening began. */
  unheard: undefined as LastAction | undefined,
});

/** The watch of the running test or of the session, which ends with it. It opens no way in. */
export function currentWatch({ device, inTest }: ActionContext): Listening {
  const { traffic, watches } = device.state.get(listeningOf);
  const scope = currentScope(device);
  const known = watches.get(scope);
  if (known) return { traffic, watch: known };
  const { secrets } = device;
  const maskText = (text: string) => secrets.maskText(text);
  const watch = new Watch(new Redactor({ mask: MASK, maskText, isSecretName }));
  watches.set(scope, watch);
  // A test that is paused for its agent keeps its place, and so its log.
  traffic.watches.splice(inTest ? Infinity : 0, 0, watch);
  device.state.get(networkState).isUsed = true;
  cleanUpLater(device, {
    title: RULES,
    warnings: () => doubtsOf(traffic, watch),
    problem: () => problemIn(traffic, watch),
    async undo(device) {
      await awaitRecordings(device, watch);
      watches.delete(scope);
      traffic.watches = traffic.watches.filter((it) => it !== watch);
      await saveRecordings(watch);
    },
  });
  return { traffic, watch };
}

/** The response to the last step's request may be on its way. */
export async function awaitRecordings(device: Device, { rules }: Pick<Watch, "rules">) {
  const isWaiting = () => rules.some((it) => it instanceof Recording && it.open > 0);
  const deadline = clock.now() + TIMEOUTS.quietMs;
  while (isWaiting() && clock.now() < deadline) await device.sleep(TIMEOUTS.requestPollMs);
}

/** A file that cannot be written is reported once, and not tried again before each later test. */
export async function saveRecordings(watch: Watch): Promise<void> {
  const recordings = watch.rules.filter((it) => it instanceof Recording);
  watch.rules = watch.rules.filter((it) => !(it instanceof Recording));
  await Promise.all(recordings.map((it) => it.save()));
}

/** From now on the device's requests reach the rules. With `network serve` they do already. */
export async function listen(context: ActionContext, caller: Caller): Promise<Listening> {
  const { device, inTest } = context;
  const state = device.state.get(listeningOf);
  const { traffic, watch } = currentWatch(context);
  needWayIn(device);
  if (!traffic.route && traffic.served.size === 0) {
    if (inTest) watch.gap ??= LATE;
    else state.unheard = lastAction(device);
    await route(device, traffic);
  }
  await loadCertificates(device, caller);
  return { traffic, watch };
}

/** Whether the phone reaches a port of ours through adb, which airplane mode does not cut. */
export function isReversed(device: Device): boolean {
  const { route, served } = device.state.get(listeningOf).traffic;
  return route === "proxy" || (served.size > 0 && device.can("sharePort"));
}

/** Outside a test, what counts is whether the last action was heard. */
export function whyLate({ device, inTest }: ActionContext): string | undefined {
  return !inTest && device.state.get(listeningOf).unheard === lastAction(device) ? LATE : undefined;
}

/** Refuses a device that cannot send us its requests, unless `network serve` stands in for it. */
export function needWayIn(device: Device): void {
  if (device.can("routeTraffic") || device.state.get(listeningOf).traffic.served.size > 0) return;
  const { info } = device;
  const hint = "Point the app's API address at `mauto network serve --upstream URL --port N`.";
  const message = `Cannot see the requests of ${info.id} (${info.platform}) directly. ${hint}`;
  throw new Failure("ACTION_UNSUPPORTED", message, {
    hint,
    details: { capability: "routeTraffic" },
  });
}

/** `network log` and `network expect` may run side by side, and must not both set a proxy. */
function route(device: Device, traffic: Traffic): Promise<void> {
  const state = device.state.get(listeningOf);
  cleanUpLater(device, {
    title: ROUTE,
    async undo(device) {
      await awaitRecordings(device, traffic);
      traffic.route = undefined;
      await device.send("routeTraffic", {});
    },
  });
  return state.routing ??= device.send("routeTraffic", { sink: traffic })
    .then((way) => void (traffic.route = way))
    .finally(() => state.routing = undefined);
}

async function loadCertificates(device: Device, { workspace, env, cwd }: Caller): Promise<void> {
  const state = device.state.get(listeningOf);
  const { traffic } = state;
  const extra = env.NODE_EXTRA_CA_CERTS;
  if (traffic.route === "browser" && traffic.served.size === 0) return;
  traffic.trusted = extra ? readSource(resolve(cwd, extra), extra) : undefined;
  if (traffic.route !== "proxy") return;
  const authority = textIfPresent(authorityFiles(workspace).secret);
  if (authority === state.authority) return;
  traffic.signer = authority === undefined
    ? undefined
    : await (await import("../../network/certificates.ts")).signerOf(workspace);
  state.authority = authority;
}

/** What one of a test's steps will want of the network. */
export interface NetworkUse {
  glob?: string;
  serves?: boolean;
}

export interface TestStart {
  uses: NetworkUse[];
  caller: Caller;
  /** It runs after a test has failed, and may want to see that test's requests. */
  isHook?: boolean;
}

/** Before a test's first step, since `network expect` asks about all that the test has caused. */
export async function beginNetwork(
  context: ActionContext,
  { uses, caller, isHook }: TestStart,
): Promise<void> {
  const { device } = context;
  const { traffic, watch } = currentWatch(context);
  if (isHook) watch.log = traffic.watches.at(-2)?.log ?? watch.log;
  const needsRoute = uses.length > 0 && !uses.some(({ serves }) => serves);
  if (needsRoute && !traffic.route && traffic.served.size === 0 && device.can("routeTraffic")) {
    // Its steps may be meant for another device. One that does run meets the refusal again.
    await route(device, traffic).catch((error) => {
      if (!hasCode(error, "ACTION_UNSUPPORTED")) throw error;
    });
  }
  await loadCertificates(device, caller);
  for (const { glob } of uses) if (glob) traffic.addGlob(watch, new UrlGlob(glob));
}

export async function serveNetwork(
  context: ActionContext,
  { upstream, port: wanted, caller }: { upstream: URL; port?: number; caller: Caller },
): Promise<{ port: number }> {
  const { device } = context;
  const { traffic } = currentWatch(context);
  for (const [port, served] of traffic.served) {
    if ((wanted ?? port) === port && served.href === upstream.href) return { port };
  }
  if (isLoopback(upstream.hostname) && Number(upstream.port) === wanted) {
    throw new Failure(
      "ACTION_REJECTED",
      `Cannot serve on port ${wanted}: --upstream uses that port`,
      {
        hint: "Give --port the port that the app calls, and --upstream the real server.",
        details: { field: "port" },
      },
    );
  }
  if (wanted) await cleanUpNow(device, [servedTitle(wanted)]);
  const { serveUpstream } = await import("../../network/serve.ts");
  const { port, close } = await serveUpstream(traffic, upstream, wanted);
  traffic.served.set(port, upstream);
  // A browser and a simulator are on this machine's network already.
  const isApart = device.can("sharePort");
  cleanUpLater(device, {
    title: servedTitle(port),
    async undo(device) {
      await awaitRecordings(device, traffic);
      if (traffic.served.delete(port)) close();
      if (isApart) await device.send("sharePort", { port, on: false });
    },
  });
  try {
    await loadCertificates(device, caller);
    if (isApart) await device.send("sharePort", { port, on: true });
  } catch (error) {
    await cleanUpNow(device, [servedTitle(port)]).catch(() => {});
    throw error;
  }
  return { port };
}

/** Closes the ways in that this test or session opened. */
export async function stopListening(device: Device): Promise<void> {
  const { served } = device.state.get(listeningOf).traffic;
  await cleanUpNow(device, [RULES, ROUTE, ...[...served.keys()].map(servedTitle)]);
}
