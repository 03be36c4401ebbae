import { SHOP } from "../../src/virtual/phone.ts";
import { fakeApk } from "../support/phone.ts";
import { differentialTest, ERROR_KEYS } from "./compare.ts";

const showing = (...views) => (phone) => phone.showScreen(views);
const form = showing(
  { kind: "field", id: "city", hint: "City", at: [0, 0, 1080, 200] },
  { kind: "switch", id: "wifi", text: "Wi-Fi", checked: true, at: [0, 300, 1080, 200] },
);
const FOCUS = "tap --at 500,200";
const ASK = "tap --at 540,558";

const CHANGE_KEYS = ["device", "operation_id", "status", "trace_id"].map((key) => `data.${key}`);
const ADDED = [
  ...ERROR_KEYS,
  ...CHANGE_KEYS,
  ...["data", "device", "trace_id", "data.warnings"],
  ...["checked", "enabled", "focused", "id", "selected", "value"].map((key) => `data.*.${key}`),
  ...["app", "capture_id", "changed", "device_size", "evidence", "pid", "size", "snapshot_id"]
    .map((key) => `data.${key}`),
];

const SAME = {
  "sessions": {
    calls: [
      ...["session start --idle 0", "session start", "session status", "session end"],
      ...["session start --device PHONE1", "session start --device other", "session status"],
      ...["devices", "devices use PHONE1", "devices clear", "devices clear", "session end"],
    ],
  },
  ...Object.fromEntries(
    ["login", "products", "cart", "form", "settings", "gestures", "canvas"]
      .map((screen) => [`elements of ${screen}`, { screen, calls: ["elements"] }]),
  ),
  "touches": {
    screen: "gestures",
    calls: [
      ...["tap --at 540,500", "tap --at ' 540.4 , 499.6 '", "tap --at 540,500 --device PHONE1"],
      ...["double-tap --at 540,500", "long-press --at 540,500"],
      ...["long-press --at 540,500 --duration 800", "long-press --at 540,500 --duration 0"],
      ...["tap", "tap --at 5", "tap --at a,b", "tap --at 1,2 --device nothing"],
    ],
  },
  "swipes": {
    screen: "products",
    calls: ["up", "DOWN", "left", "right", "around"].map((way) => `swipe --direction ${way}`),
  },
  "typing": {
    scene: form,
    calls: [FOCUS, "type 'Blue mug'", `type '$a; "b" & c'`, "elements", "press dismiss_keyboard"],
  },
  "buttons": {
    screen: "form",
    calls: ["VOLUME_UP", "VOLUME_DOWN", "DPAD_DOWN", "ENTER", "BACK", "press_back", "HOME", "EJECT"]
      .map((button) => `press ${button}`),
  },
  "granting a permission": {
    scene: showing({ kind: "button", text: "Deny" }, { kind: "button", text: "Allow" }),
    calls: ["press grant_permission", "press deny_permission"],
  },
  "no permission dialog": { calls: ["press grant_permission"] },
  "apps": {
    files: { "notes.apk": fakeApk() },
    calls: [
      ...["launch com.android.settings", `launch ${SHOP}`, "launch com.example.absent"],
      ...["install notes.apk", "uninstall com.example.notes", "uninstall com.example.notes"],
      ...["install absent.apk", "open-url https://example.com/a?b=c&d=e"],
    ],
  },
  "orientation": {
    calls: ["orientation LANDSCAPE", "elements", "orientation portrait", "orientation diagonal"],
  },
  "screenshots": { calls: ["screenshot a.png"] },
  "an unreadable screen": {
    scene: (phone) => phone.faults.dump = { kind: "cut_off" },
    calls: ["elements"],
  },
  "assertions": {
    screen: "settings",
    calls: [
      ...["element_exists --target prefer", "element_exists --target Nowhere"],
      ...["element_not_exists --target Nowhere", "element_not_exists --target Preferences"],
      "element_visible --target Preferences",
      "element_visible --target Preferences --expected false",
      "element_text --target Theme --expected 'Theme: light'",
      "element_text --target Theme --expected 'theme: light'",
      ...["text_contains --target Theme --expected light", "text_not_empty --target Theme"],
      ...[
        "pattern_match --target Theme --pattern l.ght",
        "pattern_match --target Theme --pattern ^x",
      ],
      "element_count --target Theme --count 1",
      "element_count --target Theme --count 1 --operator >",
      ...["content_description --target Theme", "has_accessibility_label --target Theme"],
    ].map((rest) => `assert ${rest}`),
  },
  "assertions on labels and hints": {
    scene: showing({ kind: "icon", desc: "Share" }, { kind: "field", id: "city", hint: "City" }),
    calls: [
      "assert content_description --target Share --expected Share",
      "assert has_accessibility_label --target Share",
      "assert element_hint --target City --expected City",
    ],
  },
};

