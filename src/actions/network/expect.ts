/** Waiting for a request. That none was sent is a verdict only if it would have been seen. */
import { clock } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { LIMITS } from "../../core/limits.ts";
import { likeness } from "../../core/nearest.ts";
import { UrlGlob } from "../../network/glob.ts";
import { lineOf, type LogEntry, type RequestLog, shownBody } from "../../network/log.ts";
import { listed } from "../../network/watch.ts";
import { quoted } from "../../parsing/position.ts";
import type { ActionContext } from "../context.ts";
import { lastAction, warnWhile } from "../last_action.ts";
import { TIMEOUTS } from "../timeouts.ts";
import { NOT_REACHED } from "./doubts.ts";
import { type Caller, listen, type Listening, whyLate } from "./listen.ts";

export interface ExpectedRequest {
  glob: UrlGlob;
  method?: string;
  bodyContains?: string;
  /** Of its reply. */
  status?: number;
  /** Exactly so many. Without it, at least one. */
  count?: number;
  timeoutMs?: number;
  caller: Caller;
}

const MOST_NEAREST = 3;
const SHOWN_BODY = 120;

export async function expectRequest(
  context: ActionContext,
  expected: ExpectedRequest,
): Promise<{ requests: string[] }> {
  const { glob, count } = expected;
  const { traffic } = await listen(context, expected.caller);
  const watch = traffic.watches.at(-1)!;
  const listening = { traffic, watch };
  traffic.addGlob(watch, glob);
  const search = new Search(expected);
  await waitFor(context, listening, search);

  const { found } = search;
  const lines = found.map((it) => lineOf(it, watch.redactor));
  if (count === undefined && found.length > 0) return { requests: lines };
  const goal = `Expected ${describe(expected)}`;
  const sent = `${goal}, and ${found.length === 1 ? "1 was" : `${found.length} were`} sent`;
  if (count !== undefined && found.length > count) {
    throw new Failure("TEST_FAILED", `${sent}: ${listed(lines, "; ")}`, { hint: LOOK });
  }
  const refusal = found.length === 0 && watch.refusal(glob, `${goal}, but could not tell`);
  if (refusal) throw refusal;
  const late = found.length === 0 ? whyLate(context) : undefined;
  const doubt = late ?? search.doubt ?? whyUnseen(listening, expected, found);
  if (doubt) throw new Failure("TRAFFIC_UNSEEN", `${goal}, but could not tell, because ${doubt}`);
  if (found.length === count) {
    if (context.inTest && count > 0) warnOfLateRequest(context, watch.log, search);
    return { requests: lines };
  }

  const nearest = nearestTo(expected, watch.log.entries.filter((it) => !found.includes(it)))
    .map((entry) => {
      const body = expected.bodyContains && shownBody(entry, "request", watch.redactor, SHOWN_BODY);
      return lineOf(entry, watch.redactor) + (body ? ` with ${body}` : "");
    });
  const others = nearest.length > 0 ? `. The nearest: ${nearest.join("; ")}` : "";
  const none = expected.status ? "none did" : "none was sent";
  const message = (found.length === 0 ? `${goal}, and ${none}` : sent) + others;
  throw new Failure("TEST_FAILED", message, { hint: LOOK, details: { nearest } });
}

const LOOK = "Compare with `mauto network log`.";

function describe({ glob, method, bodyContains, status, count }: ExpectedRequest): string {
  const amount = count === undefined ? "a" : count || "no";
  const what = [amount, method, (count ?? 1) > 1 ? "requests" : "request"].filter(Boolean).join(
    " ",
  );
  const body = bodyContains ? ` with ${quoted(bodyContains)}` : "";
  return `${what} to ${glob.source}${body}${status ? ` that got ${status}` : ""}`;
}

/** An app that sends twice does so at once, or on the reply, as after a failure. */
function countStandsAt(found: LogEntry[], actedAt: number): number {
  const replies = found.map(({ at, answeredAt = Infinity }) =>
    Math.min(answeredAt, at + TIMEOUTS.responseMs)
  );
  return Math.max(actedAt, ...replies) + TIMEOUTS.quietMs;
}

/** By what it counts, the search of a test's latest count. */
const latestCounts = () => new Map<string, Search>();

/**
 * A test may go on to check what shows during a slow request, so its step does not wait for the
 * reply. A request that follows the reply, before the next action, gives that step a warning, unless
 * a later step counts it.
 */
function warnOfLateRequest(context: ActionContext, log: RequestLog, search: Search): void {
  const { device, report } = context;
  const [last, counted] = [lastAction(device), search.found];
  const { glob: { source }, method, bodyContains, status } = search.expected;
  const searches = device.state.get(latestCounts);
  const key = JSON.stringify([source, method, bodyContains, status]);
  searches.set(key, search);
  const standsAt = () => countStandsAt(counted, last.at);
  if (clock.now() >= standsAt()) return;
  const warning = `one more request to ${source} was sent after the count`;
  const isLatest = () => searches.get(key) === search;
  const isExceeded = () =>
    isLatest() &&
    search.update(log.entries).filter(({ at }) => at <= standsAt()).length > counted.length;
  warnWhile(context, () => isExceeded() ? warning : undefined);
  (last.beforeTestEnds ??= []).push(async (device) => {
    while (isLatest() && clock.now() < standsAt() && !isExceeded()) {
      await device.sleep(TIMEOUTS.requestPollMs);
    }
    report.warnings = report.warnings.filter((it) => it !== warning);
    if (isExceeded()) report.warnings.push(warning);
  });
}

