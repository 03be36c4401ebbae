/** A workspace's `config.yaml`. */
// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { messageOf } from "../../core/failure.ts";
import { relative, resolve } from "../../core/path.ts";
import type { Platform } from "../../core/screen.ts";
import { invalidFile } from "../../parsing/position.ts";
import { parseYaml } from "../../parsing/yaml.ts";
import { asBoolean, asText, type YamlNode } from "../../parsing/yaml_node.ts";
import type { Source } from "../../runner/test.ts";
import { isDirectory } from "../../workspace/files.ts";
import { filesIn, type FolderRules } from "../folder.ts";
import { isEmpty, presentKeys, textsOf } from "./loader.ts";

export function folderRules(config: Source, folder: string): FolderRules {
  const [document] = parseYaml(config.text, config.shownAs).filter((node) => !isEmpty(node));
  const keys = document ? presentKeys(document, "the config") : {};
  const { flowsOrder, continueOnFailure } = keys.executionOrder
    ? presentKeys(keys.executionOrder, "executionOrder")
    : {} as typeof keys;
  return {
    ...keys.flows ? flowsIn(folder, keys.flows) : { unmatchedGlobs: [] },
    includeTags: textsOf(keys.includeTags, "includeTags"),
    excludeTags: textsOf(keys.excludeTags, "excludeTags"),
    order: textsOf(flowsOrder, "flowsOrder"),
    stopOrderOnFailure: !!continueOnFailure && !asBoolean(continueOnFailure, "continueOnFailure"),
    withoutAnimations: keys.platform ? platformsWithoutAnimations(keys.platform) : [],
    outputDir: keys.testOutputDir && resolve(folder, asText(keys.testOutputDir, "testOutputDir")),
  };
}

function platformsWithoutAnimations(node: YamlNode): Platform[] {
  const platforms = presentKeys(node, "platform");
  return (["android", "ios"] as const).filter((name) => {
    const flag = platforms[name] && presentKeys(platforms[name], name).disableAnimations;
    return flag && asBoolean(flag, "disableAnimations");
  });
}

function flowsIn(folder: string, node: YamlNode): Pick<FolderRules, "files" | "unmatchedGlobs"> {
  const globs = textsOf(node, "flows");

  const included = globs.filter((glob) => !glob.startsWith("!"));
  if (included.length === 0) included.push("*");
  const isUnwanted = matcherOf(
    globs.filter((it) => it.startsWith("!")).map((it) => it.slice(1)),
    node,
  );
  const matches = included.map((glob) => {
    const isWanted = matcherOf([glob], node);
    return filesFor(folder, glob).filter((path) => isWanted(relative(folder, path)));
  });
  return {
    files: [...new Set(matches.flat())].sort().filter((it) => !isUnwanted(relative(folder, it))),
    unmatchedGlobs: included.filter((_, at) => matches[at].length === 0),
  };
}

/** Sought from the folders that the glob spells out, which may be hidden or lie further up. */
function filesFor(folder: string, glob: string): string[] {
  const start = /^[^*?[{\\]*\//.exec(glob)?.[0] ?? "";
  const base = resolve(folder, start);
  return isDirectory(base) ? filesIn(base, /\*\*|\//.test(glob.slice(start.length))) : [];
}

function matcherOf(globs: string[], { at }: YamlNode): (path: string) => boolean {
  // In Java's globs `**` crosses folders wherever it stands, as in `**.yaml`.
  const standard = globs.map((glob) => glob.replace(/\*\*(?=[^/])/g, "**/*"));
  try {
    return picomatch(standard, { dot: true, posix: true, noextglob: true, strictBrackets: true });
  } catch (error) {
    throw invalidFile(
      at,
      `flows has an invalid glob: ${messageOf(error)}`,
      "Check its brackets and braces.",
    );
  }
}
