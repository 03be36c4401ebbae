/** A made-up Vega television with one app: a search field above a column of buttons. */
import { createBitmap } from "../../src/image/bitmap.ts";
import { drawText } from "../../src/image/draw.ts";
import { encodePng } from "../../src/image/png.ts";

export const FILMS = "com.example.films.main";
const BUTTONS = ["Play", "Trailer", "Settings"];

const escaped = (text) => text.replace(/[<&]/g, (character) => `&#${character.charCodeAt(0)};`);

export class VegaTv {
  /** Every key that arrived, such as `KEY_DOWN`. */
  keys = [];
  apps = new Set([FILMS]);
  running = FILMS;
  poweredOn = true;
  developerMode = true;
  /** The file that `launch` must make, and whether the running app found it when it started. */
  toolkitSwitch = true;
  toolkitOn = true;
  /** The link drops once, after the next key has arrived. */
  dropAfterKey = false;
  /** Served in place of the app's own. */
  rawSource = undefined;
  /** 0 is the search field, and the buttons follow. */
  focus = 1;
  query = "";
  title = "Films";

  launch(app) {
    if (!this.apps.has(app)) throw new Error(`${app} is not installed`);
    if (this.running === app) return;
    Object.assign(this, {
      running: app,
      toolkitOn: this.toolkitSwitch,
      focus: 1,
      query: "",
      title: "Films",
    });
  }

  terminate(app) {
    if (this.running !== app) throw new Error("Vega operation FAILED: could not terminate");
    this.running = undefined;
  }

  shell([program, command, argument]) {
    if (program === "touch") this.toolkitSwitch ||= command === "/tmp/automation-toolkit.enable";
    else if (program !== "inputd-cli") return { exit: 127 };
    else if (!this.developerMode) return {};
    else if (command === "get_screen_size") return { stdout: "1920 x 1080\n" };
    else if (command === "send_text") this.query += this.focus === 0 ? argument : "";
    else return this.#press(argument);
    return {};
  }

  #press(key) {
    this.keys.push(key);
    if (key === "KEY_DOWN") this.focus = Math.min(BUTTONS.length, this.focus + 1);
    if (key === "KEY_UP") this.focus = Math.max(0, this.focus - 1);
    if (key === "KEY_ENTER") this.title = `Chose ${BUTTONS[this.focus - 1] ?? this.query}`;
    if (key === "KEY_BACK") this.title = "Films";
    if (key === "KEY_BACKSPACE") this.query = this.query.slice(0, -1);
    const drop = this.dropAfterKey;
    this.dropAfterKey = false;
    return { drop };
  }

  #lines() {
    return this.running ? [this.title, this.query, ...BUTTONS] : ["Home"];
  }

  source() {
    const view = (row, attributes, text) =>
      `<child x="60" y="${40 + row * 100}" width="400" height="80" ${attributes}><text>${
        escaped(text)
      }</text></child>`;
    const app = (name, content) =>
      `<app appName="${name}"><window x="0" y="0" width="1920" height="1080">` +
      `<traits><child role="button"><text>Hidden</text></child></traits>` +
      `<child x="0" y="0" width="1920" height="1080" test_id="19">${content}</child></window></app>`;
    const [title, ...controls] = this.#lines();
    const views = controls.map((text, at) => {
      const kind = at
        ? `role="button" test_id="${text.toLowerCase()}"`
        : 'role="search" test_id="query"';
      return view(at + 1, `${kind} focusable="true" focused="${this.focus === at}"`, text);
    });
    const launcher = app("com.amazon.keplerlauncherapp", view(0, "", "Home"));
    const front = this.running
      ? app(this.running, view(0, 'test_id="20"', title) + views.join(""))
      : "";
    return this.rawSource ?? `<?xml version="1.0"?><root>${front}${launcher}</root>`;
  }

  screenshot() {
    const bitmap = createBitmap(1920, 1080, [16, 16, 24]);
    this.#lines().forEach((text, row) => {
      const color = row === this.focus + 1 ? [255, 160, 0] : [255, 255, 255];
      drawText(bitmap, text, { x: 60, y: 50 + row * 100 }, 6, color);
    });
    return encodePng(bitmap);
  }
}
