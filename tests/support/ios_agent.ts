/**
 * mobilecli's agent, devicekit-ios, as its source and change log have it: a tree with no visibility
 * flag, a slow typist, and the landscape faults of each version.
 */
import { crc32 } from "node:zlib";
import { bytesOf, concat } from "../../src/core/bytes.ts";
import { createBitmap, wordsOf } from "../../src/image/bitmap.ts";
import { drawText } from "../../src/image/draw.ts";
import { encodePng } from "../../src/image/png.ts";

export const AGENT = "com.mobilenext.devicekit-iosUITests.xctrunner";

const ELEMENT_TYPES = {
  Any: 0,
  Other: 1,
  Application: 2,
  Window: 4,
  Sheet: 5,
  Alert: 7,
  Button: 9,
  Keyboard: 19,
  Key: 20,
  NavigationBar: 21,
  TabBar: 22,
  Toolbar: 24,
  StatusBar: 25,
  Table: 26,
  CollectionView: 32,
  Slider: 33,
  PageIndicator: 34,
  SegmentedControl: 37,
  Picker: 38,
  PickerWheel: 39,
  Switch: 40,
  Link: 42,
  Image: 43,
  Icon: 44,
  SearchField: 45,
  ScrollView: 46,
  StaticText: 48,
  TextField: 49,
  SecureTextField: 50,
  DatePicker: 51,
  TextView: 52,
  WebView: 58,
  Cell: 75,
  Tab: 80,
};
const KEYS = /^(command\+)?(.|return|enter|backspace|delete|forwarddelete|tab|space|escape)$/;
const CALL_MS = 10_000;

export const timedOut = (method) =>
  new Error(
    `RPC call ${method} failed: Post "http://localhost:13001/rpc": context deadline exceeded`,
  );

export function agentOf(phone) {
  const before = (version) => phone.agentVersion < version;
  const [short, long] = phone.sides;

  /** By how the device is held, to the portrait panel; then by how the app lies on that. */
  function landed({ x, y }) {
    if (x < 0 || y < 0) throw new Error("x and y coordinates must be non-negative");
    const width = before("0.0.28") ? phone.size.width : short;
    const panel = phone.held === "landscape" ? { x: width - y, y: x } : { x, y };
    return phone.size.width === long ? { x: panel.y, y: short - panel.x } : panel;
  }

  return {
    screenSize: () => ({ width: short, height: long, scale: phone.scale }),

    tree() {
      const [app, statusBars] = phone.snapshot();
      const [, , width, height] = app.frame;
      const shifts = before("0.0.29") && width > 0 && !phone.capture;
      const offset = shifts ? [short - width, long - height] : [0, 0];
      const wrapper = (children) => ({ ...rawOf({ type: "Any", enabled: false }), children });
      return wrapper([
        rawOf(app, offset, phone.launches),
        wrapper(statusBars.map((bar) => rawOf(bar))),
      ]);
    },

    async screenshot() {
      const bitmap = draw(phone);
      if (bitmap.width < bitmap.height || !before("0.0.33")) return await encodePng(bitmap);
      const png = await encodePng(turnedToPanel(bitmap));
      return concat([png.subarray(0, 33), exifChunk(8), png.subarray(33)]);
    },

    tap: (at) => phone.tap(landed(at)),

    longPress({ duration, ...at }) {
      phone.events.push(`longpress ${Object.values(landed(at))}`);
      if (duration > CALL_MS) throw timedOut("device.io.longpress");
    },

    gesture(strokes) {
      for (const { points, moveMs, restMs } of strokes) {
        phone.swipe(landed(points[0]), landed(points.at(-1)), moveMs, restMs);
      }
    },

    /** It waits for the keyboard, types one character slowly, pauses, and then types 30 a second. */
    type(text) {
      if (!text) throw new Error("text is required");
      phone.type(text);
      if (1700 + text.length * 1000 / 30 > CALL_MS) throw timedOut("device.io.text");
    },

    keys(keys) {
      const unknown = keys.find((key) => !KEYS.test(key));
      if (unknown) throw new Error(`RPC error -32602: Unsupported key: ${unknown}`);
      for (const key of keys) phone.press(key);
    },

    button(button) {
      if (button === "ENTER") return phone.type("\n");
      if (!/^(HOME|LOCK|VOLUME_(UP|DOWN))$/.test(button)) {
        throw new Error(`unsupported button: ${button}`);
      }
      if (!phone.simulator || !button.startsWith("VOLUME")) phone.press(button);
    },
  };
}

function rawOf(element, offset = [0, 0], windowContextID = 0) {
  const { type, frame: [X, Y, Width, Height] = [0, 0, 0, 0], children = [] } = element;
  if (!(type in ELEMENT_TYPES)) throw new Error(`The stand-in has no number for ${type}`);
  return {
    elementType: ELEMENT_TYPES[type],
    identifier: element.identifier ?? "",
    label: element.label ?? "",
    title: "",
    value: element.value,
    placeholderValue: element.placeholder,
    enabled: element.enabled ?? true,
    selected: element.selected ?? false,
    hasFocus: element.hasFocus ?? false,
    frame: { X: X + offset[0], Y: Y + offset[1], Width, Height },
    windowContextID: type === "Application" ? 0 : windowContextID,
    displayID: 0,
    children: children.map((child) => rawOf(child, offset, windowContextID)),
  };
}

function draw(phone) {
  const { size: { width, height }, scale } = phone;
  const [paper, ink] = phone.appearance === "dark" ? [0, 255] : [255, 0];
  const bitmap = createBitmap(width * scale, height * scale, [paper, paper, paper]);
  for (const { value = "", label = "", frame: [x, y] } of phone.drawn()) {
    const at = { x: x * scale, y: y * scale };
    drawText(bitmap, `${label} ${value}`, at, scale * 2, [ink, ink, ink]);
  }
  return bitmap;
}

/** The top of a landscape-left app lies along the panel's right edge. */
function turnedToPanel(bitmap) {
  const panel = createBitmap(bitmap.height, bitmap.width, [0, 0, 0]);
  const [from, to] = [wordsOf(bitmap), wordsOf(panel)];
  for (let at = 0; at < to.length; at++) {
    const [x, y] = [at % panel.width, Math.floor(at / panel.width)];
    to[at] = from[(panel.width - 1 - x) * bitmap.width + y];
  }
  return panel;
}

function exifChunk(orientation) {
  const u32 = (value) => Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
  const tiff = Uint8Array.fromHex(
    `4d4d002a000000080001011200030000000100${
      orientation.toString(16).padStart(2, "0")
    }000000000000`,
  );
  const body = concat([bytesOf("eXIf"), tiff]);
  return concat([u32(tiff.length), body, u32(crc32(body))]);
}
