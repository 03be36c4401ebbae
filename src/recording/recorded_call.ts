/** One call as it is recorded: what it saw, and what is added to the recording for it. */
import { treeChanged, waitForEffect } from "../actions/effect.ts";
import { ifReadable } from "../actions/poll.ts";
import { mainScroller } from "../screen/scrollers.ts";
import { selectorOf } from "../actions/selector.ts";
import type { Action, DeviceSession, Performed } from "../actions/session.ts";
import { isLoading, waitForSettle } from "../actions/settle.ts";
import { TIMEOUTS } from "../actions/timeouts.ts";
import { isLocator } from "../actions/touch.ts";
import { Failure, messageOf, toFailure } from "../core/failure.ts";
import type { Direction, Size } from "../core/geometry.ts";
import { checkLimit } from "../core/limits.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { BLANK } from "../drivers/web/address.ts";
import type { DeviceContext } from "../runner/context.ts";
import { isScroller } from "../screen/build.ts";
import { isPermissionPrompt } from "../screen/permission_prompt.ts";
import { closest, focusedField, hasUsableTree } from "../screen/tree.ts";
import { isHiddenBehind } from "../screen/visibility.ts";
import { holdsCaptured } from "./captured.ts";
import { fingerprintOf, inViewOn, newTextsOn } from "./elements.ts";
import { foldOnto, foldScrolls, type Splice } from "./fold.ts";
import {
  dropPassingWaits,
  type RecordedAction,
  type RecordedTarget,
  type Recording,
  type Scrolled,
  type TargetUse,
  Unwritable,
  type VerbCall,
  type Writer,
} from "./model.ts";
import { RecordedSecrets } from "./secrets.ts";
import { noteInterruption, updateRecording, warn } from "./store.ts";

const REACTION_MS = 700;
const AUTO_WAITS = { kept: 3, tried: 12 };

/** What became of a call. */
export interface Receipt {
  /** The steps that were added or rewritten, a line each. */
  steps: string[];
  notes: string[];
}

export class RecordedCall {
  before?: Screen;
  after?: Screen;
  readonly started: Action[] = [];
  readonly performed: Performed[] = [];
  /** It typed into a field that hides its text. */
  isPassword = false;
  /** It was not checked, and then the screen stayed as it was. */
  showedNoEffect = false;
  /** False for one of Argent's tools, which cannot be written as a `mauto:` step. */
  isVerb = true;
  /** Of a browser that was started for it. */
  viewport?: Size;
  readonly secrets: RecordedSecrets;
  #receipt: Receipt = { steps: [], notes: [] };
  #sent = false;
  #firstTarget?: Element;

  constructor(
    public recording: Recording,
    readonly writer: Writer,
    readonly context: DeviceContext,
    public verb: VerbCall,
  ) {
    this.secrets = new RecordedSecrets(recording, context);
  }

  get hasSent(): boolean {
    return this.#sent;
  }

  get latest(): Screen | undefined {
    return this.context.device.state.reads.at(-1)?.screen;
  }

  /** The element that its action was aimed at. */
  get target(): Element | undefined {
    const { kind, result } = this.performed[0] ?? {};
    return kind === "tap" || kind === "swipe" || kind === "type"
      ? result.target
      : this.#firstTarget;
  }

  /** The field that took its text, as it was before. */
  get field(): Element | undefined {
    return this.performed.find((it) => it.kind === "type")?.result.field;
  }

