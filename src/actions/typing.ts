/** Entering text so that it arrives whole, in the right field, or the step fails. */
import { Failure } from "../core/failure.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { noteCrashes } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { follow } from "../screen/identity.ts";
import { boxesShowing } from "../screen/split_text.ts";
import { describe, isControl, isField, ownerOf } from "../screen/tree.ts";
import type { ActionContext } from "./context.ts";
import { type Focus, focusOn, waitForFocus } from "./focus.ts";
import { type InputOptions, type InputResult, sendInput } from "./input.ts";
import { needKey } from "./keys.ts";
import { lastAction } from "./last_action.ts";
import { locate, type Locator, type Target } from "./locate.ts";
import { notReadBack, type ReadBack, readBack } from "./read_back.ts";

export interface TypeText extends InputOptions {
  /** Without it, the text goes to the field that has the focus. */
  into?: Locator;
  findMs?: number;
  text: string;
  /** The text as `YYYY-MM-DD`, which a date input of a web page gets in its place. */
  asDate?: string;
  secret?: boolean;
  /** The environment variable that a secret came from. */
  variable?: string;
  /** Empties the field first. */
  clear?: boolean;
  /** Presses Enter afterwards, in place of a line break at the end of the text. */
  submit?: boolean;
  /** Types one character at a time, this far apart. */
  keyDelayMs?: number;
}

export interface TypeResult extends InputResult, ReadBack {
  target?: Target;
  /** The field that took the keys, as it was before them. */
  field?: Element;
  /** What came of the Enter key. */
  submitted?: InputResult;
}

/** Fails before anything is sent if the device cannot enter exactly this text. */
export async function checkTypable(device: Device, text: string, secret = false): Promise<void> {
  if (secret) device.secrets.add(text);
  device.need(["typeText"], "type");
  if (device.can("checkText")) await device.ask("checkText", { text });
}

/** How a control that takes no text is worked. */
function insteadOfTyping({ role, native }: ScreenNode): string | undefined {
  if (role === "slider" || native?.picks === "color") return "Use `mauto set-value`.";
  if (["checkbox", "radio", "switch"].includes(role)) return "Use `mauto tap`.";
  if (native?.picks) return "Use `mauto upload`.";
}

/** The tap that would give it the focus would also work it. */
function refuseUntypable({ screen, node }: Element): void {
  const labelled = node.native?.caption &&
    screen.nodes.find((it) => isControl(it) && it.label === node.text);
  const control = labelled || ownerOf(screen, node);
  const hint = insteadOfTyping(control);
  if (!hint) return;
  const message = `Cannot type into ${describe(screen, control)}: it takes no text. ${hint}`;
  throw new Failure("ACTION_UNSUPPORTED", message, { hint, unsent: true });
}

