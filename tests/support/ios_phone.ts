/** A made-up iPhone with one app, whose elements come as `mobilecli dump ui` gives them. */
import { holdsPoint, rectOf } from "../../src/core/geometry.ts";
import { parseXml } from "../../src/drivers/xml.ts";
import { createBitmap } from "../../src/image/bitmap.ts";
import { drawText } from "../../src/image/draw.ts";
import { encodePng } from "../../src/image/png.ts";

export const NOTES = "com.example.notes";
export const SPRINGBOARD = "com.apple.springboard";
const ROW_HEIGHT = 50;
const ROWS = 40;
const LISTED_TYPES =
  "Button StaticText TextField SecureTextField SearchField TextView Switch Icon Image WebView"
    .split(" ");

function element(type, label, [x, y, width, height], more = {}) {
  return { type, label, name: more.identifier ?? label, rect: { x, y, width, height }, ...more };
}

const boundsOf = ({ rect }) => rectOf(rect.x, rect.y, rect.width, rect.height);

export class IosPhone {
  /** Every touch and key that arrived, such as `tap 10,20`. */
  events = [];
  apps = new Map([[NOTES, "Notes (beta)"], ["com.apple.Preferences", "Settings"]]);
  front = NOTES;
  running = new Set([NOTES]);
  orientation = "portrait";
  appearance = "light";
  pasteboard = "";
  statusBar = null;
  permissions = {};
  media = [];
  keychain = ["token"];
  /** File name to `.ips` content. */
  crashes = {};
  /** Pixels to a point. */
  scale = 2;
  /** Older agents never say what has the focus. */
  reportsFocus = true;
  #sides = [390, 844];
  #capture;
  #allSelected = false;

  constructor() {
    this.resetApp();
  }

  resetApp() {
    Object.assign(this, { page: "sign-in", focus: null, remember: false, scrolled: 0, opened: "" });
    this.fields = { email: "", password: "" };
  }

  get size() {
    const [width, height] = this.orientation === "portrait"
      ? this.#sides
      : this.#sides.toReversed();
    return { width, height };
  }

  /** Shows a WebDriverAgent XML source in place of the app; with no argument, the app again. */
  show(xml) {
    this.#capture = xml && listedIn(parseXml(xml));
  }

  elements() {
    if (this.#capture) return this.#capture;
    if (this.front !== NOTES) {
      return [element("Icon", "Notes", [30, 80, 64, 84], { onTap: () => this.launch(NOTES) })];
    }
    return this.page === "sign-in" ? [...this.#signIn(), ...this.#keyboard()] : this.#notes();
  }

  #signIn() {
    const field = (type, identifier, placeholder, y) => {
      const held = this.fields[identifier];
      const shown = type === "TextField" ? held : "•".repeat([...held].length);
      return element(type, placeholder, [20, y, 350, 40], {
        identifier,
        value: shown || placeholder,
        focused: this.reportsFocus && this.focus === identifier || undefined,
        onTap: () => this.focus = identifier,
      });
    };
    return [
      element("StaticText", "Welcome", [20, 60, 200, 30], { value: "Welcome" }),
      field("TextField", "email", "Email", 110),
      field("SecureTextField", "password", "Password", 160),
      element("Switch", "Remember me", [319, 215, 51, 31], {
        value: this.remember ? "1" : "0",
        onTap: () => this.remember = !this.remember,
      }),
      element("Button", "Sign in", [20, 260, 350, 44], {
        identifier: "sign_in",
        onTap: () => Object.assign(this, { page: "notes", focus: null }),
        children: [element("Image", "Arrow", [330, 272, 20, 20])],
      }),
      element("Button", "Next", [20, 320, 100, 44], { enabled: false }),
      element("Button", "Help", [20, 700, 100, 44], { onTap: () => this.opened = "Help" }),
    ];
  }

  #keyboard() {
    if (!this.focus) return [];
    const { width, height } = this.size;
    return [
      element("Button", "shift", [0, height - 184, 50, 54], { identifier: "shift" }),
      element("Button", "done", [width - 98, height - 130, 98, 54], {
        identifier: "Done",
        onTap: () => this.focus = null,
      }),
    ];
  }