  /** The session to run the call on. */
  watch(): DeviceSession {
    const { device, session } = this.context;
    return session.with({
      device: device.with({ beforeChange: () => this.#beforeChange() }),
      onTarget: ({ screen, node }) => {
        this.#firstTarget ??= { screen, node };
        this.#guardPassword(node);
      },
      listener: {
        before: async (action) => {
          this.started.push(action);
          if (this.#sent || !isUnaimed(action)) return;
          const rest = waitForSettle(device, { timeoutMs: TIMEOUTS.restlessMs });
          this.before = (await ifReadable(rest))?.screen;
        },
        after: (performed) => this.performed.push(performed),
      },
    });
  }

  /** What a password field is about to take is masked from now on. */
  #guardPassword(node: ScreenNode | undefined): void {
    const action = this.started.at(-1);
    if (action?.kind !== "type" || !node?.password) return;
    this.isPassword = true;
    this.context.device.secrets.add(action.text);
  }

  async #beforeChange(): Promise<void> {
    const { latest } = this;
    if (this.#sent) return this.#guardPassword(latest && focusedField(latest)?.node);
    this.#sent = true;
    this.before = latest ?? this.before;
    await updateRecording(this.context.workspace, this.recording, (recording) => {
      noteInterruption(recording);
      recording.underWay = this.verb.name;
    }).catch(() => {/* Reported after the verb, when its action cannot be saved either. */});
  }

  /** Reads the screen that the call has led to, once that is at rest. */
  async readAfter(effectSeen: boolean): Promise<void> {
    const { before, context: { device } } = this;
    const busy = (screen: Screen) => isLoading(this.context.session.options, screen);
    try {
      if (before && !effectSeen) {
        const changed = treeChanged(device, { screen: before, ticking: new Set() });
        const { seen, screen } = await waitForEffect(device, changed, REACTION_MS);
        this.showedNoEffect = !seen && hasUsableTree(before);
        if (!seen || !hasUsableTree(before) && !hasUsableTree(screen)) return;
      }
      const { screen, settled } = await waitForSettle(device, {
        timeoutMs: TIMEOUTS.loadingMs,
        busy,
      });
      if (settled) this.after = screen;
    } catch (error) {
      // The call itself has succeeded, and is recorded without a wait.
      if (!(error instanceof Failure) && !device.signal.aborted) throw error;
    }
  }

  isSecret = (text: string): boolean => this.context.host.secrets.holds(text);

  name(element: Element | undefined, use: TargetUse): RecordedTarget | undefined {
    const { within } = selectorOf(this.verb.args);
    return element && this.writer.name({ ...element, within }, use, this.isSecret);
  }

  /** `before` is left out for a restart, after which everything is new. */
  autoWaits(before: Screen | undefined, typing = ""): RecordedTarget[] {
    const { after, writer, recording } = this;
    if (!after || this.secrets.mayShowUnknown(recording)) return [];
    const typed = [
      typing,
      ...recording.acts.map((action) => typedIn(action)),
    ];
    return newTextsOn(after, before, typed).values()
      .filter((node) => !isHiddenBehind(after, node)).take(AUTO_WAITS.tried)
      .map((node) => this.name({ screen: after, node }, "see"))
      .filter((handle) => handle !== undefined)
      .filter(({ words }) => !holdsCaptured(words, recording))
      .filter((handle) => !before || !writer.finds(before, handle))
      .take(AUTO_WAITS.kept).toArray();
  }

  /** Undefined where a search could not be told which scroller to move. */
  scrolled(direction: Direction, scroller: ScreenNode | undefined): Scrolled | undefined {
    const screen = this.before;
    if (!screen) return;
    const isMain = !scroller || scroller === mainScroller(screen, direction);
    const within = isMain ? undefined : this.name({ screen, node: scroller }, "read");
    if (!isMain && !within) return;
    const inView = inViewOn(screen).map((node) => this.#fingerprint({ screen, node }));
    return { direction, within, inView };
  }

  #fingerprint(element: Element): number {
    return fingerprintOf(element, (text) => this.context.host.secrets.maskText(text));
  }

  /** Turns the scrolls just made into a search for this element, if they were one. */
  arriveAt(element: Element | undefined, on: RecordedTarget | undefined): void {
    if (!element || !on) return;
    const scrolls = element.screen.platform === "chromium" || closest(element.node, isScroller);
    const splice = scrolls && foldScrolls(this.recording.acts, on, this.#fingerprint(element));
    try {
      if (splice) this.#apply(splice);
    } catch (error) {
      if (!(error instanceof Unwritable)) throw error;
    }
  }

  add(action: RecordedAction): void {
    this.#apply(foldOnto(this.recording.acts, action));
  }

  #apply({ replaces, acts }: Splice): void {
    const { recording, writer } = this;
    const kept = recording.acts.slice(0, recording.acts.length - replaces);
    checkLimit("steps", kept.length + acts.length, "the recording");
    const steps = acts.flatMap((action) => writer.describe(action, { ...recording, acts: kept }));
    recording.acts = [...kept, ...acts];
    this.#receipt.steps.push(...steps);
  }

  /** Gives the function that takes back all that is added from now on. */
  undoPoint(): () => void {
    const { acts, warnings } = this.recording;
    const kept = { acts, warnings: [...warnings] };
    const receipt = structuredClone(this.#receipt);
    return () => {
      Object.assign(this.recording, kept);
      this.#receipt = receipt;
    };
  }

  note(message: string): void {
    this.#receipt.notes.push(message);
  }

  /** Told now, and again at the end. */
  warn(message: string): void {
    this.note(message);
    warn(this.recording, message);
  }

  /** Runs `addActions`, and saves. The call has run, so this never fails it. */
  async commit(addActions: () => void): Promise<Receipt> {
    const { workspace, device: { info } } = this.context;
    try {
      await updateRecording(workspace, this.recording, (recording) => {
        this.recording = Object.assign(recording, { platform: info.platform });
        if (this.#sent) recording.underWay = undefined;
        if ((recording.device ?? info.id) !== info.id) throw new Error(elsewhere(recording));
        dropPassingWaits(recording, this.writer, this.#sent ? this.before : this.latest);
        try {
          addActions();
        } catch (error) {
          if (!(error instanceof Unwritable)) throw error;
          this.warn(`Not recorded (${this.verb.name}): ${error.message}.`);
        }
        this.secrets.scrub(recording);
        if (recording.acts.length === 0) return;
        recording.device = info.id;
        this.#noteSurroundings(recording);
      });
      return this.#receipt;
    } catch (error) {
      return { steps: [], notes: [`Not recorded: ${messageOf(error)}.`] };
    }
  }

  #noteSurroundings(recording: Recording): void {
    const screen = this.before ?? this.latest;
    // A blank tab is no app to start a replay with.
    if (screen?.app !== BLANK) recording.front ??= screen?.app;
    if (this.#sent && this.before && isPermissionPrompt(this.before)) recording.prompted = true;
    if (screen?.platform !== "chromium") return;
    recording.viewport ??= this.viewport ?? this.latest?.size;
    recording.openAtStart ??= this.before?.app ?? (this.#sent ? BLANK : screen.app);
  }

  /** A failed call is no step, though it may have changed what the next steps start from. */
  async failed<E>(error: E): Promise<E | Failure> {
    if (!this.#sent) return error;
    const { notes } = await this.commit(() => {
      throw new Unwritable("it failed after it was sent, so a replay may not get to this screen");
    });
    const failure = toFailure(error);
    return failure.with({ hint: [...notes, failure.hint].join(" ") });
  }
}

function typedIn(action: RecordedAction): string {
  if (action.kind === "type") return action.text;
  return action.kind === "verb" && action.typed || "";
}

/** It names no element, so it may be sent without a read of the screen that it goes to. */
function isUnaimed(action: Action): boolean {
  switch (action.kind) {
    case "tap":
      return !isLocator(action.on);
    case "swipe":
    case "gesture":
      return !action.on;
    case "type":
      return !action.into;
    case "launch":
      return !action.restart;
    default:
      return ["key", "back", "hideKeyboard", "openUrl"].includes(action.kind);
  }
}

export function elsewhere({ name, device }: Recording): string {
  return `the recording ${name} belongs to the device ${device}`;
}
