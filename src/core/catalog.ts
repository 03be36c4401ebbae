/** Every error code, with its cause and recovery. `explain`, the guides and the docs read this. */

export const EXIT_CODES = {
  internal: 1,
  partial_failure: 1,
  device: 2,
  timeout: 2,
  invalid_input: 3,
  target_not_found: 4,
  environment: 5,
  test_failed: 6,
  incomplete: 7,
  cancel: 130,
} as const;

export type Kind = keyof typeof EXIT_CODES;

export interface ErrorInfo {
  kind: Kind;
  cause: string;
  /** Steps in order. One that starts with `mauto ` runs as written; the rest are guidance. */
  recovery: string[];
  /** Set when only a person can help. */
  userAction?: string;
  /** Set when repeating or adjusting the call cannot help. */
  final?: true;
}

const entries = {
  DEVICE_NOT_FOUND: {
    kind: "device",
    cause: "No device is connected, or the named one is not.",
    recovery: ["mauto devices", "Connect a phone, start an emulator, or pass --device chromium."],
  },
  DEVICE_OFFLINE: {
    kind: "device",
    cause: "The device is listed but does not answer.",
    recovery: ["mauto devices", "Wait for it to boot, or reconnect it."],
  },
  DEVICE_UNAUTHORIZED: {
    kind: "device",
    cause: "The phone has not allowed this computer to debug it, or a server refused the login.",
    recovery: ["Accept the USB debugging prompt on the phone.", "mauto devices"],
    userAction:
      "Unlock the phone and accept the USB debugging prompt. For a WebDriver server, correct the user name and key.",
  },
  DEVICE_BLOCKED: {
    kind: "device",
    cause: "The screen is off or locked, or a system error dialog covers the app.",
    recovery: ["Wake and unlock the device, or answer the dialog.", "mauto observe"],
  },
  MULTIPLE_DEVICES: {
    kind: "device",
    cause: "Several devices are usable and none was chosen.",
    recovery: ["mauto devices", "Pass --device ID, or save a choice with `mauto devices use ID`."],
  },
  SESSION_PINNED: {
    kind: "device",
    cause: "The running daemon is pinned to another device.",
    recovery: ["mauto session end", "Start the session again with the device you want."],
  },
  ADB_SERVER_UNRESPONSIVE: {
    kind: "device",
    cause: "The adb server cannot be reached, or accepts a connection and does not answer.",
    recovery: ["mauto doctor", "Restart it with `adb kill-server` and `adb start-server`."],
  },
  TRANSPORT_DEGRADED: {
    kind: "device",
    cause: "The connection to the device broke during a read, or before a change was sent.",
    recovery: ["mauto health", "Repeat the call: nothing was changed."],
  },
  RESULT_UNKNOWN: {
    kind: "device",
    cause:
      "The connection broke after an action was sent. It may have happened, so it is not resent.",
    recovery: ["mauto observe", "Repeat the action only if the screen shows it did not happen."],
  },
  DEVICE_TIMEOUT: {
    kind: "timeout",
    cause: "The device did not answer a read within its deadline.",
    recovery: ["mauto health", "Repeat the call, or restart the device."],
  },
  DEVICE_REFUSED: {
    kind: "device",
    cause: "The device answered with an error of its own, which the message quotes.",
    recovery: ["mauto observe", "Correct what the message names, then repeat the call."],
  },
  SCREEN_UNREADABLE: {
    kind: "device",
    cause: "The device's list of screen elements was missing, empty or cut off.",
    recovery: ["mauto observe", "mauto screenshot screen.png"],
  },
  BUSY: {
    kind: "timeout",
    cause: "A read waited too long for another call on the same device.",
    recovery: ["mauto session status", "Repeat the call when the device is free."],
  },
  DEVICE_BUSY: {
    kind: "device",
    cause: "Another project is using the device, or its queue is full. Nothing was sent.",
    recovery: [
      "mauto session status",
      "Wait until the device is free, or send fewer calls at once.",
    ],
  },
  LOCK_TIMEOUT: {
    kind: "timeout",
    cause: "An action waited too long for its turn. Nothing was sent.",
    recovery: ["mauto session status", "Repeat the call when the other one has finished."],
  },
  ACTION_UNSUPPORTED: {
    kind: "device",
    cause: "This device, or its driver, cannot do that. Nothing was sent.",
    recovery: ["Use another device, or do without this action.", "mauto health"],
    final: true,
  },
  SECURE_WINDOW: {
    kind: "device",
    cause: "The window in front forbids screenshots.",
    recovery: ["mauto observe", "Use a build of the app without FLAG_SECURE."],
  },
  EXTERNAL_INSTRUMENTATION_ACTIVE: {
    kind: "device",
    cause: "Another tool holds the device's one UiAutomation connection.",
    recovery: ["Stop the other tool (Appium, Maestro, a test run).", "mauto health"],
    userAction: "Stop the other automation tool on this device.",
  },
  COMPANION_INSTALL_BLOCKED: {
    kind: "device",
    cause: "The device refused to install the on-device server.",
    recovery: ["Allow installs over USB on the phone.", "mauto config set android.server off"],
    userAction: "Allow installing apps over USB in the phone's developer options.",
  },
  COMPANION_NOT_READY: {
    kind: "device",
    cause: "The on-device server is required by android.server, and did not start.",
    recovery: ["mauto session restart", "mauto config set android.server off"],
  },
  TRAFFIC_UNSEEN: {
    kind: "device",
    cause: "The app's requests may not have reached mauto, so it cannot tell what was sent.",
    recovery: [
      "mauto network log",
      "For an app that ignores the proxy, use `mauto network serve`.",
    ],
  },
  CERTIFICATE_REFUSED: {
    kind: "environment",
    cause: "The app does not trust the workspace's certificate, or pins its server's.",
    recovery: [
      "mauto network ca",
      "Build the app with that certificate, or use `mauto network serve`.",
    ],
  },
  APP_NOT_INSTALLED: {
    kind: "device",
    cause: "The device has no app with that id.",
    recovery: ["mauto app list", "Install it with `mauto install PATH`."],
  },
  ACTION_REJECTED: {
    kind: "invalid_input",
    cause: "A flag or value is missing, unknown or not allowed.",
    recovery: ["Correct the flag or value that the message names.", "mauto help"],
  },
  INVALID_JSON: {
    kind: "invalid_input",
    cause: "An argument or request line is not JSON.",
    recovery: ["Correct the JSON and send it again."],
  },
  INVALID_FILE: {
    kind: "invalid_input",
    cause: "A file is missing, unreadable or not valid for its format.",
    recovery: ["Correct the file, then repeat the call."],
  },
  LIMIT_EXCEEDED: {
    kind: "invalid_input",
    cause: "An input exceeds a limit.",
    recovery: ["Make the input smaller or simpler; `details` gives the limit."],
  },
  METHOD_NOT_FOUND: {
    kind: "invalid_input",
    cause: "There is no such verb or tool.",
    recovery: ["mauto help"],
  },
  IDEMPOTENCY_MISMATCH: {
    kind: "invalid_input",
    cause: "That operation id was used with other arguments or on another device.",
    recovery: ["Use a new --operation-id for a new action."],
  },
  POLICY_BLOCKED: {
    kind: "invalid_input",
    cause: "The app is not in the config's `allowed_apps`.",
    recovery: ["mauto config get allowed_apps", "Ask the project's owner to add the app."],
    userAction: "Add the app to allowed_apps in the workspace's config.json.",
    final: true,
  },
  CRITICAL_SYSTEM_TARGET: {
    kind: "invalid_input",
    cause: "Stopping, clearing or uninstalling a core system package can break the device.",
    recovery: [
      "Pass --allow-critical-system if you really mean it.",
      "In a test, write a step such as `- mauto: app clear APP --allow-critical-system`.",
    ],
  },
  WORKFLOW_NOT_FOUND: {
    kind: "invalid_input",
    cause: "No paused run has that id. Checkpoints last 24 hours.",
    recovery: ["Check the id, or run the file from its start."],
  },
  WORKFLOW_PLAN_MISMATCH: {
    kind: "invalid_input",
    cause: "The file is not the one that the paused run started with.",
    recovery: ["Resume with the original file, or run the new one under a new id."],
  },
  WORKFLOW_IDENTITY_MISMATCH: {
    kind: "invalid_input",
    cause: "The paused run belongs to another device or site.",
    recovery: ["Resume with the --device and --base-url that it started with."],
  },
  RESUME_TOKEN_REQUIRED: {
    kind: "invalid_input",
    cause: "That workflow has already started, and its current resume token was not given.",
    recovery: ["Get the token with `mauto run --status --workflow-id ID` and pass --resume-token."],
  },
  NODE_NOT_FOUND: {
    kind: "target_not_found",
    cause: "No visible element matches.",
    recovery: ["mauto observe", "mauto scroll down"],
  },
  AMBIGUOUS_MATCH: {
    kind: "target_not_found",
    cause: "Several elements match, and mauto does not guess.",
    recovery: ["Add the flag that `details.candidates` gives for the one you mean."],
  },
  STALE_NODE_REF: {
    kind: "target_not_found",
    cause: "The ref's element has changed or gone, or belongs to another device. Nothing was sent.",
    recovery: ["mauto observe"],
  },
  STALE_CAPTURE: {
    kind: "target_not_found",
    cause: "The screen has changed since that screenshot, or the capture has expired.",
    recovery: ["mauto screenshot screen.png"],
  },
  VISION_REQUIRED: {
    kind: "target_not_found",
    cause: "The screen has no readable elements (a game, a canvas, a screen that is off).",
    recovery: ["mauto screenshot screen.png --scale 0.5", "mauto guide vision"],
  },
  TARGET_COVERED: {
    kind: "target_not_found",
    cause: "A keyboard, dialog or overlay covers the element. Nothing was sent.",
    recovery: [
      "mauto observe",
      "Close what covers it. For the keyboard: `mauto press dismiss_keyboard`.",
    ],
  },
  TARGET_DISABLED: {
    kind: "target_not_found",
    cause: "The element is disabled. Nothing was sent.",
    recovery: ["mauto observe", "Do what enables it first."],
  },
  TARGET_MOVING: {
    kind: "target_not_found",
    cause: "The element did not stop moving in time. Nothing was sent.",
    recovery: ["mauto watch", "Repeat the call with a larger --wait-ms."],
  },
  ADB_NOT_FOUND: {
    kind: "environment",
    cause: "No adb server is running, and there is no adb to start one.",
    recovery: ["Install Android's platform-tools, or set ANDROID_HOME.", "mauto doctor"],
    userAction:
      "Install adb (Debian: `apt install adb`; macOS: `brew install android-platform-tools`).",
  },
  BROWSER_NOT_FOUND: {
    kind: "environment",
    cause: "No Chromium or Chrome was found, or it did not start.",
    recovery: ["Install Chromium, or set MAUTO_CHROMIUM to its executable.", "mauto doctor"],
    userAction: "Install Chromium or Chrome (Debian: `apt install chromium`).",
  },
  HELPER_NOT_FOUND: {
    kind: "environment",
    cause: "A program that this device or step needs (mobilecli, xcrun, vega, node) is missing.",
    recovery: ["Install the program that the message names.", "mauto doctor"],
    userAction: "Install the program that the message names.",
  },
  FILE_SYSTEM: {
    kind: "environment",
    cause: "A file could not be read or written: no permission, no space, or a read-only disk.",
    recovery: ["Check the path, its permissions and the free disk space.", "mauto doctor"],
  },
  DAEMON_UNAVAILABLE: {
    kind: "environment",
    cause: "The daemon (mauto's background process) did not start, or died during a call.",
    recovery: ["mauto session restart", "Read the log that `mauto session status` names."],
  },
  SOCKET_DENIED: {
    kind: "environment",
    cause: "This process may not connect to the daemon or to a device's server, as in an " +
      "agent's sandbox. Nothing was sent.",
    recovery: [
      "Use mauto's MCP tools, which run outside the sandbox, or run the command outside it.",
      "`mauto init --agent all` registers the MCP server.",
    ],
  },
  REQUEST_FAILED: {
    kind: "environment",
    cause: "A request got no answer. It was sent at most once, and may have reached the server.",
    recovery: ["Check the address, and that its server is running."],
  },
  TEST_FAILED: {
    kind: "test_failed",
    cause: "The app did not do what the test expects.",
    recovery: ["mauto observe", "Read the failed step's message and evidence."],
  },
  VERIFY_TIMEOUT: {
    kind: "test_failed",
    cause: "What was expected after an action, or waited for, did not happen in time.",
    recovery: ["mauto observe", "Do not repeat the action until the screen shows that it is safe."],
  },
  SCRIPT_FAILED: {
    kind: "test_failed",
    cause: "A flow's script threw an error. `optional` and `retry` do not apply to that.",
    recovery: ["Correct the script at the place that the message names."],
  },
  APP_CRASHED: {
    kind: "test_failed",
    cause: "The app crashed or stopped responding.",
    recovery: ["mauto crash list", "Launch the app again."],
  },
  NEEDS_AGENT: {
    kind: "incomplete",
    cause: "The run is paused until someone says which element is meant, or judges an assertion.",
    recovery: ["Run one of the commands in `details`, then resume.", "mauto guide execute"],
  },
  PLAN_PAUSED: {
    kind: "incomplete",
    cause: "A plan step was not verified, so the plan stopped there.",
    recovery: [
      "mauto observe",
      "Bring the app to the expected screen, then resume with the token.",
    ],
  },
  PARTIAL_FAILURE: {
    kind: "partial_failure",
    cause: "Some parts of the call failed; `data` says which.",
    recovery: ["Correct the parts that failed and repeat the call."],
  },
  CANCELLED: {
    kind: "cancel",
    cause: "The caller interrupted the call.",
    recovery: ["mauto observe"],
  },
  INTERNAL: {
    kind: "internal",
    cause: "A bug in mauto. The stack trace is on standard error.",
    recovery: ["mauto session restart", "Report it with the stack trace."],
    final: true,
  },
} satisfies Record<string, ErrorInfo>;

export type Code = keyof typeof entries;

export const CATALOG: Record<Code, ErrorInfo> = entries;