  #notes() {
    const rows = Array.from({ length: ROWS }, (_, at) => {
      const [name, y] = [`Note ${at + 1}`, 100 + at * ROW_HEIGHT - this.scrolled];
      return element("Button", name, [0, y, 390, ROW_HEIGHT], { onTap: () => this.opened = name });
    });
    const title = element("StaticText", this.opened || "Notes", [20, 60, 200, 30]);
    return [title, ...rows.filter(({ rect }) => rect.y >= 100 && rect.y < this.size.height)];
  }

  tap(x, y) {
    const onKeyboard = this.focus && y >= this.size.height - 336;
    const reachable = onKeyboard ? this.#keyboard() : this.elements();
    reachable.findLast((it) => it.onTap && holdsPoint(boundsOf(it), { x, y }))?.onTap();
  }

  /** As a scroll view does, it goes on past the finger unless that is slow. */
  swipe([x1, y1, x2, y2], durationMs) {
    if (x1 < 5 && x2 - x1 > this.size.width / 2) this.page = "sign-in";
    if (this.page !== "notes") return;
    const flings = Math.abs(y1 - y2) / durationMs >= 0.25;
    const most = 100 + ROWS * ROW_HEIGHT - this.size.height;
    this.scrolled = Math.max(0, Math.min(most, this.scrolled + (y1 - y2) * (flings ? 3 : 1)));
  }

  type(text) {
    if (!this.focus) throw new Error("Neither element nor any descendant has keyboard focus");
    this.fields[this.focus] = (this.#allSelected ? "" : this.fields[this.focus]) + text;
    this.#allSelected = false;
  }

  press(key) {
    if (key === "HOME") this.front = SPRINGBOARD;
    else if (key === "ENTER") this.focus = null;
    else if (key === "cmd+a") this.#allSelected = true;
    else if (key === "cmd+v") this.type(this.pasteboard);
    else if (key === "backspace" && this.#allSelected) this.type("");
    else if (key === "backspace" && this.focus) {
      this.fields[this.focus] = [...this.fields[this.focus]].slice(0, -1).join("");
    }
  }

  launch(app) {
    if (!this.apps.has(app)) throw new Error(`failed to launch app: ${app} is not installed`);
    this.running.add(app);
    this.front = app;
  }

  terminate(app) {
    if (!this.running.delete(app)) throw new Error("found nothing to terminate");
    if (this.front === app) this.front = SPRINGBOARD;
    if (app === NOTES) Object.assign(this, { page: "sign-in", focus: null });
  }

  screenshot() {
    const { size: { width, height }, scale } = this;
    const [paper, ink] = this.appearance === "dark" ? [0, 255] : [255, 0];
    const bitmap = createBitmap(width * scale, height * scale, [paper, paper, paper]);
    for (const { value, label, rect } of this.elements()) {
      const at = { x: rect.x * scale, y: rect.y * scale };
      drawText(bitmap, `${label ?? ""} ${value ?? ""}`, at, scale * 2, [ink, ink, ink]);
    }
    return encodePng(bitmap);
  }
}

/** What mobilecli keeps of a source: controls, texts and images whose origin is on the screen. */
function listedIn({ name: tag, attributes: { name, label, value, ...more }, children }) {
  const inner = children.flatMap(listedIn);
  const type = tag.replace("XCUIElementType", "");
  const [x, y, width, height] = [more.x, more.y, more.width, more.height].map(Number);
  const identifier = name === label ? undefined : name;
  const placed = x >= 0 && y >= 0 && width > 0 && height > 0 && more.visible === "true";
  if (!placed || !LISTED_TYPES.includes(type) && !identifier) return inner;
  const enabled = more.enabled === "false" ? false : undefined;
  const rect = { x, y, width, height };
  return [{ type, name, label, value, identifier, enabled, rect, children: inner }];
}
