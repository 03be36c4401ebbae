/** Screenshots, recordings and media. */
import type { View } from "../../../actions/screenshot.ts";
import type { DeviceSession } from "../../../actions/session.ts";
import { extname, join, relative, resolve } from "../../../core/path.ts";
import type { PixelTolerance } from "../../../image/compare.ts";
import { invalidFile } from "../../../parsing/position.ts";
import { asList } from "../../../parsing/yaml_node.ts";
import { confine } from "../../../workspace/confine.ts";
import { unlessAbsent } from "../../../workspace/files.ts";
import type { CommandSpecs } from "../command.ts";
import { targetOf } from "../lookup.ts";
import type { Options } from "../options.ts";
import type { FlowRun, FlowState } from "../state.ts";
import { numberIn } from "../value.ts";

/** The share that may differ allows for a blinking caret and the status bar's clock. */
export const SAME_PICTURE: PixelTolerance = { maxDistanceSquared: 44.2 ** 2, maxPercent: 0.5 };
const IMAGE_EXTENSIONS = [".png", ".jpg", ".jpeg"];

/** Below the command's own folder in the output, whatever the name: a root and `..` are dropped. */
function outputPath({ outputDir }: FlowRun, command: string, name: string): string {
  const parts = name.split(/[\\/]/).filter((part) => !/^[. ]*$/.test(part))
    .map((part) => part.replace(/[\p{Cc}:*?"<>|]/gu, "_"));
  return confine(join(outputDir, command, ...parts), [outputDir]);
}

/** The fields of an action on the element that `cropOn` names. */
function viewOf(options: Options): (run: FlowRun) => Promise<View> {
  const selector = options.maybeSelector("cropOn");
  return async (run) => {
    const { on, findMs } = await targetOf(run, selector, options);
    return { cropOn: on, findMs };
  };
}

/** Says whether a recording was under way. */
export async function stopRecording(flow: FlowState, session: DeviceSession): Promise<boolean> {
  if (!flow.isRecording) return false;
  flow.isRecording = false;
  await session.perform({ kind: "change", name: "stopRecording", input: undefined });
  return true;
}

export const CAPTURES: CommandSpecs = {
  takeScreenshot: {
    keys: ["path", "cropOn"],
    short: true,
    build(options) {
      const [path, view] = [options.text("path"), viewOf(options)];
      return {
        async act(run) {
          const file = outputPath(run, "takeScreenshot", `${await path.get(run)}.png`);
          await run.session.perform({ kind: "screenshot", path: file, ...await view(run) });
        },
      };
    },
  },

  assertScreenshot: {
    keys: ["path", "cropOn", "thresholdPercentage"],
    short: true,
    build(options, file) {
      const [path, view] = [options.text("path"), viewOf(options)];
      const threshold = options.value("thresholdPercentage", numberIn({ min: 0, max: 100 }), 95);
      return {
        async act(run) {
          const given = await path.get(run);
          const name = IMAGE_EXTENSIONS.includes(extname(given)) ? given : `${given}.png`;
          const places = [
            resolve(file.folder, name),
            outputPath(run, "takeScreenshot", name),
            resolve(run.context.cwd, name),
          ];
          // With a fixed output folder, an earlier run may have left a picture of a broken screen.
          const isLeftOver = (path: string) =>
            path === places[1] && !run.results.some((it) => it.artifacts?.screenshot === path);
          const baseline =
            places.find((it) => unlessAbsent(() => Deno.statSync(it))?.isFile && !isLeftOver(it)) ??
              places[0];
          // A picture that this very run took is no reference to be renewed.
          const renew = run.options.updateReferences && baseline !== places[1];
          if (renew) confine(baseline, [run.context.workspace.project, file.folder]);
          const stem = outputPath(run, "assertScreenshot", name).replace(/\.\w+$/, "");
          const percent = await threshold.get(run);
          if (percent > 0 && percent <= 1) {
            run.result.warnings.push(
              `thresholdPercentage is out of 100, so ${percent} passes any screen`,
            );
          }
          await run.session.perform({
            kind: "snapshot",
            name,
            files: () => ({ baseline, current: `${stem}_current.png`, diff: `${stem}_diff.png` }),
            tolerance: { ...SAME_PICTURE, maxPercent: 100 - percent },
            renew,
            ...await view(run),
          });
          const stepBefore = run.results[run.results.indexOf(run.result) - 1];
          if (stepBefore?.artifacts?.screenshot === baseline) {
            run.result.warnings.push(
              `the step before took ${name}, so it was compared with itself`,
            );
          }
          const shownAs = relative(run.context.cwd, baseline);
          if (renew) run.result.message = `updated ${shownAs}, and compared nothing`;
        },
      };
    },
  },

  startRecording: {
    keys: ["path"],
    short: true,
    build(options) {
      const name = options.text("path");
      return {
        needs: ["startRecording", "stopRecording"],
        async act(run) {
          const path = outputPath(run, "startRecording", `${await name.get(run)}.mp4`);
          await stopRecording(run.flow, run.session);
          await run.session.perform({ kind: "change", name: "startRecording", input: { path } });
          run.flow.isRecording = true;
          run.result.artifacts = { recording: path };
        },
      };
    },
  },

  stopRecording: {
    bare: true,
    build: () => ({
      async act(run) {
        if (!await stopRecording(run.flow, run.session)) {
          run.result.message = "nothing was being recorded";
        }
      },
    }),
  },

  addMedia: {
    keys: ["files"],
    short: true,
    build(options, file) {
      const what = options.name("files");
      const paths = asList(options.node("files"), what).map((node) => file.locate(node, what).path);
      if (paths.length === 0) throw invalidFile(options.at, `${what} is empty`);
      return {
        needs: ["addMedia"],
        async act(run) {
          await run.session.perform({ kind: "change", name: "addMedia", input: { paths } });
        },
      };
    },
  },
};
