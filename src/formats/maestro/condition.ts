/** `when` and `while`. */
import { Failure, hasCode } from "../../core/failure.ts";
import { type Platform, PLATFORMS } from "../../core/screen.ts";
import { asChoice, asMap, asText } from "../../parsing/yaml_node.ts";
import type { Behaviour, FlowFile } from "./command.ts";
import { limitOf, waitForGone, waitForVisible } from "./lookup.ts";
import { Options } from "./options.ts";
import type { ElementSelector } from "./selector.ts";
import type { FlowRun } from "./state.ts";
import { onlyExpression, scanTemplate } from "./template.ts";
import type { Template } from "./value.ts";

const KEYS = ["platform", "true", "visible", "notVisible", "label", "optional"];

/** As `maestro.platform` gives it. */
export function platformName(platform: Platform): string {
  return platform === "chromium" ? "web" : platform;
}

export function isTrue(text: string): boolean {
  const word = text.trim();
  return !/^(false|)$/i.test(word) &&
    !/^(null|undefined|[+-]?(0+\.?0*|\.0+)(e[+-]?\d+)?)$/.test(word);
}

/** A text that is judged as true or false. One that cannot be false is most likely a slip. */
export function truthOf(options: Options, key: string, file: FlowFile): Template {
  const truth = options.template(key);
  const why = whyAlwaysTrue(truth);
  if (why) {
    file.warn(options.node(key).at, "ALWAYS_TRUE", `${options.name(key)} is always true: ${why}`);
  }
  return truth;
}

const ASSIGNS_LITERAL = /^[\w.]+ *= *('[^']+'|"[^"]+"|true|[1-9][\d.]*)$/;

function whyAlwaysTrue({ fixed, parts }: Template): string | undefined {
  if (fixed === undefined) {
    if (ASSIGNS_LITERAL.test(onlyExpression(parts) ?? "")) {
      return "it assigns with =. Compare with ==";
    }
    const isJoined = parts.filter((it) => typeof it !== "string" || it.trim() !== "").length > 1;
    return isJoined
      ? "its parts are joined as text. Put the whole condition in one ${...}"
      : undefined;
  }
  if (!isTrue(fixed) || /^(true|\d+)$/i.test(fixed)) return;
  return fixed.includes("${") ? "its ${ is escaped or never closed" : "it has no ${...}";
}

/**
 * The platforms on which an expression holds that only compares `maestro.platform`. Known before
 * the run, they keep a device from being refused for steps that it will never be asked to make.
 */
function platformsWhere(text: string): Platform[] | undefined {
  const code = onlyExpression(scanTemplate(text));
  if (code === undefined) return;
  const choices = code.split("||").map((choice) =>
    choice.split("&&").map((it) => /^maestro\.platform *([=!])==? *(['"])(\w+)\2$/.exec(it.trim()))
  );
  if (choices.flat().includes(null)) return;
  return PLATFORMS.filter((platform) =>
    choices.some((all) =>
      all.every((it) => (it![3] === platformName(platform)) === (it![1] === "="))
    )
  );
}

/** `when` gives the reason why the condition is false, if it is. */
export function conditionOf(
  owner: Options,
  key: string,
  file: FlowFile,
): Pick<Behaviour, "platforms" | "when" | "needs"> {
  if (!owner.has(key)) return {};
  const [node, what] = [owner.node(key), owner.name(key)];
  const options = new Options(what, node.at, asMap(node, what, KEYS));
  const named = options.has("platform") &&
    asChoice(options.node("platform"), options.name("platform"), ["Android", "iOS", "Web"]);
  const written = options.has("true") ? asText(options.node("true"), options.name("true")) : "";
  const compared = platformsWhere(written);
  const truth = options.has("true") && !compared ? truthOf(options, "true", file) : undefined;
  const [visible, gone] = ["visible", "notVisible"].map((key) => options.maybeSelector(key));
  const platforms = (compared ?? PLATFORMS)
    .filter((it) => !named || platformName(it) === named.toLowerCase());
  return {
    platforms: named || compared ? platforms : undefined,
    needs: options.selectors.some((it) => it.usesCss) ? ["cssMatches"] : [],
    async when(run) {
      if (truth && !isTrue((await truth.fill(run)).text)) return `${written} is false`;
      if (visible && !await isVisible(run, visible)) {
        return `${visible.title} is not visible`;
      }
      if (gone && !await isGone(run, gone)) return `${gone.title} is visible`;
    },
  };
}

/** A screen that shows nothing makes a condition neither true nor false. */
async function isVisible(run: FlowRun, selector: ElementSelector): Promise<boolean> {
  try {
    await waitForVisible(run, selector, limitOf(run, { optional: true }), { onlyChecks: false });
    return true;
  } catch (error) {
    if (!hasCode(error, "NODE_NOT_FOUND")) throw error;
    const { doubt } = error.details;
    if (!doubt) return false;
    throw new Failure(
      "VISION_REQUIRED",
      `Cannot find ${selector.title}: could not tell, because ${doubt}`,
    );
  }
}

async function isGone(run: FlowRun, selector: ElementSelector): Promise<boolean> {
  try {
    await waitForGone(run, selector, limitOf(run, { optional: true }));
    return true;
  } catch (error) {
    if (!hasCode(error, "TEST_FAILED")) throw error;
    return false;
  }
}
