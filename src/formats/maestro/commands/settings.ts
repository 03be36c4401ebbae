/** The device's own switches, its orientation and its place. */
import type { DeviceChange } from "../../../actions/change.ts";
import { clock } from "../../../core/clock.ts";
import type { Capability, Orientation } from "../../../core/driver.ts";
import { Failure } from "../../../core/failure.ts";
import { invalidFile, quoted } from "../../../parsing/position.ts";
import { choice } from "../../../parsing/readers.ts";
import { asChoice, asList, asText, type YamlNode } from "../../../parsing/yaml_node.ts";
import type { Behaviour, CommandSpec, CommandSpecs } from "../command.ts";
import type { FlowRun } from "../state.ts";
import { numberIn, valueOf } from "../value.ts";

const ORIENTATIONS: Record<string, Orientation> = {
  PORTRAIT: "portrait",
  LANDSCAPE_LEFT: "landscape",
  LANDSCAPE_RIGHT: "landscape_right",
  UPSIDE_DOWN: "upside_down",
};
const SETTERS = { darkMode: "setDarkMode", airplaneMode: "setAirplaneMode" } as const;
const EARTH_METRES = 6_371_000;
/** A leg of a journey is reported at most so often, and in at most so many parts. */
const LEG = { stepMs: 250, steps: 50 };

type Switch = keyof typeof SETTERS;

interface Place {
  latitude: number;
  longitude: number;
}

function asOrientation(node: YamlNode, what: string): Orientation {
  const bare = (name: string) => name.replaceAll("_", "").toUpperCase();
  const names = Object.keys(ORIENTATIONS);
  const name = names.find((it) => bare(it) === bare(asText(node, what)));
  return ORIENTATIONS[name ?? asChoice(node, what, names)];
}

function asPlace(node: YamlNode, what: string): Place {
  const text = asText(node, what);
  const [latitude, longitude, ...rest] = text.split(",").map((it) => it.trim() ? Number(it) : NaN);
  if (rest.length === 0 && Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) {
    return { latitude, longitude };
  }
  throw invalidFile(node.at, `${what} must be "latitude,longitude", but is ${quoted(text)}`);
}

async function send({ session }: FlowRun, change: DeviceChange): Promise<void> {
  await session.perform({ kind: "change", ...change });
}

/** A command that is one change. */
function changing(
  needs: Capability[],
  changeOf: (run: FlowRun) => Promise<DeviceChange>,
): Behaviour {
  return { needs, act: async (run) => await send(run, await changeOf(run)) };
}

function setSpec(name: Switch): CommandSpec {
  return {
    keys: ["value"],
    short: true,
    build(options) {
      const value = options.value(
        "value",
        choice(["enabled", "disabled"]),
      );
      return changing([SETTERS[name]], async (run) => ({
        name: SETTERS[name],
        input: { on: await value.get(run) === "enabled" },
      }));
    },
  };
}

function toggleSpec(name: Switch): CommandSpec {
  async function toggle({ device, session }: FlowRun): Promise<DeviceChange> {
    await session.perform({ kind: "settleInput" });
    return { name: SETTERS[name], input: { on: !await device.ask(name) } };
  }
  return { bare: true, build: () => changing([name, SETTERS[name]], toggle) };
}

function appearanceSpec(dark: boolean): CommandSpec {
  async function act(run: FlowRun): Promise<void> {
    await run.session.perform({ kind: "settleInput" });
    if (await run.device.ask("darkMode") === dark) return;
    throw new Failure("TEST_FAILED", `The device is in ${dark ? "light" : "dark"} mode`);
  }
  return { bare: true, build: () => ({ needs: ["darkMode"], act }) };
}

function metresBetween(a: Place, b: Place): number {
  const radians = (degrees: number) => degrees * Math.PI / 180;
  const haversine = (degrees: number) => Math.sin(radians(degrees) / 2) ** 2;
  const chord = haversine(b.latitude - a.latitude) +
    Math.cos(radians(a.latitude)) * Math.cos(radians(b.latitude)) *
      haversine(b.longitude - a.longitude);
  return 2 * EARTH_METRES * Math.asin(Math.min(1, Math.sqrt(chord)));
}

async function travel(run: FlowRun, from: Place, to: Place, speed: number): Promise<void> {
  const [began, ms] = [clock.now(), metresBetween(from, to) / speed * 1000];
  const steps = Math.min(LEG.steps, Math.ceil(ms / LEG.stepMs));
  for (let step = 1; step <= steps; step++) {
    const share = step / steps;
    const along = (key: keyof Place) => from[key] * (1 - share) + to[key] * share;
    await run.device.sleep(Math.max(0, began + ms * share - clock.now()));
    const input = { latitude: along("latitude"), longitude: along("longitude") };
    await send(run, { name: "setLocation", input });
  }
}

export const SETTINGS: CommandSpecs = {
  setAirplaneMode: setSpec("airplaneMode"),
  setDarkMode: setSpec("darkMode"),
  toggleAirplaneMode: toggleSpec("airplaneMode"),
  toggleDarkMode: toggleSpec("darkMode"),
  assertDarkMode: appearanceSpec(true),
  assertLightMode: appearanceSpec(false),

  setOrientation: {
    keys: ["orientation"],
    short: true,
    build(options) {
      const orientation = options.value("orientation", asOrientation);
      return changing(["setOrientation"], async (run) => ({
        name: "setOrientation",
        input: { orientation: await orientation.get(run) },
      }));
    },
  },

  setLocation: {
    keys: ["latitude", "longitude"],
    build(options) {
      const latitude = options.value("latitude", numberIn({ min: -90, max: 90 }));
      const longitude = options.value("longitude", numberIn({ min: -180, max: 180 }));
      return changing(["setLocation"], async (run) => ({
        name: "setLocation",
        input: { latitude: await latitude.get(run), longitude: await longitude.get(run) },
      }));
    },
  },

  travel: {
    keys: ["points", "speed"],
    build(options) {
      const what = options.name("points");
      const points = asList(options.node("points"), what).map((node) =>
        valueOf(node, what, asPlace)
      );
      if (points.length === 0) throw invalidFile(options.at, `${what} is empty`);
      const speed = options.value("speed", numberIn({ min: 0.01 }), 4);
      return {
        needs: ["setLocation"],
        async act(run) {
          let from: Place | undefined;
          for (const point of points) {
            const to = await point.get(run);
            if (from) await travel(run, from, to, await speed.get(run));
            else await send(run, { name: "setLocation", input: to });
            from = to;
          }
        },
      };
    },
  },
};