async function waitFor({ device, inTest }: ActionContext, { watch }: Listening, search: Search) {
  const { glob, count, timeoutMs } = search.expected;
  const actedAt = lastAction(device).at;
  const deadline = count === 0 && timeoutMs === undefined
    ? actedAt + TIMEOUTS.responseMs
    : clock.now() + (timeoutMs ?? TIMEOUTS.responseMs);
  // A test does not wait here for the reply: see `warnOfLateRequest`.
  const endOfWait = (found: LogEntry[]) =>
    inTest ? Math.max(actedAt, found.at(-1)!.at) + TIMEOUTS.quietMs : countStandsAt(found, actedAt);
  while (true) {
    const found = search.update(watch.log.entries);
    const now = clock.now();
    if (found.length > (count ?? 0)) return;
    const isMet = found.length > 0 && found.length === count;
    const until = isMet ? endOfWait(found) : deadline;
    const isOpen = search.undecided && search.undecided.at <= until;
    if (!isOpen && (now >= until || (glob.namesHost && watch.refusal(glob, "")))) return;
    await device.sleep(Math.min(TIMEOUTS.requestPollMs, isOpen ? Infinity : until - now));
  }
}

/** Judges each entry once, as soon as its body has arrived. */
class Search {
  found: LogEntry[] = [];
  /** The first match that may yet turn out not to have been sent. */
  undecided?: LogEntry;
  readonly #matches: LogEntry[] = [];
  readonly #judged = new WeakSet<LogEntry>();
  #unreadBody?: LogEntry;
  #isWaiting = false;

  constructor(readonly expected: ExpectedRequest) {}

  get doubt(): string | undefined {
    const isOpen = (it: LogEntry) => it.status === undefined && !it.hasEnded;
    if (this.expected.status && this.#matches.some(isOpen)) return "a request has had no reply yet";
    if (!this.#unreadBody && !this.#isWaiting) return undefined;
    return `a request's body is incomplete, or longer than the ${LIMITS.loggedBodyBytes.max} bytes that are kept`;
  }

  update(entries: LogEntry[]): LogEntry[] {
    const { bodyContains, status } = this.expected;
    this.#isWaiting = false;
    for (const entry of entries.filter((it) => !this.#judged.has(it))) {
      const isAddressed = hasAddress(this.expected, entry);
      const body = entry.bodies.request;
      if (isAddressed && bodyContains && !body) {
        this.#isWaiting = true;
        continue;
      }
      this.#judged.add(entry);
      if (!isAddressed) continue;
      if (!bodyContains || holds(body!, bodyContains)) this.#matches.push(entry);
      else if (!body!.whole) this.#unreadBody = entry;
    }
    const decided = this.#matches.filter(({ offline, status, note, at }) =>
      !offline || status || note || clock.now() - at > TIMEOUTS.unsentMs
    );
    this.undecided = this.#matches.find((it) => !decided.includes(it));
    return this.found = decided.filter((it) => !it.isUnsent && (!status || it.status === status));
  }
}

function hasAddress({ glob, method }: ExpectedRequest, entry: LogEntry): boolean {
  if (entry.method === "CONNECT" || entry.upgrade) return false;
  return (method ? method === entry.method : !entry.isPreflight) && glob.matches(entry);
}

/** Also as a form's value, or as a JSON string with escapes. */
function holds(
  { bytes, type = "" }: { bytes: Uint8Array; type?: string },
  wanted: string,
): boolean {
  const text = new TextDecoder().decode(bytes);
  if (text.includes(wanted)) return true;
  const plain = /x-www-form-urlencoded/i.test(type)
    ? [...new URLSearchParams(text)].map((field) => field.join("=")).join("&")
    : text.replace(/\\(u[\da-fA-F]{4}|["\\/nt])/g, (escape) => JSON.parse(`"${escape}"`));
  return plain.includes(wanted);
}

const MAYBE_ANOTHERS = "the requests that reached mauto may all be another app's; " +
  "name the host in the glob, or first expect a request that the app does send";

function whyUnseen(
  { traffic, watch }: Listening,
  { glob, count }: ExpectedRequest,
  found: LogEntry[],
) {
  if (watch.log.dropped > 0) {
    return `the log keeps only the last ${LIMITS.loggedRequests.max} requests; ` +
      "put `network clear` before the steps that send it";
  }
  // Other apps use the proxy too. A match shows which host is the app's.
  const own = found.length > 0 ? new UrlGlob(`${new URL(found[0].url).origin}/**`) : glob;
  const unseen = traffic.whyUnseen(watch, own);
  if (unseen) return unseen;
  if (!traffic.isReached(watch, own)) return NOT_REACHED;
  // A failure lists the nearest requests, so its reader sees whose they are. A pass shows nothing.
  return count === 0 && !traffic.hasHeardApp(watch, own) ? MAYBE_ANOTHERS : undefined;
}

function nearestTo(expected: ExpectedRequest, entries: LogEntry[]): LogEntry[] {
  const { glob, method } = expected;
  const wanted = glob.source.replace(/^[^/]*:\/\/[^/]*|\*/g, "");
  const latest = new Map(
    entries.filter((it) => !it.isPreflight).map((it) => [`${it.method} ${it.url}`, it]),
  );
  const scoreOf = (entry: LogEntry) =>
    (glob.matches(entry) ? 2 : likeness(wanted, new URL(entry.url).pathname)) +
    (entry.method === method ? 0.1 : 0);
  return [...latest.values()].map((entry) => ({ entry, score: scoreOf(entry) }))
    .sort((a, b) => b.score - a.score).slice(0, MOST_NEAREST).map(({ entry }) => entry);
}
