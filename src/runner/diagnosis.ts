/** Why a step failed: where the app was, what it showed instead, and the errors that it reported. */
import { clock } from "../core/clock.ts";
import type { AppError } from "../core/driver.ts";
import type { Failure } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import { shorten } from "../core/shorten.ts";
import { launchedApp, watchedApp } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { MASK, tokensIn } from "../device/secrets.ts";
import { nearestTexts } from "../screen/query.ts";
import { quote, shortId, tidy } from "../screen/text.ts";
import { isControl, visibleNodes } from "../screen/tree.ts";
import type { Evidence, StepResult, TestResult } from "./result.ts";

const LONGEST_TEXT = 80;
const LONGEST_LINE = 300;
const MOST_OF_A_KIND = 5;
const MOST_WARNINGS = 3;
const MOST_COMPLAINTS = 2;
const COMPLAINT =
  /\b(is required|invalid|incorrect|wrong|failed|could not|unable to|denied|not allowed)\b/i;

/** The likeliest cause first. */
const LABELS: Record<AppError["kind"], string> = {
  exception: "uncaught exception",
  request: "failed request",
  console: "console error",
  log: "error log",
};

/** What the screen at a failure says of it. */
export function screenDiagnosis(screen: Screen, { title }: StepResult, failure: Failure): Evidence {
  // What shows after a crash is not the app's.
  if (failure.code === "APP_CRASHED") return {};
  const { app, window, platform, pending } = screen;
  // On Android the window is `package/activity`, or the name of a popup.
  const page = platform === "android" && window?.includes("/")
    ? window
    : tokensIn(app).reduce((url, token) => url.replace(token, MASK), app);
  const { nearest: given } = failure.details;
  const sought = /"([^"]+)"/.exec(`${title} ${failure.message}`)?.[1] ?? title;
  const seeksNothing = ["invalid_input", "device", "environment"].includes(failure.kind);
  const nearest = Array.isArray(given)
    ? given.map(String)
    : seeksNothing
    ? []
    : nearestTexts(screen, sought);
  const errors = [
    ...complaintsOn(screen).filter((text) => !failure.message.includes(text))
      .slice(0, MOST_COMPLAINTS).map((text) => `on screen: ${text}`),
    ...pending ? [shorten(`no reply yet: ${pending}`, LONGEST_LINE)] : [],
  ];
  return {
    page: shorten(page, LONGEST_LINE) || undefined,
    nearest: nearest.length > 0 ? nearest.map((it) => shorten(it, LONGEST_TEXT)) : undefined,
    appErrors: errors.length > 0 ? errors : undefined,
  };
}

/** A form that refuses its input often says so on the screen, and nowhere else. */
function complaintsOn(screen: Screen): string[] {
  const texts = visibleNodes(screen)
    .filter((node) => !isControl(node) && node.text !== "" && node.text.length <= LONGEST_TEXT)
    .filter((node) => COMPLAINT.test(node.text) || /error/i.test(shortId(node.id)))
    .map(({ text }) => quote(tidy(text)));
  return [...new Set(texts)];
}

/**
 * When each step ran and each change left. The app's errors are read once, at the end of the test,
 * and dealt to the steps by their times, so that a step which passes pays nothing for them.
 */
export class Timeline {
  readonly #began = clock.now();
  readonly #steps = new Map<StepResult, { began: number; ended?: number }>();
  readonly #changes: number[] = [];

  stepBegan(step: StepResult): void {
    this.#steps.set(step, { began: clock.now() });
  }

  stepEnded(step: StepResult): void {
    this.#steps.get(step)!.ended = clock.now();
  }

  changeSent(): void {
    this.#changes.push(clock.now());
  }

  startOf(step: StepResult): number | undefined {
    return this.#steps.get(step)?.began;
  }

  /** A log that cannot be read only costs the better diagnosis. */
  async readAppErrors(device: Device): Promise<AppError[]> {
    if (!device.can("appErrors")) return [];
    const app = launchedApp(device) ?? watchedApp(device) ?? device.state.reads.at(-1)?.screen.app;
    return await device.ask("appErrors", { app, since: this.#began }).catch(() => []);
  }

  /** Gives each step that did not pass its errors. An uncaught exception elsewhere is a warning. */
  explain(test: TestResult, errors: AppError[]): void {
    const shown = new Set<string>();
    for (const step of test.steps.filter((it) => it.problem && it.status !== "skipped")) {
      const own = this.#errorsOf(step, test.steps, errors);
      for (const { text } of own) shown.add(text);
      const lines = [...linesOf(own), ...step.evidence.appErrors ?? []];
      if (lines.length > 0) step.evidence.appErrors = lines;
    }
    const others = errors.filter(({ kind, text }) => kind === "exception" && !shown.has(text));
    for (const same of Map.groupBy(others, ({ text }) => text).values().take(MOST_WARNINGS)) {
      const step = test.steps.findLast((it) => (this.startOf(it) ?? Infinity) <= same[0].at);
      (step ?? test).warnings.push(lineOf(same));
    }
  }

  /** From the action before the step, which is usually the cause, to the next action after it. */
  #errorsOf(step: StepResult, steps: StepResult[], errors: AppError[]): AppError[] {
    const { ended } = this.#steps.get(step) ?? {};
    if (ended === undefined) return [];
    const action = steps.slice(0, steps.indexOf(step)).findLast(({ sent }) => sent);
    const from = (action && this.startOf(action)) ?? this.#began;
    const to = this.#changes.find((at) => at > ended) ?? Infinity;
    return errors.filter(({ at }) => at >= from && at < to);
  }
}

function linesOf(errors: AppError[]): string[] {
  // A server's fault says more than a picture that is missing.
  const isServerFault = ({ kind, text }: AppError) => kind === "request" && /^5\d\d\b/.test(text);
  const ranked = errors.toSorted((a, b) => Number(isServerFault(b)) - Number(isServerFault(a)));
  const kinds = Object.keys(LABELS).map((kind) => {
    const ofKind = ranked.filter((error) => error.kind === kind);
    return [...Map.groupBy(ofKind, ({ text }) => text).values()].map(lineOf);
  });
  const lines = kinds.flatMap((ofKind) => ofKind.slice(0, MOST_OF_A_KIND));
  const more = kinds.flat().length - lines.length;
  return more > 0 ? [...lines, `and ${more} more`] : lines;
}

function lineOf(same: AppError[]): string {
  const [{ kind, text }] = same;
  const times = same.length > 1 ? ` (${same.length} times)` : "";
  return `${LABELS[kind]}: ${shorten(text, LONGEST_LINE)}${times}`;
}