const wrongPass = { "data.pass": [true, false] };

const DIFFERENT = {
  "fault: screenshot makes no folders": {
    calls: [["screenshot new/a.png", { exit: [2, 0] }]],
  },
  "fault: open-url refuses a deep link": {
    calls: [["open-url shop://cart", { exit: [2, 0], "phones.0.screen": ["home", "cart"] }]],
  },
  "fault: screenshot refuses other folders": {
    calls: [["screenshot ../home/a.png", { exit: [2, 0] }]],
  },
  "fault: values are checked only by the device": {
    calls: [["screenshot a.gif", { exit: [2, 3] }]],
  },
  "a .jpg screenshot is a JPEG": {
    calls: [["screenshot a.jpg", { "files.a.jpg": [{ width: 1080, height: 2400 }, "JPEG"] }]],
  },
  "fault: a grant for one time is not known": {
    scene: showing({ kind: "button", text: "Only this time" }),
    calls: [["press grant_permission", { exit: [2, 0] }]],
  },
  "fault: text_changed always fails": {
    scene(phone) {
      let looks = 0;
      phone.showScreen(() => [{ text: `Count ${looks++}` }]);
    },
    calls: [
      "assert element_exists --target Count",
      ["assert text_changed --target Count", { "data.pass": [false, true] }],
    ],
  },
  "fault: dismiss_keyboard goes back when none shows": {
    screen: "form",
    calls: [["press dismiss_keyboard", {
      "data.resolved.mechanism": ["button:BACK", /none/],
      "phones.0.keys": ["BACK", ""],
      "phones.0.screen": ["home", "form"],
    }]],
  },
  "fault: permission buttons are known in English only": {
    screen: "camera",
    scene: (phone) => phone.language = "de",
    calls: [ASK, ["press grant_permission", {
      exit: [2, 0],
      "phones.0.permissions": ["", /CAMERA/],
    }]],
  },
  "fault: an assertion with a part missing passes": {
    calls: [
      ["assert element_exists", { exit: [0, 3] }],
      ["assert pattern_match --target Welcome", { exit: [0, 3] }],
      ["assert element_count --target Welcome --count 1 --operator ~", { exit: [0, 3] }],
    ],
  },
  "fault: a longer text that comes first wins": {
    scene: showing({ text: "Login help" }, { text: "Login" }),
    calls: [["assert element_text --target Login --expected Login", {
      "data.pass": [false, true],
    }]],
  },
  "fault: a hint counts as text": {
    scene: form,
    calls: [["assert text_not_empty --target City", wrongPass]],
  },
  "fault: a list's texts are counted, not its children": {
    scene: showing({ kind: "list", desc: "Sizes", children: [{ text: "S" }, { text: "M" }] }),
    calls: [["assert list_item_count --target Sizes --count 1", wrongPass]],
  },
  "mauto decides what mobile-automator leaves to the agent": {
    calls: [["assert keyboard_visible --expected false", {
      "data.mechanical": [false, true],
      "data.needs_agent": [true, false],
      "data.pass": [null, true],
    }]],
  },
  // Last, since it leaves the on-device server installed.
  "fault: only ASCII can be typed": {
    files: { "mobile-automator/config.json": { android: { server: "required" } } },
    scene(phone) {
      form(phone);
      phone.app.focus = "city";
    },
    calls: [
      "session end",
      ["type 'Zoë 東京'", { exit: [2, 0], "phones.0.fields": ["", "city,Zoë 東京"] }],
    ],
  },
};

differentialTest(
  "with one phone, mauto differs from mobile-automator only as stated",
  { phones: 1, added: ADDED },
  { ...SAME, ...DIFFERENT },
);

const TWO = { phones: 2, added: [...ERROR_KEYS, ...CHANGE_KEYS] };

differentialTest("with two phones, each call reaches the same one", TWO, {
  "none is chosen by chance": { calls: ["press VOLUME_UP"] },
  "the flag comes before the saved choice": {
    calls: [
      ...[
        "session end",
        "devices use PHONE2",
        "press VOLUME_UP",
        "press VOLUME_UP --device PHONE1",
      ],
      ...["press VOLUME_UP", "session end"],
    ],
  },
  "a pin that was only implied ends when a call names another phone": {
    calls: [
      ...["press VOLUME_UP --device PHONE1", "press VOLUME_UP", "press VOLUME_UP --device PHONE2"],
      ["press VOLUME_UP", { exit: [0, 2], "phones.0.keys": ["VOLUME_UP", ""] }],
      "session end",
    ],
  },
  "a pin from session start holds": {
    calls: [
      ...["session start --device PHONE2", "press VOLUME_UP", "press VOLUME_UP --device PHONE1"],
      "press VOLUME_UP",
    ],
  },
});
