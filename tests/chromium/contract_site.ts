/** The app with which a browser takes the tests that every driver passes. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";

const rows = Array.from({ length: 40 }, (_, i) => `<p style="height: 40px">Row ${i + 1}</p>`);

/** The page reports each input before it handles the next, so the probes are never behind. */
const APP = page(`
  <button onclick="say('Paid')">Pay</button><p><input id="note" aria-label="Note">${rows.join("")}
  <script>
    function report(path) {
      const request = new XMLHttpRequest();
      request.open("POST", path, false);
      request.send(note.value);
    }
    addEventListener("pointerdown", () => report("/tap"));
    note.addEventListener("input", () => report("/input"));
  </script>`);

export function serveContractApp() {
  const seen = { taps: 0, inputs: 0, value: "" };
  const site = servePages({
    "/": APP,
    "/tap": () => String(seen.taps++),
    "/input": async (request) => {
      seen.value = await request.text();
      return String(seen.inputs++);
    },
  });
  const subject = {
    app: site.url(),
    button: { text: "Pay", brings: "Paid" },
    field: { query: ["--id", "note"] },
    list: { first: "Row 1", far: "Row 35" },
    probes: {
      taps: () => seen.taps,
      inputs: () => seen.taps + seen.inputs,
      fieldValue: () => seen.value,
    },
  };
  return { ...site, subject };
}
