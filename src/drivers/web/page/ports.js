/** Frameworks queue their work by sending messages to themselves, through a `MessageChannel`. */
import { currentOrigin, lastCause, originOfEvents } from "./causes.js";
import { afterNew, wrap } from "./hooks.js";

/** How many messages of each port have not arrived yet. @type {Map<MessagePort, number>} */
export const messagesUnderWay = new Map();

/** @param {MessagePort} sender @param {number} change */
function countMessages(sender, change) {
  const count = (messagesUnderWay.get(sender) ?? 0) + change;
  if (count > 0) messagesUnderWay.set(sender, count);
  else messagesUnderWay.delete(sender);
}

export function followPorts() {
  /** @type {WeakMap<MessagePort, MessagePort>} */
  const receivers = new WeakMap();
  afterNew("MessageChannel", (made) => {
    const { port1, port2 } = /** @type {MessageChannel} */ (made);
    for (const [sender, receiver] of [[port1, port2], [port2, port1]]) {
      receivers.set(sender, receiver);
      receiver.addEventListener("message", () => countMessages(sender, -1));
    }
  });
  wrap(globalThis.MessagePort.prototype, "postMessage", (call, args, sender) => {
    call(args);
    countMessages(sender, 1);
    const [receiver, origin] = [receivers.get(sender), currentOrigin()];
    if (!receiver) return;
    // React renders a reply in such a message, and may then set a timer to show the result.
    if (origin?.isReply && origin.cause === lastCause) originOfEvents.set(receiver, () => origin);
    else originOfEvents.delete(receiver);
  });
}
