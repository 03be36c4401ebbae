/** One request under the rules: who answers it, and what the log and the recordings keep of it. */
import { clock, sleep } from "../core/clock.ts";
import { LIMITS } from "../core/limits.ts";
import type { Answer, Body, Exchange, Header, HttpRequest } from "../core/traffic.ts";
import type { TimedEntry } from "./har.ts";
import { type LogEntry, nameOf, preflightMethod, type RequestLog } from "./log.ts";
import { Recording } from "./recording.ts";
import { Replay } from "./replay.ts";
import type { Rule } from "./rule.ts";
import { allowingOrigin, preflightAnswer, Stub } from "./stub.ts";
import type { Watch } from "./watch.ts";

const EMPTY: Body = { bytes: new Uint8Array(0), whole: true };

/** The latest stub comes first, then the latest replay that has the request, then the server. */
export class RuledExchange implements Exchange {
  readonly isAnswered: boolean;
  readonly #log: RequestLog;
  readonly #entry: LogEntry;
  readonly #startedAt = new Date();
  readonly #stub?: Stub;
  readonly #replays: Replay[] = [];
  /** It asks about a request that a rule will answer, so the server has no say. */
  readonly #allowsPreflight: boolean = false;
  #recordings: ((entry?: TimedEntry) => void)[] = [];
  #body?: Body;
  #headers: Header[] = [];

  constructor(
    private readonly request: HttpRequest,
    rules: Rule[],
    private readonly watch: Watch,
    private readonly onEnd: () => void,
  ) {
    this.#log = watch.log;
    this.#entry = watch.log.add(request, clock.now());
    const latestFirst = request.upgrade ? [] : rules.toReversed();
    const stubs = latestFirst.filter((it) => it instanceof Stub);
    const asked = preflightMethod(request);
    this.#stub = stubs.find((it) => (!asked || it.options.method) && it.takes(request));
    if (this.#stub) this.#stub.hits++;
    const isRead = request.method !== "CONNECT";
    const others = latestFirst.filter((it) =>
      isRead && !(it instanceof Stub) && it.glob.matches(request)
    );
    if (!isRead) this.#entry.note = "not read";
    const replays = others.filter((it) => it instanceof Replay);
    if (this.#stubAnswer) replays.forEach((it) => it.noteStubbed(request));
    else this.#replays = replays;
    if (asked && !this.#stub) {
      const next = stubs.find((it) => it.takes({ ...request, method: asked }));
      this.#allowsPreflight = this.#replays.length > 0 ||
        (!!next && next.options.answer !== "pass");
    }
    this.isAnswered = !!this.#stubAnswer || this.#allowsPreflight || this.#replays.length > 0;
    if (this.isAnswered || asked) return;
    this.#recordings = others.filter((it) => it instanceof Recording)
      .map((it) => it.begin(nameOf(request, watch.redactor)));
  }

  /** A stub that only delays has none. */
  get #stubAnswer(): Answer | undefined {
    const answer = this.#stub?.options.answer;
    return answer === "pass" ? undefined : answer;
  }

  get isRecorded(): boolean {
    return this.#recordings.length > 0;
  }

  get keepBytes(): number {
    const isNeededWhole = this.isRecorded || this.#replays.length > 0;
    return LIMITS[isNeededWhole ? "httpBodyBytes" : "loggedBodyBytes"].max;
  }

  sent(body: Body): void {
    this.#body = body;
    this.#log.keepBody(this.#entry, "request", body, this.request.headers);
  }

  async answer(): Promise<Answer> {
    const answer = this.#allowsPreflight
      ? this.#noted("allowed", preflightAnswer(this.request))
      : this.#stubAnswer
      ? this.#noted(this.#stubAnswer === "abort" ? "aborted by a stub" : "stub", this.#stubAnswer)
      : this.#replayed();
    const delayMs = this.#stub?.options.delayMs;
    if (delayMs) {
      // A reply is delayed in order to look at the app meanwhile, so a count does not wait for it.
      this.#entry.answeredAt = clock.now();
      await sleep(delayMs);
    }
    if (answer === "pass") return answer;
    if (answer === "abort") {
      this.finished();
      return answer;
    }
    this.responded(answer.status, answer.headers);
    this.finished({ bytes: answer.body, whole: true });
    return allowingOrigin(this.request, answer);
  }

  responded(status: number, headers: Header[]): void {
    this.#entry.status = status;
    this.#entry.answeredAt ??= clock.now();
    this.#headers = headers;
  }

  finished(body?: Body): void {
    if (body) this.#log.keepBody(this.#entry, "response", body, this.#headers);
    this.#end(body);
  }

  failed(reason: string): void {
    this.#entry.note = `failed: ${reason}`;
    if (reason === "InternetDisconnected") this.#entry.isUnsent = true;
    // A failure is worth replaying. A response that broke off cannot be.
    this.#end(this.#entry.status ? undefined : EMPTY);
  }

  #noted(note: string, answer: Answer): Answer {
    this.#entry.note = note;
    return answer;
  }

  #replayed(): Answer {
    if (this.#replays.length === 0) return "pass";
    const { redactor } = this.watch;
    const request = { ...this.request, body: (this.#body ?? EMPTY).bytes };
    for (const replay of this.#replays) {
      const answer = replay.answer(request, redactor);
      if (answer) return this.#noted(answer === "abort" ? "failed, as recorded" : "replay", answer);
    }
    const [latest] = this.#replays;
    const how = latest.hasAddress(request, redactor) ? " with this body" : "";
    const isKnownServer = this.#replays.some((it) => it.hasServer(request));
    this.watch.noteLacking(
      `${latest.file} lacks ${nameOf(request, redactor)}${how}`,
      isKnownServer,
    );
    return this.#noted(`failed: not in ${latest.file}${how}`, "abort");
  }

  #end(received?: Body): void {
    this.#entry.answeredAt ??= clock.now();
    this.#entry.hasEnded = true;
    this.onEnd();
    const recordings = this.#recordings.splice(0);
    if (recordings.length === 0) return;
    const sent = this.#body ?? EMPTY;
    const entry = received?.whole && sent.whole ? this.#harEntry(sent, received) : undefined;
    for (const end of recordings) end(entry);
  }

  #harEntry(sent: Body, received: Body): TimedEntry {
    const { redactor } = this.watch;
    const { method, url, headers } = this.request;
    const { status, at } = this.#entry;
    return {
      startedAt: this.#startedAt,
      ms: Math.round(clock.now() - at),
      request: {
        method,
        url: redactor.url(url),
        headers: redactor.headers(headers),
        body: redactor.body(sent.bytes, headers, "request"),
      },
      response: status === undefined ? undefined : {
        status,
        headers: redactor.headers(this.#headers),
        body: redactor.body(received.bytes, this.#headers, "response"),
      },
    };
  }
}
