/** Delivering a push message to the service worker whose scope holds the page, or the address given. */
import { untilAborted, withDeadline } from "../../core/clock.ts";
import type { Changes } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { pageAddress } from "../web/address.ts";
import type { Link } from "./link.ts";

const REGISTRATION_MS = 5000;
/** A worker may fill its cache as it installs. */
const ACTIVATION_MS = 10_000;

interface Registration {
  registrationId: string;
  scopeURL: string;
  isDeleted: boolean;
}

export async function push(link: Link, ...[{ payload, app }, signal]: Parameters<Changes["push"]>) {
  const tab = await link.tab(signal);
  const { href, origin } = pageAddress(app ?? tab.url);
  const found = Promise.withResolvers<Registration>();
  const activations = new Map<string, PromiseWithResolvers<void>>();
  const activationOf = (id: string) =>
    activations.get(id) ?? activations.set(id, Promise.withResolvers()).get(id)!;
  const stops = [
    tab.connection.on<{ registrations: Registration[] }>(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations }) => {
        const [nearest] = registrations.filter((it) =>
          !it.isDeleted && href.startsWith(it.scopeURL)
        )
          .sort((a, b) => b.scopeURL.length - a.scopeURL.length);
        if (nearest) found.resolve(nearest);
      },
    ),
    tab.connection.on<{ versions: { registrationId: string; status: string }[] }>(
      "ServiceWorker.workerVersionUpdated",
      ({ versions }) => {
        for (const { registrationId, status } of versions) {
          if (status === "activated") activationOf(registrationId).resolve();
        }
      },
    ),
  ];
  function within<T>(ms: number, promise: Promise<T>, why: string, hint: string): Promise<T> {
    const late = () =>
      new Failure("DEVICE_REFUSED", `Cannot push to ${href}: ${why}`, { hint, unsent: true });
    return withDeadline(ms, late, (inner) => untilAborted(promise, inner), signal);
  }
  try {
    await tab.send("ServiceWorker.enable", {}, signal);
    const { registrationId } = await within(
      REGISTRATION_MS,
      found.promise,
      "it has no service worker",
      "Open the page that registers one first.",
    );
    // The browser drops a message for a worker that is still installing.
    await within(
      ACTIVATION_MS,
      activationOf(registrationId).promise,
      "its service worker is not active",
      "Check that the worker installs without an error.",
    );
    const message = { origin, registrationId, data: payload };
    await tab.send("ServiceWorker.deliverPushMessage", message, signal);
  } finally {
    for (const stop of stops) stop();
    await tab.send("ServiceWorker.disable", {}, signal).catch(() => {});
  }
}
