/** Frameworks queue their work by sending messages to themselves, through a `MessageChannel`. */
import { currentOrigin, lastCause, originOfEvents } from "./causes.js";
import { afterNew, wrap } from "./hooks.js";

export let messagesUnderWay = 0;

export function followPorts() {
  /** @type {WeakMap<MessagePort, MessagePort>} */
  const receivers = new WeakMap();
  afterNew("MessageChannel", (made) => {
    const { port1, port2 } = /** @type {MessageChannel} */ (made);
    for (const [sender, receiver] of [[port1, port2], [port2, port1]]) {
      receivers.set(sender, receiver);
      receiver.addEventListener(
        "message",
        () => messagesUnderWay = Math.max(0, messagesUnderWay - 1),
      );
    }
  });
  wrap(globalThis.MessagePort.prototype, "postMessage", (call, args, sender) => {
    call(args);
    const [receiver, origin] = [receivers.get(sender), currentOrigin()];
    if (!receiver) return;
    messagesUnderWay++;
    // React renders a reply in such a message, and may then set a timer or ask for another frame.
    const leadsOn = origin?.cause === lastCause && (origin.isReply || origin.frames);
    if (leadsOn) originOfEvents.set(receiver, () => origin);
    else originOfEvents.delete(receiver);
  });
}
