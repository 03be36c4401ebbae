/** The verbs for what a tap and keys cannot work: files, sliders, pickers, drags and the mouse. */
import * as z from "zod";
import type { Locator } from "../../actions/locate.ts";
import { finderFor } from "../../actions/selector.ts";
import { takesValue } from "../../actions/set_value.ts";
import { pinches, strokesOf } from "../../actions/two_fingers.ts";
import { basename, resolve } from "../../core/path.ts";
import { findAll } from "../../screen/query.ts";
import { quote } from "../../screen/text.ts";
import { unlessAbsent } from "../../workspace/files.ts";
import { rejected } from "../arguments.ts";
import { defineVerb, type Verb } from "../verb.ts";
import { act, VERIFY } from "./act.ts";
import { SCROLL_ARGS, targetInView } from "./scroll_search.ts";
import { checkSelector, describeTarget, SELECTOR_ALIASES, SELECTOR_ARGS } from "./selector.ts";

const TARGET = { ...SELECTOR_ARGS, ...SCROLL_ARGS };

const NAMES_ONE = { aliases: SELECTOR_ALIASES, effect: "change" } as const;

export const upload: Verb = defineVerb({
  name: "upload",
  summary: "Give files to a page's file input, or to the button that opens one",
  examples: [
    'mauto upload photo.png --text "Choose a file"',
    "mauto upload a.pdf b.pdf --id files",
  ],
  args: z.strictObject({
    files: z.array(z.string().min(1)).min(1).describe("The files on this machine"),
    ...TARGET,
    ...VERIFY,
  }),
  positionals: ["files"],
  ...NAMES_ONE,
  needs: ["chooseFiles"],
  check: (args) => checkSelector(upload, args, { required: true }),

  prepare({ files }, { cwd }) {
    for (const file of files) {
      // The browser takes any path, and the page then gets an empty file.
      if (unlessAbsent(() => Deno.statSync(resolve(cwd, file)))?.isFile) continue;
      throw rejected(upload, "files", `there is no file at ${resolve(cwd, file)}`);
    }
  },

  async run(args, { session, cwd }) {
    const paths = args.files.map((file) => resolve(cwd, file));
    const { on, findMs } = await targetInView(session, args, (it) => it.native?.picks === "file");
    return await act(session, args, {
      checked: true,
      perform: (options) => session.perform({ kind: "upload", on: on!, findMs, paths, ...options }),
      reply: (result) => ({
        data: { uploaded: paths.map((path) => basename(path)), target: describeTarget(result) },
      }),
    });
  },
});

export const setValue: Verb = defineVerb({
  name: "set-value",
  summary: "Set a slider, or choose in a picker or a drop-down list, and read the value back",
  examples: [
    "mauto set-value 40 --text Volume",
    "mauto set-value France --text Country",
    "mauto set-value 2027-03-14 --id birthday",
  ],
  args: z.strictObject({
    value: z.string().min(1).describe(
      "A number, an entry's text, or a date or colour as HTML writes it",
    ),
    ...TARGET,
    ...VERIFY,
  }),
  positionals: ["value"],
  ...NAMES_ONE,
  check: (args) => checkSelector(setValue, args, { required: true }),

  async run(args, { session }) {
    const { on, findMs } = await targetInView(session, args, takesValue);
    return await act(session, args, {
      checked: true,
      perform({ verify, expecting }) {
        const mayLeave = verify === "none" || !!expecting;
        return session.perform({ kind: "setValue", on: on!, findMs, value: args.value, mayLeave });
      },
      reply: (result) => ({ data: { held: result.held, target: describeTarget(result) } }),
    });
  },
});

export const drag: Verb = defineVerb({
  name: "drag",
  summary: "Hold an element, move it onto another, and let go",
  examples: ['mauto drag --text "Blue mug" --onto Done', 'mauto drag --id row_3 --onto "Row 1"'],
  args: z.strictObject({
    onto: z.string().regex(/\S/, "must not be blank").describe(
      "The text or id of the element to drop it on",
    ),
    hold_ms: z.int().min(0).max(10_000).optional()
      .describe("How long to hold before moving (default: 700, or 0 for HTML drag and drop)"),
    ...TARGET,
    ...VERIFY,
  }),
  ...NAMES_ONE,
  needs: ["touchPath"],
  check: (args) => checkSelector(drag, args, { required: true }),

  async run(args, { device, session }) {
    const { onto: name, hold_ms: holdMs } = args;
    const { on, findMs } = await targetInView(session, args);
    const onto: Locator = {
      name: quote(name),
      find(screen) {
        const isId = findAll(screen, { text: name }).length === 0 &&
          findAll(screen, { id: name }).length > 0;
        return finderFor(device, isId ? { id: name } : { text: name })(screen);
      },
    };
    return await act(session, args, {
      checked: true,
      perform: (options) =>
        session.perform({ kind: "drag", on: on!, onto, findMs, holdMs, ...options }),
      reply: ({ from, to, ...result }) => ({
        data: { dragged: [from.x, from.y, to.x, to.y], target: describeTarget(result) },
      }),
    });
  },
});

export const hover: Verb = defineVerb({
  name: "hover",
  summary: "Move the mouse over an element of a page",
  examples: ['mauto hover --text Account --expect-text "Sign out"'],
  args: z.strictObject({ ...TARGET, ...VERIFY }),
  ...NAMES_ONE,
  needs: ["hover"],
  check: (args) => checkSelector(hover, args, { required: true }),

  async run(args, { session }) {
    const { on, findMs } = await targetInView(session, args);
    return await act(session, args, {
      checked: true,
      perform: (options) => session.perform({ kind: "hover", on: on!, findMs, ...options }),
      reply: (result) => ({
        data: { hovered: [result.at.x, result.at.y], target: describeTarget(result) },
      }),
    });
  },
});

export const pinch: Verb = defineVerb({
  name: "pinch",
  summary: "Spread two fingers to zoom in, or close them to zoom out",
  examples: ["mauto pinch 2 --id map", "mauto pinch 0.5"],
  args: z.strictObject({
    scale: z.number().min(0.01).max(100).describe("Above 1 zooms in, and below 1 out"),
    ...TARGET,
    ...VERIFY,
  }),
  positionals: ["scale"],
  ...NAMES_ONE,
  needs: ["twoFingers"],

  check(args) {
    checkSelector(pinch, args, { required: args.scroll });
    if (args.scale === 1) throw rejected(pinch, "scale", "a scale of 1 does not zoom");
  },

  async run(args, { session }) {
    const target = await targetInView(session, args);
    const strokes = strokesOf((frame, size) => pinches(frame, size, args.scale));
    return await act(session, args, {
      checked: true,
      perform: (options) =>
        session.perform({ kind: "gesture", verb: "pinch", strokes, ...target, ...options }),
      reply: () => ({ data: { pinched: args.scale } }),
    });
  },
});
