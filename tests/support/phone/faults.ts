/** What can go wrong with the device itself. tests/README.md lists the faults. */
import { failed, thrown } from "../../../src/virtual/shell/command.ts";
import { SERVER } from "../../../src/virtual/system/packages.ts";

const INJECTION_DENIED =
  "java.lang.SecurityException: Injecting input events requires the caller (or the source of the instrumentation, if any) to have the INJECT_EVENTS permission.";

const SETTINGS_DENIED =
  "java.lang.SecurityException: Permission denial: writing to settings requires:android.permission.WRITE_SECURE_SETTINGS";

const ALREADY_REGISTERED = `
Error in startServer(${SERVER}.test.AppiumUiAutomator2Server):
java.lang.IllegalStateException: UiAutomationService android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@5c1d0e2already registered!

FAILURES!!!\nTests run: 1,  Failures: 1\n\n`;

const serverError = (message) => ({ status: 500, value: { error: "unknown error", message } });
const cutOff = (xml) => xml.slice(0, xml.length * 0.6);

/** A filter is `true`, the start of a command, or a pattern. */
export function passesFilter(filter, line) {
  if (typeof filter === "string") return line.startsWith(filter);
  return filter instanceof RegExp ? line.search(filter) >= 0 : filter === true;
}

/** Counts this command against the drop fault. Gives "before" or "after" if it is to be dropped. */
export function takeDrop(faults, line, isChange) {
  const { drop } = faults;
  if (!drop || !(drop.command === undefined ? isChange : passesFilter(drop.command, line))) return;
  const { nth = 1, times = 1 } = drop;
  if (nth > 1) return void (faults.drop = { ...drop, nth: nth - 1 });
  faults.drop = times > 1 ? { ...drop, times: times - 1 } : undefined;
  return drop.when;
}

/** The answer that a fault gives in place of running the command, if one does. */
export function refusalOf(faults, line, isChange) {
  if (faults.inputDenied && line.startsWith("input ")) {
    return thrown(line.split(" ")[1], INJECTION_DENIED);
  }
  if (faults.inputDenied && /^POST \S*\/(actions|press_keycode)/.test(line)) {
    return serverError(INJECTION_DENIED);
  }
  if (faults.settingsDenied && /^settings (put|delete) /.test(line)) {
    return thrown(line.split(" ")[1], SETTINGS_DENIED);
  }
  if (faults.noDoubleExtras && /^am start .* --ed /.test(line)) {
    return thrown("start", "java.lang.IllegalArgumentException: Unknown option: --ed");
  }
  // Only an install of the on-device server is not a change.
  if (faults.serverInstallBlocked && /^(pm|cmd package) install/.test(line) && !isChange) {
    return { out: "Failure [INSTALL_FAILED_USER_RESTRICTED: Install canceled by user]\n", code: 1 };
  }
  if (faults.otherInstrumentation && line.startsWith("am instrument")) return ALREADY_REGISTERED;
  if (faults.otherInstrumentation && line.startsWith("uiautomator")) return failed("Killed ", 137);
}

/** The answer to a tree read, as the dump fault leaves it. */
export function spoilDump({ faults, display }, line, answer) {
  const isStock = line.startsWith("uiautomator dump") && typeof answer === "string";
  const isServer = line === "GET /source" && answer.status === 200;
  const { kind, reads = Infinity } = faults.dump ?? {};
  if (!kind || reads < 1 || !(isStock || isServer)) return answer;
  faults.dump = reads > 1 ? { kind, reads: reads - 1 } : undefined;
  if (isServer) {
    const value = {
      empty: "",
      cut_off: cutOff(answer.value),
      no_windows: display.xml("server", []),
    };
    return kind in value
      ? { ...answer, value: value[kind] }
      : serverError("Timed out waiting for the root AccessibilityNodeInfo in the active window");
  }
  const [xml, note] = answer.split(/(?=UI hierchary)/);
  return {
    empty: "",
    cut_off: cutOff(xml) + note,
    no_windows: display.xml("stock", []) + note,
    not_idle: failed("ERROR: could not get idle state.", 0),
    null_root: failed("ERROR: null root node returned by UiTestAutomationBridge.", 0),
  }[kind];
}
