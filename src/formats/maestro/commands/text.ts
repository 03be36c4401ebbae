/** Text and keys. */
import { needKey } from "../../../actions/keys.ts";
import { checkTypable } from "../../../actions/typing.ts";
import type { Key } from "../../../core/driver.ts";
import { Failure } from "../../../core/failure.ts";
import { asChoice, type YamlNode } from "../../../parsing/yaml_node.ts";
import { describe } from "../../../screen/tree.ts";
import type { CommandSpec, CommandSpecs } from "../command.ts";
import { copiedText } from "../attributes.ts";
import { isoDate } from "../dates.ts";
import { limitOf, waitForElement } from "../lookup.ts";
import { fake } from "../script/faker.ts";
import { SELECTOR_KEYS } from "../selector.ts";
import type { FlowRun } from "../state.ts";
import { COUNT, orDefault } from "../value.ts";

const KEY_NAMES = [
  ...["Enter", "Backspace", "Back", "Home", "Lock", "Power", "Tab", "Escape"],
  ...[
    "Volume Up",
    "Volume Down",
    "TV Input",
    "TV Input HDMI 1",
    "TV Input HDMI 2",
    "TV Input HDMI 3",
  ],
  ...[
    ...["Dpad Up", "Dpad Down", "Dpad Left", "Dpad Right", "Dpad Center", "Button A", "Button B"],
    ...["Media Play Pause", "Media Stop", "Media Next", "Media Previous", "Media Rewind"],
    ...["Media Fast Forward", "System Navigation Up", "System Navigation Down", "Menu"],
  ].map((name) => `Remote ${name}`),
];

function keyOf(name: string): Key {
  return name.replace("Remote ", "").replaceAll(" ", "_").toUpperCase() as Key;
}

function asKey(node: YamlNode, what: string): Key {
  return keyOf(asChoice(node, what, KEY_NAMES));
}

export function keyNameOf(key: string): string | undefined {
  return KEY_NAMES.find((name) => keyOf(name) === key);
}

async function typeText({ session }: FlowRun, text: string): Promise<void> {
  if (text !== "") await session.perform({ kind: "type", text, asDate: isoDate(text) });
}

/** `sized` ones take a `length`. */
function randomSpec(provider: string, method: string, { sized = false } = {}): CommandSpec {
  return {
    keys: sized ? ["length"] : [],
    bare: true,
    build(options) {
      const length = options.value("length", orDefault(COUNT, 1, 8), 8);
      return {
        needs: ["typeText"],
        async act(run) {
          await typeText(run, String(fake(provider, method, sized ? [await length.get(run)] : [])));
        },
      };
    },
  };
}

export const TEXT: CommandSpecs = {
  inputText: {
    keys: ["text"],
    short: true,
    build(options) {
      const text = options.text("text");
      return {
        needs: ["typeText"],
        preflight: (device) => checkTypable(device, text.fixed ?? ""),
        act: async (run) => await typeText(run, await text.get(run)),
      };
    },
  },
  inputRandomText: randomSpec("text", "text", { sized: true }),
  inputRandomNumber: randomSpec("number", "digits", { sized: true }),
  inputRandomEmail: randomSpec("internet", "emailAddress"),
  inputRandomPersonName: randomSpec("name", "fullName"),
  inputRandomCityName: randomSpec("address", "city"),
  inputRandomCountryName: randomSpec("address", "country"),
  inputRandomColorName: randomSpec("color", "name"),

  eraseText: {
    keys: ["charactersToErase"],
    bare: true,
    short: true,
    build(options) {
      const count = options.value("charactersToErase", COUNT, 50);
      return {
        preflight: (device) => needKey(device, "BACKSPACE"),
        async act(run) {
          const times = await count.get(run);
          if (times > 0) await run.session.perform({ kind: "key", key: "BACKSPACE", times });
        },
      };
    },
  },

  copyTextFrom: {
    keys: SELECTOR_KEYS,
    short: true,
    build(options) {
      const selector = options.asSelector();
      return {
        async act(run) {
          const { screen, node } = await waitForElement(run, selector, limitOf(run, options));
          run.showTarget({ screen, node });
          const text = copiedText(screen, node);
          if (text === "" && node.role !== "textfield") {
            throw new Failure(
              "TEST_FAILED",
              `Cannot copy from ${describe(screen, node)}: it has no text of its own`,
            );
          }
          run.flow.copy(text);
        },
      };
    },
  },

  setClipboard: {
    keys: ["text"],
    short: true,
    build(options) {
      const text = options.text("text");
      return { act: async (run) => run.flow.copy(await text.get(run)) };
    },
  },

  pasteText: {
    bare: true,
    build: () => ({
      needs: ["typeText"],
      async act(run) {
        if (run.flow.copied !== undefined) await typeText(run, run.flow.copied);
        else run.result.warnings.push("nothing was copied, so nothing was pasted");
      },
    }),
  },

  pressKey: {
    keys: ["key"],
    short: true,
    build(options) {
      const key = options.value("key", asKey);
      return {
        needs: ["pressKey"],
        preflight: (device) => key.fixed && needKey(device, key.fixed),
        async act(run) {
          await run.session.perform({ kind: "key", key: await key.get(run) });
        },
      };
    },
  },

  back: {
    bare: true,
    build: () => ({
      preflight: (device) => device.need(device.info.platform === "ios" ? [] : ["back"], "go back"),
      async act(run) {
        if (run.device.info.platform === "ios") run.result.message = "back does nothing on iOS";
        else await run.session.perform({ kind: "back" });
      },
    }),
  },

  hideKeyboard: {
    bare: true,
    build: () => ({
      preflight(device) {
        if (device.info.platform !== "chromium") device.need(["hideKeyboard"], "hide the keyboard");
      },
      async act(run) {
        const { mechanism } = await run.session.perform({ kind: "hideKeyboard" });
        if (mechanism === "none") run.result.message = "no keyboard is open, so nothing was sent";
      },
    }),
  },
};
