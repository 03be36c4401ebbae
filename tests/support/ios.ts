/**
 * Stand-ins for `mobilecli` and `xcrun`, with a simulator and an iPhone behind them.
 *
 *     await using lab = await iosLab();
 *     await using box = await sandbox(lab.env);
 *     await box.ok("tap", "--text", "Sign in");      // then check lab.phone
 */
import { basename, join } from "../../src/core/path.ts";
import { IosPhone, NOTES } from "./ios_phone.ts";
import { standInProgram } from "./stand_in_program.ts";

export const SIMULATOR = "5A1B2C3D-0000-4000-8000-00000000AAAA";
export const IPHONE = "00008110-000A1B2C3D4E5F60";

const ok = (data = {}) => JSON.stringify({ status: "ok", data });
const VALUE_FLAGS = ["device", "duration", "format", "output", "platform", "type"];

/** `devices` is which of the two are connected. `lab.phone` is the first of them. */
export async function iosLab({ devices = [SIMULATOR] } = {}) {
  const dir = await Deno.makeTempDir({ prefix: "mauto-ios" });
  const bin = join(dir, "bin");
  const phones = new Map(devices.map((id) => [id, new IosPhone()]));
  const faults = [];
  const mobilecli = await standInProgram(bin, "mobilecli", (run) => {
    const at = faults.findIndex(({ start }) => run.args.join(" ").startsWith(start));
    const proceed = () => answerMobilecli(phones, run);
    return at < 0 ? proceed() : faults.splice(at, 1)[0].instead({ ...run, proceed });
  });
  const xcrun = await standInProgram(bin, "xcrun", (run) => answerXcrun(phones, dir, run));
  return {
    phones,
    phone: phones.get(devices[0]),
    env: { MOBILECLI_PATH: mobilecli.path, PATH: `${bin}:${Deno.env.get("PATH")}` },
    /** The arguments of every run of either program, as the host's process list would show them. */
    commandLines: () => [...mobilecli.calls, ...xcrun.calls].map((args) => args.join(" ")),
    /** The next mobilecli command that starts so is answered by `instead({proceed, ...run})`. */
    once: (start, instead) => void faults.push({ start, instead }),
    async [Symbol.asyncDispose]() {
      mobilecli.close();
      xcrun.close();
      await Deno.remove(dir, { recursive: true });
    },
  };
}

/** As the real one does, it takes any argument with a leading dash for a flag, up to `--`. */
function parseFlags([...args]) {
  const [words, flags] = [[], {}];
  while (args.length > 0) {
    const arg = args.shift();
    if (arg === "--") words.push(...args.splice(0));
    else if (!/^-./.test(arg)) words.push(arg);
    else if (VALUE_FLAGS.includes(arg.slice(2))) flags[arg.slice(2)] = args.shift();
    else if (!["--include-offline", "--silent"].includes(arg)) {
      throw new Error(`unknown flag: ${arg}`);
    }
  }
  return { words, flags };
}

function listing(phones, { platform = "ios", type }) {
  return [...phones.keys()].map((id) => ({
    id,
    name: id === IPHONE ? "iPhone" : "iPhone 15",
    platform: "ios",
    type: id === IPHONE ? "real" : "simulator",
    version: "18.2",
    state: "online",
  })).filter((device) => device.platform === platform && device.type === (type ?? device.type));
}

async function answerMobilecli(phones, run) {
  if (run.args[0] === "--version") return "mobilecli version 1.0.9\n";
  const { words, flags } = parseFlags(run.args);
  if (words[0] === "devices") return ok({ devices: listing(phones, flags) });
  const phone = phones.get(flags.device);
  if (!phone) throw new Error(`error finding device: device not found: ${flags.device}`);
  if (words[0] === "screenshot") return await phone.screenshot();
  if (words[0] === "screenrecord") {
    return await Deno.writeTextFile(flags.output, "video").then(run.gone);
  }
  if (words[0] === "io") phone.events.push(words.slice(1).join(" "));
  const commands = commandsOf(phone, flags);
  const name = Object.keys(commands).find((name) => `${words.join(" ")} `.startsWith(`${name} `));
  if (!name) throw new Error(`unknown command "${words.join(" ")}"`);
  return ok(commands[name](...words.slice(name.split(" ").length)));
}

