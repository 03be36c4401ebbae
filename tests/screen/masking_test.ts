import assert from "node:assert/strict";
import { MASK, Secrets } from "../../src/device/secrets.ts";
import { quoted } from "../../src/parsing/position.ts";
import { quote } from "../../src/screen/text.ts";
import { AWKWARD, seeded } from "../support/random.ts";

function knowing(...values) {
  const secrets = new Secrets();
  for (const value of values) secrets.add(value);
  return secrets;
}

const asForm = (text) => String(new URLSearchParams({ "": text })).slice(1);

const ENCODINGS = [
  (text) => text,
  (text) => text.toUpperCase(),
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => text.replace(/[&<>"'é]/g, (it) => `&#${it.charCodeAt(0)};`),
  RegExp.escape,
  (text) => text.replaceAll("'", "'\\''"),
  encodeURI,
  encodeURIComponent,
  asForm,
  escape,
  (text) => encodeURIComponent(asForm(text)),
];

Deno.test("a secret is masked whole in any encoding, and the text around it is kept", () => {
  const random = seeded(9);
  for (let round = 0; round < 400; round++) {
    const secret = `qw${random.text(AWKWARD, 30)}xy`;
    const secrets = knowing(secret);
    const [before, after] = [0, 1].map(() => random.text("İß%+&\\ \n東-", 8));
    const text = `${before}=${random.pick(ENCODINGS)(secret)},${after}`;
    const masked = secrets.maskText(text);
    assert.equal(masked, `${before}=${MASK},${after}`, JSON.stringify({ secret, text }));
    assert.equal(secrets.maskText(masked), masked);
  }
});

Deno.test("at most three characters of a secret survive a cut", () => {
  const random = seeded(10);
  for (let round = 0; round < 300; round++) {
    const secret = `ΩΨΦΞ${random.text('ΩΨΦΞ"\\ ', random.pick([12, 300]))}Ω`;
    const text = `${"x".repeat(random.int(0, 210))}${secret} and more`;
    const masked = knowing(secret).maskText(random.pick([quote, quoted])(text));
    assert.ok((masked.match(/[ΩΨΦΞ]/g)?.length ?? 0) <= 3, masked);
  }
});

Deno.test("a code is found however it is grouped, and other text is left alone", () => {
  const secrets = knowing("4111 1111 1111 1234", "7291", "42", "password123");
  for (const shown of ["4111111111111234", "4111-1111-1111-1234", "7 2 9 1", "42"]) {
    assert.equal(secrets.maskText(`is ${shown}.`), `is ${MASK}.`);
  }
  for (const plain of ["ends in 1234", "$72.91", "1420 rows", "#password", "Loading…"]) {
    assert.equal(secrets.maskText(plain), plain);
  }
});

Deno.test("a variable is a secret by the words of its name", () => {
  const isSecret = (name, value = "hunter2") => {
    const secrets = new Secrets();
    secrets.addVariable(name, value);
    return secrets.holds(value);
  };
  const secret = ["PW", "userPin", "OTP_CODE", "api-key", "STRIPE_KEY", "apikey", "MyPassWord2"];
  assert.deepEqual(secret.filter((name) => !isSecret(name)), []);
  const plain = ["SHIPPING", "PASSENGER", "KEYBOARD", "KEY_CODE", "USER", "MONKEY"];
  assert.deepEqual(plain.filter((name) => isSecret(name)), []);
  assert.equal(isSecret("SHOW_PASSWORD", "true"), false);
});