export async function typeText(context: ActionContext, action: TypeText): Promise<TypeResult> {
  const { device } = context;
  const { into, clear = false, verify } = action;
  if (clear) device.need(["clearText"], "clear a field");
  if (action.submit) needKey(device, "ENTER");
  if (context.inTest) device.secrets.addCredentialsIn(action.text);
  await checkTypable(device, action.text, action.secret);

  const target = into && await locate(context, into, { findMs: action.findMs, verb: "type into" });
  if (target) {
    refuseUntypable(target);
    context.onTarget?.(target);
  }
  if (verify !== "none") await noteCrashes(device);
  const focus: Focus = target
    ? await focusOn(context, target)
    : verify === "none" && !clear
    ? { chosen: false }
    : await waitForFocus(context);
  const { screen, node } = focus;
  const field = screen && node && { screen, node };
  // A space or Enter rightly works a control that has the focus.
  const holder = !node && action.text.trim() !== "" && screen?.nodes.findLast((it) => it.focused);
  if (screen && holder) refuseUntypable({ screen, node: holder });
  if (field && !target) context.onTarget?.(field);
  const picked = standardForm(action, node);
  // A second Enter would send the form again.
  const text = picked ?? (action.submit ? action.text.replace(/(\r\n?|\n)$/, "") : action.text);
  if (text !== action.text && device.secrets.holds(action.text)) device.secrets.add(text);
  if (node?.password && context.inTest) device.secrets.addUnlessShort(text);
  const secret = !!action.secret || !!node?.password || device.secrets.holds(text);
  const sendKeys = (text: string) => sendText(device, text, secret, action.keyDelayMs);

  // Enter or Tab may submit the form or move on, so what comes before one is read back first.
  const split = text.search(/[\n\t]|$/);
  const [first, rest] = [text.slice(0, split), text.slice(split)];
  const lead = verify !== "none" && mayShowPlaceholder(node, first)
    ? first.replace(/.$/su, "")
    : first;
  const latest = () => device.state.reads.at(-1)?.screen;
  const shownLength = () => field && follow(field, latest() ?? field.screen)?.text.length;
  let cleared = clear;
  const confirm = (text: string): ReadBack | Promise<ReadBack> => {
    if (verify === "none") return { status: "DISPATCHED" };
    if (!screen?.nodes.some(isField)) return notReadBack(context);
    return readBack(context, { ...focus, screen, text, secret, cleared: cleared || !!picked });
  };
  const result: TypeResult = {
    status: "DISPATCHED",
    before: target?.screen ?? screen,
    target,
    field,
  };
  if (first !== "" || clear) {
    await sendInput(context, { verify: "none" }, {
      screen,
      mayChangeNothing: true,
      async send() {
        if (clear && (!node || mayHoldText(node))) {
          await device.send("clearText", { length: node?.text.length ?? 0 });
        }
        await sendKeys(lead);
        if (lead === first) return;
        if (secret) device.secrets.addUnlessShort(lead);
        await confirm(lead);
        cleared ||= shownLength() === lead.length;
        await sendKeys(first.slice(lead.length));
      },
    });
    const hideParts = () => secret && maskBoxes(context, latest(), first);
    Object.assign(result, await Promise.resolve(confirm(first)).finally(hideParts));
    lastAction(device).typed = result.status === "VERIFIED";
  }
  if (rest !== "") {
    const sent = await sendInput(context, action, {
      screen: latest(),
      send: () => sendKeys(rest),
      isEnter: rest === "\n",
    });
    const now = field && sent.after && follow(field, sent.after);
    const lostBreak = /\n./.test(rest) && now?.text.includes(text.replaceAll("\n", ""));
    const canReadBack = now && !now.password && (now.text.includes("\n") || lostBreak);
    if (canReadBack) Object.assign(result, await confirm(text));
    else if (first === "") result.status = sent.status;
    else if (rest.length > 1) result.status = "DISPATCHED";
  }
  if (action.submit) {
    const send = () => device.send("pressKey", { key: "ENTER", times: 1 });
    // Enter in the first field of a form often does nothing, and some formats press it by default.
    result.submitted = await sendInput(context, action, {
      screen: latest(),
      send,
      isEnter: true,
      mayChangeNothing: true,
    });
  }
  return Object.assign(result, { after: latest() });
}

/** A page's date or time input takes keys in the order of the browser's locale, or a standard form. */
function standardForm({ text, asDate }: TypeText, field?: ScreenNode): string | undefined {
  const kind = field?.native?.inputType;
  return kind === "date" ? asDate : kind === "time" ? timeOfDay(text) : undefined;
}

/** `HH:MM` or `HH:MM:SS`, for a text such as `9:30 PM` or `2130`. */
function timeOfDay(text: string): string | undefined {
  const form = /^(\d\d??)[:.]?(?:([0-5]\d)(:[0-5]\d)?)? ?(?:([ap])\.?m?\.?)?$/i;
  const [, hour, minute, seconds = "", half] = form.exec(text) ?? [];
  if (!(minute || half) || +hour > (half ? 12 : 23)) return;
  const hours = half ? +hour % 12 + (half.toLowerCase() === "p" ? 12 : 0) : +hour;
  return `${String(hours).padStart(2, "0")}:${minute ?? "00"}${seconds}`;
}

/** A code editor takes its keys in a hidden, empty textarea, and draws its text itself. */
function mayHoldText({ text, password, type, visible }: ScreenNode): boolean {
  return text !== "" || password || (type === "textarea" && !visible);
}

/**
 * Some trees give a placeholder as the field's text, and it may be as many dots as the password has.
 * Only a read before the last character then shows whether the keys arrive.
 */
function mayShowPlaceholder(node: ScreenNode | undefined, text: string): boolean {
  return !!node?.password && node.hint === "" && text.length > 1 &&
    node.text.length === text.length;
}

function maskBoxes(context: ActionContext, screen: Screen | undefined, secret: string): void {
  for (const box of screen ? boxesShowing(screen, secret) : []) {
    context.device.secrets.addBox(box, context);
  }
}

/** A secret goes out whole, because its single characters could not be masked. */
async function sendText(device: Device, whole: string, secret: boolean, delayMs = 0) {
  if (whole === "") return;
  const pieces = delayMs > 0 && !secret
    ? [...new Intl.Segmenter().segment(whole)].map(({ segment }) => segment)
    : [whole];
  for (const [at, text] of pieces.entries()) {
    if (at > 0) await device.sleep(delayMs);
    await device.send("typeText", { text, secret });
  }
}