function commandsOf(phone, flags) {
  const numbers = (text) => text.split(",").map(Number);
  const app = (packageName) => ({ packageName, appName: phone.apps.get(packageName) });
  return {
    "agent status": () => {},
    "device info": () => ({
      device: { screenSize: { width: 390, height: 844, scale: phone.scale } },
    }),
    "device orientation get": () => ({ orientation: phone.orientation }),
    "device orientation set": (orientation) => void (phone.orientation = orientation),
    "device location set": (location) => void (phone.location = location),
    "device crashes list": () =>
      Object.keys(phone.crashes).map((id) => ({ id, timestamp: id.slice(-21, -4) })),
    "device crashes get": (id) => ({ content: phone.crashes[id] }),
    "dump ui": () => ({ elements: phone.elements() }),
    "io tap": (at) => phone.tap(...numbers(at)),
    "io longpress": () => {},
    "io swipe": (path) => phone.swipe(numbers(path), Number(flags.duration ?? 100)),
    "io text": (text) => phone.type(text),
    "io button": (button) => phone.press(button),
    "io keys": (...keys) => keys.forEach((key) => phone.press(key)),
    "apps list": () => [...phone.apps.keys()].map(app),
    "apps foreground": () => app(phone.front),
    "apps launch": (id) => phone.launch(id),
    "apps terminate": (id) => phone.terminate(id),
    "apps install": (path) => install(phone, path),
    "apps uninstall": (id) => uninstall(phone, id),
    "url": (url) => void (phone.url = url),
  };
}

/** The app in `com.example.notes.app` is `com.example.notes`. */
function install(phone, path) {
  Deno.statSync(path);
  const id = basename(path).replace(/\.\w+$/, "");
  phone.apps.set(id, id);
}

function uninstall(phone, id) {
  if (!phone.apps.delete(id)) throw new Error(`${id} is not installed`);
  if (id === NOTES) phone.resetApp();
}

async function answerXcrun(phones, dir, { args: [tool, command, id, ...rest], readInput }) {
  const phone = id !== IPHONE && phones.get(id);
  if (tool !== "simctl" || !phone) throw new Error(`Invalid device: ${id}`);
  const commands = {
    status_bar: (action, ...more) =>
      void (phone.statusBar = action === "clear" ? null : more.join(" ")),
    privacy: (action, service, app) => void (phone.permissions[`${app} ${service}`] = action),
    ui: (_, appearance) =>
      appearance ? void (phone.appearance = appearance) : `${phone.appearance}\n`,
    location: (_, location) => void (phone.location = location),
    addmedia: (...paths) => void phone.media.push(...paths),
    keychain: () => void (phone.keychain = []),
    pbcopy: async () => void (phone.pasteboard = await readInput()),
    pbpaste: () => phone.pasteboard,
    terminate: (app) => phone.terminate(app),
    install: (path) => install(phone, path),
    uninstall: (app) => uninstall(phone, app),
    launch(app, ...words) {
      phone.launch(app);
      phone.launchArguments = words;
    },
    get_app_container(app) {
      if (!phone.apps.has(app)) throw new Error("No such file or directory");
      const bundle = join(dir, `${app}.app`);
      Deno.mkdirSync(bundle, { recursive: true });
      Deno.writeTextFileSync(join(bundle, "Info.plist"), app);
      return `${bundle}\n`;
    },
  };
  if (!commands[command]) throw new Error(`Unrecognized subcommand: ${command}`);
  return await commands[command](...rest);
}
