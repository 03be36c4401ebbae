/**
 * What `$id` and `$id.text` stand for. The values stay in the daemon's memory. The checkpoint has
 * only their digests, by which a later daemon knows the same text or element again on the screen.
 */
import { poll, type PollResult } from "../../actions/poll.ts";
import { VERB_PROFILE } from "../../actions/profiles.ts";
import { digestOf } from "../../core/bytes.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { firstDeviceOf } from "../../runner/roles.ts";
import type { StepArgs } from "../../runner/context.ts";
import { identitiesOf } from "../../screen/identity.ts";
import { nameOf } from "../../screen/text.ts";
import type { PlanCheckpoint } from "./checkpoint.ts";
import { ElementOf, Template } from "./query.ts";

type Aspect = "text" | "element";
type Values = Map<string, Partial<Record<Aspect, string>>>;

const MOST_WORKFLOWS = 16;

/** By workflow, oldest first. */
const valuesState = () => new Map<string, Values>();

function aspectsOf(screen: Screen, node: ScreenNode): Record<Aspect, string> {
  const text = node.role === "textfield" ? node.text : nameOf(node);
  return { text, element: identitiesOf(screen)[node.index] };
}

export class Findings {
  constructor(readonly device: Device, readonly checkpoint: PlanCheckpoint) {}

  async keep(id: string, screen: Screen, node: ScreenNode): Promise<void> {
    const { stepIds, found } = this.checkpoint;
    const aspects = aspectsOf(screen, node);
    this.#values.set(id, aspects);
    const [text, element] = [await this.#digest(aspects.text), await this.#digest(aspects.element)];
    found[stepIds.indexOf(id)] = { text, element };
  }

  /** The arguments with every reference replaced. */
  async fill(args: StepArgs): Promise<StepArgs> {
    const filled = { ...args };
    for (const [key, value] of Object.entries(args)) {
      if (value instanceof ElementOf) filled[key] = await this.#refOf(value.id);
      if (value instanceof Template) filled[key] = await this.#textOf(value);
      if (Array.isArray(value)) {
        filled[key] = Object.values(await this.fill(Object.fromEntries(value.entries())));
      }
    }
    return filled;
  }

  get #values(): Values {
    const all = firstDeviceOf(this.device).state.get(valuesState);
    const { nonce } = this.checkpoint;
    if (!all.has(nonce)) all.set(nonce, new Map());
    if (all.size > MOST_WORKFLOWS) all.delete(all.keys().next().value!);
    return all.get(nonce)!;
  }

  #digest(value: string): Promise<string> {
    return digestOf([this.checkpoint.nonce, value]);
  }

  async #refOf(id: string): Promise<string> {
    const { screen, node } = await this.#onScreen(id, "element");
    return this.device.state.snapshots.refOf(screen, node);
  }

  async #textOf({ parts, inPattern }: Template): Promise<string> {
    const texts = [...parts];
    for (let at = 1; at < parts.length; at += 2) {
      const id = parts[at];
      const text = this.#values.get(id)?.text ?? (await this.#onScreen(id, "text")).value;
      texts[at] = inPattern ? RegExp.escape(text) : text;
    }
    return texts.join("");
  }

  /** Never what the step's query would find now, which may be something else. */
  #onScreen(id: string, aspect: Aspect) {
    const { stepIds, found } = this.checkpoint;
    const known = this.#values.get(id)?.[aspect];
    const digest = found[stepIds.indexOf(id)]?.[aspect];
    const goal = `use $${id}${aspect === "text" ? ".text" : ""}`;
    type Seen = PollResult<{ screen: Screen; node: ScreenNode; value: string }>;
    return poll(
      this.device,
      { goal, timeoutMs: VERB_PROFILE.findMs },
      async (screen): Promise<Seen> => {
        for (const node of screen.nodes) {
          const value = aspectsOf(screen, node)[aspect];
          if (
            known === undefined ? await this.#digest(value) !== digest : value !== known
          ) continue;
          this.#values.set(id, { ...this.#values.get(id), [aspect]: value });
          return { found: { screen, node, value } };
        }
        const reason = aspect === "text"
          ? "it was lost when the daemon stopped, and is not on this screen"
          : "the element has changed or gone";
        return { code: "STALE_NODE_REF", reason };
      },
    );
  }
}
